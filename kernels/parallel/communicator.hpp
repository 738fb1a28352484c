#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "kernels/parallel/partition.hpp"
#include "kernels/parallel/transport.hpp"

namespace tonks {

/// The processes that share a run. What is not const here is a meeting, to which every rank must come, in the
/// same order. A rank that is alone meets nobody, at no cost.
///
/// Each meeting opens with the same roll call. A rank that has failed answers it from `fail` instead,
/// wherever the others are, and they all throw its error. So no rank is left waiting.
class Communicator {
 public:
  Communicator() = default;
  /// With `direct`, MPI is handed a device's own memory. By default it is where it says that it can read it.
  Communicator(std::unique_ptr<Transport> transport, std::optional<bool> direct);

  static Communicator& serial();
  /// The first of so many that have not been started, to tell what its share would be. It can meet nobody.
  static Communicator planned(int size);

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  /// The first rank reads and writes the output folder, and speaks for all.
  [[nodiscard]] bool is_first() const { return rank_ == 0; }
  [[nodiscard]] bool is_direct(bool gpu) const;

  /// Of `count` things that follow `dealt` others.
  [[nodiscard]] Partition partition(i64 count, i64 dealt = 0) const;
  [[nodiscard]] i64 largest_partition(i64 count) const { return divide_up(count, size_); }

  /// The most words for one `sum_directly`. Open MPI sums four times as many at under half the speed.
  static constexpr i64 kPart = 1 << 20;

  void barrier() { check_for_errors(Collective::barrier, 0); }

  /// Word by word, modulo 2⁶⁴, for anything that is made of 64-bit words.
  template <class T>
  void sum(std::vector<T>& values) {
    static_assert(std::is_trivially_copyable_v<T> && sizeof(T) % 8 == 0);
    sum_bytes(values.data(), std::ssize(values) * i64{sizeof(T)});
  }
  template <class T>
  [[nodiscard]] T total(T value) {
    static_assert(std::is_integral_v<T> && sizeof(T) == 8);
    sum_bytes(&value, 8);
    return value;
  }
  /// For words in any memory that MPI can read.
  void sum_directly(u64* words, i64 count);

  /// Each rank's value.
  template <class T>
  [[nodiscard]] std::vector<T> all(const T& value) {
    std::vector<T> values(size_);
    values[rank_] = value;
    sum(values);
    return values;
  }
  /// Those of the ranks on this machine.
  template <class T>
  [[nodiscard]] std::vector<T> on_node(const T& value) {
    std::vector<T> values;
    const std::vector<T> everywhere = all(value);
    for (const int other : neighbours_) values.push_back(everywhere[other]);
    return values;
  }
  /// This rank's place among those.
  [[nodiscard]] int rank_on_node() const;

  /// Gives all ranks the first's.
  void broadcast(void* data, i64 bytes);
  template <class T>
  void broadcast(T& value) {
    static_assert(std::is_trivially_copyable_v<T>);
    broadcast(&value, sizeof(T));
  }
  template <class T>
  void broadcast(std::vector<T>& values) {
    i64 count = std::ssize(values);
    broadcast(count);
    values.resize(count);
    broadcast(values.data(), count * i64{sizeof(T)});
  }

  /// The first rank gets all ranks' values, one rank after another, and the others get none.
  template <class T>
  [[nodiscard]] std::vector<T> gather(std::span<const T> own) {
    if (size_ == 1) return {own.begin(), own.end()};
    i64 bytes = 0;
    const std::vector<int> counts = count_bytes(static_cast<i64>(own.size_bytes()), bytes);
    std::vector<T> values(is_first() ? bytes / sizeof(T) : 0);
    check_for_errors(Collective::gather, bytes);
    transport_->gather(own.data(), counts, values.data());
    return values;
  }

  /// The text of the lowest rank that has one.
  [[nodiscard]] std::optional<std::string> first_of(const std::optional<std::string>& text);

  /// For an error that nothing has caught. Throws the error that all ranks end with.
  [[noreturn]] void fail(const std::exception& error);

 private:
  enum class Collective { barrier, sum, broadcast, gather };

  struct Failure {
    std::string message;
    bool usage;

    [[noreturn]] void raise() const;
  };

  /// Sums up to kPayloadWords words on the way. Nothing that can fail may come between this and its errand.
  void check_for_errors(Collective collective, i64 size, void* payload = nullptr, i64 bytes = 0);
  void agree_on_failure(const std::optional<Failure>& own);
  void sum_bytes(void* data, i64 bytes);
  std::vector<int> count_bytes(i64 own, i64& bytes);

  static constexpr i64 kPayloadWords = 62;

  std::unique_ptr<Transport> transport_;
  int rank_ = 0;
  int size_ = 1;
  std::vector<int> neighbours_{0};
  std::optional<bool> direct_;
  std::optional<Failure> failure_;
};

}  // namespace tonks

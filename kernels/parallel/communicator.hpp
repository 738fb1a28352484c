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

/// The MPI ranks of one run. The member functions that are not const are collective operations: all ranks
/// must call them, in the same order. With one rank, no communication takes place.
///
/// Before each collective operation the ranks exchange an error flag. A rank that has failed takes part
/// through `fail`, whichever operation the other ranks have reached. All ranks then throw the error of that
/// rank. So no rank waits for ever.
class Communicator {
 public:
  Communicator() = default;
  /// If `direct` is true, MPI receives pointers to device memory. By default, MPI receives them only if it
  /// reports that it can read device memory.
  Communicator(std::unique_ptr<Transport> transport, std::optional<bool> direct);

  static Communicator& serial();
  /// Rank 0 of `size` ranks that have not been started. It serves to estimate the partition of one rank. It
  /// cannot communicate.
  static Communicator planned(int size);

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  /// The first rank reads and writes the output folder, and prints the messages of all ranks.
  [[nodiscard]] bool is_first() const { return rank_ == 0; }
  [[nodiscard]] bool is_direct(bool gpu) const;

  /// This rank's part of `count` items. `dealt` is the number of items that were distributed before these
  /// items.
  [[nodiscard]] Partition partition(i64 count, i64 dealt = 0) const;
  [[nodiscard]] i64 largest_partition(i64 count) const { return divide_up(count, size_); }

  /// The largest count for one call of `reduce_directly`. With four times as many words, Open MPI sums at
  /// less than half the speed.
  static constexpr i64 kPart = 1 << 20;

  void barrier() { check_for_errors(Collective::barrier, 0); }

  /// Sums over all ranks, word by word and modulo 2⁶⁴. T must consist of 64-bit words.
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
  /// Combines the words of all ranks, in place. The words may be in any memory that MPI can read.
  void reduce_directly(u64* words, i64 count, Reduction kind);

  /// Returns the values of all ranks, in the order of the ranks.
  template <class T>
  [[nodiscard]] std::vector<T> all(const T& value) {
    std::vector<T> values(size_);
    values[rank_] = value;
    sum(values);
    return values;
  }
  /// Returns the values of the ranks on this machine.
  template <class T>
  [[nodiscard]] std::vector<T> on_node(const T& value) {
    std::vector<T> values;
    const std::vector<T> everywhere = all(value);
    for (const int other : neighbours_) values.push_back(everywhere[other]);
    return values;
  }
  /// The index of this rank among the ranks on this machine.
  [[nodiscard]] int rank_on_node() const;

  /// Copies the data of the first rank to all ranks.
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

  /// On the first rank, returns the values of all ranks, in the order of the ranks. On the other ranks,
  /// returns an empty vector.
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

  /// Returns the text of the lowest rank that has a text.
  [[nodiscard]] std::optional<std::string> first_of(const std::optional<std::string>& text);

  /// Reports an uncaught error to the other ranks. All ranks then throw the same error.
  [[noreturn]] void fail(const std::exception& error);

 private:
  enum class Collective { barrier, sum, broadcast, gather };

  struct Failure {
    std::string message;
    bool usage;

    [[noreturn]] void raise() const;
  };

  /// Exchanges the error flag, and sums a payload of up to kPayloadWords words in the same message. No code
  /// that can fail may run between this call and its collective operation.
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

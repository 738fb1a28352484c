#include "kernels/parallel/communicator.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstring>
#include <numeric>

#include "core/base/error.hpp"
#include "core/base/hash.hpp"

namespace tonks {
namespace {

std::string host_name() {
  std::array<char, 256> name{};
  return gethostname(name.data(), name.size() - 1) == 0 ? name.data() : "an unknown host";
}

}  // namespace

Communicator::Communicator(std::unique_ptr<Transport> transport, std::optional<bool> direct)
    : transport_(std::move(transport)),
      rank_(transport_->rank()),
      size_(transport_->size()),
      direct_(direct) {
  const std::vector<i64> nodes = all(i64{transport_->node()});
  neighbours_.clear();
  for (int other = 0; other < size_; ++other) {
    if (nodes[other] == nodes[rank_]) neighbours_.push_back(other);
  }
}

Communicator& Communicator::serial() {
  static Communicator one;
  return one;
}

Communicator Communicator::planned(int size) {
  Communicator ranks;
  ranks.size_ = size;
  ranks.failure_ = {"these ranks have not been started", false};
  return ranks;
}

bool Communicator::is_direct(bool gpu) const {
  return direct_ ? *direct_ : !gpu || transport_->reads_gpu_memory();
}

Partition Communicator::partition(i64 count, i64 dealt) const {
  return Partition::of_rank(rank_, size_, count, dealt);
}

int Communicator::rank_on_node() const {
  return static_cast<int>(std::find(neighbours_.begin(), neighbours_.end(), rank_) - neighbours_.begin());
}

void Communicator::check_for_errors(Collective collective, i64 size, void* payload, i64 bytes) {
  if (size_ == 1) return;
  if (failure_) failure_->raise();
  const u64 tag = mix(mix(static_cast<u64>(collective)) + size);
  std::array<u64, 2 + kPayloadWords> message_words{0, tag};  // word 0 counts the ranks that have failed
  if (bytes > 0) std::memcpy(&message_words[2], payload, bytes);
  transport_->reduce(message_words.data(), message_words.size(), Reduction::sum);
  if (message_words[0] > 0) {
    agree_on_failure(std::nullopt);
  } else if (message_words[1] != tag * size_) {
    failure_ = {"the ranks are out of step. Start the same build with the same command on all of them.",
                false};
  }
  if (failure_) failure_->raise();
  if (bytes > 0) std::memcpy(payload, &message_words[2], bytes);
}

void Communicator::fail(const std::exception& error) {
  const Failure own{message_of(error), is_usage(error)};
  if (size_ == 1) own.raise();
  if (!failure_) {
    std::array<u64, 2 + kPayloadWords> message_words{1};
    transport_->reduce(message_words.data(), message_words.size(), Reduction::sum);
    agree_on_failure(own);
  }
  failure_->raise();
}

void Communicator::agree_on_failure(const std::optional<Failure>& own) {
  std::string message = own ? own->message : "";
  if (own && !is_first()) message = "rank " + std::to_string(rank_) + " on " + host_name() + ": " + message;
  std::vector<u64> news(size_);
  if (own) news[rank_] = 4 * message.size() + (own->usage ? 3 : 1);
  transport_->reduce(news.data(), size_, Reduction::sum);
  const auto lowest = std::find_if(news.begin(), news.end(), [](u64 word) { return word > 0; });
  message.resize(*lowest / 4);
  transport_->broadcast(message.data(), static_cast<int>(message.size()),
                        static_cast<int>(lowest - news.begin()));
  failure_ = {message, *lowest % 4 == 3};
}

void Communicator::Failure::raise() const {
  if (usage) throw UsageError(message);
  throw std::runtime_error(message);
}

void Communicator::reduce_directly(u64* words, i64 count, Reduction kind) {
  check_for_errors(Collective::sum, count);
  if (size_ > 1) transport_->reduce(words, static_cast<int>(count), kind);
}

void Communicator::sum_bytes(void* data, i64 bytes) {
  if (size_ == 1 || bytes == 0) return;
  if (bytes <= 8 * kPayloadWords) return check_for_errors(Collective::barrier, bytes, data, bytes);
  for (i64 first = 0; first < bytes / 8; first += kPart)
    reduce_directly(static_cast<u64*>(data) + first, std::min(kPart, bytes / 8 - first), Reduction::sum);
}

void Communicator::broadcast(void* data, i64 bytes) {
  for (i64 first = 0; size_ > 1 && first < bytes; first += 8 * kPart) {
    const i64 count = std::min(8 * kPart, bytes - first);
    check_for_errors(Collective::broadcast, count);
    transport_->broadcast(static_cast<char*>(data) + first, static_cast<int>(count), 0);
  }
}

std::vector<int> Communicator::count_bytes(i64 own, i64& bytes) {
  const std::vector<i64> counts = all(own);
  bytes = std::accumulate(counts.begin(), counts.end(), i64{0});
  if (bytes > INT_MAX) throw std::runtime_error("more than 2 GB were to be gathered from the ranks at once");
  return {counts.begin(), counts.end()};
}

std::optional<std::string> Communicator::first_of(const std::optional<std::string>& text) {
  if (total(i64{text ? 1 : 0}) == 0) return std::nullopt;
  const std::vector<i64> lengths = all(text ? std::ssize(*text) + 1 : 0);
  const auto lowest = std::find_if(lengths.begin(), lengths.end(), [](i64 length) { return length > 0; });
  std::vector<u64> letters(*lowest - 1);
  if (lowest - lengths.begin() == rank_) std::copy(text->begin(), text->end(), letters.begin());
  sum(letters);
  return std::string(letters.begin(), letters.end());
}

}  // namespace tonks

#include "kernels/parallel/reduction.hpp"

namespace tonks {

void reduce_over_ranks(const RunContext& run, u64* words, i64 count, Reduction kind) {
  Device& device = run.device;
  for (i64 first = 0; run.ranks.size() > 1 && first < count; first += Communicator::kPart) {
    const i64 size = std::min(Communicator::kPart, count - first);
    if (run.ranks.is_direct(device.is_gpu())) {
      device.wait();
      run.ranks.reduce_directly(words + first, size, kind);
    } else {
      u64* staged = device.staging(size);
      device.transfer(staged, words + first, 8 * size);
      run.ranks.reduce_directly(staged, size, kind);
      device.transfer(words + first, staged, 8 * size);
    }
  }
}

void serialize_sum(Archive& archive, const std::string& name, const RunContext& run, const Buffer<u64>& words,
                   bool needed) {
  if (!archive.restores()) sum_over_ranks(run, words);
  serialize(archive, name, run.device, words, needed);
  if (!run.ranks.is_first()) words.clear();
}

void RankReduction::add(const Buffer<u64>& words) {
  if (words.size() == 0) return;
  if (!run_.ranks.is_first()) words.clear();
  arrays_.push_back(&words);
}

void RankReduction::sum() {
  for (const Buffer<u64>* array : arrays_) sum_over_ranks(run_, *array);

  // The counters and the tallies are small, so one collective operation sums them all.
  std::vector<u64> words;
  words.reserve(counters_.size());
  for (const auto& [counter, before] : counters_) words.push_back(*counter - before);
  for (const Tallies& tallies : tallies_) tallies.pack(words);
  run_.ranks.sum(words);
  const u64* next = words.data();
  for (const auto& [counter, before] : counters_) *counter = before + static_cast<i64>(*next++);
  for (const Tallies& tallies : tallies_) {
    run_.device.transfer(tallies.data, next, tallies.bytes);
    next += tallies.bytes / 8;
  }
  arrays_.clear();
  counters_.clear();
  tallies_.clear();
}

}  // namespace tonks

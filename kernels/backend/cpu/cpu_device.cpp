#include "kernels/backend/cpu/cpu_device.hpp"

#include <omp.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "kernels/backend/cpu/machine.hpp"
#include "kernels/backend/cpu/threads.hpp"
#include "kernels/backend/devices.hpp"

namespace tonks {
namespace cpu {
namespace {

constexpr i64 kCacheLine = 64;
constexpr std::array<const char*, 3> kSets{"", ", AVX2", ", AVX-512"};

InstructionSet best_instruction_set() {
#ifdef __x86_64__
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return InstructionSet::baseline;
  const bool wide = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                    __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw");
  return wide ? InstructionSet::avx512 : InstructionSet::avx2;
#else
  return InstructionSet::baseline;
#endif
}

template <class Word>
void fill_words(Device& device, Word* words, i64 count, Word value) {
  constexpr i64 kGroup = 16;  // a fill is fast, so each thread needs a longer range than for other work
  for_ranges(device, divide_up(count, kGroup), [&](i64 first, i64 last) {
    std::fill(words + first * kGroup, words + std::min(last * kGroup, count), value);
  });
}

}  // namespace

void for_ranges(Device& device, i64 count, const std::function<void(i64, i64)>& body) {
  const i64 groups = divide_up(count, kSmallestRange);
  const int threads = static_cast<CpuDevice&>(device).threads();
  const i64 ranges = std::min<i64>(groups, threads);
  // An OpenMP region costs a system call, even with one thread.
  if (ranges == 1) body(0, count);
  if (ranges <= 1) return;
    // Always uses all threads. OpenMP would stop and restart threads whenever their number changes.
#pragma omp parallel for num_threads(threads)
  for (i64 range = 0; range < ranges; ++range) {
    const auto edge = [&](i64 at) { return std::min(groups * at / ranges * kSmallestRange, count); };
    body(edge(range), edge(range + 1));
  }
}

InstructionSet instruction_set(const Device& device) {
  return static_cast<const CpuDevice&>(device).instruction_set();
}

CpuDevice::CpuDevice(int threads, const Tuning& tuning)
    : Device(tuning),
      threads_(threads),
      instruction_set_(
          std::min(best_instruction_set(), tuning.instruction_set.value_or(InstructionSet::avx512))) {}

std::string CpuDevice::name() const {
  const std::string model = system_fact("/proc/cpuinfo", "model name");
  return (model.empty() ? "CPU" : model) + " (" + std::to_string(threads_) +
         (threads_ == 1 ? " thread" : " threads") + kSets[static_cast<int>(instruction_set_)] + ")";
}

std::string CpuDevice::kind() const { return std::string("CPU") + kSets[static_cast<int>(instruction_set_)]; }

std::size_t CpuDevice::free_bytes() const { return free_process_bytes(); }

std::size_t CpuDevice::free_shared_bytes() const { return free_host_bytes(); }

void* CpuDevice::allocate_raw(std::size_t bytes, Memory /*memory*/) {
  // Linux overcommits memory: the allocation would succeed, and the process would be killed when it uses the
  // memory.
  if (bytes > (1 << 24) && bytes > free_process_bytes()) return nullptr;
  return std::aligned_alloc(kCacheLine, round_up(static_cast<i64>(bytes), kCacheLine));
}

void CpuDevice::free_raw(void* data, Memory /*memory*/) noexcept { std::free(data); }

void CpuDevice::fill(u32* words, i64 count, u32 value) { fill_words(*this, words, count, value); }
void CpuDevice::fill(u64* words, i64 count, u64 value) { fill_words(*this, words, count, value); }
void CpuDevice::copy(void* to, const void* from, std::size_t bytes) {
  constexpr i64 kGroup = 256;  // a copy is fast, so each thread needs a longer range than for other work
  const auto size = static_cast<i64>(bytes);
  for_ranges(*this, divide_up(size, kGroup), [&](i64 first, i64 last) {
    std::memcpy(static_cast<char*>(to) + first * kGroup, static_cast<const char*>(from) + first * kGroup,
                std::min(last * kGroup, size) - first * kGroup);
  });
}

std::vector<double> CpuDevice::take_intervals() {
  std::vector<double> seconds;
  for (std::size_t i = 1; i < marks_.size(); ++i) {
    seconds.push_back(std::chrono::duration<double>(marks_[i] - marks_[i - 1]).count());
  }
  marks_.clear();
  return seconds;
}

void CpuDevice::exclusive_scan(u32* values, i64 count) {
  u32 total = 0;
  for (i64 i = 0; i < count; ++i) total += std::exchange(values[i], total);
}

void CpuDevice::rank_by_key(const u32* keys, i64 count, u32* ranks, u32* totals, i64 key_count) {
  for_ranges(*this, count, [&](i64 first, i64 last) {
    std::vector<u32> next(key_count);
    for (i64 i = first; i < last; ++i) ranks[i] = next[keys[i]]++;
    for (i64 key = 0; key < key_count; ++key) {
      if (next[key] > 0) next[key] = std::atomic_ref(totals[key]).fetch_add(next[key]);
    }
    if (last - first == count) return;
    for (i64 i = first; i < last; ++i) ranks[i] += next[keys[i]];
  });
}

}  // namespace cpu

CoreSet own_cores() {
  static_assert(sizeof(CoreSet) == sizeof(cpu_set_t));
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) CPU_ZERO(&allowed);
  // With OMP_PROC_BIND, this thread is bound only to the first OpenMP place. So add the cores of all places.
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> numbers(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, numbers.data());
    for (const int core : numbers) CPU_SET(core, &allowed);
  }
  CoreSet cores;
  for (int core = 0; core < CPU_SETSIZE; ++core) cores[core] = CPU_ISSET(core, &allowed);
  return cores;
}

int default_threads(const std::vector<CoreSet>& neighbours) {
  if (neighbours.size() <= 1 || std::getenv("OMP_NUM_THREADS") != nullptr) return omp_get_max_threads();
  const CoreSet own = own_cores();
  double cores = 0;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    const auto has_it = [&](const CoreSet& set) { return set[core]; };
    if (has_it(own))
      cores += 1.0 / static_cast<double>(std::count_if(neighbours.begin(), neighbours.end(), has_it));
  }
  return std::max(static_cast<int>(cores + 1e-6), 1);
}

std::unique_ptr<Device> open_cpu(int threads, const Tuning& tuning) {
  return std::make_unique<cpu::CpuDevice>(threads, tuning);
}

}  // namespace tonks

#include <omp.h>

#include <memory>

#include "kernels/cpu/cpu_device.hpp"
#include "kernels/cpu/tile_mover.hpp"
#include "kernels/variant.hpp"

namespace tonks::cpu {
namespace {

// The same mover for each instruction set. `flatten` compiles all that it calls into it, so that no
// function with newer instructions is shared with code that must run anywhere.
template <class V>
[[gnu::flatten]] void move_baseline(const MoveTask& task, const WorkItem& item, std::byte* window) {
  TileMover<V>(task, item, window).run();
}

#ifdef __x86_64__
template <class V>
[[gnu::flatten, gnu::target("avx2,fma")]] void move_avx2(const MoveTask& task, const WorkItem& item,
                                                         std::byte* window) {
  TileMover<V>(task, item, window).run();
}

template <class V>
[[gnu::flatten, gnu::target("avx2,fma,avx512f,avx512dq,avx512vl,avx512bw")]] void move_avx512(
    const MoveTask& task, const WorkItem& item, std::byte* window) {
  TileMover<V>(task, item, window).run();
}
#endif

template <class V>
auto mover_for([[maybe_unused]] InstructionSet instruction_set) {
#ifdef __x86_64__
  if (instruction_set == InstructionSet::avx512) return move_avx512<V>;
  if (instruction_set == InstructionSet::avx2) return move_avx2<V>;
#endif
  return move_baseline<V>;
}

}  // namespace

TileShape CpuDevice::tile_shape(const Method& method, i64 particles) const {
  // The part of a window that is in use stays in a core's first two caches.
  constexpr std::array<int, 3> kCells{1024, 32, 8};
  constexpr std::array<int, 3> kHalo{512, 16, 3};
  const i64 chunk = std::clamp(particles / (threads_ == 1 ? 1 : 4 * threads_), i64{4096}, i64{1} << 18);
  return {kCells[method.dimensions - 1], kHalo[method.dimensions - 1], chunk, 0.05};
}

void CpuDevice::move(const MoveTask& task) {
  with_variant(task.dynamics.method, [&]<class V>(V) {
    constexpr i64 kApart = 128;  // threads' windows share no cache line
    const i64 bytes = round_up(task.tiling.window.count() * TileMover<V>::kBytesPerNode + 8, kApart);
    windows_.resize(std::max<std::size_t>(windows_.size(), threads_ * bytes + kApart));
    std::byte* windows = windows_.data() + -reinterpret_cast<std::uintptr_t>(windows_.data()) % kApart;
    const auto mover = mover_for<V>(instruction_set_);
#pragma omp parallel for num_threads(threads_) schedule(dynamic) if (task.particles.count > 4096)
    for (i64 i = 0; i < task.work_count; ++i) {
      const WorkItem& item = task.work[i];
      if (item.begin < item.end) mover(task, item, windows + omp_get_thread_num() * bytes);
    }
  });
}

}  // namespace tonks::cpu

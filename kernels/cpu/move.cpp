#include <omp.h>

#include <algorithm>
#include <stdexcept>

#include "kernels/cpu/cpu_device.hpp"
#include "kernels/cpu/movers.hpp"
#include "kernels/cpu/window_charge.hpp"

namespace tonks::cpu {

TileShape CpuDevice::tile_shape(const Method& method, i64 particles) const {
  // The part of a window that is in use stays in a core's first two caches.
  constexpr std::array<int, 3> kCells{1024, 32, 8};
  constexpr std::array<int, 3> kHalo{512, 16, 3};
  // An item can have half as many again as a chunk.
  const i64 chunk = std::clamp(particles / (threads_ == 1 ? 1 : 4 * threads_), i64{4096}, kMostInWindow / 4);
  return {kCells[method.dimensions - 1], kHalo[method.dimensions - 1], chunk, 0.05};
}

void CpuDevice::move(const MoveTask& task) {
  const Method& method = task.dynamics.method;
  const Mover mover =
      (method.precision == Precision::float32 ? single_mover : double_mover)(method, instruction_set_);
  if (task.tiling.window.count() > 1 << 16) throw std::logic_error("a window has too many nodes");
  constexpr i64 kApart = 128;  // threads' windows share no cache line
  const i64 bytes = round_up(task.tiling.window.count() * mover.bytes_per_node + 32, kApart);
  windows_.resize(std::max<std::size_t>(windows_.size(), threads_ * bytes + kApart));
  std::byte* windows = windows_.data() + -reinterpret_cast<std::uintptr_t>(windows_.data()) % kApart;
#pragma omp parallel for num_threads(threads_) schedule(dynamic) if (task.particles.count > 4096)
  for (i64 i = 0; i < task.work.count(); ++i) {
    const WorkItem item = task.work[i];
    if (item.begin < item.end)
      mover.run(task, item, windows + omp_get_thread_num() * bytes, omp_get_num_threads() == 1);
  }
}

}  // namespace tonks::cpu

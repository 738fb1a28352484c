#include <omp.h>

#include "kernels/backend/cpu/cpu_device.hpp"
#include "kernels/push/cpu/item_movers.hpp"
#include "kernels/push/cpu/window_charge.hpp"

namespace tonks::cpu {
namespace {

/// Distributes the work items among the threads. Each thread has its own window.
class CpuMover final : public Mover {
 public:
  CpuMover(int threads, int dimensions, const ItemMover& item_mover)
      : threads_(threads), dimensions_(dimensions), item_mover_(item_mover) {}

  [[nodiscard]] TileShape tile_shape(i64 particles) const override {
    // With these sizes, the used part of a window fits into the L1 and L2 caches of a core.
    constexpr std::array<int, 3> kCells{1024, 32, 8};
    constexpr std::array<int, 3> kHalo{512, 16, 3};
    // A work item can have 1.5 times as many particles as a chunk.
    const i64 chunk = std::clamp(particles / (threads_ == 1 ? 1 : 4 * threads_), i64{4096}, kMaxInWindow / 4);
    return {kCells[dimensions_ - 1], kHalo[dimensions_ - 1], chunk, 0.05};
  }

  void run(const PushTask& task) override {
    if (task.tiling.window.count() > 1 << 16) throw std::logic_error("a window has too many nodes");
    constexpr i64 kApart = 128;  // the windows of two threads share no cache line
    const i64 bytes = round_up(task.tiling.window.count() * item_mover_.bytes_per_node + 32, kApart);
    windows_.resize(std::max<std::size_t>(windows_.size(), threads_ * bytes + kApart));
    std::byte* windows = windows_.data() + -reinterpret_cast<std::uintptr_t>(windows_.data()) % kApart;
#pragma omp parallel for num_threads(threads_) schedule(dynamic) if (task.particles.count > 4096)
    for (i64 i = 0; i < task.work.count(); ++i) {
      const WorkItem item = task.work[i];
      if (item.begin < item.end)
        item_mover_.run(task, item, windows + omp_get_thread_num() * bytes, omp_get_num_threads() == 1);
    }
  }

 private:
  int threads_;
  int dimensions_;
  ItemMover item_mover_;
  std::vector<std::byte> windows_;
};

}  // namespace

std::unique_ptr<Mover> make_tuned_mover(Device& device, const KernelVariant& variant) {
  const auto& host = static_cast<const CpuDevice&>(device);
  const ItemMover item_mover =
      (variant.precision == Precision::float32 ? single_item_mover : double_item_mover)(
          variant, host.instruction_set());
  if (item_mover.run == nullptr) return make_reference_mover(device);
  return std::make_unique<CpuMover>(host.threads(), variant.dimensions, item_mover);
}

}  // namespace tonks::cpu

#include "kernels/backend/cuda/launch.cuh"
#include "kernels/engine/persistent/cuda/block.cuh"

namespace tonks::cuda {
namespace {

__global__ void __launch_bounds__(kLineThreads, 1)
    take_steps(const __grid_constant__ PersistentArguments arguments) {
  extern __shared__ __align__(16) char shared[];
  __shared__ ChargeSource sources[kMaxPersistentSpecies];
  PersistentBlock(arguments, shared, sources).run();
}

template <class Make, int... Indices>
auto array_of(const Make& make, std::integer_sequence<int, Indices...> /*indices*/) {
  return std::array{make(Indices)...};
}

/// Returns the arguments of the kernel, and the bytes of shared memory that a block needs.
std::pair<PersistentArguments, i64> lay_out(const PersistentTask& task) {
  const auto species_count = static_cast<int>(task.species.size());
  const i64 nodes = task.cells + 1;
  i64 bytes = 0;
  const auto place = [&](i64 size) {
    return static_cast<int>(std::exchange(bytes, round_up(bytes + size, 16)));
  };
  place(species_count * i64{sizeof(BlockSpecies)});
  const auto of_species = [&](int s) -> PersistentArguments::OfSpecies {
    const SpeciesState& species = task.species[std::min(s, species_count - 1)];
    const TypedDynamics<Variant1d> dynamics(species.boundary_push.dynamics);
    if (s >= species_count) return {species, dynamics, {}};
    const i64 columns = species.layout.columns();
    const i64 means = species.mean != nullptr ? 4 * nodes : 0;
    return {
        species,
        dynamics,
        {place(8 * (nodes + 1)), place(8 * (nodes + 1)), place(16 * (nodes + 1)), place(means), place(means),
         place(4 * columns * species.room), place(2 * i64{species.room}), place(2 * i64{species.room}),
         place(species.predrawn * i64{sizeof(CollisionRandoms::Predrawn)})}};
  };
  const PersistentArguments arguments{
      array_of(of_species, std::make_integer_sequence<int, kMaxPersistentSpecies>()),
      species_count,
      task.cells,
      task.walls,
      task.background,
      task.first,
      task.end,
      task.potentials,
      task.reduction,
      task.frames,
      task.ionizations,
      task.history,
      task.result,
      place(8 * nodes),
      place(8 * nodes),
      place(4 * nodes)};
  return {arguments, bytes};
}

class CudaPersistentKernel final : public PersistentKernel {
 public:
  explicit CudaPersistentKernel(CudaDevice& device) : device_(device) {
    facts_of(device, take_steps, most_bytes());
  }

  /// The ReductionBuffer counts the blocks in 8 bits.
  [[nodiscard]] int most_blocks() const override {
    return device_.properties().cooperativeLaunch != 0
               ? std::min(device_.properties().multiProcessorCount, 255)
               : 1;
  }

  [[nodiscard]] bool fits(const PersistentTask& task) const override {
    return lay_out(task).second <= most_bytes();
  }

  void run(const PersistentTask& task) override {
    const auto [arguments, bytes] = lay_out(task);
    // Idle warps slow down the other warps, so launch only as many threads as have work.
    int busy = task.cells + 2;
    for (const SpeciesState& species : task.species)
      busy = std::max(busy, species.stop_threshold * static_cast<int>(task.species.size()));
    const auto threads = static_cast<int>(std::clamp<i64>(round_up(busy, 32), 448, kLineThreads));
    launch_cooperative(device_, take_steps, task.blocks, threads, bytes, arguments);
  }

 private:
  [[nodiscard]] i64 most_bytes() const {
    constexpr i64 kStatic = 1024;
    return static_cast<i64>(device_.properties().sharedMemPerBlockOptin) - kStatic;
  }

  CudaDevice& device_;
};

}  // namespace

std::unique_ptr<PersistentKernel> make_persistent_kernel(Device& device) {
  return std::make_unique<CudaPersistentKernel>(static_cast<CudaDevice&>(device));
}

}  // namespace tonks::cuda

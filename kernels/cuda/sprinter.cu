#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/sprint_block.cuh"

namespace tonks::cuda {
namespace {

__global__ void __launch_bounds__(kLineThreads, 1)
    solve_one_line(const double* source, double* potential, int cells, std::array<bool, 2> grounded) {
  solve_line(source, potential, cells, grounded, {});
}

__global__ void __launch_bounds__(kLineThreads, 1) sprint(const __grid_constant__ SprintArguments arguments) {
  extern __shared__ __align__(16) char shared[];
  __shared__ ChargeSource sources[kMostRunners];
  SprintBlock(arguments, shared, sources).run();
}

/// Returns the bytes of a block's shared memory too.
std::pair<SprintArguments, i64> lay_out(const SprintTask& task) {
  const auto runners = static_cast<int>(task.runners.size());
  const i64 nodes = task.cells + 1;
  i64 bytes = 0;
  const auto place = [&](i64 size) {
    return static_cast<int>(std::exchange(bytes, round_up(bytes + size, 16)));
  };
  place(runners * i64{sizeof(RunnerState)});
  const auto of_runner = [&](int s) -> SprintArguments::OfRunner {
    const Runner& runner = task.runners[std::min(s, runners - 1)];
    const TypedDynamics<LineVariant> dynamics(runner.flight.dynamics);
    if (s >= runners) return {runner, dynamics, {}};
    const ParticleView& particles = runner.flight.particles;
    const i64 columns = Particles::columns(runner.flight.dynamics.method,
                                           {particles.ids[0] != nullptr, particles.marks != nullptr});
    const i64 means = runner.mean != nullptr ? 4 * nodes : 0;
    return {runner,
            dynamics,
            {place(8 * (nodes + 1)), place(8 * (nodes + 1)), place(16 * (nodes + 1)), place(means),
             place(means), place(4 * columns * runner.room), place(2 * i64{runner.room}),
             place(2 * i64{runner.room}), place(runner.rolled * i64{sizeof(Dice::Rolled)})}};
  };
  static_assert(kMostRunners == 4);
  const SprintArguments arguments{{of_runner(0), of_runner(1), of_runner(2), of_runner(3)},
                                  runners,
                                  task.cells,
                                  task.walls,
                                  task.background,
                                  task.first,
                                  task.end,
                                  task.potentials,
                                  task.board,
                                  task.frames,
                                  task.result,
                                  place(8 * nodes),
                                  place(8 * nodes),
                                  place(4 * nodes)};
  return {arguments, bytes};
}

class CudaSprinter final : public Sprinter {
 public:
  explicit CudaSprinter(CudaDevice& device) : device_(device) {}

  void solve(const PotentialView& view) override {
    launch_together(device_, solve_one_line, 1, kLineThreads, 0, static_cast<const double*>(view.source.data),
                    static_cast<double*>(view.values.data), view.grid.cells[0],
                    std::array{view.sides[0] == Material::conductor, view.sides[1] == Material::conductor});
  }

  /// The board counts arrivals in eight bits.
  [[nodiscard]] int most_blocks() const override {
    return device_.properties().cooperativeLaunch != 0
               ? std::min(device_.properties().multiProcessorCount, 255)
               : 1;
  }

  [[nodiscard]] bool fits(const SprintTask& task) const override {
    constexpr i64 kStatic = 1024;
    return lay_out(task).second + kStatic <= static_cast<i64>(device_.properties().sharedMemPerBlockOptin);
  }

  void run(const SprintTask& task) override {
    const auto [arguments, bytes] = lay_out(task);
    // Warps without work only slow the others.
    int busy = task.cells + 2;
    for (const Runner& runner : task.runners)
      busy = std::max(busy, runner.crowded * static_cast<int>(task.runners.size()));
    const auto threads = static_cast<int>(std::clamp<i64>(round_up(busy, 32), 448, kLineThreads));
    launch_together(device_, sprint, task.blocks, threads, bytes, arguments);
  }

 private:
  CudaDevice& device_;
};

}  // namespace

Sprinter* CudaDevice::sprinter() {
  if (!sprinter_) sprinter_ = std::make_shared<CudaSprinter>(*this);
  return sprinter_.get();
}

}  // namespace tonks::cuda

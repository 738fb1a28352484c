#include "kernels/engine/persistent/stepper.hpp"

#include <algorithm>

#include "kernels/engine/run_monitor.hpp"

namespace tonks {
namespace {

/// With fewer particles per block, the synchronization costs more time than an additional block saves.
constexpr i64 kParticlesPerBlock = 320;
/// A shorter launch is slower than single steps.
constexpr i64 kFewestStepsPerLaunch = 3;

bool takes_frames(const FieldOutput& output) { return output.stride == 1 && output.moments.empty(); }

/// The first step from `step` on that must run outside the persistent kernel, because of its output.
i64 next_single(const Output& output, i64 step) {
  i64 next = output.history.schedule.last;
  if (output.cycle > 0) next = std::min(next, round_up(step, output.cycle));
  if (output.tracks) next = std::min(next, output.tracks->schedule.next(step));
  if (output.particles) next = std::min(next, output.particles->schedule.next(step));
  for (const HistogramOutput& one : output.histograms)
    next = std::min({next, one.schedule.next(step), one.next_counted(step)});
  for (const FieldOutput& one : output.fields)
    next = std::min({next, one.schedule.next(step), takes_frames(one) ? next : one.next_counted(step)});
  return next;
}

}  // namespace

std::optional<std::string> PersistentStepper::obstacle(const RunContext& run) {
  const Problem& problem = run.problem;
  if (run.ranks.size() > 1) return "the run has several ranks";
  if (problem.species.empty()) return "the deck has no species";
  if (std::ssize(problem.species) > kMaxPersistentSpecies)
    return "the deck has more than " + std::to_string(kMaxPersistentSpecies) + " species";
  if (longest_launch(problem) < kFewestStepsPerLaunch)
    return "the output samples too often: raise 'every' or 'stride'";
  return std::nullopt;
}

i64 PersistentStepper::longest_launch(const Problem& problem) {
  // Limits the search in a long run with frequent output.
  constexpr int kMaxTrials = 100000;
  i64 longest = 0;
  i64 step = 0;
  for (int trial = 0; trial < kMaxTrials && step < problem.steps; ++trial) {
    const i64 end = std::min(next_single(problem.output, step), round_up(step + 1, RunMonitor::kCheckEvery));
    longest = std::max(longest, end - step);
    step = std::max(end, step + 1);
  }
  return longest;
}

PersistentStepper::PersistentStepper(const RunContext& run, [[maybe_unused]] bool allowed,
                                     const FieldSolver& solver, std::vector<Population>& populations,
                                     const ParticleBoundaries& boundaries,
                                     const MonteCarloCollisions& collisions)
    : device_(run.device),
      problem_(run.problem),
      solver_(solver),
      populations_(populations),
      boundaries_(boundaries),
      collisions_(collisions) {
#ifdef TONKS_HAS_CUDA
  const Tuning& tuning = device_.tuning();
  if (allowed && tuning.persistent && !tuning.tiles && !tuning.reference_mover)
    kernel_ = cuda::make_persistent_kernel(device_);
#endif
  if (kernel_ == nullptr) return;
  potentials_ = Buffer<double>(device_, 2 * kMaxStepsPerLaunch);
  reduction_ = Buffer<u64>(device_, 2 * std::ssize(problem_.species) * (problem_.grid.cells[0] + 2));
  result_ = Buffer<PersistentResult>(device_, 1);
}

PersistentTask PersistentStepper::plan(i64 step, i64 end) const {
  i64 total = 0;
  for (const Population& population : populations_) total += population.particles.count();
  PersistentTask task{
      .blocks = static_cast<int>(std::clamp<i64>(total / kParticlesPerBlock, 1, kernel_->most_blocks())),
      .cells = problem_.grid.cells[0],
      .walls = {problem_.surfaces[0].material, problem_.surfaces[1].material},
      .background = solver_.charge().background,
      .first = step,
      .end = end,
      .potentials = potentials_.data(),
      .reduction = reduction_.data(),
      .result = result_.data()};
  for (int i = 0; i < std::ssize(populations_); ++i) {
    const Population& population = populations_[i];
    const Species& species = population.species;
    const auto per_block = static_cast<int>(divide_up(population.particles.count(), task.blocks));
    const int stop_threshold = species.gains ? per_block + per_block / 8 + 48 : per_block;
    task.species.push_back({.boundary_push = boundaries_.boundary_push(i, step),
                            .layout = population.particles.layout(),
                            .mcc = {.random = {0, "", Purpose::collision}},
                            .sum_range = population.sum_range,
                            .charge = charge_source_of(population),
                            .subcycle = species.mobile ? species.subcycle : 0,
                            .sum = population.fields.sum().data(),
                            .mean = population.fields.mean().data(),
                            .room = stop_threshold,
                            .stop_threshold = stop_threshold});
  }
  for (const MonteCarloCollisions::OfSpecies& own : collisions_.species()) {
    SpeciesState& state = task.species[own.species];
    state.mcc = own.mcc;
    state.predrawn = static_cast<int>(1.25 * own.mcc.peak * state.stop_threshold) + 16;
    const ProductBounds& bounds = own.bounds;
    state.product_count = static_cast<int>(bounds.products().size());
    std::copy(bounds.products().begin(), bounds.products().end(), state.products.begin());
    // Reserve space for the products of two steps: the step in which the count exceeds `stop_threshold`, and
    // the next step.
    const i64 candidates =
        bounds.most_candidates(2 * i64{state.stop_threshold} + bounds.most_candidates(state.stop_threshold));
    for (int k = 0; k < state.product_count; ++k)
      task.species[state.products[k]].room +=
          static_cast<int>(std::min<i64>(candidates * bounds.per_collision(k), 1 << 24));
  }
  return task;
}

Frames PersistentStepper::make_frames() {
  const i64 size = kMaxStepsPerLaunch * problem_.grid.nodes().count();
  if (frame_values_.size() == 0) {
    frame_values_ = Buffer<double>(device_, 2 * size);
    frame_charges_ = Buffer<u64>(device_, std::ssize(populations_) * size);
    std::vector<ChargeSource> sources;
    sources.reserve(populations_.size());
    for (const Population& population : populations_)
      sources.push_back({frame_charges_.data() + std::ssize(sources) * size, nullptr,
                         charge_source_of(population).per_count});
    frame_sources_ = Buffer<ChargeSource>(device_, sources);
  }
  Frames frames{frame_values_.data(), frame_values_.data() + size, {}};
  for (i64 i = 0; i < std::ssize(populations_); ++i) frames.charges[i] = frame_charges_.data() + i * size;
  return frames;
}

IonizationFrames PersistentStepper::make_ionization_frames(i64 step, i64 end) {
  const Buffer<u64>& latest = collisions_.ionizations();
  const i64 size = latest.size();
  if (size == 0) return {};
  if (!problem_.output.counts_events(step, end)) {
    latest.clear();
    return {latest.data(), 0};
  }
  if (frame_ionizations_.size() == 0)
    frame_ionizations_ = Buffer<u64>(device_, (kMaxStepsPerLaunch + 1) * size);
  device_.copy(frame_ionizations_.data(), latest.data(), size * sizeof(u64));
  device_.fill(frame_ionizations_.data() + size, (end - step) * size, u64{0});
  return {frame_ionizations_.data(), size};
}

i64 PersistentStepper::end_of_launch(i64 step, i64 end) const {
  return std::min({end, step + kMaxStepsPerLaunch, next_single(problem_.output, step)});
}

bool PersistentStepper::can_start(i64 step, i64 end) const {
  // A step that is solved already has changed the state of the electrodes. If the particles did not fit, a
  // new trial would make the host wait in every step.
  return kernel_ != nullptr && solver_.solved_step() != step &&
         end_of_launch(step, end) - step >= kFewestStepsPerLaunch &&
         (fitted_ || step % RunMonitor::kCountEvery == 0);
}

bool PersistentStepper::prepare(i64 step, i64 end) {
  task_ = plan(step, end_of_launch(step, end));
  return fitted_ = kernel_->fits(task_);
}

i64 PersistentStepper::run(const HistoryFrames& history) {
  PersistentTask& task = task_;
  task.history = history;
  const i64 step = task.first;
  i64 end = task.end;
  i64 places = 0;
  for (const SpeciesState& state : task.species) places += i64{task.blocks} * state.room;
  if (places > absorptions_.size()) absorptions_ = Buffer<Absorption>(device_, 2 * places);
  for (std::size_t i = 0; i < populations_.size(); ++i) {
    places -= i64{task.blocks} * task.species[i].room;
    task.species[i].absorptions = absorptions_.data() + places;
    populations_[i].reserve(i64{task.blocks} * task.species[i].room - populations_[i].particles.count());
    task.species[i].boundary_push.particles = populations_[i].particles.view();
  }
  const auto wants = [&](const FieldOutput& output) { return output.next_counted(step) < end; };
  const bool averages = std::ranges::any_of(problem_.output.fields, wants);
  if (averages || history.records != nullptr) task.frames = make_frames();
  solver_.electrodes().tabulate(step, end - step, potentials_.data());
  task.ionizations = make_ionization_frames(step, end);
  reduction_.clear();
  result_.clear();
  kernel_->run(task);

  const PersistentResult result = result_.download()[0];
  end = static_cast<i64>(result.end);
  if (result.overflows > 0) throw_product_overflow();
  for (std::size_t i = 0; i < populations_.size(); ++i) {
    Population& population = populations_[i];
    const auto [kept, born, lost, entered] = result.species[i];
    const int subcycle = task.species[i].subcycle;
    const i64 pushes = subcycle > 0 ? end / subcycle - step / subcycle : 0;
    population.pushes += pushes;
    population.entered_pushes += pushes * (population.species.count + population.created - population.lost) +
                                 static_cast<i64>(entered);
    population.created += static_cast<i64>(born);
    population.lost += static_cast<i64>(lost);
    population.cached_sums_valid = false;
    population.particles.extend(static_cast<i64>(kept) - population.particles.count());
    population.order.mark_unsorted(population.particles);
  }
  if (const auto [counts, stride] = task.ionizations; stride > 0)
    device_.copy(collisions_.ionizations().data(), counts + (end - step) * stride, stride * sizeof(u64));
  frames_ = averages ? end - step : 0;
  return end;
}

PotentialView PersistentStepper::potential_frames() const {
  PotentialView view = solver_.potential();
  view.values.data = frame_values_.data();
  view.source.data = frame_values_.data() + frame_values_.size() / 2;
  return view;
}

std::optional<StateView> PersistentStepper::frames(StateView state) const {
  if (frames_ == 0) return std::nullopt;
  state.potential = potential_frames();
  state.frames = frames_;
  state.charge.sources = frame_sources_.data();
  return state;
}

}  // namespace tonks

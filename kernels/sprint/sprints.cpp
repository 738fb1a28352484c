#include "kernels/sprint/sprints.hpp"

#include <algorithm>

namespace tonks {
namespace {

/// The blocks' shares of the particles drift apart, holes pile up, and a run's vitals are due as often.
constexpr i64 kLongestSprint = 512;
/// With fewer, the blocks lose more in meeting than they gain.
constexpr i64 kParticlesPerBlock = 320;
/// Shorter ones do not pay for their start.
constexpr i64 kShortestSprint = 3;

/// Whether a step is no more than the textbook's between two walls on voltage sources, with collisions.
bool suits_sprints(const Problem& problem) {
  const Numerics& numerics = problem.numerics;
  const auto is_plain = [](const Surface& surface) { return surface.circuit.feed == Feed::voltage; };
  const auto ionizes_seldom = [&](const Collisions& one) {
    return one.has(Reaction::ionization) && problem.species[one.species].subcycle > 1;
  };
  return is_short_line(problem) && problem.fields.self_consistent && !problem.species.empty() &&
         std::ssize(problem.species) <= kMostRunners && numerics.precision == Precision::float32 &&
         numerics.shape == 1 && numerics.smoothing == 0 && numerics.scheme == Scheme::momentum_conserving &&
         problem.sources.empty() && problem.emissions.empty() && !problem.fields.electric.uses(kTime) &&
         !problem.fields.magnetic.uses(kTime) &&
         std::all_of(problem.surfaces.begin(), problem.surfaces.end(), is_plain) &&
         std::none_of(problem.collisions.begin(), problem.collisions.end(), ionizes_seldom);
}

bool takes_frames(const FieldOutput& output) { return output.stride == 1 && output.moments.empty(); }

}  // namespace

Sprints::Sprints(Device& device, const Problem& problem, const FieldSolver& solver, const Surfaces& surfaces,
                 const Gases& gases)
    : device_(device),
      problem_(problem),
      solver_(solver),
      surfaces_(surfaces),
      gases_(gases),
      sprinter_(device.tuning().sprints && !device.tuning().tiles && device.ranks().size() == 1 &&
                        suits_sprints(problem)
                    ? device.sprinter()
                    : nullptr) {
  if (sprinter_ == nullptr) return;
  potentials_ = Buffer<double>(device, 2 * kLongestSprint);
  board_ = Buffer<u64>(device, 2 * std::ssize(problem.species) * (problem.grid.cells[0] + 2));
  result_ = Buffer<SprintResult>(device, 1);
}

i64 Sprints::next_single(i64 step) const {
  const Output& output = problem_.output;
  i64 next = output.history.schedule.next(step) - Electrodes::kLookBack;
  if (output.tracks) next = std::min(next, output.tracks->next(step));
  if (output.particles) next = std::min(next, output.particles->schedule.next(step));
  for (const HistogramOutput& one : output.histograms)
    next = std::min({next, one.schedule.next(step), one.next_counted(step)});
  for (const FieldOutput& one : output.fields)
    next = std::min({next, one.schedule.next(step), takes_frames(one) ? next : one.next_counted(step)});
  return next;
}

SprintTask Sprints::plan(const std::vector<Population>& populations, i64 step, i64 end) const {
  i64 total = 0;
  for (const Population& population : populations) total += population.particles.count();
  SprintTask task{
      .blocks = static_cast<int>(std::clamp<i64>(total / kParticlesPerBlock, 1, sprinter_->most_blocks())),
      .cells = problem_.grid.cells[0],
      .walls = {problem_.surfaces[0].material, problem_.surfaces[1].material},
      .background = solver_.charge().background,
      .first = step,
      .end = end,
      .potentials = potentials_.data(),
      .board = board_.data(),
      .result = result_.data()};
  for (int i = 0; i < std::ssize(populations); ++i) {
    const Population& population = populations[i];
    const Species& species = population.species;
    const auto share = static_cast<int>(divide_up(population.particles.count(), task.blocks));
    const int crowded = species.gains ? share + share / 8 + 48 : share;
    task.runners.push_back({.flight = surfaces_.flight(population, i, step),
                            .collider = {.random = {0, "", Purpose::collision}},
                            .per_share = charge_per_share(problem_, population),
                            .subcycle = species.mobile ? species.subcycle : 0,
                            .sum = population.fields.sum().data(),
                            .mean = population.fields.mean().data(),
                            .room = crowded,
                            .crowded = crowded});
  }
  for (const Gases::OfSpecies& own : gases_.species()) {
    Runner& runner = task.runners[own.species];
    runner.collider = own.collider;
    runner.rolled = static_cast<int>(1.25 * own.collider.peak * runner.crowded) + 16;
    runner.product_count = static_cast<int>(own.products.size());
    std::copy(own.products.begin(), own.products.end(), runner.products.begin());
    // For the step that makes it crowded, and the one after.
    const i64 candidates =
        own.collider.most_candidates(2 * i64{runner.crowded} + own.collider.most_candidates(runner.crowded));
    for (int k = 0; k < runner.product_count; ++k)
      task.runners[own.products[k]].room +=
          static_cast<int>(std::min<i64>(candidates * own.most_births[k], 1 << 24));
  }
  return task;
}

Frames Sprints::make_frames(const std::vector<Population>& populations) {
  const i64 size = kLongestSprint * problem_.grid.nodes().count();
  if (frame_values_.size() == 0) {
    frame_values_ = Buffer<double>(device_, 2 * size);
    frame_shares_ = Buffer<u64>(device_, std::ssize(populations) * size);
    std::vector<ChargeSource> sources;
    sources.reserve(populations.size());
    for (const Population& population : populations)
      sources.push_back({frame_shares_.data() + std::ssize(sources) * size, nullptr,
                         charge_per_share(problem_, population)});
    frame_sources_ = Buffer<ChargeSource>(device_, sources);
  }
  Frames frames{frame_values_.data(), frame_values_.data() + size, {}};
  for (i64 i = 0; i < std::ssize(populations); ++i) frames.shares[i] = frame_shares_.data() + i * size;
  return frames;
}

bool Sprints::prepare(const std::vector<Population>& populations, i64 step, i64 end) {
  if (sprinter_ == nullptr) return false;
  end = std::min({end, step + kLongestSprint, next_single(step)});
  if (end - step < kShortestSprint) return false;
  task_ = plan(populations, step, end);
  return sprinter_->fits(task_);
}

i64 Sprints::run(std::vector<Population>& populations) {
  SprintTask& task = task_;
  const i64 step = task.first;
  i64 end = task.end;
  i64 places = 0;
  for (const Runner& runner : task.runners) places += i64{task.blocks} * runner.room;
  if (places > absorptions_.size()) absorptions_ = Buffer<Absorption>(device_, 2 * places);
  for (std::size_t i = 0; i < populations.size(); ++i) {
    places -= i64{task.blocks} * task.runners[i].room;
    task.runners[i].absorptions = absorptions_.data() + places;
    populations[i].reserve(i64{task.blocks} * task.runners[i].room - populations[i].particles.count());
    task.runners[i].flight.particles = populations[i].particles.view();
  }
  const auto wants = [&](const FieldOutput& output) { return output.next_counted(step) < end; };
  if (std::any_of(problem_.output.fields.begin(), problem_.output.fields.end(), wants))
    task.frames = make_frames(populations);
  solver_.electrodes().tabulate(step, end - step, potentials_.data());
  for (int i = 0; i < std::ssize(problem_.collisions); ++i) gases_.forget_ionizations(i);
  board_.clear();
  result_.clear();
  sprinter_->run(task);

  const SprintResult result = result_.download()[0];
  end = static_cast<i64>(result.end);
  if (result.overflows > 0) refuse_excess_births(end);
  for (std::size_t i = 0; i < populations.size(); ++i) {
    Population& population = populations[i];
    const auto [kept, born, lost, entered] = result.runners[i];
    const int subcycle = task.runners[i].subcycle;
    const i64 moves = subcycle > 0 ? end / subcycle - step / subcycle : 0;
    population.moves += moves;
    population.entered_moves +=
        moves * (population.species.count + population.created - population.lost) + static_cast<i64>(entered);
    population.created += static_cast<i64>(born);
    population.lost += static_cast<i64>(lost);
    population.resting_tally_holds = false;
    population.particles.extend(static_cast<i64>(kept) - population.particles.count());
    population.order.forget(population.particles);
  }
  frames_ = task.frames.potential != nullptr ? end - step : 0;
  return end;
}

std::optional<Plasma> Sprints::frames(const std::vector<Population>& populations) const {
  if (frames_ == 0) return std::nullopt;
  Plasma plasma{solver_.potential(), solver_.charge(), populations, gases_, frames_};
  plasma.potential.values.data = frame_values_.data();
  plasma.potential.source.data = frame_values_.data() + frame_values_.size() / 2;
  plasma.charge.sources = frame_sources_.data();
  return plasma;
}

}  // namespace tonks

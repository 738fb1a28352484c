// Resamples the particles of another run to the weights of a problem.
//
// The method is systematic resampling: the particles are visited cell by cell, and each gets the whole copies
// that a running sum of the expected copies has passed. So a run of cells keeps its charge to within one
// particle. Independent random choices would add the noise of a random start to a quasi-neutral plasma.
#include <fmt/format.h>

#include <numeric>

#include "core/base/hash.hpp"
#include "core/base/random.hpp"
#include "core/grid/embedded_boundary.hpp"
#include "core/grid/metric.hpp"
#include "core/problem/estimates.hpp"
#include "core/problem/start_state.hpp"
#include "core/problem/steps.hpp"

namespace tonks {
namespace {

Point cell_point(const Grid& grid, const PhasePoint& phase) {
  return make_vec<3>([&](int axis) { return grid.in_cells(axis, phase[axis]); });
}

/// `depth` is the distance in cells that the point may lie inside an object.
bool is_open(const Problem& problem, const PhasePoint& phase, double depth = 0) {
  const Grid& grid = problem.grid;
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    if (!grid.holds(axis, phase[axis])) return false;
  }
  return !problem.embedded_boundary ||
         LevelSetView::Cell(problem.embedded_boundary->view(grid), cell_point(grid, phase)).at(-1) > -depth;
}

/// The cell and the index of each particle that lies in the plasma's space, in the order of the cells.
std::vector<std::pair<int, i64>> order_by_cell(const Problem& problem,
                                               const std::vector<PhasePoint>& particles) {
  std::vector<std::pair<int, i64>> order;
  for (i64 i = 0; i < std::ssize(particles); ++i) {
    // Loading and sources know an object only to half a cell, so a run has particles just inside it.
    if (!is_open(problem, particles[i], 0.5)) continue;
    const Corners corners(problem.grid, cell_point(problem.grid, particles[i]));
    order.emplace_back(Extent{problem.grid.cells}.index(corners.node(0)), i);
  }
  std::ranges::sort(order);
  return order;
}

/// Without collisions, equal copies would stay together for ever. So they are spread over half a cell, around
/// their old place.
PhasePoint spread(const Problem& problem, const PhasePoint& phase, i64 copy, i64 copies, u64 seed) {
  if (copies == 1) return phase;
  PhasePoint moved = phase;
  const double part = (static_cast<double>(copy) + 0.5) / static_cast<double>(copies) - 0.5;
  for (int axis = 0; axis < problem.grid.dimensions; ++axis)
    moved[axis] += part * (to_uniform(mix(3 * seed + axis)) - 0.5) * problem.grid.spacing(axis);
  return is_open(problem, moved) ? moved : phase;
}

/// The new weight of a particle, relative to Species::weight.
double new_weight(const Problem& problem, const Species& species, const StartState::OfSpecies& old, i64 i) {
  const auto has_weights = [](const Species& one) {
    return one.weighting != Weighting::equal || one.is_resampled();
  };
  if (!old.weights.empty() && std::ranges::any_of(problem.species, has_weights)) return old.weights[i];
  if (species.weighting != Weighting::radial) return 1;
  const Metric metric(problem.grid);
  return metric.jacobian(std::max(cell_point(problem.grid, old.particles[i])[0], 0.5)) /
         metric.mean_jacobian();
}

}  // namespace

void carry_particles(const Problem& problem, const StartState::OfSpecies& old, Species& species,
                     Findings& findings) {
  const std::vector<std::pair<int, i64>> order = order_by_cell(problem, old.particles);
  if (order.size() < old.particles.size())
    findings.warn(
        "start.from",
        fmt::format("{} of the {} particles of '{}' are outside the box or in an object, and are left out.",
                    old.particles.size() - order.size(), old.particles.size(), species.name));
  if (species.weight == 0 || (species.per_cell > 0 && species.count == 0)) species.weight = old.weight;
  const auto expected = [&](i64 i) {
    return old.weight * (old.weights.empty() ? 1 : old.weights[i]) /
           (species.weight * new_weight(problem, species, old, i));
  };
  double total = 0;
  for (const auto& entry : order) total += expected(entry.second);
  if (total > kMaxParticles)
    return findings.error(
        species.count_key(),
        fmt::format("with start.from, this makes {:.3g} macro-particles. Use a larger weight.", total));

  const double speed_factor = species.mobile ? std::sqrt(old.mass / species.mass) : 0;
  species.listed.clear();
  species.listed_weights.clear();
  species.listed.reserve(static_cast<i64>(total) + 1);
  double owed = 0.5;
  for (const auto& [cell, i] : order) {
    owed += expected(i);
    const auto copies = static_cast<i64>(owed);
    owed -= static_cast<double>(copies);
    PhasePoint phase = old.particles[i];
    for (int axis = 3; axis < 6; ++axis) phase[axis] *= speed_factor;
    for (i64 copy = 0; copy < copies; ++copy)
      species.listed.push_back(spread(problem, phase, copy, copies, i));
    species.listed_weights.insert(species.listed_weights.end(), copies, new_weight(problem, species, old, i));
  }
  if (std::ranges::count(species.listed_weights, 1.0) == std::ssize(species.listed_weights))
    species.listed_weights = std::vector<double>();
  species.is_carried = true;
  species.density = Formula();
  species.count = std::ssize(species.listed);
  species.estimates = estimate_listed(problem.grid, species);
}

}  // namespace tonks

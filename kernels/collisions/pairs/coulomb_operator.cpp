#include "kernels/collisions/pairs/coulomb_operator.hpp"

#include "core/problem/estimates.hpp"
#include "core/problem/scales.hpp"
#include "kernels/backend/for_each.hpp"

namespace tonks {
namespace {

bool has_unequal_weights(const Species& first, const Species& second) {
  return first.weighted || second.weighted || first.weight != second.weight;
}

bool needs_correction(const Problem& problem, const CoulombCollisions& collisions) {
  const Species& first = problem.species[collisions.species[0]];
  const Species& second = problem.species[collisions.species[1]];
  return first.mobile && second.mobile && has_unequal_weights(first, second);
}

/// The sums of a cell depend on the lanes, so their number follows only from the grid and the kind of the
/// device. A small grid usually has many particles in a cell, and needs many lanes to keep all threads busy.
int lane_bits_of(const RunContext& run) {
  const i64 cells = run.problem.grid.cell_count();
  if (run.device.is_gpu()) return cells <= 1024 ? 7 : cells <= 16384 ? 5 : 3;
  return cells <= 1024 ? 3 : 0;
}

template <class Real>
void collide_pairs(Device& device, i64 count, const CoulombLanes& lanes, bool weighted,
                   const double* strengths, u64 key) {
  weighted ? for_each_hot(device, count, CollideCoulombPairs<Real, true>{lanes, strengths, key})
           : for_each_hot(device, count, CollideCoulombPairs<Real, false>{lanes, strengths, key});
}

}  // namespace

i64 CoulombOperator::bytes(const RunContext& run) {
  const Problem& problem = run.problem;
  const bool corrects = std::ranges::any_of(
      problem.coulomb, [&](const CoulombCollisions& one) { return needs_correction(problem, one); });
  const i64 each =
      (problem.coulomb.empty() ? 0 : 8) + (corrects ? i64{sizeof(CoulombSums)} << lane_bits_of(run) : 0);
  return each * CellOrder(problem.grid).count() * 9 / 8;
}

void CoulombOperator::collide(const CoulombCollisions& collisions, const std::array<CellListView, 2>& lists,
                              const Depositor& depositor, i64 step) {
  const Problem& problem = run_.problem;
  Device& device = run_.device;
  const Species& first = problem.species[collisions.species[0]];
  const Species& second = problem.species[collisions.species[1]];
  const double mass = problem.reduced_mass(collisions.species[0], collisions.species[1]);
  const double volume = Metric(problem.grid).cell_volume();
  const auto view_of = [&](const Species& species, const CellListView& list) {
    return CoulombSpecies{list, std::ldexp(species.weight, -species.weight_bits),
                          species.mobile ? mass / species.mass : 0,
                          species.mobile ? std::pow(plasma_frequency(species, 1 / volume), 2) : 0};
  };
  const i64 cells = CellOrder(problem.grid).count();
  const i64 count = cells << lane_bits_of(run_);
  const CoulombLanes lanes{{view_of(first, lists[0]), view_of(second, lists[1])},
                           &first == &second,
                           lane_bits_of(run_),
                           needs_correction(problem, collisions) ? grown(device, sums_, count) : nullptr};

  const double velocity = scales_of(problem).velocity;
  const double coupling = coulomb_coupling(first.charge, second.charge);
  const double factor = 4 * kPi * std::pow(coupling / mass, 2) * problem.time_at(collisions.every) /
                        (volume * std::pow(velocity, 3));
  for_each_hot(device, cells,
               CoulombStrength{lanes.species, lanes.is_within, depositor, factor, collisions.logarithm,
                               coupling, mass, velocity, grown(device, strengths_, cells)});

  const u64 key = RandomStream(problem.numerics.seed, collisions.key(), Purpose::coulomb).word_of_step(step);
  const bool weighted = has_unequal_weights(first, second);
  problem.numerics.precision == Precision::float32
      ? collide_pairs<float>(device, count, lanes, weighted, strengths_.data(), key)
      : collide_pairs<double>(device, count, lanes, weighted, strengths_.data(), key);
  if (lanes.sums != nullptr) for_each_hot(device, count, RestoreCellSums{lanes});
}

}  // namespace tonks

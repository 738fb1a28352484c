#include "kernels/collisions/pairs/coulomb_operator.hpp"

#include "core/problem/estimates.hpp"
#include "core/problem/scales.hpp"
#include "kernels/backend/for_each.hpp"
#include "kernels/backend/serialize.hpp"

namespace tonks {
namespace {

/// The steps between two passes that count the large deflections, unless the passes are further apart.
constexpr i64 kCensusEvery = 50;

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

}  // namespace

CoulombOperator::CoulombOperator(const RunContext& run)
    : run_(run), censuses_(run.device, 2 * std::ssize(run.problem.coulomb)) {
  censuses_.clear();
}

i64 CoulombOperator::bytes(const RunContext& run) {
  const Problem& problem = run.problem;
  const bool corrects = std::ranges::any_of(
      problem.coulomb, [&](const CoulombCollisions& one) { return needs_correction(problem, one); });
  const i64 each =
      (problem.coulomb.empty() ? 0 : 8) + (corrects ? i64{sizeof(CoulombSums)} << lane_bits_of(run) : 0);
  return each * CellOrder(problem.grid).count() * 9 / 8;
}

template <class Real>
void CoulombOperator::collide_in(const CoulombCollisions& collisions, const std::vector<VelocityList>& lists,
                                 const Depositor& depositor, i64 step, u64* census) {
  const Problem& problem = run_.problem;
  Device& device = run_.device;
  const Species& first = problem.species[collisions.species[0]];
  const Species& second = problem.species[collisions.species[1]];
  const double mass = problem.reduced_mass(collisions.species[0], collisions.species[1]);
  const double volume = Metric(problem.grid).cell_volume();
  const auto view_of = [&](int index) {
    const Species& species = problem.species[index];
    return CoulombSpecies<Real>{lists[index].view<Real>(), species.weight_unit(),
                                static_cast<Real>(species.mobile ? mass / species.mass : 0),
                                species.mobile ? std::pow(plasma_frequency(species, 1 / volume), 2) : 0};
  };
  const CoulombPartners<Real> partners{{view_of(collisions.species[0]), view_of(collisions.species[1])},
                                       &first == &second};

  const i64 cells = CellOrder(problem.grid).count();
  const double velocity = scales_of(problem).velocity;
  const double coupling = coulomb_coupling(first.charge, second.charge);
  const double factor = 4 * kPi * std::pow(coupling / mass, 2) * problem.time_at(collisions.every) /
                        (volume * std::pow(velocity, 3));
  for_each_vectorized(device, cells,
                      CoulombStrength<Real>{partners, depositor, factor, collisions.logarithm, coupling, mass,
                                            velocity, grown(device, strengths_, cells), census});

  const int lane_bits = lane_bits_of(run_);
  const i64 count = cells << lane_bits;
  CoulombSums* sums = needs_correction(problem, collisions) ? grown(device, sums_, count) : nullptr;
  const u64 key = RandomStream(problem.numerics.seed, collisions.key(), Purpose::coulomb).word_of_step(step);
  has_unequal_weights(first, second)
      ? for_each_vectorized(
            device, count, CollideCoulombPairs<Real, true>{partners, lane_bits, sums, strengths_.data(), key})
      : for_each_vectorized(
            device, count,
            CollideCoulombPairs<Real, false>{partners, lane_bits, sums, strengths_.data(), key});
  if (sums == nullptr) return;
  if (lane_bits > 0) for_each(device, cells, AddCoulombSums{sums, 1 << lane_bits, 1});
  for_each(device, cells / CellOrder::kGroup, AddCoulombSums{sums, CellOrder::kGroup, 1 << lane_bits});
  for_each_vectorized(device, count, RestoreCoulombSums<Real>{partners, lane_bits, sums});
}

void CoulombOperator::collide(const CoulombCollisions& collisions, const std::vector<VelocityList>& lists,
                              const Depositor& depositor, i64 step, int part) {
  const bool counts = (step + 1) / collisions.every % divide_up(kCensusEvery, collisions.every) == 0;
  u64* census = counts ? censuses_.data() + 2 * index_of(collisions) : nullptr;
  if (counts && part == 0) run_.device.fill(census, 2, u64{0});
  run_.problem.numerics.precision == Precision::float32
      ? collide_in<float>(collisions, lists, depositor, step, census)
      : collide_in<double>(collisions, lists, depositor, step, census);
}

bool CoulombOperator::is_too_coarse(const CoulombCollisions& collisions) const {
  const std::vector<u64> all = censuses_.download();
  const u64* own = all.data() + 2 * index_of(collisions);
  return own[1] >= 100 && 2 * own[1] > own[0];
}

void CoulombOperator::serialize(Archive& archive) {
  for (const CoulombCollisions& one : run_.problem.coulomb)
    tonks::serialize(archive, one.key() + "/census", run_.device, Element::bits64,
                     censuses_.data() + 2 * index_of(one), 2, false);
}

}  // namespace tonks

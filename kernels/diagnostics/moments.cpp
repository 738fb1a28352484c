#include "kernels/diagnostics/moments.hpp"

#include <utility>

#include "core/problem/scales.hpp"
#include "kernels/backend/for_each.hpp"
#include "kernels/parallel/reduction.hpp"

namespace tonks {
namespace {

/// Chooses the units. A particle with the typical speed of the species has at least 2³⁶ units of v², or 2³⁹
/// in double precision. The typical speed is that of the initial state, and at least that of 1 eV. A particle
/// with over 500 times that energy, or 64 times in double precision, may take a slower path.
MomentSums moment_sums_of(const Problem& problem, const Species& species, const std::vector<int>& kinds) {
  const double speed = std::max(species.estimates.top_speed(1), std::sqrt(kElementaryCharge / species.mass));
  // The lower limit keeps the sums of a species that becomes fast within the range of a WideSum.
  const int exponent = std::ilogb(std::max(speed / scales_of(problem).velocity, 0x1p-30));
  const int bits = problem.numerics.precision == Precision::float32 ? 36 : 39;
  MomentSums moments{.count = static_cast<int>(kinds.size()),
                     .kinds = {},
                     .factors = {},
                     .grid = problem.grid,
                     .mesh = problem.mesh()};
  for (int k = 0; k < moments.count; ++k) {
    moments.kinds[k] = kinds[k];
    moments.factors[k] = std::ldexp(1, kinds[k] == 0  ? bits + 1
                                       : kinds[k] < 4 ? bits - exponent
                                                      : bits - 2 * exponent);
  }
  return moments;
}

struct AddMoments {
  OutputPoints output_points;
  const WideSum* sums;
  std::array<int, kMomentSums> places;    ///< the index of each kind among `sums`, or −1
  std::array<double, kMomentSums> units;  ///< in SI
  PotentialView potential;
  double field_unit;
  std::array<FormulaView, 3> external;
  double time;
  NodeMoments* totals;

  TONKS_HOST_DEVICE void operator()(const Index3& point, i64 index) const {
    const Index3 node = output_points.node(point);
    const Extent& nodes = output_points.distinct;
    const auto values = make_vec<kMomentSums>([&](int kind) {
      return places[kind] < 0 ? 0
                              : units[kind] * sums[places[kind] * nodes.count() + nodes.index(node)].value();
    });
    NodeMoments total = totals[index];
    total.particles += values[0];
    TONKS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      total.velocity[axis] += values[1 + axis];
      total.square[axis] += values[4 + axis];
      const double own = axis < potential.grid.dimensions ? field_unit * potential.node_field(node, axis) : 0;
      const double other = external[axis].length == 0
                               ? external[axis].constant
                               : external[axis](spacetime_point(potential.grid, point_of(node), time));
      total.work += values[1 + axis] * (own + other);
    }
    totals[index] = total;
  }
};

}  // namespace

std::vector<int> needed_sums(const Problem& problem, const FieldOutput& output) {
  const bool squares = output.has(Moment::temperature) || output.has(Moment::directional_temperature);
  std::vector<int> kinds;
  if (squares || output.has(Moment::velocity)) kinds.push_back(0);
  const bool all_components = !kinds.empty() || output.has(Moment::current_density);
  for (int axis = 0; axis < 3; ++axis) {
    if (all_components || axis < problem.grid.dimensions || !problem.fields.electric.formulas[axis].is_zero())
      kinds.push_back(1 + axis);
  }
  if (squares) kinds.insert(kinds.end(), {4, 5, 6});
  return kinds;
}

MomentDiagnostic::MomentDiagnostic(const RunContext& run, const FieldOutput& output)
    : run_(run),
      output_points_(run.problem.grid, output),
      formulas_(run.device),
      external_(formulas_.add(run.problem.fields.electric.formulas)) {
  const std::vector<int> kinds = needed_sums(run.problem, output);
  for (const int kind : kinds) kinds_ |= 1 << kind;
  for (const Species& species : run.problem.species) {
    OfSpecies& own =
        species_.emplace_back(OfSpecies{moment_sums_of(run.problem, species, kinds),
                                        {run.device, std::ssize(kinds) * run.problem.grid.nodes().count()},
                                        {run.device, 1}});
    own.moments.sums = own.sums.data();
  }
}

bool MomentDiagnostic::is_needed(const FieldOutput& output) {
  return output.moments.size() > (output.has(Moment::ionization_rate) ? 1U : 0U);
}

i64 MomentDiagnostic::bytes(const Problem& problem, const FieldOutput& output) {
  return std::ssize(problem.species) * std::ssize(needed_sums(problem, output)) *
         problem.grid.nodes().count() * i64{sizeof(WideSum)};
}

void MomentDiagnostic::take(int species, const Population& population) {
  OfSpecies& own = species_[species];
  const Species& description = population.species;
  const bool keeps = run_.ranks.size() == 1 && (!description.mobile || description.subcycle > 1);
  own.exponent = std::ilogb(population.mean_weight);
  const std::array version{population.pushes, population.order.reorderings(), population.alterations,
                           i64{own.exponent}};
  const bool continues = std::exchange(own.version, version) == version && keeps;
  if (continues && !description.gains) return;
  if (!continues) own.sums.clear();
  MomentSums moments = own.moments;
  for (double& factor : moments.factors) factor = std::ldexp(factor, -own.exponent - description.weight_bits);
  take_moments(population, moments, continues ? own.covered.data() : nullptr);
  sum_over_ranks(run_, &own.sums.data()->low, 3 * own.sums.size());
  if (!keeps || !description.gains) return;
  if (population.slot_counter.is_synchronized()) return own.covered.fill(population.particles.count());
  run_.device.copy(own.covered.data(), &population.slot_counter.counts()->slots, sizeof(u64));
}

void MomentDiagnostic::add_to(int species, NodeMoments* totals, i64 step,
                              const PotentialView& potential) const {
  const MomentSums& moments = species_[species].moments;
  const Scales scales = scales_of(run_.problem);
  AddMoments body{output_points_,
                  moments.sums,
                  {},
                  {},
                  potential,
                  scales.field,
                  external_,
                  run_.problem.fields.electric.uses(kTime) ? run_.problem.time_at(step) : 0,
                  totals};
  body.places.fill(-1);
  for (int k = 0; k < moments.count; ++k) {
    const int kind = moments.kinds[k];
    body.places[kind] = k;
    body.units[kind] = std::ldexp(std::pow(scales.velocity, (kind + 2) / 3) / moments.factors[k],
                                  species_[species].exponent);
  }
  for_each_point(run_.device, output_points_.points, body);
}

}  // namespace tonks

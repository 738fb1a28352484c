#include "kernels/push/gather_fields.hpp"

#include "core/grid/lattice.hpp"
#include "core/problem/scales.hpp"
#include "kernels/backend/for_each.hpp"

namespace tonks {
namespace {

struct Tabulate {
  Grid grid;
  Extent lattice;
  std::array<FormulaView, 3> formulas;
  double first_step;
  int steps;
  double time_step;
  double factor;
  RealView values;

  TONKS_HOST_DEVICE void operator()(const Index3& point, i64 index) const {
    SpacetimePoint where = lattice_point(grid, lattice, {1.0 * point[0], 1.0 * point[1], 1.0 * point[2]}, 0);
    for (int axis = 0; axis < 3; ++axis) {
      double sum = 0;
      for (int step = 0; step < steps; ++step) {
        // Only the part of the first kick after t = 0 has an effect. So times before t = 0 use the field at
        // |t|.
        where[kTime] = std::abs(first_step + step) * time_step;
        sum += formulas[axis](where);
      }
      values.set(3 * index + axis, factor * sum / steps);
    }
  }
};

i64 mean_field_size(const Problem& problem, const Species& species) {
  const bool needed =
      species.subcycle > 1 && (problem.fields.self_consistent || problem.has(Material::conductor));
  return needed ? problem.mesh().count() * problem.grid.dimensions : 0;
}

double charge_to_mass_per_half_push(const Problem& problem, const Species& species) {
  return 0.5 * species.charge / species.mass * problem.push_interval(species);
}

}  // namespace

ExternalTable::ExternalTable(Device& device, const Problem& problem, const Species& species,
                             const ExternalField& field, double factor)
    : device_(device),
      problem_(problem),
      steps_(field.uses(kTime) ? species.subcycle : 1),
      steady_(!field.uses(kTime)),
      factor_(factor),
      lattice_(species.mobile ? field.lattice : Extent{}),
      programs_(device),
      formulas_(programs_.add(field.formulas)),
      values_(device, 3 * lattice_.count() + 1, problem.numerics.precision) {
  values_.clear();
  for (int axis = 0; axis < 3; ++axis) components_ |= field.formulas[axis].is_zero() ? 0 : 1 << axis;
  centre_on(0);
}

void ExternalTable::centre_on(i64 step) {
  if (steady_ && step > 0) return;
  for_each_point(device_, lattice_,
                 Tabulate{problem_.grid, lattice_, formulas_, static_cast<double>(step) - 0.5 * (steps_ - 1),
                          steps_, problem_.time_step, factor_, values_.view()});
}

GatherFields::GatherFields(Device& device, const Problem& problem, const Species& species, const void* field)
    : device_(device),
      species_(species),
      field_(field),
      size_(mean_field_size(problem, species)),
      sum_(device, size_, problem.numerics.precision),
      mean_(device, size_, problem.numerics.precision),
      electric_(device, problem, species, problem.fields.electric,
                charge_to_mass_per_half_push(problem, species) / scales_of(problem).velocity),
      magnetic_(device, problem, species, problem.fields.magnetic,
                // The stored components of a round grid are left-handed, which reverses v × B.
                (problem.grid.is_round() ? -1 : 1) * charge_to_mass_per_half_push(problem, species)) {}

i64 GatherFields::bytes(const Problem& problem, const Species& species) {
  if (!species.mobile) return 0;
  const i64 points = problem.fields.electric.lattice.count() + problem.fields.magnetic.lattice.count();
  return (2 * mean_field_size(problem, species) + 3 * points) * bytes_of(problem.numerics.precision);
}

void GatherFields::start() {
  sum_.clear();
  if (size_ > 0) device_.copy(mean_.data(), field_, mean_.bytes());
}

void GatherFields::accumulate(i64 step) {
  const auto within = static_cast<int>(step % species_.subcycle);
  const RealView field{const_cast<void*>(field_), sum_.view().precision};  // only read
  if (size_ > 0)
    for_each(device_, size_, AddToMean{field, sum_.view(), mean_.view(), within, species_.subcycle});
}

void GatherFields::update_external(i64 step) {
  electric_.centre_on(step);
  magnetic_.centre_on(step);
}

}  // namespace tonks

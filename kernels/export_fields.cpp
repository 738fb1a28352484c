#include "kernels/export_fields.hpp"

#include "core/scales.hpp"
#include "kernels/for_each.hpp"

namespace tonks {
namespace {

struct FormArray {
  FieldQuantity quantity;
  Scales scales;
  PotentialView potential;
  ChargeView charge;
  ChargeSource density;
  RealView values;

  TONKS_HOST_DEVICE void operator()(Index3 node, i64 index) const {
    for (int axis = 0; axis < 3; ++axis) node[axis] = wrap(node[axis], potential.nodes.points[axis]);
    const int at = potential.nodes.index(node);
    switch (quantity) {
      case FieldQuantity::potential: return values.set(index, scales.potential * potential.values[at]);
      case FieldQuantity::charge_density: return values.set(index, scales.charge_density * charge[at]);
      case FieldQuantity::density:
        return values.set(index, density.per_share * static_cast<double>(density.shares[at]));
      case FieldQuantity::electric_field:
        for (int axis = 0; axis < 3; ++axis) {
          const double field = axis < potential.dimensions ? potential.node_field(node, axis) : 0;
          values.set(3 * index + axis, scales.field * field);
        }
    }
  }
};

i64 array_bytes(const Problem& problem, int components) {
  return problem.grid.closed_nodes().count() * components * bytes_of(problem.numerics.precision);
}

}  // namespace

FieldExporter::FieldExporter(Device& device, const Problem& problem)
    : device_(device), problem_(problem), entries_(field_entries(problem)) {
  const i64 nodes = problem.grid.closed_nodes().count();
  for (const FieldEntry& entry : entries_) {
    on_host_.emplace_back(device, nodes * entry.components, problem.numerics.precision, Memory::staging);
  }
  if (device.is_gpu()) on_gpu_ = RealBuffer(device, 3 * nodes, problem.numerics.precision);
}

i64 FieldExporter::file_bytes(const Problem& problem) {
  i64 total = 0;
  for (const FieldEntry& entry : field_entries(problem)) total += array_bytes(problem, entry.components);
  return total;
}

i64 FieldExporter::bytes(const Device& device, const Problem& problem) {
  return device.is_gpu() ? array_bytes(problem, 3) : file_bytes(problem);
}

std::vector<FieldArray> FieldExporter::take(const FieldSolver& solver,
                                            const std::vector<Population>& populations) {
  std::vector<FieldArray> arrays;
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    const FieldEntry& entry = entries_[i];
    ChargeSource density{};
    if (entry.species >= 0) {
      density = {populations[entry.species].charge.data(), populations[entry.species].density_per_share};
    }
    const RealBuffer& target = device_.is_gpu() ? on_gpu_ : on_host_[i];
    for_each_point(device_, problem_.grid.closed_nodes(),
                   FormArray{entry.quantity, scales_of(problem_), solver.potential(), solver.charge(),
                             density, target.view()});
    if (device_.is_gpu()) device_.transfer(on_host_[i].data(), on_gpu_.data(), on_host_[i].bytes());
    arrays.push_back({entry.name, entry.components, on_host_[i].view()});
  }
  return arrays;
}

}  // namespace tonks

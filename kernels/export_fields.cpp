#include "kernels/export_fields.hpp"

#include "core/scales.hpp"
#include "kernels/for_each.hpp"

namespace tonks {
namespace {

TONKS_HOST_DEVICE Index3 distinct_node(Index3 node, const Extent& nodes) {
  for (int axis = 0; axis < 3; ++axis) node[axis] = wrap(node[axis], nodes.points[axis]);
  return node;
}

struct FormArray {
  FieldQuantity quantity;
  Scales scales;
  PotentialView potential;
  ChargeView charge;
  ChargeSource density;
  int walls;
  RealView values;
  bool add;

  TONKS_HOST_DEVICE void put(i64 index, double value) const {
    values.set(index, add ? values[index] + value : value);
  }

  TONKS_HOST_DEVICE void operator()(const Index3& point, i64 index) const {
    const Index3 node = distinct_node(point, potential.nodes);
    const int at = potential.nodes.index(node);
    const std::uint16_t* owner = potential.materials.shapes.owner;
    switch (quantity) {
      case FieldQuantity::potential: return put(index, scales.potential * potential.values[at]);
      case FieldQuantity::charge_density: return put(index, scales.charge_density * charge(node, at));
      case FieldQuantity::object: return put(index, owner[at] == 0 ? 0 : owner[at] - walls);
      case FieldQuantity::density:
        return put(index, density.per_share * static_cast<double>(density.shares[charge.mesh.index(node)]) *
                              charge.per_volume(node));
      default:
        for (int axis = 0; axis < 3; ++axis) {
          put(3 * index + axis,
              axis < potential.grid.dimensions ? scales.field * potential.node_field(node, axis) : 0);
        }
    }
  }
};

struct FormMean {
  RealView sums;
  double steps;
  RealView values;

  TONKS_HOST_DEVICE void operator()(i64 i) const { values.set(i, sums[i] / steps); }
};

/// A node without particles has a velocity and a temperature of 0.
struct FormMoment {
  Moment moment;
  Grid grid;
  const NodeMoments* sums;
  double current_per_velocity;
  double electronvolts_per_square;
  RealView values;
  bool add;

  TONKS_HOST_DEVICE void operator()(const Index3& point, i64 index) const {
    const NodeMoments& sum = sums[grid.nodes().index(distinct_node(point, grid.nodes()))];
    // Less of a particle than this is lost in the rounding of the sums.
    const double each = sum.particles > 1e-6 ? 1 / sum.particles : 0;
    const Vec3<double> mean = each * sum.velocity;
    const Vec3<double> temperature = make_vec<3>([&](int axis) {
      return electronvolts_per_square * std::max(each * sum.square[axis] - mean[axis] * mean[axis], 0.0);
    });
    if (moment == Moment::temperature)
      return values.set(index, (temperature[0] + temperature[1] + temperature[2]) / 3);
    const Vec3<double> vector = moment == Moment::velocity ? mean
                                : moment == Moment::current_density
                                    ? (current_per_velocity / grid.share(point)) * sum.velocity
                                    : temperature;
    for (int axis = 0; axis < 3; ++axis)
      values.set(3 * index + axis, vector[axis] + (add ? values[3 * index + axis] : 0));
  }
};

i64 array_size(const Problem& problem, const FieldEntry& entry) {
  return problem.grid.closed_nodes().count() * entry.components;
}

i64 summed_size(const Problem& problem, const FieldEntry& entry) {
  return problem.output.fields->average > 1 && entry.quantity != FieldQuantity::moment
             ? array_size(problem, entry)
             : 0;
}

i64 moments_size(const Problem& problem) {
  return problem.output.fields->moments.empty() ? 0
                                                : problem.grid.nodes().count() * std::ssize(problem.species);
}

/// The most files that one step is part of. The last may follow the one before it closely.
i64 most_open_files(const FieldOutput& output) {
  const Schedule& schedule = output.schedule;
  const i64 gap = schedule.last % schedule.every;
  const i64 with_last =
      gap > 0 && gap < output.average ? 1 + divide_up(output.average - gap, schedule.every) : 0;
  return std::min(schedule.count(), std::max(divide_up(output.average, schedule.every), with_last));
}

}  // namespace

FieldExporter::FieldExporter(Device& device, const Problem& problem)
    : device_(device),
      problem_(problem),
      entries_(field_entries(problem)),
      sums_(most_open_files(*problem.output.fields)) {
  const Precision precision = problem.numerics.precision;
  for (const FieldEntry& entry : entries_) {
    on_host_.emplace_back(device, array_size(problem, entry), precision, Memory::staging);
    for (Sums& sums : sums_)
      sums.arrays.emplace_back(device, summed_size(problem, entry), Precision::float64);
  }
  for (Sums& sums : sums_) sums.moments = Buffer<NodeMoments>(device, moments_size(problem));
  if (moments_size(problem) > 0) moments_.emplace(device, problem);
  if (device.is_gpu()) on_gpu_ = RealBuffer(device, 3 * problem.grid.closed_nodes().count(), precision);
}

i64 FieldExporter::file_bytes(const Problem& problem) {
  i64 total = 0;
  for (const FieldEntry& entry : field_entries(problem)) total += array_size(problem, entry);
  return total * bytes_of(problem.numerics.precision);
}

i64 FieldExporter::bytes(const Device& device, const Problem& problem) {
  i64 sums = moments_size(problem) * i64{sizeof(NodeMoments)};
  for (const FieldEntry& entry : field_entries(problem)) sums += 8 * summed_size(problem, entry);
  const i64 on_gpu = 3 * problem.grid.closed_nodes().count() * bytes_of(problem.numerics.precision);
  return sums * most_open_files(*problem.output.fields) +
         (moments_size(problem) > 0 ? MomentMeter::bytes(problem) : 0) +
         (device.is_gpu() ? on_gpu : file_bytes(problem));
}

void FieldExporter::form(const FieldEntry& entry, const FieldSolver& solver,
                         const std::vector<Population>& populations, RealView values, bool add) {
  ChargeSource density{};
  if (entry.species >= 0) {
    density = {populations[entry.species].charge.data(), nullptr,
               populations[entry.species].density_per_share};
  }
  for_each_point(device_, problem_.grid.closed_nodes(),
                 FormArray{entry.quantity, scales_of(problem_), solver.potential(), solver.charge(), density,
                           2 * static_cast<int>(std::count(problem_.grid.bounded.begin(),
                                                           problem_.grid.bounded.end(), true)),
                           values, add});
}

void FieldExporter::add(i64 step, const FieldSolver& solver, const std::vector<Population>& populations,
                        const std::optional<Synchronizer>& synchronizer) {
  const FieldOutput& output = *problem_.output.fields;
  std::size_t open = 0;
  for (i64 from = step; from <= output.schedule.last && output.schedule.next(from) - step < output.average;
       from = output.schedule.next(from) + 1) {
    Sums& sums = sums_.at(open++);
    const bool first = sums.steps++ == 0;
    if (first) sums.moments.clear();
    for (std::size_t i = 0; i < entries_.size(); ++i) {
      if (sums.arrays[i].bytes() > 0) form(entries_[i], solver, populations, sums.arrays[i].view(), !first);
    }
  }
  for (i64 i = 0; moments_ && i < std::ssize(populations); ++i) {
    moments_->take(populations[i], *synchronizer);
    for (std::size_t file = 0; file < open; ++file) {
      moments_->add_to(sums_[file].moments.data() + i * problem_.grid.nodes().count());
    }
  }
}

void FieldExporter::form_moment(const FieldEntry& entry, RealView values) {
  const Grid& grid = problem_.grid;
  const Sums& sums = sums_.front();
  for (int i = 0; i < std::ssize(problem_.species); ++i) {
    if (entry.species >= 0 && entry.species != i) continue;
    const Species& species = problem_.species[i];
    for_each_point(
        device_, grid.closed_nodes(),
        FormMoment{entry.moment, grid, sums.moments.data() + i * grid.nodes().count(),
                   species.charge * species.weight / grid.cell_volume() / static_cast<double>(sums.steps),
                   species.mass / kElementaryCharge, values, entry.species < 0 && i > 0});
  }
}

std::vector<FieldArray> FieldExporter::take(const FieldSolver& solver,
                                            const std::vector<Population>& populations) {
  Sums& sums = sums_.front();
  std::vector<FieldArray> arrays;
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    const FieldEntry& entry = entries_[i];
    const RealView values = (device_.is_gpu() ? on_gpu_ : on_host_[i]).view();
    if (entry.quantity == FieldQuantity::moment) {
      form_moment(entry, values);
    } else if (sums.arrays[i].bytes() > 0) {
      for_each(device_, array_size(problem_, entry),
               FormMean{sums.arrays[i].view(), static_cast<double>(sums.steps), values});
    } else {
      form(entry, solver, populations, values, false);
    }
    if (device_.is_gpu()) device_.transfer(on_host_[i].data(), on_gpu_.data(), on_host_[i].bytes());
    arrays.push_back({entry.name, entry.components, on_host_[i].view()});
  }
  sums.steps = 0;
  std::rotate(sums_.begin(), sums_.begin() + 1, sums_.end());
  return arrays;
}

}  // namespace tonks

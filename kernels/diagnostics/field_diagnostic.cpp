#include "kernels/diagnostics/field_diagnostic.hpp"

#include "core/grid/metric.hpp"
#include "core/problem/scales.hpp"
#include "kernels/backend/for_each.hpp"

namespace tonks {
namespace {

struct FormArray {
  FieldQuantity quantity;
  OutputPoints output_points;
  i64 step;  ///< the step of frame 0
  i64 first_frame;
  i64 frames;
  Scales scales;
  PotentialView potential;
  ChargeView charge;
  int species;
  double per_count;
  int walls;
  RealView values;
  bool add;

  [[nodiscard]] TONKS_HOST_DEVICE double value(const Index3& node, int axis, i64 frame) const {
    const int at = potential.nodes.index(node);
    const i64 shift = frame * potential.nodes.count();
    const std::uint16_t* owner = potential.materials.shapes.owner;
    switch (quantity) {
      case FieldQuantity::potential: return scales.potential * potential.values[shift + at];
      case FieldQuantity::charge_density: return scales.charge_density * charge(node, at, frame);
      case FieldQuantity::object: return owner[at] == 0 ? 0 : owner[at] - walls;
      case FieldQuantity::electric_field: {
        PotentialView own = potential;
        own.values = own.values.from(shift);
        own.source = own.source.from(shift);
        return axis < own.grid.dimensions ? scales.field * own.node_field(node, axis) : 0;
      }
      default:
        // Next to an emitting wall, the rounding of a higher-order shape can leave a count below 0.
        const auto charges = std::max(
            static_cast<i64>(charge.sources[species].charges[shift + charge.mesh.index(node)]), i64{0});
        return per_count * static_cast<double>(charges) *
               Metric(potential.grid).inverse_volume_fraction(node);
    }
  }

  TONKS_HOST_DEVICE void operator()(const Index3& point, i64 index) const {
    const int components = quantity == FieldQuantity::electric_field ? 3 : 1;
    for (i64 frame = first_frame; frame < frames; ++frame) {
      const i64 first =
          components *
          (index +
           (output_points.phases > 1 ? output_points.phase(step + frame) * output_points.points.count() : 0));
      for (int axis = 0; axis < components; ++axis)
        values.set(first + axis,
                   value(output_points.node(point), axis, frame) + (add ? values[first + axis] : 0));
    }
  }
};

/// Divides the sums by the number of steps. A phase that contains no step gets 0.
struct FormMean {
  RealView sums;
  const double* steps;
  i64 in_phase;
  RealView values;

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    values.set(i, sums[i] / std::max(steps[i / in_phase], 1.0));
  }
};

/// A node without particles has a velocity and a temperature of 0.
struct FormMoment {
  Moment moment;
  Grid grid;
  OutputPoints output_points;
  const NodeMoments* sums;
  const double* steps;
  double charge_per_volume;
  double electronvolts_per_square;
  RealView values;
  bool add;

  TONKS_HOST_DEVICE void operator()(i64 index) const {
    const NodeMoments& sum = sums[index];
    // A smaller fraction of a particle is dominated by the rounding error of the sums.
    const double each = sum.particles > 1e-6 ? 1 / sum.particles : 0;
    const Vec3<double> mean = each * sum.velocity;
    const Vec3<double> temperature = make_vec<3>([&](int axis) {
      return electronvolts_per_square * std::max(each * sum.square[axis] - mean[axis] * mean[axis], 0.0);
    });
    if (moment == Moment::temperature)
      return values.set(index, (temperature[0] + temperature[1] + temperature[2]) / 3);
    const i64 points = output_points.points.count();
    const Index3 node = output_points.node(output_points.points.point(static_cast<int>(index % points)));
    const double charge =
        charge_per_volume * Metric(grid).inverse_volume_fraction(node) / std::max(steps[index / points], 1.0);
    if (moment == Moment::power_density) return values.set(index, charge * sum.work);
    const Vec3<double> vector = moment == Moment::velocity          ? mean
                                : moment == Moment::current_density ? charge * sum.velocity
                                                                    : temperature;
    for (int axis = 0; axis < 3; ++axis)
      values.set(3 * index + axis, vector[axis] + (add ? values[3 * index + axis] : 0));
  }
};

i64 array_size(const Problem& problem, const FieldOutput& output, const FieldEntry& entry) {
  return OutputPoints(problem.grid, output).count() * entry.components;
}

i64 summed_size(const Problem& problem, const FieldOutput& output, const FieldEntry& entry) {
  return output.average > 1 && entry.quantity != FieldQuantity::moment ? array_size(problem, output, entry)
                                                                       : 0;
}

i64 moments_size(const Problem& problem, const FieldOutput& output) {
  return MomentDiagnostic::is_needed(output)
             ? OutputPoints(problem.grid, output).count() * std::ssize(problem.species)
             : 0;
}

/// The largest number of files whose averaging windows contain the same step. The interval before the last
/// file can be shorter than the other intervals.
i64 most_open_files(const FieldOutput& output) {
  const Schedule& schedule = output.schedule;
  const i64 gap = schedule.last % schedule.every;
  const i64 with_last =
      gap > 0 && gap < output.average ? 1 + divide_up(output.average - gap, schedule.every) : 0;
  return std::min(schedule.count(), std::max(divide_up(output.average, schedule.every), with_last));
}

}  // namespace

FieldDiagnostic::FieldDiagnostic(const RunContext& run, const FieldOutput& output)
    : run_(run),
      output_(output),
      output_points_(run.problem.grid, output),
      entries_(field_entries(run.problem, output)),
      sums_(most_open_files(output)),
      steps_(run.device, 2 * i64{output_points_.phases}) {
  const Problem& problem = run.problem;
  const Precision precision = problem.numerics.precision;
  for (const FieldEntry& entry : entries_) {
    on_host_.emplace_back(run.device, array_size(problem, output, entry), precision, Memory::staging);
    for (Sums& sums : sums_)
      sums.arrays.emplace_back(run.device, summed_size(problem, output, entry), Precision::float64);
  }
  for (Sums& sums : sums_) {
    sums.moments = Buffer<NodeMoments>(run.device, moments_size(problem, output));
    clear(sums);
  }
  if (moments_size(problem, output) > 0) moments_.emplace(run, output);
  if (run.device.is_gpu()) on_gpu_ = RealBuffer(run.device, 3 * output_points_.count(), precision);
}

i64 FieldDiagnostic::file_bytes(const Problem& problem, const FieldOutput& output) {
  i64 total = 0;
  for (const FieldEntry& entry : field_entries(problem, output)) total += array_size(problem, output, entry);
  return total * bytes_of(problem.numerics.precision);
}

i64 FieldDiagnostic::bytes(const RunContext& run, const FieldOutput& output) {
  const Problem& problem = run.problem;
  i64 sums = moments_size(problem, output) * i64{sizeof(NodeMoments)};
  for (const FieldEntry& entry : field_entries(problem, output))
    sums += 8 * summed_size(problem, output, entry);
  const i64 on_gpu = 3 * OutputPoints(problem.grid, output).count() * bytes_of(problem.numerics.precision);
  return sums * most_open_files(output) +
         (MomentDiagnostic::is_needed(output) ? MomentDiagnostic::bytes(problem) : 0) +
         (run.device.is_gpu() ? on_gpu : file_bytes(problem, output));
}

void FieldDiagnostic::clear(Sums& sums) const {
  sums.steps.assign(output_points_.phases, 0);
  sums.ionization_steps.assign(output_points_.phases, 0);
  for (RealBuffer& array : sums.arrays) array.clear();
  sums.moments.clear();
}

void FieldDiagnostic::form(const FieldEntry& entry, i64 step, i64 first_frame, const StateView& state,
                           RealView values, bool add) {
  const Grid& grid = run_.problem.grid;
  FormArray body{entry.quantity,
                 output_points_,
                 step,
                 first_frame,
                 state.frames,
                 scales_of(run_.problem),
                 state.potential,
                 state.charge,
                 entry.index,
                 0,
                 2 * static_cast<int>(std::count(grid.bounded.begin(), grid.bounded.end(), true)),
                 values,
                 add};
  if (entry.quantity == FieldQuantity::density)
    body.per_count = state.populations[entry.index].density_per_count;
  for_each_point(run_.device, output_points_.points, body);
}

void FieldDiagnostic::add(i64 step, const StateView& state, const std::optional<Synchronizer>& synchronizer) {
  const Schedule& schedule = output_.schedule;
  const i64 phase = output_points_.phase(step);
  std::size_t open = 0;
  for (i64 from = step; from <= schedule.last; from = schedule.next(from) + 1) {
    const i64 first = std::max<i64>(schedule.next(from) - output_.average + 1 - step, 0);
    if (first >= state.frames) break;
    Sums& sums = sums_.at(open++);
    for (i64 frame = first; frame < state.frames; ++frame) ++sums.steps[output_points_.phase(step + frame)];
    for (std::size_t i = 0; i < entries_.size(); ++i) {
      if (sums.arrays[i].bytes() > 0 && entries_[i].quantity != FieldQuantity::ionization_rate)
        form(entries_[i], step, first, state, sums.arrays[i].view(), true);
    }
  }
  for (i64 i = 0; moments_ && i < std::ssize(state.populations); ++i) {
    moments_->take(state.populations[i], *synchronizer);
    for (std::size_t file = 0; file < open; ++file) {
      moments_->add_to(
          sums_[file].moments.data() + i * output_points_.count() + phase * output_points_.points.count(),
          step, state.potential);
    }
  }
}

void FieldDiagnostic::add_ionizations(const IonizationCounts& ionizations) {
  const Schedule& schedule = output_.schedule;
  auto sums = sums_.begin();
  for (i64 step = ionizations.first; step <= schedule.last; step = schedule.next(step) + 1, ++sums) {
    // No push leads to step 0.
    const i64 from = std::max({schedule.next(step) - output_.average + 1, ionizations.first, i64{1}});
    if (from >= ionizations.end) break;
    for (i64 counted = from; counted < ionizations.end; ++counted)
      ++sums->ionization_steps[output_points_.phase(counted)];
    for (std::size_t i = 0; i < entries_.size(); ++i) {
      if (sums->arrays[i].bytes() > 0 && entries_[i].quantity == FieldQuantity::ionization_rate)
        add_ionization_rate(run_, output_, entries_[i].index, ionizations, from, sums->arrays[i].view());
    }
  }
}

void FieldDiagnostic::form_moment(const FieldEntry& entry, const double* steps, RealView values) {
  for (int i = 0; i < std::ssize(run_.problem.species); ++i) {
    if (entry.index >= 0 && entry.index != i) continue;
    const Species& species = run_.problem.species[i];
    for_each(run_.device, output_points_.count(),
             FormMoment{entry.moment, run_.problem.grid, output_points_,
                        sums_.front().moments.data() + i * output_points_.count(), steps,
                        species.charge * species.weight / Metric(run_.problem.grid).cell_volume(),
                        species.mass / kElementaryCharge, values, entry.index < 0 && i > 0});
  }
}

std::vector<FieldArray> FieldDiagnostic::take(i64 step, const StateView& state) {
  Sums& sums = sums_.front();
  const std::size_t step_bytes = sums.steps.size() * sizeof(double);
  double* ionization_steps = steps_.data() + output_points_.phases;
  run_.device.transfer(steps_.data(), sums.steps.data(), step_bytes);
  run_.device.transfer(ionization_steps, sums.ionization_steps.data(), step_bytes);
  std::vector<FieldArray> arrays;
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    const FieldEntry& entry = entries_[i];
    RealBuffer& buffer = run_.device.is_gpu() ? on_gpu_ : on_host_[i];
    const RealView values = buffer.view();
    const bool is_rate = entry.quantity == FieldQuantity::ionization_rate;
    if (entry.quantity == FieldQuantity::moment) {
      form_moment(entry, steps_.data(), values);
    } else if (sums.arrays[i].bytes() > 0) {
      for_each(run_.device, output_points_.count() * entry.components,
               FormMean{sums.arrays[i].view(), is_rate ? ionization_steps : steps_.data(),
                        output_points_.points.count() * entry.components, values});
    } else if (is_rate) {
      buffer.clear();
      add_ionization_rate(run_, output_, entry.index, {state.collisions.ionizations().data(), step, step + 1},
                          step, values);
    } else {
      form(entry, step, 0, state, values, false);
    }
    if (run_.device.is_gpu()) run_.device.transfer(on_host_[i].data(), on_gpu_.data(), on_host_[i].bytes());
    arrays.push_back({entry.name, entry.components, on_host_[i].view()});
  }
  clear(sums);
  std::rotate(sums_.begin(), sums_.begin() + 1, sums_.end());
  return arrays;
}

FieldDiagnostic::Restored FieldDiagnostic::serialize(Archive& archive, i64 step) {
  const Schedule& schedule = output_.schedule;
  Restored restored;
  auto sums = sums_.begin();
  for (i64 from = step; from <= schedule.last && schedule.next(from) - output_.average + 1 < step;
       from = schedule.next(from) + 1, ++sums) {
    const std::string group = output_.key() + "/" + std::to_string(schedule.next(from)) + "/";
    if (!archive.serialize(group + "steps", sums->steps.data(), std::ssize(sums->steps), false)) {
      restored.has_start = step == 0;
      continue;
    }
    if (output_.has(Moment::ionization_rate) &&
        !archive.serialize(group + "ionization_steps", sums->ionization_steps.data(), output_points_.phases,
                           false)) {
      // A checkpoint without this array has the ionisations of the sampled steps only, with step 0.
      sums->ionization_steps = sums->steps;
      if (schedule.next(from) < output_.average && sums->steps[0] > 0) --sums->ionization_steps[0];
      restored.has_all_ionizations = output_.stride == 1 || step == 0;
    }
    for (std::size_t i = 0; i < entries_.size(); ++i)
      tonks::serialize(archive, group + "arrays/" + entries_[i].name, run_.device, sums->arrays[i]);
    static_assert(sizeof(NodeMoments) == 8 * 8);
    tonks::serialize(archive, group + "moments", run_.device, Element::real64, sums->moments.data(),
                     8 * sums->moments.size());
  }
  return restored;
}

}  // namespace tonks

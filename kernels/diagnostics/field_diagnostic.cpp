#include "kernels/diagnostics/field_diagnostic.hpp"

#include <limits>

#include "core/grid/metric.hpp"
#include "core/problem/scales.hpp"
#include "kernels/backend/for_each.hpp"
#include "kernels/diagnostics/field_kernels.hpp"

namespace tonks {
namespace {

using Target = FieldDiagnostic::Target;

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
         (MomentDiagnostic::is_needed(output) ? MomentDiagnostic::bytes(problem, output) : 0) +
         (run.device.is_gpu() ? on_gpu : file_bytes(problem, output));
}

void FieldDiagnostic::clear(Sums& sums) const {
  sums.steps.assign(output_points_.phases, 0);
  sums.event_steps.assign(output_points_.phases, 0);
  for (RealBuffer& array : sums.arrays) array.clear();
  sums.moments.clear();
}

Target FieldDiagnostic::target_of(const FieldEntry& entry, const StateView& state, RealView values) {
  Target target{entry.quantity, entry.index, 1, values, nullptr};
  if (entry.quantity == FieldQuantity::density)
    target.per_count = state.populations[entry.index].density_per_count;
  if (entry.quantity == FieldQuantity::gas_density) target.array = state.gases.density(entry.index);
  if (entry.quantity == FieldQuantity::fluid_density) target.array = state.fluids->density(entry.index);
  if (entry.quantity == FieldQuantity::charge_density && state.fluids != nullptr)
    target.array = state.fluids->charge_density();
  return target;
}

void FieldDiagnostic::form(const Buffer<Target>* targets, const Target& single, i64 step, i64 first_frame,
                           const StateView& state) {
  const Grid& grid = run_.problem.grid;
  const Extent extent{{static_cast<int>(output_points_.points.count()),
                       targets != nullptr ? static_cast<int>(targets->size()) : 1, 1}};
  // An Extent has fewer than 2³¹ points.
  const int at_once =
      std::max(1, static_cast<int>(std::numeric_limits<int>::max() / (3 * i64{extent.points[0]})));
  for (int first = 0; first < extent.points[1]; first += at_once) {
    for_each_point(
        run_.device,
        Extent{{extent.points[0], std::min(at_once, extent.points[1] - first),
                targets != nullptr                                 ? grid.dimensions
                : single.quantity == FieldQuantity::electric_field ? 3
                                                                   : 1}},
        FormArrays{targets != nullptr ? targets->data() + first : nullptr, single, output_points_,
                   output_points_.phases > 1 ? step % output_points_.period : 0, first_frame,
                   output_points_.phase(step + first_frame), state.frames, scales_of(run_.problem),
                   state.potential, state.charge,
                   2 * static_cast<int>(std::count(grid.bounded.begin(), grid.bounded.end(), true))});
  }
}

const Buffer<Target>& FieldDiagnostic::targets_of(Sums& sums, const StateView& state,
                                                  bool of_potential) const {
  Buffer<Target>& kept = sums.targets[of_potential ? 1 : 0];
  std::vector<Target> targets;
  for (std::size_t i = 0; kept.size() == 0 && i < entries_.size(); ++i) {
    const FieldQuantity quantity = entries_[i].quantity;
    if (sums.arrays[i].bytes() == 0 || quantity == FieldQuantity::rate) continue;
    const bool is_field = quantity == FieldQuantity::potential || quantity == FieldQuantity::electric_field ||
                          quantity == FieldQuantity::fluid_density;
    Target target = target_of(entries_[i], state, sums.arrays[i].view());
    if (quantity == FieldQuantity::charge_density && target.array != nullptr) {
      // The charge of the fluids is known only after the solve.
      if (of_potential)
        targets.push_back({FieldQuantity::fluid_density, -1, scales_of(run_.problem).charge_density,
                           target.values, target.array});
      target.array = nullptr;
    }
    if (is_field == of_potential) targets.push_back(target);
  }
  if (!targets.empty()) kept = Buffer<Target>(run_.device, targets);
  return kept;
}

void FieldDiagnostic::add(i64 step, const StateView& state, SampledPart part) {
  Branches branches(run_.device);
  const int moment_species = moments_ ? static_cast<int>(state.populations.size()) : 0;
  if (part == SampledPart::particles) {
    for (int i = 0; i < moment_species; ++i, branches.next()) moments_->take(i, state.populations[i]);
    return;
  }
  const Schedule& schedule = output_.schedule;
  auto sums = sums_.begin();
  for (i64 from = step; from <= schedule.last; from = schedule.next(from) + 1, ++sums) {
    const i64 first = std::max<i64>(schedule.next(from) - output_.average + 1 - step, 0);
    if (first >= state.frames) break;
    branches.next();
    form(&targets_of(*sums, state, part == SampledPart::potential), {}, step, first, state);
    if (part == SampledPart::charges) {
      for (i64 frame = first; frame < state.frames; ++frame)
        ++sums->steps[output_points_.phase(step + frame)];
      continue;
    }
    NodeMoments* totals = sums->moments.data();
    for (int i = 0; i < moment_species; ++i) {
      branches.next();
      moments_->add_to(
          i, totals + i * output_points_.count() + output_points_.phase(step) * output_points_.points.count(),
          step, state.potential);
    }
  }
}

void FieldDiagnostic::add_events(const EventCounts& events) {
  const Schedule& schedule = output_.schedule;
  auto sums = sums_.begin();
  for (i64 step = events.first; step <= schedule.last; step = schedule.next(step) + 1, ++sums) {
    // No push leads to step 0.
    const i64 from = std::max({schedule.next(step) - output_.average + 1, events.first, i64{1}});
    if (from >= events.end) break;
    for (i64 counted = from; counted < events.end; ++counted)
      ++sums->event_steps[output_points_.phase(counted)];
    for (std::size_t i = 0; i < entries_.size(); ++i) {
      if (sums->arrays[i].bytes() > 0 && entries_[i].quantity == FieldQuantity::rate)
        add_event_rate(run_, output_, entries_[i].index, events, from, sums->arrays[i].view());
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
  double* event_steps = steps_.data() + output_points_.phases;
  run_.device.transfer(steps_.data(), sums.steps.data(), step_bytes);
  run_.device.transfer(event_steps, sums.event_steps.data(), step_bytes);
  std::vector<FieldArray> arrays;
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    const FieldEntry& entry = entries_[i];
    RealBuffer& buffer = run_.device.is_gpu() ? on_gpu_ : on_host_[i];
    const RealView values = buffer.view();
    const bool is_rate = entry.quantity == FieldQuantity::rate;
    if (entry.quantity == FieldQuantity::moment) {
      form_moment(entry, steps_.data(), values);
    } else if (sums.arrays[i].bytes() > 0) {
      for_each(run_.device, output_points_.count() * entry.components,
               FormMean{sums.arrays[i].view(), is_rate ? event_steps : steps_.data(),
                        output_points_.points.count() * entry.components, values});
    } else if (is_rate) {
      buffer.clear();
      add_event_rate(run_, output_, entry.index, {state.events.counts().data(), step, step + 1}, step,
                     values);
    } else {
      form(nullptr, target_of(entry, state, values), step, 0, state);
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
    const std::string group = output_.key() + "/" + output_.sums_name(schedule.next(from)) + "/";
    // A resumed run may ask for more moments than the sums hold.
    const i64 needed = moments_ ? moments_->kinds() : 0;
    i64 kinds = needed;
    archive.serialize(group + "moment_sums", kinds, false);
    if ((needed & ~kinds) != 0 ||
        !archive.serialize(group + "steps", sums->steps.data(), std::ssize(sums->steps), false)) {
      restored.has_start = step == 0;
      continue;
    }
    if (output_.has_rates() && !archive.serialize(group + "ionization_steps", sums->event_steps.data(),
                                                  output_points_.phases, false)) {
      // A checkpoint without this array has the ionisations of the sampled steps only, with step 0.
      sums->event_steps = sums->steps;
      if (schedule.next(from) < output_.average && sums->steps[0] > 0) --sums->event_steps[0];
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

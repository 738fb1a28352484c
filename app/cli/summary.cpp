#include "app/cli/summary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "io/output/folder.hpp"
#include "io/output/track_files.hpp"
#include "io/output/vtk_images.hpp"
#include "io/text/strings.hpp"

namespace tonks {
namespace {

/// Axes with different units, such as m and m/s, give an image that is too thin to see. The hint gives the
/// scale factors for ParaView.
std::string scale_hint(const HistogramOutput& histogram) {
  if (histogram.axes.size() < 2) return "";
  const auto length = [&](std::size_t i) {
    return as_written(histogram.axes[i]).high - as_written(histogram.axes[i]).low;
  };
  std::array<double, 3> scale{1, 1, 1};
  for (std::size_t i = 1; i < histogram.axes.size(); ++i) scale[i] = length(0) / length(i);
  return fmt::format("  (set Representation to Surface, and Scale to {:.1g})", fmt::join(scale, ", "));
}

std::string describe_worst(const WorstValues& worst) {
  std::vector<std::string> parts;
  const auto add = [&](double value, const char* name) {
    if (value > 0) parts.push_back(fmt::format("{} {:.3g}", name, value));
  };
  add(worst.plasma_phase, "ωp·dt");
  add(worst.cell_per_debye, "cell over Debye length");
  add(worst.cells_per_push, "cells per step");
  add(worst.collision_probability, "collision probability");
  return parts.empty() ? "" : fmt::format("The worst values seen: {}.\n", fmt::join(parts, ", "));
}

/// The controls, the conductors that are not grounded, and the power of each species.
std::string describe_study(const Problem& problem, const StudyRecord& study) {
  std::string text = !study.is_steady   ? "The"
                     : *study.is_steady ? fmt::format("Steady after {} periods. The", study.settled_cycle)
                                        : "The run has reached its limit before time.until could end it. The";
  text += fmt::format(" means of the periods {} to {} in cycles.csv:\n", study.first_cycle, study.last_cycle);
  std::set<std::string> shown;
  const auto line = [&](const std::string& name, const std::string& remark = "") {
    const StudyRecord::Mean& mean = study[name];
    if (std::isnan(mean.value) || !shown.insert(name).second) return;
    text += fmt::format("  {:24} {:.5g}{}{}\n", name, mean.value,
                        std::isnan(mean.error) ? "" : fmt::format(" ± {:.2g}", mean.error), remark);
  };
  for (const StudyRecord::OfControl& control : study.controls) {
    line(control.constant, fmt::format(", at which {} has {} {:.6g}", control.hold,
                                       control.is_reached ? "reached" : "NOT reached", control.target));
    line(control.hold);
  }
  for (const Surface& surface : problem.surfaces) {
    if (!surface.is_conductor() || study[surface.name + "_rms_potential"].value == 0) continue;
    line(surface.name + "_bias");
    line(surface.name + "_power");
  }
  for (const Species& species : problem.species) line(species.name + "_power");
  line("energy_residual");
  return text;
}

}  // namespace

std::string folder_word(const std::filesystem::path& folder) {
  return printable(for_shell((folder.string().starts_with('-') ? "./" : "") + folder.string()));
}

std::string describe_imbalance(const RunRecord& record) {
  return fmt::format("Imbalance: the fullest of {} ranks holds {:.1f} % more particles than the mean{}.\n",
                     record.ranks, 100 * record.imbalance,
                     record.imbalance > 0.1 ? "; a resume deals them out evenly" : "");
}

std::string summarize(const Problem& problem, const RunRecord& record, const std::filesystem::path& folder) {
  std::string text = fmt::format(
      "Finished {} steps in {}, after {} of start-up: {:.2e} particle-steps/s, {} of memory{}.\n",
      count_text(record.steps), duration_text(record.loop_seconds), duration_text(record.startup_seconds),
      static_cast<double>(record.particle_steps) / record.loop_seconds,
      size_text(static_cast<double>(record.peak_bytes)), record.ranks > 1 ? " a rank" : "");
  if (record.ranks > 1) text += describe_imbalance(record);
  if (record.first_step > 0)
    text += fmt::format("The stages since step {}, where it was resumed:\n", count_text(record.first_step));
  double all = 0;
  for (const auto& entry : record.stage_seconds) all += entry.second;
  for (const auto& [stage, seconds] : record.stage_seconds) {
    if (seconds == 0) continue;
    text += fmt::format("  {:11} {:>11} {:3.0f} %\n", stage, duration_text(seconds), 100 * seconds / all);
  }
  text += describe_worst(record.worst);
  if (record.study) text += describe_study(problem, *record.study);
  std::string series;
  const auto list = [&](const std::string& name, const std::string& hint = "") {
    series += fmt::format("  {}.pvd{}\n", printable((folder / name).string()), hint);
  };
  const Output& output = problem.output;
  for (const HistogramOutput& histogram : output.histograms)
    list("histograms/" + histogram.name, scale_hint(histogram));
  for (const FieldOutput& fields : output.fields) {
    if (output.vtk || fields.map) list((fields.map ? "maps/" : "") + fields.name);
  }
  for (const Species& species : problem.species) {
    if (output.particles && output.vtk) list("particles/" + species.name);
    if (!species.tracked.empty())
      series += fmt::format("  {}\n", printable((folder / TrackFiles::names(species)[1]).string()));
  }
  text += fmt::format("The history is in {}\n", printable((folder / kHistoryFile).string()));
  if (!series.empty()) text += "Open in ParaView:\n" + series;
  const std::string word = folder_word(folder);
  return text + fmt::format("For a report with pictures: tonks-plot {}\n", word) +
         (series.empty() ? "" : fmt::format("For a scene in ParaView:    tonks-view {}\n", word));
}

}  // namespace tonks

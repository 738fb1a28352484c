#include "app/recorder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "kernels/sample.hpp"

namespace tonks {
namespace {

namespace fs = std::filesystem;

bool needs_velocities(const Output& output) {
  return output.particles || !output.histograms.empty() ||
         std::any_of(output.fields.begin(), output.fields.end(), MomentMeter::is_needed);
}

}  // namespace

Recorder::Recorder(Device& device, const Problem& problem, const fs::path& folder, Watch& watch,
                   std::optional<i64> resumed)
    : device_(device), problem_(problem), watch_(watch) {
  const Output& output = problem.output;
  if (device.ranks().is_first()) files_.emplace(problem, folder, resumed);
  if (needs_velocities(output)) synchronizer_.emplace(device, problem);
  for (const FieldOutput& fields : output.fields) exporters_.emplace_back(device, problem, fields);
  for (int i = 0; i < std::ssize(output.histograms); ++i) meters_.emplace_back(device, problem, i);
}

Recorder::~Recorder() {
  if (std::uncaught_exceptions() == 0 || !files_) return;
  try {
    if (writing_.valid()) writing_.wait();
    files_->history().table().require_in_place();  // or else the folder may be another run's
    files_->close();
    files_->flush();
  } catch (const std::exception&) {  // the failure that ends the run is the one to report
  }
}

i64 Recorder::bytes(const Device& device, const Problem& problem) {
  const Output& output = problem.output;
  i64 total = output.particles ? Synchronizer::count(device, problem) * i64{sizeof(ParticleRecord)} : 0;
  for (const HistogramOutput& histogram : output.histograms) total += HistogramMeter::bytes(histogram);
  for (const FieldOutput& fields : output.fields) total += FieldExporter::bytes(device, problem, fields);
  return total + (needs_velocities(output) ? Synchronizer::bytes(device, problem) : 0);
}

double Recorder::host_bytes(const Ranks& ranks, const Problem& problem) {
  const Output& output = problem.output;
  double records = 0;
  i64 piece = 0;
  for (const Species& species : problem.species) {
    const i64 sample =
        output.particles ? std::min(species.count, output.particles->sample.value_or(species.count)) : 0;
    records += static_cast<double>(ranks.largest_share(sample));
    piece = std::clamp(sample, piece, Sampler::kPiece);
    if (output.tracks && ranks.is_first())
      records +=
          2 * static_cast<double>(output.tracks->count()) * static_cast<double>(species.tracked.size());
  }
  // VTK's arrays take about as much again as the tracks and the piece that they are made from.
  return sizeof(ParticleRecord) * (records + 2 * static_cast<double>(piece));
}

void Recorder::snapshot(i64 step, const Plasma& plasma) {
  const Output& output = problem_.output;
  const std::vector<Population>& populations = plasma.populations;
  for (std::size_t i = 0; i < exporters_.size(); ++i) {
    if (output.fields[i].next_counted(step) < step + plasma.frames)
      exporters_[i].add(step, plasma, synchronizer_);
  }
  for (std::size_t i = 0; i < meters_.size(); ++i) {
    // Two files can be so close that no multiple of the stride lies between them.
    const HistogramOutput& histogram = output.histograms[i];
    if (histogram.counts(step) || (histogram.schedule.due(step) && meters_[i].is_empty()))
      meters_[i].add(populations, *synchronizer_);
  }
  if (output.files_due(step)) write_files(step, plasma);
}

void Recorder::write_files(i64 step, const Plasma& plasma) {
  const Output& output = problem_.output;
  // The last step's files must be out before their memory is used again.
  if (writing_.valid()) writing_.get();
  if (files_) files_->history().table().require_in_place();
  Haul haul{std::vector<std::vector<FieldArray>>(exporters_.size()),
            std::vector<std::vector<double>>(meters_.size())};
  for (std::size_t i = 0; i < exporters_.size(); ++i) {
    if (output.fields[i].schedule.due(step)) haul.fields[i] = exporters_[i].take(step, plasma);
  }
  for (std::size_t i = 0; i < meters_.size(); ++i) {
    if (output.histograms[i].schedule.due(step)) haul.histograms[i] = meters_[i].take(plasma.populations);
  }
  std::vector<Sampler> samplers;
  for (const Population& population : plasma.populations) {
    if (output.particles && output.particles->schedule.due(step))
      samplers.emplace_back(problem_, population, *synchronizer_);
  }
  // Only this thread may meet other ranks.
  const bool meets = device_.ranks().size() > 1 && !samplers.empty();
  const auto write = [this, step](const Haul& arrays, std::vector<Sampler> particles) {
    Sampler::hand_over(device_.ranks(), particles,
                       [&](const auto& samples) { files_->write(step, arrays, samples); });
  };
  if (meets) return write(haul, std::move(samplers));
  if (files_) writing_ = std::async(std::launch::async, write, std::move(haul), std::move(samplers));
}

void Recorder::flush() {
  if (files_) files_->flush();
  if (writing_.valid() && writing_.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
    writing_.get();
}

std::vector<std::string> Recorder::keep(Archive& archive, i64 step) {
  const Output& output = problem_.output;
  std::vector<std::string> faults;
  const auto lacks = [&](const std::string& table) {
    faults.push_back(fmt::format(
        "{}: the checkpoint lacks the start of the next file, so that holds only the steps from {} on.",
        table, step));
  };
  for (std::size_t i = 0; i < exporters_.size(); ++i) {
    if (!exporters_[i].keep(archive, step)) lacks(output.fields[i].key());
  }
  for (std::size_t i = 0; i < meters_.size(); ++i) {
    if (!meters_[i].keep(archive, device_, step)) lacks("output.histograms." + output.histograms[i].name);
  }
  i64 rows = files_ ? files_->history().table().rows() : 0;
  archive.keep("history_rows", rows);
  if (!files_) return faults;
  for (const std::string& fault : files_->history_faults(step, rows)) faults.push_back(fault);
  return faults;
}

void Recorder::sync() {
  if (writing_.valid()) writing_.get();
  if (files_) files_->sync();
}

void Recorder::finish() {
  if (writing_.valid()) writing_.get();
  flush();
  if (files_) files_->close();
}

}  // namespace tonks

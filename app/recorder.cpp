#include "app/recorder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "io/files.hpp"
#include "io/output/numbered_files.hpp"
#include "io/output/vtk_files.hpp"
#include "kernels/histogram.hpp"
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
    : device_(device),
      problem_(problem),
      folder_(folder),
      watch_(watch),
      history_(folder / "history.csv", problem, resumed) {
  const Output& output = problem.output;
  std::optional<Series::Restart> restart;
  if (resumed) {
    // A series that this deck does not write keeps its file of the checkpoint's step.
    Series::drop_from(folder, {*resumed + 1, problem.time_step});
    drop_numbered(find_openpmd(folder), *resumed + (output.openpmd ? 0 : 1));
    restart = {*resumed, problem.time_step};
  }
  if (needs_velocities(output)) synchronizer_.emplace(device, problem);
  for (std::size_t i = 0; i < output.fields.size(); ++i) {
    const FieldOutput& fields = output.fields[i];
    exporters_.emplace_back(device, problem, fields);
    if (output.vtk || fields.cycle)
      fields_.try_emplace(i, fields.cycle ? folder / "maps" : folder, fields.name, "vti", restart);
  }
  for (std::size_t i = 0; output.particles && output.vtk && i < problem.species.size(); ++i)
    particles_.try_emplace(i, folder / "particles", problem.species[i].name, "vtp", restart);
  for (std::size_t i = 0; i < output.histograms.size(); ++i) {
    meters_.emplace_back(device, problem, static_cast<int>(i));
    histograms_.try_emplace(i, folder / "histograms", output.histograms[i].name, "vti", restart);
  }
  for (int i = 0; i < std::ssize(problem.species); ++i) {
    if (!problem.species[i].tracked.empty())
      tracks_.try_emplace(i, folder, problem, problem.species[i], resumed);
  }
}

Recorder::~Recorder() {
  if (std::uncaught_exceptions() == 0) return;
  try {
    if (writing_.valid()) writing_.wait();
    history_.table().require_in_place();  // or else the folder may be another run's
    close_files();
    flush();
  } catch (const std::exception&) {  // the failure that ends the run is the one to report
  }
}

i64 Recorder::bytes(const Device& device, const Problem& problem) {
  const Output& output = problem.output;
  i64 total = output.particles ? Synchronizer::count(problem) * i64{sizeof(ParticleRecord)} : 0;
  for (const HistogramOutput& histogram : output.histograms) total += HistogramMeter::bytes(histogram);
  for (const FieldOutput& fields : output.fields) total += FieldExporter::bytes(device, problem, fields);
  return total + (needs_velocities(output) ? Synchronizer::bytes(problem) : 0);
}

double Recorder::host_bytes(const Problem& problem) {
  const Output& output = problem.output;
  double records = 0;
  for (const Species& species : problem.species) {
    if (output.particles)
      records +=
          static_cast<double>(std::min(species.count, output.particles->sample.value_or(species.count)));
    if (output.tracks)
      records += static_cast<double>(output.tracks->count()) * static_cast<double>(species.tracked.size());
  }
  return 2 * sizeof(ParticleRecord) * records;  // ours, and about as much for VTK's arrays
}

std::vector<std::string> Recorder::planned_files(const Problem& problem) {
  std::vector<std::string> names;
  for (const FieldOutput& fields : problem.output.fields)
    names.push_back((fields.cycle ? "maps/" : "") + fields.name + ".pvd");
  for (const HistogramOutput& histogram : problem.output.histograms)
    names.push_back("histograms/" + histogram.name + ".pvd");
  for (const Species& species : problem.species) {
    if (problem.output.particles) names.push_back("particles/" + species.name + ".pvd");
    if (species.tracked.empty()) continue;
    for (const std::string& name : TrackFiles::names(species)) names.push_back(name);
  }
  return names;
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
  if (!output.files_due(step)) return;

  // The last step's files must be out before their memory is used again.
  if (writing_.valid()) writing_.get();
  history_.table().require_in_place();
  Haul haul{std::vector<std::vector<FieldArray>>(exporters_.size()),
            {},
            std::vector<std::vector<double>>(meters_.size())};
  for (std::size_t i = 0; i < exporters_.size(); ++i) {
    if (output.fields[i].schedule.due(step)) haul.fields[i] = exporters_[i].take(step, plasma);
  }
  for (const Population& population : populations) {
    if (!output.particles || !output.particles->schedule.due(step)) break;
    const i64 alive = population.census().alive;
    haul.samples.push_back(
        {take_sample(problem_, population, output.particles->sample.value_or(alive), *synchronizer_), alive});
  }
  for (std::size_t i = 0; i < meters_.size(); ++i) {
    if (output.histograms[i].schedule.due(step)) haul.histograms[i] = meters_[i].take(populations);
  }
  writing_ = std::async(std::launch::async, &Recorder::write_files, this, step, std::move(haul));
}

void Recorder::write_files(i64 step, Haul haul) {
  const Output& output = problem_.output;
  const double time = problem_.time_at(step);
  for (ParticleSample& sample : haul.samples) {
    // The order on the device changes from run to run. That in the file does not.
    std::sort(sample.records.begin(), sample.records.end(),
              [](const ParticleRecord& a, const ParticleRecord& b) {
                return std::tie(a.key, a.position, a.velocity) < std::tie(b.key, b.position, b.velocity);
              });
    sample.records.resize(
        std::min(std::ssize(sample.records), output.particles->sample.value_or(sample.among)));
  }
  const auto add = [&](Series& series, const auto& write, const auto&... content) {
    unsynced_.insert(series.add(step, time, [&](const fs::path& file) { write(file, time, content...); }));
  };
  for (auto& [i, series] : fields_) {
    if (!haul.fields[i].empty())
      add(series, write_fields, problem_.grid, output.fields[i].cycle, haul.fields[i]);
  }
  for (auto& [i, series] : particles_) {
    if (!haul.samples.empty())
      add(series, write_particles, problem_.numerics.precision, haul.samples[i].records);
  }
  for (auto& [i, series] : histograms_) {
    if (!haul.histograms[i].empty()) add(series, write_histogram, output.histograms[i], haul.histograms[i]);
  }
  const std::vector<FieldArray> meshes =
      haul.fields.empty() || output.fields[0].cycle ? std::vector<FieldArray>() : haul.fields[0];
  if (output.openpmd && !(meshes.empty() && haul.samples.empty()))
    unsynced_.insert(write_openpmd(folder_, problem_, step, meshes, haul.samples));
}

void Recorder::flush() {
  history_.table().flush();
  for (auto& entry : tracks_) entry.second.table().flush();
  if (writing_.valid() && writing_.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
    writing_.get();
}

std::vector<std::string> Recorder::keep(Archive& archive, i64 step) {
  const Output& output = problem_.output;
  std::vector<std::string> faults;
  const auto lacks = [&](const std::string& table) {
    faults.push_back(fmt::format(
        "{}: the checkpoint lacks the start of the next file, which so holds only the steps from {} on.",
        table, step));
  };
  for (std::size_t i = 0; i < exporters_.size(); ++i) {
    if (!exporters_[i].keep(archive, step)) lacks(output.fields[i].key());
  }
  for (std::size_t i = 0; i < meters_.size(); ++i) {
    if (!meters_[i].keep(archive, device_, step)) lacks("output.histograms." + output.histograms[i].name);
  }
  i64 rows = history_.table().rows();
  archive.keep("history_rows", rows);
  if (rows > history_.table().rows())
    faults.push_back(fmt::format("history.csv has lost {} rows from before step {}.",
                                 rows - history_.table().rows(), step));
  if (const fs::path former = TableFile::former("history.csv", step); fs::exists(folder_ / former))
    faults.push_back(
        fmt::format("history.csv had other columns or lines, and is kept as {}.", former.string()));
  return faults;
}

void Recorder::sync() {
  if (writing_.valid()) writing_.get();
  history_.table().sync();
  for (auto& entry : tracks_) entry.second.table().sync();
  std::set<fs::path> folders;
  for (const fs::path& file : std::exchange(unsynced_, {})) {
    if (!fs::exists(file)) continue;  // its user has taken it away
    sync_file(file);
    folders.insert({file.parent_path(), file.parent_path().parent_path()});
  }
  for (const fs::path& folder : folders) sync_file(folder);
}

void Recorder::finish() {
  if (writing_.valid()) writing_.get();
  flush();
  close_files();
}

void Recorder::close_files() {
  for (auto* group : {&fields_, &particles_, &histograms_}) {
    for (auto& entry : *group) entry.second.write_index();
  }
  for (const auto& entry : tracks_) entry.second.write_lines();
}

}  // namespace tonks

#include "app/run/result_files.hpp"

#include <fmt/format.h>

#include <utility>

#include "io/output/folder.hpp"
#include "io/output/numbered_files.hpp"
#include "io/output/openpmd.hpp"
#include "io/output/vtk_images.hpp"
#include "io/output/vtk_particles.hpp"
#include "io/text/files.hpp"

namespace tonks {

namespace fs = std::filesystem;

ResultFiles::ResultFiles(const Problem& problem, const fs::path& folder, std::optional<i64> resumed)
    : problem_(problem), folder_(folder), history_(folder / kHistoryFile, problem, resumed) {
  const Output& output = problem.output;
  if (output.cycle > 0) cycles_.emplace(folder, problem, resumed);
  std::optional<Series::Restart> restart;
  if (resumed) {
    // A series that this deck does not write keeps its file at the step of the checkpoint.
    Series::drop_from(folder, {*resumed + 1, problem.time_step});
    drop_numbered(find_openpmd(folder), *resumed + (output.openpmd ? 0 : 1));
    restart = {*resumed, problem.time_step};
  }
  for (std::size_t i = 0; i < output.fields.size(); ++i) {
    const FieldOutput& fields = output.fields[i];
    if (output.vtk || fields.map)
      fields_.try_emplace(i, fields.map ? folder / "maps" : folder, fields.name, "vti", restart);
  }
  for (std::size_t i = 0; output.particles && output.vtk && i < problem.species.size(); ++i)
    particles_.try_emplace(i, folder / "particles", problem.species[i].name, "vtp", restart);
  for (std::size_t i = 0; i < output.histograms.size(); ++i)
    histograms_.try_emplace(i, folder / "histograms", output.histograms[i].name, "vti", restart);
  for (int i = 0; i < std::ssize(problem.species); ++i) {
    if (!problem.species[i].tracked.empty())
      tracks_.try_emplace(i, folder, problem, problem.species[i], resumed);
  }
  for (int i = 0; i < std::ssize(output.impacts); ++i)
    impacts_.try_emplace(i, folder, problem, output.impacts[i], resumed);
}

std::vector<std::string> ResultFiles::planned(const Problem& problem) {
  std::vector<std::string> names;
  if (problem.output.cycle > 0) names.emplace_back(kCycleFile);
  for (const FieldOutput& fields : problem.output.fields)
    names.push_back((fields.map ? "maps/" : "") + fields.name + ".pvd");
  for (const HistogramOutput& histogram : problem.output.histograms)
    names.push_back("histograms/" + histogram.name + ".pvd");
  for (const Species& species : problem.species) {
    if (problem.output.particles) names.push_back("particles/" + species.name + ".pvd");
    if (species.tracked.empty()) continue;
    for (const std::string& name : TrackFiles::names(species)) names.push_back(name);
  }
  for (const ImpactOutput& impacts : problem.output.impacts) names.push_back(ImpactFile::name(impacts));
  return names;
}

void ResultFiles::add_impacts(int species, std::span<const ImpactRecord> records) {
  for (auto& entry : impacts_) entry.second.add(species, records);
}

void ResultFiles::write(i64 step, const Snapshot& snapshot, const std::vector<ParticleSample>& samples) {
  const Output& output = problem_.output;
  const double time = problem_.time_at(step);
  const auto add = [&](Series& series, const auto& writer, const auto&... content) {
    unsynced_.insert(series.add(step, time, [&](const fs::path& file) { writer(file, time, content...); }));
  };
  for (auto& [i, series] : fields_) {
    if (!snapshot.fields[i].empty())
      add(series, write_fields, problem_.grid, output.fields[i].map, snapshot.fields[i]);
  }
  for (auto& [i, series] : particles_) {
    if (!samples.empty())
      add(series, write_particles, problem_.numerics.precision, problem_.species[i], samples[i]);
  }
  for (auto& [i, series] : histograms_) {
    if (!snapshot.histograms[i].empty())
      add(series, write_histogram, problem_, output.histograms[i], snapshot.histograms[i], snapshot.beams[i]);
  }
  const std::vector<FieldArray> meshes =
      snapshot.fields.empty() || output.fields[0].map ? std::vector<FieldArray>() : snapshot.fields[0];
  if (output.openpmd && !(meshes.empty() && samples.empty()))
    unsynced_.insert(write_openpmd(folder_, problem_, step, meshes, samples));
}

std::vector<std::string> ResultFiles::table_faults(const std::string& name, i64 step, i64 lost_rows) const {
  std::vector<std::string> faults;
  if (lost_rows > 0)
    faults.push_back(fmt::format("{} has lost {} rows from before step {}.", name, lost_rows, step));
  if (const fs::path backup_path = TableFile::backup_path(name, step); fs::exists(folder_ / backup_path))
    faults.push_back(
        fmt::format("{} had other columns or lines, and is kept as {}.", name, backup_path.string()));
  return faults;
}

std::vector<std::string> ResultFiles::history_faults(i64 step, i64 rows) {
  return table_faults(kHistoryFile, step, rows - history_.table().rows());
}

std::vector<std::string> ResultFiles::cycle_faults(i64 step, i64 rows) {
  return table_faults(kCycleFile, step, rows - cycles().table().rows());
}

std::vector<std::string> ResultFiles::track_faults(int species, i64 step, std::optional<i64> rows) {
  const Species& one = problem_.species[species];
  const std::string name = TrackFiles::names(one)[0];
  const i64 found = tracks(species).table().rows();
  // A particle that exists at t = 0 has a row at step 0.
  if (!rows && found == 0 && step > 0 && one.tracked.front() < one.count)
    return {fmt::format("{} has lost its rows from before step {}.", name, step)};
  return table_faults(name, step, rows.value_or(0) - found);
}

std::vector<std::string> ResultFiles::impact_faults(int index, i64 step, i64 rows) {
  return table_faults(ImpactFile::name(problem_.output.impacts[index]), step,
                      rows - impacts(index).table().rows());
}

std::vector<TableFile*> ResultFiles::tables() {
  std::vector<TableFile*> all{&history_.table()};
  if (cycles_) all.push_back(&cycles_->table());
  for (auto& entry : tracks_) all.push_back(&entry.second.table());
  for (auto& entry : impacts_) all.push_back(&entry.second.table());
  return all;
}

void ResultFiles::flush() {
  for (TableFile* table : tables()) table->flush();
}

void ResultFiles::sync() {
  for (TableFile* table : tables()) table->sync();
  std::set<fs::path> folders{folder_};
  if (!tracks_.empty()) folders.insert(folder_ / kTrackFolder);
  if (!impacts_.empty()) folders.insert(folder_ / kImpactFolder);
  for (const fs::path& file : std::exchange(unsynced_, {})) {
    if (!fs::exists(file)) continue;  // the user has removed the file
    sync_file(file);
    for (fs::path below = file.lexically_relative(folder_).parent_path(); !below.empty();
         below = below.parent_path())
      folders.insert(folder_ / below);
  }
  for (const fs::path& folder : folders) sync_file(folder);
}

void ResultFiles::write_indexes() {
  for (auto* group : {&fields_, &particles_, &histograms_}) {
    for (auto& entry : *group) {
      entry.second.write_index();
      unsynced_.insert(entry.second.index());
    }
  }
  for (auto& entry : tracks_) unsynced_.insert(entry.second.write_lines());
}

void ResultFiles::close() {
  write_indexes();
  sync();
  for (TableFile* table : tables()) table->close();
}

}  // namespace tonks

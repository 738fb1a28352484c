#include "app/recorder.hpp"

#include <algorithm>
#include <tuple>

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
    : device_(device), problem_(problem), watch_(watch), history_(folder / "history.csv", problem, resumed) {
  if (resumed) Series::drop_from(folder, *resumed, problem.time_step);
  const double listed = resumed ? problem.time_step : 0;
  const Output& output = problem.output;
  if (needs_velocities(output)) synchronizer_.emplace(device, problem);
  for (const FieldOutput& fields : output.fields) {
    exporters_.emplace_back(device, problem, fields);
    fields_.emplace_back(fields.cycle ? folder / "maps" : folder, fields.name, "vti", listed);
  }
  if (output.particles) {
    for (const Species& species : problem.species)
      particles_.emplace_back(folder / "particles", species.name, "vtp", listed);
  }
  for (const HistogramOutput& histogram : output.histograms) {
    meters_.emplace_back(device, problem, static_cast<int>(meters_.size()));
    histograms_.emplace_back(folder / "histograms", histogram.name, "vti", listed);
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
  const double time = problem_.time_at(step);
  std::vector<Job> jobs;
  for (std::size_t i = 0; i < exporters_.size(); ++i) {
    if (!output.fields[i].schedule.due(step)) continue;
    jobs.emplace_back([=, this, arrays = exporters_[i].take(step, plasma)] {
      fields_[i].add(step, time, [&](const fs::path& file) {
        write_fields(file, time, problem_.grid, problem_.output.fields[i].cycle, arrays);
      });
    });
  }
  if (output.particles && output.particles->schedule.due(step)) {
    for (std::size_t i = 0; i < populations.size(); ++i)
      jobs.push_back(particle_job(step, populations[i], particles_[i]));
  }
  for (std::size_t i = 0; i < output.histograms.size(); ++i) {
    const HistogramOutput& histogram = output.histograms[i];
    if (!histogram.schedule.due(step)) continue;
    jobs.emplace_back([=, this, counts = meters_[i].take(populations)] {
      histograms_[i].add(step, time,
                         [&](const fs::path& file) { write_histogram(file, time, histogram, counts); });
    });
  }
  writing_ = std::async(std::launch::async, [jobs = std::move(jobs)] {
    for (const Job& job : jobs) job();
  });
}

Recorder::Job Recorder::particle_job(i64 step, const Population& population, Series& series) {
  const i64 wanted = problem_.output.particles->sample.value_or(population.particles.count());
  return [=, this, &series, sample = take_sample(problem_, population, wanted, *synchronizer_)]() mutable {
    // The order on the device changes from run to run. That in the file does not.
    std::sort(sample.begin(), sample.end(), [](const ParticleRecord& a, const ParticleRecord& b) {
      return std::tie(a.key, a.position, a.velocity) < std::tie(b.key, b.position, b.velocity);
    });
    sample.resize(std::min(std::ssize(sample), wanted));
    const double time = problem_.time_at(step);
    series.add(step, time, [&](const fs::path& file) {
      write_particles(file, time, problem_.numerics.precision, sample);
    });
  };
}

void Recorder::flush() {
  history_.table().flush();
  for (auto& entry : tracks_) entry.second.table().flush();
  if (writing_.valid() && writing_.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
    writing_.get();
}

std::vector<std::string> Recorder::keep(Archive& archive, i64 step) {
  const Output& output = problem_.output;
  std::vector<std::string> lacking;
  for (std::size_t i = 0; i < exporters_.size(); ++i) {
    if (!exporters_[i].keep(archive, step))
      lacking.push_back((output.fields[i].cycle ? "output.maps." : "output.") + output.fields[i].name);
  }
  for (std::size_t i = 0; i < meters_.size(); ++i) {
    if (!meters_[i].keep(archive, device_, step))
      lacking.push_back("output.histograms." + output.histograms[i].name);
  }
  return lacking;
}

void Recorder::finish() {
  history_.table().sync();
  for (auto& entry : tracks_) entry.second.table().sync();
  if (writing_.valid()) writing_.get();
  close_files();
}

void Recorder::close_files() {
  for (auto* group : {&fields_, &particles_, &histograms_}) {
    for (Series& series : *group) series.write_index();
  }
  for (const auto& entry : tracks_) entry.second.write_lines();
}

}  // namespace tonks

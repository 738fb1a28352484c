#include "app/run/recorder.hpp"

#include <algorithm>
#include <utility>

#include "kernels/diagnostics/particle_sampler.hpp"

namespace tonks {

Recorder::Recorder(const RunContext& run, const std::filesystem::path& folder, std::optional<i64> resumed,
                   RunListener& listener)
    : problem_(run.problem), ranks_(run.ranks), listener_(listener) {
  if (ranks_.is_first() && !folder.empty()) files_.emplace(run.problem, folder, resumed);
}

Recorder::~Recorder() {
  if (std::uncaught_exceptions() == 0 || !files_) return;
  try {
    if (writing_.valid()) writing_.wait();
    files_->history().table().require_in_place();  // otherwise another run may own the folder
    files_->write_indexes();
    files_->flush();
  } catch (const std::exception&) {  // report only the original failure
  }
}

double Recorder::host_bytes(const RunContext& run) {
  const Problem& problem = run.problem;
  const Communicator& ranks = run.ranks;
  const Output& output = problem.output;
  double records = 0;
  i64 piece = 0;
  for (const Species& species : problem.species) {
    const i64 sample =
        output.particles ? std::min(species.count, output.particles->sample.value_or(species.count)) : 0;
    records += static_cast<double>(ranks.largest_partition(sample));
    piece = std::clamp(sample, piece, ParticleSampler::kPiece);
    if (output.tracks && ranks.is_first())
      records += 2 * static_cast<double>(output.tracks->schedule.count()) *
                 static_cast<double>(species.tracked.size());
  }
  // The arrays of VTK approximately double the memory of the tracks and of the current piece of particles.
  return sizeof(ParticleRecord) * (records + 2 * static_cast<double>(piece));
}

void Recorder::before_snapshot() {
  if (writing_.valid()) writing_.get();
  if (files_) files_->history().table().require_in_place();
}

void Recorder::snapshot(i64 step, Snapshot&& contents) {
  const auto write = [this, step](Snapshot own) {
    ParticleSampler::write_samples(ranks_, own.particles,
                                   [&](const auto& samples) { files_->write(step, own, samples); });
  };
  // Only this thread may communicate with other ranks.
  if (ranks_.size() > 1 && !contents.particles.empty()) return write(std::move(contents));
  if (files_) writing_ = std::async(std::launch::async, write, std::move(contents));
}

void Recorder::flush() {
  if (files_) files_->flush();
  if (writing_.valid() && writing_.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
    writing_.get();
}

std::vector<std::string> Recorder::serialize(Archive& archive, i64 step) {
  i64 rows = files_ ? files_->history().table().rows() : 0;
  archive.serialize("history_rows", rows);
  std::vector<std::string> faults = files_ ? files_->history_faults(step, rows) : std::vector<std::string>();
  if (problem_.output.cycle > 0) {
    rows = files_ ? files_->cycles().table().rows() : 0;
    if (archive.serialize("output.cycles/rows", rows, false) && files_)
      std::ranges::copy(files_->cycle_faults(step, rows), std::back_inserter(faults));
  }
  for (int i = 0; i < std::ssize(problem_.species); ++i) {
    const Species& species = problem_.species[i];
    if (species.tracked.empty()) continue;
    rows = files_ ? files_->tracks(i).table().rows() : 0;
    const bool known = archive.serialize(species.key() + "/track_rows", rows, false);
    if (!files_) continue;
    for (const std::string& fault : files_->track_faults(i, step, known ? std::optional(rows) : std::nullopt))
      faults.push_back(fault);
  }
  for (int i = 0; i < std::ssize(problem_.output.impacts); ++i) {
    rows = files_ ? files_->impacts(i).table().rows() : 0;
    if (!archive.serialize(problem_.output.impacts[i].key() + "/rows", rows, false) || !files_) continue;
    for (const std::string& fault : files_->impact_faults(i, step, rows)) faults.push_back(fault);
  }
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

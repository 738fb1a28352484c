#include "kernels/diagnostics/snapshots.hpp"

namespace tonks {
namespace {

bool needs_velocities(const Output& output) { return output.particles || !output.histograms.empty(); }

}  // namespace

Snapshots::Snapshots(const RunContext& run) : device_(run.device), output_(run.problem.output) {
  if (needs_velocities(output_)) synchronizer_.emplace(run);
  for (const FieldOutput& fields : output_.fields) fields_.emplace_back(run, fields);
  for (int i = 0; i < std::ssize(output_.histograms); ++i) histograms_.emplace_back(run, i);
}

void Snapshots::accumulate(i64 step, const StateView& state, SampledPart part) {
  Branches branches(device_);
  for (std::size_t i = 0; i < fields_.size(); ++i, branches.next()) {
    if (output_.fields[i].next_counted(step) < step + state.frames) fields_[i].add(step, state, part);
  }
  for (std::size_t i = 0; part == SampledPart::particles && i < histograms_.size(); ++i) {
    // Two files can be so close that no sampled step lies between them. Then the step of the file is sampled.
    const HistogramOutput& histogram = output_.histograms[i];
    if (histogram.counts(step) || (histogram.schedule.due(step) && histograms_[i].is_empty()))
      histograms_[i].add(state.populations, *synchronizer_);
  }
}

bool Snapshots::needs_counts(i64 step) const {
  return output_.files_due(step) ||
         std::ranges::any_of(output_.histograms, [step](const HistogramOutput& one) {
           return one.surface < 0 && one.counts(step);
         });
}

void Snapshots::add_events(i64 first, i64 end, const u64* counts) {
  for (std::size_t i = 0; i < fields_.size(); ++i) {
    if (output_.fields[i].counts_events(first, end)) fields_[i].add_events({counts, first, end});
  }
}

Snapshot Snapshots::take(i64 step, const StateView& state) {
  Snapshot snapshot{std::vector<std::vector<FieldArray>>(fields_.size()),
                    std::vector<std::vector<double>>(histograms_.size()),
                    std::vector<std::vector<BeamSums>>(histograms_.size())};
  for (std::size_t i = 0; i < fields_.size(); ++i) {
    if (output_.fields[i].schedule.due(step)) snapshot.fields[i] = fields_[i].take(step, state);
  }
  for (std::size_t i = 0; i < histograms_.size(); ++i) {
    if (!output_.histograms[i].schedule.due(step)) continue;
    snapshot.beams[i] = histograms_[i].take_beam();
    snapshot.histograms[i] = histograms_[i].take(state);
  }
  if (!output_.particles || !output_.particles->schedule.due(step)) return snapshot;
  for (int i = 0; i < std::ssize(state.populations); ++i)
    snapshot.particles.emplace_back(state.populations[i], state.boundaries.counts(i).alive,
                                    output_.particles->sample.value_or(kMaxSharedParticles), *synchronizer_);
  return snapshot;
}

i64 Snapshots::bytes(const RunContext& run) {
  const Output& output = run.problem.output;
  i64 total = output.particles ? Synchronizer::count(run) * i64{sizeof(ParticleRecord)} : 0;
  for (const HistogramOutput& histogram : output.histograms)
    total += HistogramDiagnostic::bytes(run.problem, histogram);
  for (FieldOutput fields : output.fields) {
    if (run.problem.until) fields.average = std::max<i64>(fields.average, 2);  // the last file is an average
    total += FieldDiagnostic::bytes(run, fields);
  }
  return total + (needs_velocities(output) ? Synchronizer::bytes(run) : 0);
}

void Snapshots::serialize(Archive& archive, i64 step) {
  const auto lacks = [&](const std::string& table) {
    restore_warnings_.push_back(
        table + ": the checkpoint lacks the start of the next file, so that holds only the steps from " +
        std::to_string(step) + " on.");
  };
  for (std::size_t i = 0; i < fields_.size(); ++i) {
    const FieldDiagnostic::Restored restored = fields_[i].serialize(archive, step);
    if (!restored.has_start) lacks(output_.fields[i].key());
    if (restored.has_all_ionizations) continue;
    restore_warnings_.push_back(output_.fields[i].key() +
                                ": the checkpoint has the ionizations of the sampled steps only, so the "
                                "ionization rate of the next file uses every step only from step " +
                                std::to_string(step) + " on.");
  }
  for (std::size_t i = 0; i < histograms_.size(); ++i) {
    if (!histograms_[i].serialize(archive, step)) lacks(output_.histograms[i].key());
  }
}

}  // namespace tonks

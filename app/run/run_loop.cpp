#include "app/run/run_loop.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "app/run/study_record.hpp"
#include "io/text/strings.hpp"
#include "kernels/diagnostics/state_hash.hpp"

namespace tonks {

RunLoop::RunLoop(const RunSetting& setting, const Resumption& from, RunRecord& record)
    : device_(setting.run.device),
      ranks_(setting.run.ranks),
      deck_(setting.deck),
      options_(setting.options),
      listener_(setting.listener),
      since_start_(setting.since_start),
      steering_(setting.steering),
      record_(record),
      saved_step_(from.checkpoint ? from.step : -1) {
  create_simulation(setting.run.problem, from.checkpoint.get());
  recorder_.emplace(RunContext{deck_.problem, device_, ranks_}, options_.output,
                    from.checkpoint ? std::optional(from.step) : std::nullopt, listener_);
  if (!from.checkpoint) return;
  serialize_run(*from.checkpoint, deck_, record);
  record.first_step = from.step;
  for (const std::string& warning : recorder_->serialize(*from.checkpoint, from.step)) warn(warning);
}

void RunLoop::create_simulation(const Problem& problem, Archive* checkpoint) {
  simulation_.emplace(device_, problem,
                      SimulationOptions{ranks_, checkpoint,
                                        [this](const std::string& warning) { warn(printable(warning)); }});
}

std::optional<std::string> RunLoop::take_batch(i64 end) try {
  const Problem& problem = simulation_->problem();
  const std::optional<Schedule>& schedule = problem.output.checkpoint.schedule;
  const Stopwatch whole;
  const i64 step = simulation_->step();
  bool overdue = since_saved_.seconds() >= problem.output.checkpoint.seconds;
  ranks_.broadcast(overdue);
  ranks_.broadcast(batch_);
  if ((schedule && schedule->due(step)) || overdue) save();
  const Stopwatch lap;
  const i64 steps =
      std::min({static_cast<i64>(batch_), std::max<i64>(next_pause(step) - step, 1), end - step});
  simulation_->advance(steps, *recorder_);
  recorder_->flush();
  batch_ = std::clamp(0.1 * static_cast<double>(steps) / lap.seconds(), 1.0, std::min(4 * batch_, 1e9));
  record_.steps = simulation_->step();
  record_.particle_steps = simulation_->particle_steps();
  record_.loop_seconds += whole.seconds();
  listener_.on_progress(record_);
  return record_.steps < problem.steps ? ranks_.first_of(cause_to_stop()) : std::nullopt;
} catch (const std::exception&) {
  note_failure();
  throw;
}

void RunLoop::finish(bool stops) try {
  if (stops) {
    save();
    simulation_->stop(*recorder_);
  }
  complete_record();
  recorder_->finish();
  if (!stops && ranks_.is_first() && !options_.output.empty()) judge();
} catch (const std::exception&) {
  note_failure();
  throw;
}

void RunLoop::move_to(const Problem& problem) {
  recorder_->before_snapshot();  // a file may still be written from the arrays of the simulation
  MemoryArchive state;
  i64 version = kCheckpointVersion;
  state.serialize("format_version", version);
  simulation_->save(state);
  state.rewind();
  for (const auto& [timer, name] : kTimerNames)
    earlier_seconds_[static_cast<int>(timer)] += simulation_->clock().seconds(timer);
  create_simulation(problem, &state);
}

void RunLoop::note_failure() {
  record_.steps = simulation_->step();
  record_.worst = simulation_->worst();
  if (!ranks_.is_first()) return;
  for (const auto& [name, change] : steering_.constants)
    warn(fmt::format(
        "constants.{}: it was set to {:.6g} at step {}. Check that its formulas are valid for this value.",
        name, change.value, change.step));
  for (const Control& control : simulation_->problem().controls)
    warn(fmt::format(
        "{}: '{}' was {:.6g} when the run failed. If that is the cause, {} may not be able to reach {:.6g}.",
        control.key(), control.constant, *control.value, control.hold, control.target));
}

/// The next step that may need a checkpoint. A run that settles within a batch must not end in this batch.
i64 RunLoop::next_pause(i64 step) const {
  const Problem& problem = simulation_->problem();
  const std::optional<Schedule>& schedule = problem.output.checkpoint.schedule;
  const i64 next = schedule ? schedule->next(step + 1) : problem.steps;
  return problem.until ? std::min(next, step + problem.until->then * problem.output.cycle) : next;
}

void RunLoop::judge() {
  std::vector<std::string> warnings;
  record_.study = judge_study(deck_.problem, simulation_->study(), options_.output, warnings);
  for (const std::string& warning : warnings) warn(warning);
}

void RunLoop::warn(const std::string& warning) {
  if (std::ranges::count(record_.warnings, warning) > 0)
    return;  // a restored simulation repeats its warnings
  listener_.on_warning(warning);
  record_.warnings.push_back(warning);
}

void RunLoop::complete_record() {
  for (const auto& [timer, name] : kTimerNames)
    record_.stage_seconds.emplace_back(
        name, earlier_seconds_[static_cast<int>(timer)] + simulation_->clock().seconds(timer));
  record_.worst = simulation_->worst();
  record_.state_hash = state_hash(simulation_->populations());
  const auto largest = [&](i64 own) { return std::ranges::max(ranks_.all(own)); };
  record_.peak_bytes = largest(static_cast<i64>(device_.peak_bytes()));
  i64 held = 0;
  for (const Population& population : simulation_->populations()) held += count_held(population);
  const double mean = static_cast<double>(ranks_.total(held)) / ranks_.size();
  if (mean > 0) record_.imbalance = static_cast<double>(largest(held)) / mean - 1;
}

/// The run stops early enough to write a checkpoint, if it takes as long as the previous checkpoint.
std::optional<std::string> RunLoop::cause_to_stop() const {
  if (options_.max_wall_seconds && since_start_.seconds() + saving_seconds_ >= *options_.max_wall_seconds)
    return "--max-wall-time";
  return listener_.cause_to_stop();
}

/// Writes a checkpoint. All earlier output is synced to the disk first, because a resumed run does not
/// repeat it.
void RunLoop::save() {
  if (options_.output.empty() || std::exchange(saved_step_, simulation_->step()) == simulation_->step())
    return;
  const Stopwatch saving;
  simulation_->require_valid(*recorder_);
  recorder_->sync();
  const auto serialize_all = [&](Archive* file) {
    SharedArchive archive(ranks_, file, false);
    serialize_run(archive, deck_, record_);
    steering_.serialize(archive);
    simulation_->save(archive);
    recorder_->serialize(archive, saved_step_);
  };
  if (ranks_.is_first()) {
    write_checkpoint(options_.output, saved_step_, [&](Archive& file) { serialize_all(&file); });
  } else {
    serialize_all(nullptr);
  }
  saving_seconds_ = saving.seconds();
  since_saved_ = {};
}

}  // namespace tonks

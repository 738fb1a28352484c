#include "app/run/run_loop.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "app/run/recorder.hpp"
#include "app/run/study_record.hpp"
#include "io/text/strings.hpp"
#include "kernels/diagnostics/state_hash.hpp"
#include "kernels/engine/simulation.hpp"

namespace tonks {
namespace {

class RunLoop {
 public:
  RunLoop(const RunSetting& setting, const Resumption& from, RunRecord& record)
      : device_(setting.run.device),
        ranks_(setting.run.ranks),
        deck_(setting.deck),
        options_(setting.options),
        listener_(setting.listener),
        record_(record),
        simulation_(device_, deck_.problem,
                    {ranks_, from.checkpoint.get(),
                     [this](const std::string& warning) { warn(printable(warning)); }}),
        recorder_(setting.run, options_.output, from.checkpoint ? std::optional(from.step) : std::nullopt),
        saved_step_(from.checkpoint ? from.step : -1) {
    if (!from.checkpoint) return;
    serialize_run(*from.checkpoint, deck_, record);
    record.first_step = from.step;

    for (const std::string& warning : recorder_.serialize(*from.checkpoint, from.step)) warn(warning);
  }

  std::optional<std::string> run(const Stopwatch& since_start) try {
    return take_batches(since_start);
  } catch (const std::exception&) {
    record_.steps = simulation_.step();
    record_.worst = simulation_.worst();
    for (const Control& control : deck_.problem.controls) {
      if (ranks_.is_first())
        warn(
            fmt::format("{}: '{}' was {:.6g} when the run failed. If that is the cause, {} may not be able "
                        "to reach {:.6g}.",
                        control.key(), control.constant, *control.value, control.hold, control.target));
    }
    throw;
  }

 private:
  std::optional<std::string> take_batches(const Stopwatch& since_start) {
    const Problem& problem = simulation_.problem();
    const std::optional<Schedule>& schedule = problem.output.checkpoint.schedule;
    const double seconds_before = record_.loop_seconds;
    const Stopwatch loop;
    std::optional<std::string> cause;

    // A batch of steps takes about 0.1 s on the clock of the first rank. No result depends on the batch size.
    for (double batch = 1; !simulation_.finished() && !cause;) {
      const i64 step = simulation_.step();
      bool overdue = since_saved_.seconds() >= problem.output.checkpoint.seconds;
      ranks_.broadcast(overdue);
      ranks_.broadcast(batch);
      if ((schedule && schedule->due(step)) || overdue) save();
      const Stopwatch lap;
      const i64 steps = std::min(static_cast<i64>(batch), std::max<i64>(next_pause(step) - step, 1));
      simulation_.advance(steps, recorder_);
      recorder_.flush();
      batch = std::clamp(0.1 * static_cast<double>(steps) / lap.seconds(), 1.0, std::min(4 * batch, 1e9));
      record_.steps = simulation_.step();
      record_.particle_steps = simulation_.particle_steps();
      record_.loop_seconds = seconds_before + loop.seconds();
      listener_.on_progress(record_);
      if (record_.steps < problem.steps) cause = ranks_.first_of(cause_to_stop(since_start));
    }
    if (cause) {
      save();
      simulation_.stop(recorder_);
    }
    complete_record();
    recorder_.finish();
    if (!cause && ranks_.is_first()) judge();
    return cause;
  }

  /// The next step that may need a checkpoint. A run that settles within a batch must not end in this batch.
  [[nodiscard]] i64 next_pause(i64 step) const {
    const Problem& problem = simulation_.problem();
    const std::optional<Schedule>& schedule = problem.output.checkpoint.schedule;
    const i64 next = schedule ? schedule->next(step + 1) : problem.steps;
    return problem.until ? std::min(next, step + problem.until->then * problem.output.cycle) : next;
  }

  void judge() {
    std::vector<std::string> warnings;
    record_.study = judge_study(deck_.problem, simulation_.study(), options_.output, warnings);
    for (const std::string& warning : warnings) warn(warning);
  }

  void warn(const std::string& warning) {
    listener_.on_warning(warning);
    record_.warnings.push_back(warning);
  }

  void complete_record() {
    for (const auto& [timer, name] : kTimerNames)
      record_.stage_seconds.emplace_back(name, simulation_.clock().seconds(timer));
    record_.worst = simulation_.worst();
    record_.state_hash = state_hash(simulation_.populations());
    const auto largest = [&](i64 own) { return std::ranges::max(ranks_.all(own)); };
    record_.peak_bytes = largest(static_cast<i64>(device_.peak_bytes()));
    i64 held = 0;
    for (const Population& population : simulation_.populations()) held += count_held(population);
    const double mean = static_cast<double>(ranks_.total(held)) / ranks_.size();
    if (mean > 0) record_.imbalance = static_cast<double>(largest(held)) / mean - 1;
  }

  /// The run stops early enough to write a checkpoint, if it takes as long as the previous checkpoint.
  [[nodiscard]] std::optional<std::string> cause_to_stop(const Stopwatch& since_start) const {
    if (options_.max_wall_seconds && since_start.seconds() + saving_seconds_ >= *options_.max_wall_seconds)
      return "--max-wall-time";
    return listener_.cause_to_stop();
  }

  /// Writes a checkpoint. All earlier output is synced to the disk first, because a resumed run does not
  /// repeat it.
  void save() {
    if (std::exchange(saved_step_, simulation_.step()) == simulation_.step()) return;
    const Stopwatch saving;
    simulation_.require_valid(recorder_);
    recorder_.sync();
    const auto serialize_all = [&](Archive* file) {
      SharedArchive archive(ranks_, file, false);
      serialize_run(archive, deck_, record_);
      simulation_.save(archive);
      recorder_.serialize(archive, saved_step_);
    };
    if (ranks_.is_first()) {
      write_checkpoint(options_.output, saved_step_, [&](Archive& file) { serialize_all(&file); });
    } else {
      serialize_all(nullptr);
    }
    saving_seconds_ = saving.seconds();
    since_saved_ = {};
  }

  Device& device_;
  Communicator& ranks_;
  const Deck& deck_;
  const RunOptions& options_;
  RunListener& listener_;
  RunRecord& record_;

  Simulation simulation_;
  Recorder recorder_;
  i64 saved_step_;
  double saving_seconds_ = 0;
  Stopwatch since_saved_;
};

}  // namespace

std::optional<std::string> run_loop(const RunSetting& setting, Resumption resumption, RunRecord& record) {
  setting.run.ranks.barrier();  // no rank loads particles if the output folder was rejected
  RunLoop loop(setting, resumption, record);
  resumption = {};
  record.startup_seconds = setting.since_start.seconds();
  return loop.run(setting.since_start);
}

}  // namespace tonks

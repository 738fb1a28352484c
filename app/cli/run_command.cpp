#include <fmt/format.h>

#include <iostream>

#include "app/cli/commands.hpp"
#include "app/cli/describe.hpp"
#include "app/cli/progress.hpp"
#include "app/cli/stop_request.hpp"
#include "app/cli/summary.hpp"
#include "app/cli/work_estimate.hpp"
#include "io/text/strings.hpp"
#include "kernels/engine/simulation.hpp"

namespace tonks {
namespace {

std::string describe_ranks(const RunContext& run) {
  if (run.ranks.size() == 1) return "";
  return fmt::format("  {:11} {}, each on such a device{}\n", "ranks", run.ranks.size(),
                     !run.ranks.is_direct(run.device.is_gpu()) ? "; sums pass through a buffer on the host"
                     : run.device.is_gpu()                     ? "; MPI sums in the GPUs' memory"
                                                               : "");
}

/// Reports a run on standard error, and stops it on a signal.
class Console final : public RunListener {
 public:
  Console(const RunOptions& options, bool quiet) : options_(options), quiet_(quiet) {}

  void on_start(const RunContext& run, const std::string& device, std::optional<i64> resumed) override {
    if (!quiet_) {
      std::cerr << fmt::format("Running {} on {}\n", printable(options_.deck.file.string()), device)
                << describe_ranks(run) << describe_problem(run)
                << (run.device.is_gpu() ? describe_gpu_steps(run) : "");
      if (resumed)
        std::cerr << fmt::format("Resuming from the checkpoint of step {}\n", count_text(*resumed));
      const bool persistent = run.device.is_gpu() && !persistent_obstacle(run);
      progress_.emplace(
          std::cerr, terminal_columns(), run.problem.steps,
          [&problem = run.problem, persistent](i64 step) { return work_before(problem, persistent, step); });
    }
    if (options_.resume && !resumed)
      std::cerr << fmt::format("There is no checkpoint in '{}' yet, so the run starts from the beginning.\n",
                               folder());
  }

  void on_warning(const std::string& warning) override {
    std::cerr << (shows_bar_ ? "\n" : "") << "warning: " << warning << '\n';
  }

  void on_progress(const RunRecord& record) override {
    if (!progress_) return;
    progress_->update(record.steps, record.particle_steps, record.loop_seconds);
    shows_bar_ = terminal_columns() > 0;
  }

  [[nodiscard]] std::optional<std::string> cause_to_stop() const override { return StopRequest::signal(); }

  void on_end(const Problem& problem, const RunRecord& record,
              const std::optional<std::string>& cause) override {
    progress_.reset();
    if (cause) {
      std::cerr << fmt::format(
          "Stopped by {} at step {} of {}, with a checkpoint. Add --resume to the same command to go on.\n",
          *cause, count_text(record.steps), count_text(problem.steps));
      if (record.ranks > 1 && !quiet_) std::cerr << describe_imbalance(record);
    } else if (!quiet_) {
      std::cerr << summarize(problem, record, options_.output);
    }
  }

  void has_finished_before() override {
    if (!quiet_) std::cerr << fmt::format("The run in '{}' has finished already.\n", folder());
  }

  void cannot_record_failure(const std::exception& error) override {
    progress_.reset();
    std::cerr << "tonks: " << error.what() << '\n';
  }

 private:
  [[nodiscard]] std::string folder() const { return printable(options_.output.string()); }

  const StopRequest stop_request_;
  const RunOptions& options_;
  bool quiet_;
  bool shows_bar_ = false;
  std::optional<Progress> progress_;
};

}  // namespace

bool run_command(const RunOptions& options, bool quiet, Communicator& ranks) {
  Console console(options, quiet);
  return run_deck(options, console, ranks);
}

}  // namespace tonks

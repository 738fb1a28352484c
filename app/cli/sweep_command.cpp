// Each run of a sweep is a process of `tonks run`. So it has the bits of a plain run, and its failure cannot
// harm the other runs.
#include <fmt/format.h>

#include <csignal>
#include <iostream>
#include <thread>

#include "app/cli/commands.hpp"
#include "app/cli/process.hpp"
#include "app/cli/stop_request.hpp"
#include "app/run/choose_device.hpp"
#include "app/run/folder_lock.hpp"
#include "app/run/small_deck.hpp"
#include "app/run/start_from.hpp"
#include "app/run/stopwatch.hpp"
#include "app/run/sweep_plan.hpp"
#include "core/base/error.hpp"
#include "io/data/start_file.hpp"
#include "io/output/folder.hpp"
#include "io/text/strings.hpp"

namespace tonks {
namespace {

namespace fs = std::filesystem;

class Sweep {
 public:
  explicit Sweep(const SweepOptions& options)
      : options_(options),
        common_(options.run),
        runs_(plan_sweep(options.lists)),
        table_(common_.output, options.lists) {}

  int run() {
    choose_workers(first_valid_deck().problem);
    create_output_folder(common_.output);
    const FolderLock lock(common_.output);
    claim_folder();
    if (!options_.quiet)
      std::cerr << fmt::format("Sweeping {} runs, {} at a time\n", runs_.size(), workers_.size());
    table_.write(runs_);
    while (look_after_workers()) std::this_thread::sleep_for(std::chrono::milliseconds(10));
    return report();
  }

 private:
  struct Worker {
    std::string device;
    std::size_t run = 0;
    std::unique_ptr<Child> child{};
  };

  [[nodiscard]] std::vector<std::string> all_overrides(const SweepRun& run) const {
    std::vector<std::string> all = common_.deck.overrides;
    std::ranges::copy(overrides_of(options_.lists, run), std::back_inserter(all));
    return all;
  }

  /// A mistake in the deck or in a key is reported once. A single bad value fails only its run.
  [[nodiscard]] Deck first_valid_deck() const {
    std::exception_ptr first;
    for (const SweepRun& run : runs_) {
      try {
        return read_deck(common_.deck.file, all_overrides(run), {}, start_reader(choose_threads()));
      } catch (const UsageError&) {
        if (!first) first = std::current_exception();
      }
    }
    std::rethrow_exception(first);
  }

  /// With --warm, the runs of the last list follow each other.
  [[nodiscard]] std::size_t chain_length() const {
    return options_.warm ? options_.lists.back().values.size() : 1;
  }

  void choose_workers(const Problem& problem) {
    has_checkpoint_ = problem.output.checkpoint.schedule.has_value();
    const std::string& device = common_.device;
    const bool takes_all = device == "gpu" || (device == "auto" && !reason_for_cpu(problem));
    const int gpus = takes_all ? count_gpus().count : 0;
    if (gpus == 0 && device != "auto") choose_device(device, 1);  // throws for a device that cannot be used
    const int cores = choose_threads();
    const int fitting = gpus > 0                    ? gpus
                        : device.starts_with("gpu") ? 1
                                                    : std::max(cores / common_.threads.value_or(1), 1);
    const int jobs =
        std::min(options_.jobs.value_or(fitting), static_cast<int>(runs_.size() / chain_length()));
    threads_ = common_.threads.value_or(std::max(cores / jobs, 1));
    for (int k = 0; k < jobs; ++k)
      workers_.push_back(
          {gpus > 1 || (gpus == 1 && device == "gpu") ? fmt::format("gpu:{}", k % gpus) : device});
  }

  void claim_folder() const {
    const auto has_results = [&](const SweepRun& run) { return holds_run(common_.output / run.folder); };
    if ((table_.exists() || std::ranges::any_of(runs_, has_results)) && !common_.resume && !common_.overwrite)
      throw UsageError(
          fmt::format("'{}' already holds results. Add --resume to go on, --overwrite to replace them, or "
                      "choose another --output.",
                      printable(common_.output.string())));
    if (common_.overwrite && table_.exists()) remove_plots(common_.output);
    // Otherwise a sweep that is stopped and resumed would take the old results for its own.
    for (const SweepRun& run : runs_) {
      if (!common_.overwrite || !has_results(run)) continue;
      const FolderLock lock(common_.output / run.folder);
      tonks::claim_folder(common_.output / run.folder, {}, Results::remove);
    }
  }

  /// A run that has begun keeps its start. Otherwise it is the nearest finished run before it in its chain.
  [[nodiscard]] std::optional<fs::path> start_of(std::size_t index) const {
    const fs::path own = common_.output / runs_[index].folder;
    if (holds_run(own) && fs::exists(own / "deck.toml"))
      return fs::exists(own / kStartFile) ? std::optional(own / kStartFile) : std::nullopt;
    while (index % chain_length() > 0) {
      if (runs_[--index].status == "finished") return common_.output / runs_[index].folder;
    }
    return std::nullopt;
  }

  void start(Worker& worker, std::size_t index) {
    SweepRun& run = runs_[index];
    // A path that begins with "-" would be read as an option.
    std::vector<std::string> command{beside_program("tonks"),
                                     "run",
                                     fs::path(".") / common_.deck.file,
                                     "--output",
                                     fs::path(".") / common_.output / run.folder,
                                     "--quiet",
                                     "--device",
                                     worker.device,
                                     "--threads",
                                     std::to_string(threads_)};
    if (holds_run(common_.output / run.folder)) command.emplace_back("--resume");
    std::vector<std::string> overrides = all_overrides(run);
    if (options_.warm && !has_checkpoint_) overrides.emplace_back("output.checkpoint={}");
    if (const std::optional<fs::path> from = start_of(index))
      overrides.push_back("start.from=" + fs::absolute(*from).string());
    for (const std::string& one : overrides) command.push_back("--set=" + one);
    worker.run = index;
    worker.child = std::make_unique<Child>(command, fs::current_path());
    run.status = "running";
  }

  void finish(Worker& worker) {
    const Outcome outcome = std::exchange(worker.child, nullptr)->wait();
    SweepRun& run = runs_[worker.run];
    // A run that is still reading its deck has no handler for signals.
    const bool has_stopped = outcome.status == 3 || (cause_ && outcome.status > 128);
    run.status = outcome.status == 0 ? "finished" : has_stopped ? "stopped" : "failed";
    // A run whose deck is refused has no folder for its error.
    const fs::path log = common_.output / (run.folder + ".failed.txt");
    if (run.status == "failed") {
      write_file(log, outcome.err);
    } else {
      fs::remove(log);
    }
    if (!options_.quiet || run.status == "failed")
      std::cerr << fmt::format(
          "{}: {}{}\n", run.folder, run.status,
          outcome.status > 128 ? fmt::format(" by signal {}", outcome.status - 128) : "");
    for (const std::string& line : has_stopped ? std::vector<std::string>() : split(outcome.err, '\n')) {
      if (!line.empty()) std::cerr << fmt::format("{}: {}\n", run.folder, line);
    }
  }

  [[nodiscard]] std::optional<std::size_t> next_run() const {
    for (std::size_t k = 0; k < runs_.size(); ++k) {
      const bool is_free =
          k % chain_length() == 0 || runs_[k - 1].status == "finished" || runs_[k - 1].status == "failed";
      if (runs_[k].status == "waiting" && is_free) return k;
    }
    return std::nullopt;
  }

  /// Returns whether any run is still going on.
  bool look_after_workers() {
    const bool was_stopping = cause_.has_value();
    if (!cause_) cause_ = StopRequest::signal();
    if (!cause_ && common_.max_wall_seconds && since_start_.seconds() >= *common_.max_wall_seconds)
      cause_ = "--max-wall-time";
    bool has_changed = false;
    for (Worker& worker : workers_) {
      if (worker.child && !worker.child->is_running()) {
        finish(worker);
        has_changed = true;
      }
      if (worker.child && cause_ && !was_stopping) worker.child->send(SIGTERM);
      if (const auto next = worker.child || cause_ ? std::nullopt : next_run()) {
        start(worker, *next);
        has_changed = true;
      }
    }
    if (has_changed) table_.write(runs_);
    return std::ranges::any_of(workers_, [](const Worker& one) { return one.child != nullptr; });
  }

  [[nodiscard]] int report() const {
    const i64 finished = std::ranges::count(runs_, "finished", &SweepRun::status);
    const i64 failed = std::ranges::count(runs_, "failed", &SweepRun::status);
    const bool is_over = finished + failed == std::ssize(runs_);
    if (!options_.quiet || finished < std::ssize(runs_))
      std::cerr << fmt::format("{} of {} runs have finished{}. The table is {}\n", finished, runs_.size(),
                               failed > 0 ? fmt::format(", and {} failed", failed) : "",
                               printable((common_.output / kSweepFile).string()));
    if (!is_over) {
      std::cerr << fmt::format("Stopped{}. Add --resume to the same command to go on.\n",
                               cause_ ? " by " + *cause_ : "");
    } else if (!options_.quiet) {
      std::cerr << fmt::format(
          "For a report with pictures: tonks-plot {}\n",
          printable(for_shell(
              (fs::path(common_.output.string().starts_with('-') ? "." : "") / common_.output).string())));
    }
    return !is_over ? 3 : failed > 0 ? 1 : 0;
  }

  const StopRequest stop_request_;
  const Stopwatch since_start_;
  const SweepOptions& options_;
  const RunOptions& common_;
  std::vector<SweepRun> runs_;
  SweepTable table_;
  std::vector<Worker> workers_;
  int threads_ = 1;
  bool has_checkpoint_ = false;  ///< whether the deck itself leaves one at its end
  std::optional<std::string> cause_;
};

}  // namespace

int sweep_command(const SweepOptions& options) {
  setenv("TONKS_MPI", "0", 1);  // under srun, the runs must not take each other for ranks
  return Sweep(options).run();
}

}  // namespace tonks

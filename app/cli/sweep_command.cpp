// Each run of a sweep is a process of `tonks run`. So it has the bits of a plain run, and its failure cannot
// harm the other runs.
#include <fmt/format.h>

#include <csignal>
#include <iostream>
#include <thread>

#include "app/cli/commands.hpp"
#include "app/cli/process.hpp"
#include "app/cli/stop_request.hpp"
#include "app/cli/summary.hpp"
#include "app/run/choose_device.hpp"
#include "app/run/folder_lock.hpp"
#include "app/run/stopwatch.hpp"
#include "io/output/folder.hpp"
#include "io/text/strings.hpp"

namespace tonks {
namespace {

namespace fs = std::filesystem;

class Sweep {
 public:
  explicit Sweep(const SweepOptions& options)
      : options_(options), common_(options.run), folder_(options), runs_(folder_.runs()) {}

  int run() {
    choose_workers();
    create_output_folder(common_.output);
    const FolderLock lock(common_.output);
    folder_.claim();
    if (!options_.quiet)
      std::cerr << fmt::format("Sweeping {} run{}, {} at a time\n", runs_.size(), runs_.size() > 1 ? "s" : "",
                               workers_.size());
    for (const SweepRun& run : runs_) {
      if (!options_.quiet && run.status == "finished") std::cerr << run.folder << ": finished\n";
    }
    while (look_after_workers()) std::this_thread::sleep_for(std::chrono::milliseconds(10));
    return report();
  }

 private:
  struct Worker {
    std::string device;
    std::size_t run = 0;
    std::unique_ptr<Child> child{};
  };

  void choose_workers() {
    const std::string& device = common_.device;
    const bool takes_all = device == "gpu" || (device == "auto" && !folder_.is_small());
    const int gpus = takes_all ? count_gpus().count : 0;
    if (gpus == 0 && device != "auto") choose_device(device, 1);  // throws for a device that cannot be used
    const int cores = choose_threads();
    const int fitting = gpus > 0                    ? gpus
                        : device.starts_with("gpu") ? 1
                                                    : std::max(cores / common_.threads.value_or(1), 1);
    const int jobs = std::min(options_.jobs.value_or(fitting), static_cast<int>(folder_.chains()));
    threads_ = common_.threads.value_or(std::max(cores / jobs, 1));
    for (int k = 0; k < jobs; ++k)
      workers_.push_back(
          {gpus > 1 || (gpus == 1 && device == "gpu") ? fmt::format("gpu:{}", k % gpus) : device});
  }

  void start(Worker& worker, std::size_t index) {
    // A path that begins with "-" would be read as an option.
    std::vector<std::string> command{beside_program("tonks"),
                                     "run",
                                     fs::path(".") / common_.deck.file,
                                     "--output",
                                     fs::path(".") / folder_.folder_of(index),
                                     "--quiet",
                                     "--device",
                                     worker.device,
                                     "--threads",
                                     std::to_string(threads_)};
    if (holds_run(folder_.folder_of(index))) command.emplace_back("--resume");
    for (const std::string& one : folder_.overrides(index)) command.push_back("--set=" + one);
    worker.run = index;
    worker.child = std::make_unique<Child>(command, fs::current_path());
    folder_.set_status(index, "running");
  }

  void finish(Worker& worker) {
    const Outcome outcome = std::exchange(worker.child, nullptr)->wait();
    const SweepRun& run = runs_[worker.run];
    // A run that is still reading its deck has no handler for signals.
    const bool has_stopped = outcome.status == 3 || (cause_ && outcome.status > 128);
    folder_.set_status(worker.run, outcome.status == 0 ? "finished" : has_stopped ? "stopped" : "failed");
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

  /// Returns whether any run is still going on.
  bool look_after_workers() {
    const bool was_stopping = cause_.has_value();
    if (!cause_) cause_ = StopRequest::signal();
    if (!cause_ && common_.max_wall_seconds && since_start_.seconds() >= *common_.max_wall_seconds)
      cause_ = "--max-wall-time";
    for (Worker& worker : workers_) {
      if (worker.child && !worker.child->is_running()) finish(worker);
      if (worker.child && cause_ && !was_stopping) worker.child->send(SIGTERM);
      const std::optional<std::size_t> next = worker.child || cause_ ? std::nullopt : folder_.next_run();
      if (next && !folder_.has_deck_changed()) start(worker, *next);
    }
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
                               cause_                       ? " by " + *cause_
                               : folder_.has_deck_changed() ? " by a change of the deck"
                                                            : "");
    } else if (!options_.quiet) {
      std::cerr << fmt::format("For a report with pictures: tonks-plot {}\n", folder_word(common_.output));
    }
    return !is_over ? 3 : failed > 0 ? 1 : 0;
  }

  const StopRequest stop_request_;
  const Stopwatch since_start_;
  const SweepOptions& options_;
  const RunOptions& common_;
  SweepFolder folder_;
  const std::vector<SweepRun>& runs_;
  std::vector<Worker> workers_;
  int threads_ = 1;
  std::optional<std::string> cause_;
};

}  // namespace

int sweep_command(const SweepOptions& options) {
  setenv("TONKS_MPI", "0", 1);  // under srun, the runs must not take each other for ranks
  return Sweep(options).run();
}

}  // namespace tonks

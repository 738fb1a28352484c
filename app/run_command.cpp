#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "app/choose_device.hpp"
#include "app/commands.hpp"
#include "app/preflight.hpp"
#include "app/recorder.hpp"
#include "app/run_loop.hpp"
#include "app/stop_request.hpp"
#include "app/summary.hpp"
#include "core/error.hpp"
#include "io/files.hpp"
#include "io/output/folder.hpp"
#include "io/text.hpp"
#include "kernels/devices.hpp"

namespace tonks {
namespace {

namespace fs = std::filesystem;

void require_room(const Device& device, double need, const char* advice) {
  const auto room = static_cast<double>(device.free_bytes());
  if (need <= room) return;
  throw UsageError(fmt::format("the run needs about {} of memory, and {} has {} free. {}.", size_text(need),
                               device.name(), size_text(room), advice));
}

void require_room(const Device& device, const Problem& problem) {
  const double arrays = memory_bytes(device, problem);
  require_room(device, arrays, "Use fewer particles or cells");
  require_room(*open_cpu(1), Recorder::host_bytes(problem) + (device.is_gpu() ? 0 : arrays),
               "Set output.particles.sample, or follow fewer tracks");
}

void list_files(RunRecord& record, const Deck& deck, const std::vector<const NamedFile*>& copies) {
  for (const NamedFile* file : copies) record.add_file(file->copy);
  for (const std::string& name : Recorder::planned_files(deck.problem)) {
    if (name.starts_with(kTrackFolder)) record.add_file(name);
  }
}

void announce(const RunOptions& options, const ChosenDevice& chosen, const Deck& deck,
              const Resumption& from) {
  if (!options.quiet) {
    std::cerr << fmt::format("Running {} on {}\n", printable(options.deck.file.string()), chosen.description)
              << describe_problem(*chosen.device, deck.problem);
    if (from.checkpoint)
      std::cerr << fmt::format("Resuming from the checkpoint of step {}\n", count_text(from.step));
  }
  if (options.resume && !from.checkpoint)
    std::cerr << fmt::format("There is no checkpoint in '{}' yet, so the run starts from the beginning.\n",
                             printable(options.output.string()));
  print_warnings(deck);
}

}  // namespace

bool run_command(const RunOptions& options) {
  const Stopwatch since_start;
  const StopRequest stop_request;
  const fs::path& folder = options.output;
  Deck deck = read_deck(options.deck.file, options.deck.overrides);
  const ChosenDevice chosen = choose_device(options.device, options.threads.value_or(default_threads()));
  Device& device = *chosen.device;
  require_room(device, deck.problem);
  FolderLock lock;
  lock.take(folder);
  Resumption from = options.resume ? find_resumption(folder, deck) : Resumption{};
  if (from.finished) {
    if (!options.quiet)
      std::cerr << fmt::format("The run in '{}' has finished already.\n", printable(folder.string()));
    return true;
  }
  const Results results = from.checkpoint                       ? Results::keep
                          : options.overwrite || options.resume ? Results::remove
                                                                : Results::refuse;
  const auto copies = claim_folder(folder, Recorder::planned_files(deck.problem), results, deck.files);
  lock.take(folder);
  add_size_warnings(deck, folder);
  announce(options, chosen, deck, from);

  RunRecord record{
      .version = TONKS_VERSION,
      .device = device.is_gpu() ? "gpu" : "cpu",
      .device_name = device.name(),
      .steps = from.step,
      .warnings = deck.warnings,
      .files = from.checkpoint ? recorded_files(folder / "run.json") : std::vector<std::string>()};
  list_files(record, deck, copies);
  const std::string former = TableFile::former("history.csv", from.step);
  const auto save = [&](const char* status) {
    record.status = status;
    record.peak_bytes = device.peak_bytes();
    if (options.resume && fs::exists(folder / former)) record.add_file(former);
    write_run_record(folder / "run.json", record);
  };
  save("running");
  std::optional<std::string> cause;
  try {
    const Ballast ballast(folder);
    if (from.checkpoint) drop_checkpoints(folder, from.step);
    for (const NamedFile* file : copies) write_file(folder / file->copy, file->text, true);
    write_file(folder / "deck.toml", deck.resolved, true);
    cause = run_loop(device, deck, options, std::move(from), since_start, record);
  } catch (const std::exception& error) {
    record.error = message_of(error);
    try {
      fs::create_directories(folder);
      if (!lock.is_replaced(folder) || fs::is_empty(folder)) save("failed");
    } catch (const std::exception& second) {
      std::cerr << "tonks: " << second.what() << '\n';
    }
    throw;
  }
  save(cause ? "stopped" : "finished");
  if (cause) {
    std::cerr << fmt::format(
        "Stopped by {} at step {} of {}, with a checkpoint. Add --resume to the same command to go on.\n",
        *cause, count_text(record.steps), count_text(deck.problem.steps));
  } else if (!options.quiet) {
    std::cerr << summarize(deck.problem, record, folder);
  }
  return !cause;
}

}  // namespace tonks

#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "app/choose_device.hpp"
#include "app/commands.hpp"
#include "app/preflight.hpp"
#include "app/result_files.hpp"
#include "app/run_loop.hpp"
#include "app/stop_request.hpp"
#include "app/summary.hpp"
#include "core/error.hpp"
#include "core/hash.hpp"
#include "io/files.hpp"
#include "io/output/folder.hpp"
#include "io/text.hpp"
#include "kernels/devices.hpp"

namespace tonks {
namespace {

namespace fs = std::filesystem;

/// Ranks that were meant for runs of their own must not mix them, and all must solve the field to the same
/// bits.
void require_alike(const Device& device, const Deck& deck, const RunOptions& options) {
  Ranks& ranks = device.ranks();
  std::string run = TONKS_VERSION + deck.resolved + options.output.string();
  for (const NamedFile& file : deck.files) run += std::to_string(file.fingerprint);
  const u64 own = fingerprint_of(run);
  if (ranks.all(own).front() != own)
    throw UsageError(
        "its deck, data files or --output are not those of rank 0. Ranks share one run; set TONKS_MPI=0 to "
        "give each its own.");
  const std::string first = *ranks.first_of(device.kind());
  if (first != device.kind())
    throw UsageError(
        fmt::format("its device ({}) is not of the kind of rank 0's ({}), so their bits would differ. Start "
                    "all ranks on one kind of node, or choose with --device.",
                    device.kind(), first));
}

void list_files(RunRecord& record, const Deck& deck, const std::vector<const NamedFile*>& copies) {
  for (const NamedFile* file : copies) record.add_file(file->copy);
  for (const std::string& name : ResultFiles::planned(deck.problem)) {
    if (name.starts_with(kTrackFolder)) record.add_file(name);
  }
}

std::string describe_ranks(const Device& device) {
  const Ranks& ranks = device.ranks();
  if (ranks.size() == 1) return "";
  return fmt::format("  {:11} {}, each on such a device{}\n", "ranks", ranks.size(),
                     !ranks.is_direct(device.is_gpu()) ? "; sums pass through a buffer on the host"
                     : device.is_gpu()                 ? "; MPI sums in the GPUs' memory"
                                                       : "");
}

void announce(const RunOptions& options, const ChosenDevice& chosen, const Deck& deck,
              const Resumption& from) {
  if (!options.quiet) {
    std::cerr << fmt::format("Running {} on {}\n", printable(options.deck.file.string()), chosen.description)
              << describe_ranks(*chosen.device) << describe_problem(*chosen.device, deck.problem);
    if (from.checkpoint)
      std::cerr << fmt::format("Resuming from the checkpoint of step {}\n", count_text(from.step));
  }
  if (options.resume && !from.checkpoint)
    std::cerr << fmt::format("There is no checkpoint in '{}' yet, so the run starts from the beginning.\n",
                             printable(options.output.string()));
  print_warnings(deck);
}

/// The first rank's part, which includes the folder and the messages.
bool lead(const RunOptions& options, const ChosenDevice& chosen, Deck& deck, const Stopwatch& since_start) {
  Device& device = *chosen.device;
  const fs::path& folder = options.output;
  FolderLock lock;
  lock.take(folder);
  Resumption from = options.resume ? find_resumption(folder, deck) : Resumption{};
  share_resumption(device.ranks(), deck, from);
  if (from.finished) {
    if (!options.quiet)
      std::cerr << fmt::format("The run in '{}' has finished already.\n", printable(folder.string()));
    return true;
  }
  const Results results = from.checkpoint                       ? Results::keep
                          : options.overwrite || options.resume ? Results::remove
                                                                : Results::refuse;
  const auto copies = claim_folder(folder, ResultFiles::planned(deck.problem), results, deck.files);
  lock.take(folder);
  add_size_warnings(deck, folder);
  announce(options, chosen, deck, from);

  RunRecord record{
      .version = TONKS_VERSION,
      .device = device.is_gpu() ? "gpu" : "cpu",
      .device_name = device.name(),
      .ranks = device.ranks().size(),
      .steps = from.step,
      .warnings = deck.warnings,
      .files = from.checkpoint ? recorded_files(folder / "run.json") : std::vector<std::string>()};
  list_files(record, deck, copies);
  const std::string former = TableFile::former("history.csv", from.step);
  const auto save = [&](const char* status) {
    record.status = status;
    record.peak_bytes = std::max(record.peak_bytes, device.peak_bytes());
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
    if (record.ranks > 1 && !options.quiet) std::cerr << describe_imbalance(record);
  } else if (!options.quiet) {
    std::cerr << summarize(deck.problem, record, folder);
  }
  return !cause;
}

bool follow(const RunOptions& options, Device& device, Deck& deck, const Stopwatch& since_start) {
  Resumption from;
  share_resumption(device.ranks(), deck, from);
  RunRecord unwritten;
  return from.finished || !run_loop(device, deck, options, std::move(from), since_start, unwritten);
}

}  // namespace

bool run_command(const RunOptions& options, Ranks& ranks) {
  const Stopwatch since_start;
  const StopRequest stop_request;
  Deck deck = read_deck(options.deck.file, options.deck.overrides);
  const ChosenDevice chosen = choose_device(options.device, options.threads.value_or(default_threads(ranks)),
                                            {}, ranks.rank_on_node());
  chosen.device->join(ranks);
  require_alike(*chosen.device, deck, options);
  require_room(*chosen.device, deck.problem);
  ranks.meet();  // nothing is written for a run that any rank refuses
  const bool finished = ranks.is_first() ? lead(options, chosen, deck, since_start)
                                         : follow(options, *chosen.device, deck, since_start);
  ranks.meet();  // a signal must not end a rank while the first still writes
  return finished;
}

}  // namespace tonks

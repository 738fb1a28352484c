#include "app/run/run.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/run/choose_device.hpp"
#include "app/run/folder_lock.hpp"
#include "app/run/result_files.hpp"
#include "app/run/room.hpp"
#include "app/run/run_loop.hpp"
#include "app/run/size_check.hpp"
#include "app/run/small_deck.hpp"
#include "app/run/start_from.hpp"
#include "core/base/error.hpp"
#include "core/base/hash.hpp"
#include "io/output/folder.hpp"
#include "io/text/files.hpp"
#include "io/text/strings.hpp"
#include "kernels/backend/devices.hpp"

namespace tonks {
namespace {

namespace fs = std::filesystem;

/// All ranks must have the same deck and output folder, so that separate runs are not mixed by mistake. They
/// must also have the same kind of device, so that their field solves give identical bits.
void require_alike(Communicator& ranks, const Device& device, const Deck& deck, const RunOptions& options) {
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
    if (name.starts_with(kTrackFolder) || name.starts_with(kImpactFolder) || name == kCycleFile)
      record.add_file(name);
  }
}

/// The names under which a run that resumes at `step` may keep its former tables.
std::vector<std::string> backup_names(const Problem& problem, i64 step) {
  std::vector<std::string> names{TableFile::backup_path("history.csv", step)};
  for (const std::string& name : ResultFiles::planned(problem)) {
    if (name.ends_with(".csv")) names.push_back(TableFile::backup_path(name, step));
  }
  return names;
}

/// The work of the first rank, which also manages the output folder and reports the events.
bool lead(const RunSetting& setting, const std::string& device_description) {
  const RunOptions& options = setting.options;
  RunListener& listener = setting.listener;
  Deck& deck = setting.deck;
  const Device& device = setting.run.device;
  const fs::path& folder = options.output;
  create_output_folder(folder);
  const FolderLock lock(folder);
  Resumption from = options.resume ? find_resumption(folder, deck) : Resumption{};
  share_resumption(setting.run.ranks, deck, from);
  if (from.finished) {
    listener.has_finished_before();
    return true;
  }
  const Results results = from.checkpoint                       ? Results::keep
                          : options.overwrite || options.resume ? Results::remove
                                                                : Results::refuse;
  const auto copies = claim_folder(folder, ResultFiles::planned(deck.problem), results, deck.files);
  if (lock.warning()) deck.warnings.push_back(*lock.warning());
  add_size_warnings(deck, folder);
  listener.on_start(setting.run, device_description,
                    from.checkpoint ? std::optional(from.step) : std::nullopt);
  for (const std::string& warning : deck.warnings) listener.on_warning(warning);

  RunRecord record{
      .version = TONKS_VERSION,
      .device = device.is_gpu() ? "gpu" : "cpu",
      .device_name = device.name(),
      .ranks = setting.run.ranks.size(),
      .steps = from.step,
      .warnings = deck.warnings,
      .files = from.checkpoint ? recorded_files(folder / "run.json") : std::vector<std::string>()};
  list_files(record, deck, copies);
  const std::vector<std::string> backups = backup_names(deck.problem, from.step);
  const auto save = [&](const char* status) {
    record.status = status;
    record.peak_bytes = std::max(record.peak_bytes, device.peak_bytes());
    for (const std::string& backup : backups) {
      if (results == Results::keep && fs::exists(folder / backup)) record.add_file(backup);
    }
    write_run_record(folder / "run.json", record);
  };
  save("running");
  std::optional<std::string> cause;
  try {
    const ReservedDiskSpace reserved_space(folder);
    if (from.checkpoint) drop_checkpoints(folder, from.step);
    for (const NamedFile* file : copies) write_file(folder / file->copy, file->text, true);
    write_file(folder / "deck.toml", deck.resolved, true);
    cause = run_loop(setting, std::move(from), record);
  } catch (const std::exception& error) {
    record.error = message_of(error);
    try {
      fs::create_directories(folder);
      if (!lock.is_replaced() || fs::is_empty(folder)) save("failed");
    } catch (const std::exception& second) {
      listener.cannot_record_failure(second);
    }
    throw;
  }
  save(cause ? "stopped" : "finished");
  listener.on_end(deck.problem, record, cause);
  return !cause;
}

bool follow(const RunSetting& setting) {
  Resumption from;
  share_resumption(setting.run.ranks, setting.deck, from);
  RunRecord unwritten;
  return from.finished || !run_loop(setting, std::move(from), unwritten);
}

}  // namespace

bool run_deck(const RunOptions& options, RunListener& listener, Communicator& ranks) {
  const Stopwatch since_start;

  const int threads = options.threads.value_or(choose_threads(ranks));
  ChosenDevice chosen = choose_device(options.device, threads, {}, ranks.rank_on_node());
  Deck deck = read_deck(options.deck.file, options.deck.overrides, run_size_check(*chosen.device, ranks),
                        start_reader(threads, options.output));
  if (options.device == "auto") {
    // A resumed run stays on the GPU on which it began.
    bool stays = ranks.is_first() && options.resume && recorded_device(options.output / "run.json") == "gpu";
    ranks.broadcast(stays);
    const std::optional<std::string> reason = reason_for_cpu(deck.problem);
    if (chosen.device->is_gpu() && reason && !stays) chosen = cpu_because(*reason, threads);
  }
  const RunSetting setting{{deck.problem, *chosen.device, ranks}, deck, options, listener, since_start};
  require_alike(ranks, *chosen.device, deck, options);
  require_room(setting.run);
  ranks.barrier();  // nothing is written if any rank rejects the run
  const bool finished = ranks.is_first() ? lead(setting, chosen.description) : follow(setting);
  ranks.barrier();  // a signal must not end a rank while the first rank is still writing
  return finished;
}

}  // namespace tonks

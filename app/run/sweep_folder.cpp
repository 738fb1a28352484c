#include "app/run/sweep_folder.hpp"

#include <fmt/format.h>

#include "app/run/choose_device.hpp"
#include "app/run/folder_lock.hpp"
#include "app/run/resume.hpp"
#include "app/run/small_deck.hpp"
#include "app/run/start_from.hpp"
#include "app/run/table.hpp"
#include "core/base/error.hpp"
#include "io/data/start_file.hpp"
#include "io/output/folder.hpp"
#include "io/text/strings.hpp"

namespace tonks {

namespace fs = std::filesystem;

SweepFolder::SweepFolder(const SweepOptions& options)
    : options_(options), runs_(plan_sweep(options.lists)), table_(options.run.output, options.lists) {
  std::exception_ptr first;
  for (std::size_t k = 0; k < runs_.size(); ++k) {
    try {
      note_deck(read_deck(options.run.deck.file, given_overrides(k), {}, start_reader(choose_threads())));
      return;
    } catch (const UsageError&) {
      if (!first) first = std::current_exception();
    }
  }
  std::rethrow_exception(first);
}

void SweepFolder::note_deck(const Deck& deck) {
  deck_text_ = read_file(options_.run.deck.file, kLargestDataFile);
  const Problem& problem = deck.problem;
  is_small_ = reason_for_cpu(problem).has_value();
  has_checkpoint_ = problem.output.checkpoint.schedule.has_value();
  has_start_ = deck.canonical_values.contains("start.from");
  for (const Collisions& one : problem.collisions) {
    if (one.has(CollisionKind::ionization)) ionizing_.push_back(problem.species[one.species].name);
  }
}

bool SweepFolder::has_deck_changed() const { return !holds_text(options_.run.deck.file, deck_text_); }

std::vector<std::string> SweepFolder::given_overrides(std::size_t index) const {
  std::vector<std::string> all = options_.run.deck.overrides;
  for (std::size_t k = 0; k < options_.lists.size(); ++k)
    all.push_back(options_.lists[k].key + "=" + runs_[index].values[k]);
  return all;
}

std::vector<std::string> SweepFolder::overrides(std::size_t index) const {
  std::vector<std::string> all = given_overrides(index);
  if (options_.warm && !has_checkpoint_) all.emplace_back("output.checkpoint={}");
  if (const std::optional<fs::path> from = start_of(index))
    all.push_back("start.from=" + fs::absolute(*from).string());
  return all;
}

bool SweepFolder::has_gone_out(std::size_t index) const {
  const fs::path file = folder_of(index) / kHistoryFile;
  if (ionizing_.empty() || !fs::exists(file)) return false;
  const Table history(file);
  return std::ranges::all_of(ionizing_,
                             [&](const std::string& name) { return history[name + "_count"].back() == 0; });
}

/// A run that has begun keeps its start. Otherwise it is the nearest useful run before it in its chain.
std::optional<fs::path> SweepFolder::start_of(std::size_t index) const {
  const fs::path own = folder_of(index);
  if (holds_run(own) && fs::exists(own / kDeckFile))
    return fs::exists(own / kStartFile) ? std::optional(own / kStartFile) : std::nullopt;
  while (index % chain_length() > 0) {
    if (runs_[--index].status == "finished" && !has_gone_out(index)) return folder_of(index);
  }
  return std::nullopt;
}

std::optional<std::size_t> SweepFolder::next_run() const {
  bool is_free = true;  // whether all earlier runs of the chain have ended
  for (std::size_t k = 0; k < runs_.size(); ++k) {
    if (k % chain_length() == 0) is_free = true;
    if (runs_[k].status == "waiting" && is_free) return k;
    is_free = is_free && (runs_[k].status == "finished" || runs_[k].status == "failed");
  }
  return std::nullopt;
}

void SweepFolder::set_status(std::size_t index, const std::string& status) {
  runs_[index].status = status;
  table_.write(runs_);
}

/// Throws if the finished runs belong to another study. Otherwise they keep their rows.
void SweepFolder::take_over_runs() {
  for (const std::string& folder : table_.listed_runs()) {
    if (std::ranges::count(runs_, folder, &SweepRun::folder) == 0 &&
        recorded_status(options_.run.output / folder / kRecordFile) == "finished")
      throw UsageError(printable(fmt::format(
          "sweep.csv would lose the run '{}'. List its value too, or remove its folder.", folder)));
  }
  for (std::size_t k = 0; k < runs_.size(); ++k) {
    if (!options_.warm && !has_start_ && fs::exists(folder_of(k) / kStartFile))
      throw UsageError(printable(fmt::format(
          "'{}' has started from another run. Add --warm or start.from, as before.", folder_of(k).string())));
    if (recorded_status(folder_of(k) / kRecordFile) != "finished") continue;
    Deck deck = read_deck(options_.run.deck.file, overrides(k));
    if (find_resumption(folder_of(k), deck).finished) runs_[k].status = "finished";
  }
}

/// A sweep that is stopped and resumed must not take old results for its own. So they all go at once.
void SweepFolder::remove_results() const {
  const auto refuse_own_start = [&](const fs::path& from) {
    for (std::size_t k = 0; k < runs_.size(); ++k) {
      if (std::error_code absent; fs::equivalent(from, folder_of(k), absent))
        throw UsageError(printable(fmt::format(
            "--overwrite would remove '{}', from which the sweep starts. Choose another --output.",
            from.string())));
    }
  };
  for (std::size_t k = 0; has_start_ && k < runs_.size(); ++k) {
    std::vector<NamedFile> files;
    try {
      files = read_deck(options_.run.deck.file, given_overrides(k), {}, start_reader(choose_threads())).files;
    } catch (const UsageError&) {  // this run will fail by itself
    }
    for (const NamedFile& file : files) refuse_own_start(file.source.parent_path());
  }
  if (table_.exists()) remove_plots(options_.run.output);
  for (std::size_t k = 0; k < runs_.size(); ++k) {
    if (!holds_run(folder_of(k))) continue;
    const FolderLock lock(folder_of(k));
    claim_folder(folder_of(k), {}, Results::remove);
  }
}

void SweepFolder::claim() {
  const RunOptions& common = options_.run;
  bool has_results = table_.exists();
  for (std::size_t k = 0; k < runs_.size(); ++k) has_results = has_results || holds_run(folder_of(k));
  if (has_results && !common.resume && !common.overwrite) refuse_results(common.output);
  if (common.resume) take_over_runs();
  if (common.overwrite) remove_results();
  table_.write(runs_);
}

}  // namespace tonks

#include "app/run/resume.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/base/error.hpp"
#include "core/problem/cadence.hpp"
#include "io/output/folder.hpp"
#include "io/text/files.hpp"
#include "io/text/strings.hpp"

namespace tonks {
namespace {

namespace fs = std::filesystem;

/// The deck of an earlier run, whose data files are in the output folder. It is parsed only when necessary.
class EarlierDeck {
 public:
  explicit EarlierDeck(fs::path folder) : folder_(std::move(folder)) {}

  const Deck& parsed(const std::string& text) try {
    if (!decks_.contains(text)) decks_.emplace(text, parse_deck(text, folder_ / kDeckFile));
    return decks_.at(text);
  } catch (const UsageError& fault) {
    throw UsageError(std::string("the run to resume cannot be compared with this one: ") + fault.what());
  }

  std::set<std::string> changed_keys(const std::string& text, const Deck& other) {
    const auto is_there = [&](const NamedFile& file) { return holds_text(folder_ / file.copy, file.text); };
    if (text == other.resolved && std::all_of(other.files.begin(), other.files.end(), is_there)) return {};
    const Deck& one = parsed(text);
    std::vector<std::pair<std::string, std::string>> differing;
    std::set_symmetric_difference(one.canonical_values.begin(), one.canonical_values.end(),
                                  other.canonical_values.begin(), other.canonical_values.end(),
                                  std::back_inserter(differing));
    std::set<std::string> keys;
    for (const auto& entry : differing) keys.insert(entry.first);
    for (const std::string& key : keys) {
      if (!one.canonical_values.contains(key) || !other.canonical_values.contains(key)) continue;
      if (key.starts_with("output.impacts."))
        throw UsageError(key +
                         " has changed, so its file would mix two lists. Give the new list another name.");
      if (key == "output.cycles.period")
        throw UsageError(
            key + " has changed, so cycles.csv would mix two periods. Use start.from and another --output.");
      if (key.starts_with("output.history.probes."))
        throw UsageError(key +
                         " has moved, so its columns would mix two places. Give the new place another name.");
    }
    // A stored deck may state the shortest cadence as its default. That is the same deck.
    const auto ignore_default = [&](const char* key, const Schedule& then, const Schedule& now) {
      if (then.every == shortest_cadence(one.problem.steps) && now.every == default_cadence(one.problem))
        keys.erase(key);
    };
    const Output& earlier = one.problem.output;
    const Output& later = other.problem.output;
    ignore_default("output.history.every", earlier.history.schedule, later.history.schedule);
    if (earlier.tracks && later.tracks)
      ignore_default("output.tracks.every", earlier.tracks->schedule, later.tracks->schedule);
    // A changed constant matters only through the keys that use it.
    std::erase_if(keys, [](const std::string& key) { return key.starts_with("constants"); });
    return keys;
  }

 private:
  fs::path folder_;
  std::map<std::string, Deck> decks_;  ///< by text: deck.toml, and the deck of the checkpoint if it differs
};

void refuse_changes(const fs::path& folder, std::set<std::string> keys, bool keeps_tracks) {
  std::erase_if(keys, [&](const std::string& key) {
    if (key.starts_with("output.tracks.")) return !keeps_tracks || key.ends_with(".every");
    return key.starts_with("output.") || key == "time.steps" || key == "time.end" ||
           key.starts_with("time.until.") || key == "numerics.allow_unstable";
  });
  if (keys.empty()) return;
  throw UsageError(printable(
      fmt::format("the run in '{}' had another {}, or another content of its file. --resume may change its "
                  "length and its output, but "
                  "neither its physics nor which "
                  "particles have tracks. Put that back as in its deck.toml, or choose another --output.",
                  folder.string(), fmt::join(keys, ", "))));
}

std::string earlier_text(const fs::path& folder) try {
  return read_file(folder / kDeckFile, 1 << 30);
} catch (const std::runtime_error& fault) {
  throw UsageError(std::string(fault.what()) + ". Use --overwrite to start again.");
}

/// If a finished run has no checkpoint at its last step, resuming repeats some steps and replaces their
/// output. This is allowed only if the new run is the same run with more steps, so that no result is lost.
void refuse_loss(const fs::path& folder, const std::set<std::string>& keys, const Deck& earlier,
                 const Deck& deck, const Resumption& found) {
  if (found.file && found.step == recorded_steps(folder / kRecordFile)) return;
  const auto follows_length = [&](const std::string& key) {
    return key.starts_with("time.") || key.starts_with("output.checkpoint") ||
           (key.ends_with(".every") && earlier.canonical_values.contains(key) &&
            deck.canonical_values.contains(key));
  };
  if (deck.problem.steps > earlier.problem.steps && std::all_of(keys.begin(), keys.end(), follows_length))
    return;
  throw UsageError(
      printable(fmt::format("the run in '{}' has finished with another {}, and has no checkpoint of its end. "
                            "Use --overwrite to replace its results, or choose another --output.",
                            folder.string(), fmt::join(keys, ", "))));
}

/// Compares the data files with the hashes in the checkpoint. A comparison with the copy in the output folder
/// is not sufficient, because the copy and the original may be the same file.
void refuse_other_files(Archive& checkpoint, const Deck& deck) {
  for (const NamedFile& file : deck.files) {
    u64 then = 0;
    if (checkpoint.serialize("files/" + file.copy, then, false) && then != file.fingerprint)
      throw UsageError(printable(
          fmt::format("'{}' has changed since the checkpoint. Put it back, or choose another --output.",
                      file.source.string())));
  }
}

/// Another criterion of the steady state begins the wait again. The averages of a settled run go on, whatever
/// their length is.
void forget_changed_output(CheckpointReader& checkpoint, const std::set<std::string>& keys,
                           const Problem& problem) {
  if (!problem.until || keys.contains("time.until.steady") || keys.contains("time.until.over"))
    checkpoint.forget("time.until");
  i64 settled = 0;
  checkpoint.serialize("time.until/settled", settled, false);
  for (const std::string& key : keys) {
    const bool is_length =
        key.ends_with(".every") || (settled > 0 && (key.ends_with(".average") || key.ends_with(".periods")));
    const bool has_average = key.starts_with("output.fields.") || key.starts_with("output.maps.") ||
                             key.starts_with("output.histograms.");
    if (settled > 0 && has_average && !is_length)
      throw UsageError(key +
                       " has changed, but the run has begun its averages over the settled periods. Put it "
                       "back, or use start.from and another --output.");
    if (key.starts_with("output.") && !is_length) checkpoint.forget(key.substr(0, key.rfind('.')));
  }
}

void fit_to_checkpoint(const fs::path& folder, EarlierDeck& earlier, Deck& deck, Resumption& found) {
  CheckpointReader& checkpoint = *found.file;
  checkpoint.serialize("step", found.step);
  std::string text;
  checkpoint.serialize_list("deck", text);
  const std::set<std::string> keys = earlier.changed_keys(text, deck);
  refuse_changes(folder, keys, deck.problem.output.tracks.has_value());
  refuse_other_files(checkpoint, deck);
  if (found.step > deck.problem.steps) {
    throw UsageError(
        printable(fmt::format("the run in '{}' is at step {} already, and time.steps is {}. Raise that, or "
                              "choose another --output.",
                              folder.string(), found.step, deck.problem.steps)));
  }
  forget_changed_output(checkpoint, keys, deck.problem);
  restore_tracked(checkpoint, deck.problem);
}

}  // namespace

void restore_tracked(Archive& checkpoint, Problem& problem) {
  for (Species& species : problem.species) {
    if (problem.output.tracks) checkpoint.serialize_list(species.key() + "/tracked", species.tracked);
  }
}

Resumption find_resumption(const fs::path& folder, Deck& deck) {
  Resumption found;
  if (!holds_run(folder)) return found;
  const bool ended = recorded_status(folder / kRecordFile) == "finished";
  EarlierDeck earlier(folder);
  std::set<std::string> changed;
  if (ended || find_checkpoints(folder).empty()) {
    if (!ended && !fs::exists(folder / kDeckFile)) return found;
    changed = earlier.changed_keys(earlier_text(folder), deck);
    refuse_changes(folder, changed, false);
    found.finished = ended && changed.empty();
    if (found.finished) return found;
  }
  const std::vector<fs::path> files = find_checkpoints(folder);
  for (auto file = files.begin(); file != files.end() && !found.file; ++file) {
    try {
      found.file = open_checkpoint(*file);
    } catch (const UsageError&) {
      throw;
    } catch (const std::runtime_error& fault) {
      if (file + 1 == files.end())
        throw UsageError(
            fmt::format("the checkpoint {}{}, and there is none before it. Use --overwrite to start again.",
                        fault.what(), files.size() > 1 ? ", like the newer one" : ""));
      deck.warnings.push_back(fmt::format("the checkpoint {}, so the one before it is used.", fault.what()));
    }
  }
  if (found.file) fit_to_checkpoint(folder, earlier, deck, found);
  if (ended) refuse_loss(folder, changed, earlier.parsed(earlier_text(folder)), deck, found);
  return found;
}

void share_resumption(Communicator& ranks, Deck& deck, Resumption& found) {
  bool restores = found.file != nullptr;
  ranks.broadcast(found.finished);
  ranks.broadcast(restores);
  if (!restores) return;
  ranks.broadcast(found.step);
  for (Species& species : deck.problem.species) ranks.broadcast(species.tracked);
  found.checkpoint = std::make_unique<SharedArchive>(ranks, found.file.get(), true);
}

void serialize_run(Archive& archive, const Deck& deck, RunRecord& record) {
  archive.serialize("loop_seconds", record.loop_seconds);
  if (archive.restores()) return;
  std::string text = deck.resolved;
  archive.serialize_list("deck", text);
  for (const NamedFile& file : deck.files) {
    u64 hash = file.fingerprint;
    archive.serialize("files/" + file.copy, hash);
  }
  for (const Species& species : deck.problem.species) {
    std::vector<i64> tracked = species.tracked;
    archive.serialize_list(species.key() + "/tracked", tracked);
  }
}

}  // namespace tonks

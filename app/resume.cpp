#include "app/resume.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/error.hpp"
#include "io/files.hpp"
#include "io/text.hpp"

namespace tonks {
namespace {

namespace fs = std::filesystem;

Deck earlier_deck(const std::string& text, const fs::path& folder) try {
  return parse_deck(text, folder / "deck.toml");
} catch (const UsageError& fault) {
  throw UsageError(std::string("the run to resume cannot be compared with this one: ") + fault.what());
}

/// Between a deck and the `text` of an earlier one, whose files are in the folder.
std::set<std::string> changed_keys(const std::string& text, const fs::path& folder, const Deck& other) {
  const auto is_there = [&](const NamedFile& file) { return holds_text(folder / file.copy, file.text); };
  if (text == other.resolved && std::all_of(other.files.begin(), other.files.end(), is_there)) return {};
  const Deck one = earlier_deck(text, folder);
  std::vector<std::pair<std::string, std::string>> differing;
  std::set_symmetric_difference(one.meanings.begin(), one.meanings.end(), other.meanings.begin(),
                                other.meanings.end(), std::back_inserter(differing));
  std::set<std::string> keys;
  for (const auto& entry : differing) keys.insert(entry.first);
  // A constant counts through the keys that use it.
  std::erase_if(keys, [](const std::string& key) { return key.starts_with("constants"); });
  return keys;
}

void refuse_changes(const fs::path& folder, std::set<std::string> keys, bool keeps_tracks) {
  std::erase_if(keys, [&](const std::string& key) {
    if (key.starts_with("output.tracks.")) return !keeps_tracks || key.ends_with(".every");
    return key.starts_with("output.") || key == "time.steps" || key == "time.end" ||
           key == "numerics.allow_unstable";
  });
  if (keys.empty()) return;
  throw UsageError(printable(
      fmt::format("the run in '{}' had another {}. --resume may change its length and its output, but "
                  "neither its physics nor which "
                  "particles have tracks. Put that back as in its deck.toml, or choose another --output.",
                  folder.string(), fmt::join(keys, ", "))));
}

void fit_to_checkpoint(const fs::path& folder, Deck& deck, Resumption& found) {
  CheckpointReader& checkpoint = *found.checkpoint;
  checkpoint.keep("step", found.step);
  std::string text;
  checkpoint.keep_list("deck", text);
  const std::set<std::string> keys = changed_keys(text, folder, deck);
  refuse_changes(folder, keys, deck.problem.output.tracks.has_value());
  if (found.step > deck.problem.steps) {
    throw UsageError(
        printable(fmt::format("the run in '{}' is at step {} already, and time.steps is {}. Raise that, or "
                              "choose another --output.",
                              folder.string(), found.step, deck.problem.steps)));
  }
  for (const std::string& key : keys) {
    if (key.starts_with("output.") && !key.ends_with(".every"))
      checkpoint.forget(key.substr(0, key.rfind('.')));
  }
  for (Species& species : deck.problem.species) {
    if (deck.problem.output.tracks)
      checkpoint.keep_list("species." + species.name + "/tracked", species.tracked);
  }
}

}  // namespace

Resumption find_resumption(const fs::path& folder, Deck& deck) {
  Resumption found;
  if (!is_run_record(folder / "run.json")) return found;
  if (fs::is_regular_file(folder / "deck.toml")) {
    const std::set<std::string> keys = changed_keys(read_file(folder / "deck.toml", 1 << 30), folder, deck);
    refuse_changes(folder, keys, false);
    found.finished = keys.empty() && recorded_status(folder / "run.json") == "finished";
    if (found.finished) return found;
  }
  const std::vector<fs::path> files = find_checkpoints(folder);
  for (auto file = files.begin(); file != files.end() && !found.checkpoint; ++file) {
    try {
      found.checkpoint = open_checkpoint(*file);
    } catch (const UsageError&) {
      throw;
    } catch (const std::runtime_error& fault) {
      if (file + 1 == files.end())
        throw UsageError(
            fmt::format("{}, and there is none before it. Use --overwrite to start again.", fault.what()));
      deck.warnings.push_back(fmt::format("{}, so the one before it is used.", fault.what()));
    }
  }
  if (found.checkpoint) fit_to_checkpoint(folder, deck, found);
  return found;
}

void keep_run(Archive& archive, const Deck& deck, RunRecord& record) {
  archive.keep("loop_seconds", record.loop_seconds);
  if (archive.restores()) return;
  std::string text = deck.resolved;
  archive.keep_list("deck", text);
  for (const Species& species : deck.problem.species) {
    std::vector<i64> tracked = species.tracked;
    archive.keep_list("species." + species.name + "/tracked", tracked);
  }
}

}  // namespace tonks

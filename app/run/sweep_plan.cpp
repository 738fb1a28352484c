#include "app/run/sweep_plan.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "app/run/table.hpp"
#include "core/base/error.hpp"
#include "core/base/hash.hpp"
#include "io/output/folder.hpp"
#include "io/output/run_record.hpp"
#include "io/text/csv.hpp"
#include "io/text/files.hpp"
#include "io/text/strings.hpp"

namespace tonks {
namespace {

constexpr std::size_t kMostRuns = 100000;

/// KEY_VALUE, with the last part of the key. A value that a name cannot hold is completed by its hash.
std::string folder_part(const std::string& key, const std::string& value) {
  std::string plain = replaced(value, {" ", "\"", "'"}, "");
  const auto is_unsafe = [](unsigned char letter) {
    return std::isalnum(letter) == 0 && std::ranges::count(".+-_", letter) == 0;
  };
  if (plain.size() > 24 || std::ranges::any_of(plain, is_unsafe)) {
    std::erase_if(plain, is_unsafe);
    plain = fmt::format("{}_{:06x}", plain.substr(0, 16), fingerprint_of(value) & 0xffffff);
  }
  std::string name = key.substr(key.rfind('.') + 1);
  std::erase_if(name, is_unsafe);
  return name + "_" + plain;
}

/// A spreadsheet would run a text that begins like a formula. It does not run a text that begins with a
/// quote.
std::string text_cell(const std::string& text) {
  const bool is_safe = !text.empty() && (std::isalnum(static_cast<unsigned char>(text[0])) != 0 ||
                                         std::ranges::count("\"'[{", text[0]) > 0);
  const std::string cell = printable(is_safe ? text : "'" + text + "'");
  return cell.find_first_of(",;\"") == std::string::npos ? cell : '"' + replaced(cell, {"\""}, "\"\"") + '"';
}

}  // namespace

std::vector<SweepRun> plan_sweep(const std::vector<ValueList>& lists) {
  std::vector<SweepRun> runs(1);
  for (const ValueList& list : lists) {
    if (std::ranges::count(lists, list.key, &ValueList::key) > 1)
      throw UsageError(printable(fmt::format("--vary names {} twice. Give it one list.", list.key)));
    if (runs.size() * list.values.size() > kMostRuns)
      throw UsageError(fmt::format("a sweep has {} runs at most.", kMostRuns));
    std::vector<SweepRun> longer;
    for (const SweepRun& run : runs) {
      for (const std::string& value : list.values) {
        SweepRun& own = longer.emplace_back(run);
        own.folder.append(own.folder.empty() ? "" : "_") += folder_part(list.key, value);
        own.values.push_back(value);
      }
    }
    runs = std::move(longer);
  }
  std::set<std::string> folders;
  for (const SweepRun& run : runs) {
    if (!folders.insert(lower_case(run.folder)).second)
      throw UsageError(fmt::format("two runs would have the folder '{}'. Give each value once.", run.folder));
  }
  return runs;
}

std::vector<std::string> SweepTable::listed_runs() const {
  CsvReader reader(folder_ / kSweepFile);
  std::vector<std::string> folders;
  for (Cells cells; reader.next(cells);) {
    if (!cells.empty()) folders.emplace_back(cells.front());
  }
  return folders;
}

bool SweepTable::exists() const {
  if (!std::filesystem::exists(folder_ / kSweepFile)) return false;
  const std::vector<std::string> header = CsvReader(folder_ / kSweepFile).header();
  if (!header.empty() && header.front() == "run" && std::ranges::count(header, "status") > 0) return true;
  throw UsageError(printable(fmt::format(
      "the sweep would replace '{}', which is not from a sweep. Move it, or choose another --output.",
      (folder_ / kSweepFile).string())));
}

const SweepTable::Results& SweepTable::results_of(const SweepRun& run) {
  const auto [entry, is_new] = results_.try_emplace(run.folder);
  Results& results = entry->second;
  if (!is_new) return results;
  if (const std::optional<StudyRecord> study = recorded_study(folder_ / run.folder / kRecordFile)) {
    if (study->is_steady) results.emplace_back("steady", *study->is_steady);
    for (const StudyRecord::OfControl& control : study->controls)
      results.emplace_back(control.name + "_reached", control.is_reached);
    results.emplace_back("cycles", study->last_cycle);
    for (const StudyRecord::Mean& mean : study->means) results.emplace_back(mean.name, mean.value);
    for (const StudyRecord::Mean& mean : study->means) results.emplace_back(mean.name + "_error", mean.error);
  } else if (const auto file = folder_ / run.folder / kHistoryFile; std::filesystem::exists(file)) {
    const Table history(file);
    for (const std::string& name : history.names()) {
      if (!history[name].empty()) results.emplace_back(name, history[name].back());
    }
  }
  return results;
}

void SweepTable::write(const std::vector<SweepRun>& runs) {
  const Results none;
  const auto results = [&](const SweepRun& run) -> const Results& {
    return run.status == "finished" ? results_of(run) : none;
  };
  std::vector<std::string> names;
  for (const SweepRun& run : runs) {
    for (const auto& entry : results(run)) {
      if (std::ranges::count(names, entry.first) == 0) names.push_back(entry.first);
    }
  }
  std::string text = "run";
  std::vector<bool> is_text;
  for (const ValueList& list : lists_) {
    text += "," + text_cell(list.key);
    is_text.push_back(mixes_kelvin_and_energy(list));
  }
  text += fmt::format(",status{}{}\n", names.empty() ? "" : ",", fmt::join(names, ","));
  for (const SweepRun& run : runs) {
    text += text_cell(run.folder);
    for (std::size_t k = 0; k < lists_.size(); ++k) {
      const std::string& value = run.values[k];
      const std::optional<double> number = is_text[k] ? std::nullopt : plain_number(value);
      text += "," + (number ? fmt::format("{:.15g}", *number) : text_cell(value));
    }
    text += "," + run.status;
    const std::map<std::string, double> own(results(run).begin(), results(run).end());
    for (const std::string& name : names)
      text += fmt::format(",{}", own.contains(name) ? own.at(name) : std::nan(""));
    text += '\n';
  }
  write_file(folder_ / kSweepFile, text);
}

}  // namespace tonks

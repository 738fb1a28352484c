#include "app/verify/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <span>

#include "app/run/stopwatch.hpp"
#include "io/text/strings.hpp"

namespace tonks {
namespace {

using Test = Measurement::Test;

constexpr const char* kRow = "{:25} {:4} {:27} {:>12} {:>12} {:>10} {:>10}  {}\n";

std::string error_text(const Measurement& one) {
  if (one.test >= Test::at_least) return "-";
  return one.test == Test::relative ? fmt::format("{:+.3f} %", 100 * one.error())
                                    : fmt::format("{:+.2g}", one.error());
}

std::string tolerance_text(const Measurement& one) {
  if (one.test == Test::at_least) return "or more";
  if (one.test == Test::between) return fmt::format("to {:g}", one.tolerance);
  return one.test == Test::relative ? fmt::format("{:g} %", 100 * one.tolerance)
                                    : fmt::format("{:g}", one.tolerance);
}

}  // namespace

bool Trial::passed() const {
  return !measurements.empty() &&
         std::all_of(measurements.begin(), measurements.end(), std::mem_fn(&Measurement::passed));
}

Trial run_trial(const Case& reference, const std::string& device, u64 seed,
                const std::filesystem::path& kept) {
  const Stopwatch watch;
  Trial trial{reference.name, seed};
  CaseRunner runner(device, seed);
  try {
    trial.measurements = reference.measure(runner);
  } catch (const MissingData& lack) {
    trial.error = lack.what();
    trial.skipped = true;
  } catch (const std::runtime_error& fault) {
    trial.error = fault.what();
  }
  if (!kept.empty() && exists(runner.output()))
    copy(runner.output(), kept, std::filesystem::copy_options::recursive);
  trial.runs = runner.runs();
  trial.seconds = watch.seconds();
  return trial;
}

bool all_passed(const std::vector<Trial>& trials) {
  return std::any_of(trials.begin(), trials.end(), std::mem_fn(&Trial::passed)) &&
         std::all_of(trials.begin(), trials.end(),
                     [](const Trial& trial) { return trial.passed() || trial.skipped; });
}

std::string table_header() {
  return fmt::format(kRow, "case", "seed", "quantity", "measured", "expected", "error", "tolerance",
                     "verdict");
}

std::string table_rows(const Trial& trial) {
  std::string text;
  for (const Measurement& one : trial.measurements) {
    text += fmt::format(kRow, trial.name, trial.seed, one.quantity, fmt::format("{:.6g}", one.measured),
                        fmt::format("{:.6g}", one.expected), error_text(one), tolerance_text(one),
                        one.passed() ? "pass" : "FAIL");
  }
  if (trial.passed()) return text;
  if (trial.measurements.empty()) {
    text += fmt::format(kRow, trial.name, trial.seed, "-", "-", "-", "-", "-",
                        trial.skipped ? "skipped" : "FAIL");
    text += fmt::format("  {}\n", trial.error.substr(0, trial.error.find_last_not_of('\n') + 1));
  }
  constexpr std::size_t kMaxShown = 8;  // the JSON report lists all runs
  for (const std::vector<std::string>& run :
       std::span(trial.runs).first(std::min(trial.runs.size(), kMaxShown))) {
    text += "  tonks run";
    for (const std::string& word : run) text += fmt::format(" {}", for_shell(word));
    text += "\n";
  }
  return text;
}

std::string json_report(const std::string& device, const std::vector<Trial>& trials) {
  using Json = nlohmann::ordered_json;
  constexpr std::array<const char*, 4> kTests{"relative", "absolute", "at_least", "between"};
  Json cases = Json::array();
  for (const Trial& trial : trials) {
    Json measurements = Json::array();
    for (const Measurement& one : trial.measurements) {
      measurements.push_back({{"quantity", one.quantity},
                              {"measured", one.measured},
                              {"expected", one.expected},
                              {"error", one.error()},
                              {"tolerance", one.tolerance},
                              {"test", kTests.at(static_cast<int>(one.test))},
                              {"passed", one.passed()}});
    }
    cases.push_back({{"name", trial.name},
                     {"seed", trial.seed},
                     {"passed", trial.passed()},
                     {"seconds", trial.seconds},
                     {"runs", Json::array()},
                     {"measurements", measurements}});
    for (const std::vector<std::string>& run : trial.runs) cases.back()["runs"].push_back(run);
    if (trial.skipped) cases.back()["skipped"] = true;
    if (!trial.error.empty()) cases.back()["error"] = trial.error;
  }
  const Json report{
      {"version", TONKS_VERSION}, {"device", device}, {"passed", all_passed(trials)}, {"cases", cases}};
  return report.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace tonks

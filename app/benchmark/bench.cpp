#include "app/benchmark/bench.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>

#include "app/run/stopwatch.hpp"
#include "io/output/folder.hpp"

namespace tonks {

Workload Workload::with(const Overrides& more) const {
  Workload workload = *this;
  workload.overrides.insert(workload.overrides.end(), more.begin(), more.end());
  return workload;
}

Workload Workload::on_threads(int count, int rank_count) const {
  Workload workload = *this;
  workload.threads = count;
  workload.ranks = rank_count;
  return workload;
}

Timing Bench::time(const Workload& workload, std::optional<int> repeats) {
  const std::string key = fmt::format("{} {} {}×{}", workload.deck, fmt::join(workload.overrides, " "),
                                      workload.ranks, workload.threads);
  if (timings_.contains(key)) return timings_.at(key);
  std::vector<Timing> all;
  for (int repeat = 0; repeat < std::min(repeats.value_or(repeats_), repeats_); ++repeat) {
    CaseRunner runner(device_, 0, workload.threads, workload.ranks);
    const Stopwatch watch;
    const Table history = runner.run(workload.deck, workload.overrides, workload.fields);
    const double wall_seconds = watch.seconds();
    for (const Measurement& one : workload.judge(runner, history)) {
      if (!one.passed())
        throw std::runtime_error(fmt::format("the physics of {} is wrong: {} is {:.6g}, not {:.6g}", key,
                                             one.quantity, one.measured, one.expected));
    }
    std::ifstream stream(runner.output() / kRecordFile);
    nlohmann::json record = nlohmann::json::parse(stream);
    const std::string first_count = *std::ranges::find_if(
        history.names(), [](const std::string& name) { return name.ends_with("_count"); });
    all.push_back({record["particle_steps"].get<double>() / record["loop_seconds"].get<double>(),
                   wall_seconds, record["peak_bytes"].get<double>(), history[first_count][0],
                   record["state_hash"].get<std::string>(),
                   record["loop_seconds"].get<double>() / record["steps"].get<double>(),
                   record["startup_seconds"].get<double>(),
                   record["stage_seconds"].get<std::map<std::string, double>>()});
    record["arguments"] = runner.runs().back();
    record["wall_seconds"] = wall_seconds;
    runs_.push_back(record.dump());
  }
  std::sort(all.begin(), all.end(), [](const Timing& a, const Timing& b) { return a.rate < b.rate; });
  return timings_[key] = all[(all.size() - 1) / 2];
}

void Bench::report(const Figure& figure) {
  figures_.push_back(figure);
  const std::string target = figure.least  ? fmt::format("{:g} or more", *figure.least)
                             : figure.most ? fmt::format("{:g} or less", *figure.most)
                                           : "";
  std::string row =
      fmt::format("{:52} {:>10.4g} {:18} {:12} {}", figure.name, figure.value, figure.unit, target,
                  target.empty()          ? ""
                  : figure.meets_target() ? "met"
                                          : "MISSED");
  row.erase(row.find_last_not_of(' ') + 1);
  std::cout << row << '\n' << std::flush;
}

std::string Bench::json(const std::string& description) const {
  using Json = nlohmann::ordered_json;
  Json json{{"version", TONKS_VERSION},
            {"device", description},
            {"repeats", repeats_},
            {"figures", Json::array()},
            {"runs", Json::array()}};
  for (const Figure& figure : figures_) {
    Json& entry = json["figures"].emplace_back(
        Json{{"name", figure.name}, {"value", figure.value}, {"unit", figure.unit}});
    if (figure.least) entry["least"] = *figure.least;
    if (figure.most) entry["most"] = *figure.most;
    if (figure.least || figure.most) entry["met"] = figure.meets_target();
  }
  for (const std::string& run : runs_) json["runs"].push_back(Json::parse(run));
  return json.dump(2) + "\n";
}

}  // namespace tonks

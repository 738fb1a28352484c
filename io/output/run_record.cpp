#include "io/output/run_record.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <nlohmann/json.hpp>

#include "io/text/files.hpp"

namespace tonks {
namespace {

using Json = nlohmann::ordered_json;

Json json_of(const StudyRecord& study) {
  Json json{{"first", study.first_cycle}, {"last", study.last_cycle}};
  if (study.is_steady) {
    json["steady"] = *study.is_steady;
    json["settled_after"] = study.settled_cycle > 0 ? Json(study.settled_cycle) : Json();
  }
  for (const StudyRecord::OfControl& one : study.controls)
    json["controls"][one.name] = {
        {"vary", one.constant}, {"hold", one.hold}, {"at", one.target}, {"reached", one.is_reached}};
  for (const StudyRecord::Mean& mean : study.means) json["means"][mean.name] = mean.value;
  for (const StudyRecord::Mean& mean : study.means) json["errors"][mean.name] = mean.error;
  return json;
}

/// A file that is missing or damaged has no members.
Json parsed(const std::filesystem::path& file) { return Json::parse(std::ifstream(file), nullptr, false); }

std::string text_in(const std::filesystem::path& file, const char* key) {
  const Json json = parsed(file);
  return json.contains(key) && json[key].is_string() ? json[key].get<std::string>() : "";
}

}  // namespace

void write_run_record(const std::filesystem::path& file, const RunRecord& record) {
  Json json{{"status", record.status},
            {"version", record.version},
            {"device", record.device},
            {"device_name", record.device_name},
            {"ranks", record.ranks},
            {"imbalance", record.imbalance},
            {"steps", record.steps},
            {"startup_seconds", record.startup_seconds},
            {"loop_seconds", record.loop_seconds},
            {"stage_seconds", Json::object()},
            {"particle_steps", record.particle_steps},
            {"peak_bytes", record.peak_bytes},
            {"state_hash", nullptr},
            {"worst",
             {{"omega_p_dt", record.worst.plasma_phase},
              {"cell_over_debye_length", record.worst.cell_per_debye},
              {"cells_per_step", record.worst.cells_per_push},
              {"collision_probability", record.worst.collision_probability}}},
            {"warnings", record.warnings},
            {"files", record.files}};
  for (const auto& [stage, seconds] : record.stage_seconds) json["stage_seconds"][stage] = seconds;
  if (record.state_hash) json["state_hash"] = fmt::format("{:016x}", *record.state_hash);
  if (record.study) json["cycles"] = json_of(*record.study);
  if (!record.error.empty()) json["error"] = record.error;
  // A path in a message may be invalid UTF-8.
  write_file(file, json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n", true);
}

std::string recorded_status(const std::filesystem::path& file) { return text_in(file, "status"); }

i64 recorded_steps(const std::filesystem::path& file) {
  const Json json = parsed(file);
  return json.contains("steps") && json["steps"].is_number_integer() ? json["steps"].get<i64>() : -1;
}

std::optional<StudyRecord> recorded_study(const std::filesystem::path& file) try {
  const Json json = parsed(file).at("cycles");
  StudyRecord study{json.at("first"), json.at("last")};
  if (json.contains("steady")) study.is_steady = json.at("steady");
  const auto number = [](const Json& one) { return one.is_null() ? std::nan("") : one.get<double>(); };
  for (const auto& mean : json.at("means").items())
    study.means.push_back({mean.key(), number(mean.value()), number(json.at("errors").at(mean.key()))});
  for (const Json controls = json.value("controls", Json::object()); const auto& one : controls.items())
    study.controls.push_back({one.key(), one.value().at("vary"), one.value().at("hold"), one.value().at("at"),
                              one.value().at("reached")});
  return study;
} catch (const Json::exception&) {
  return std::nullopt;
}

bool is_run_record(const std::filesystem::path& file) {
  if (!std::filesystem::is_regular_file(file)) return false;
  return parsed(file).contains("state_hash");
}

std::string recorded_device(const std::filesystem::path& file) { return text_in(file, "device"); }

std::vector<std::string> recorded_files(const std::filesystem::path& file) {
  const Json json = parsed(file);
  std::vector<std::string> files;
  if (!json.contains("files")) return files;
  for (const Json& entry : json["files"]) {
    if (!entry.is_string()) continue;
    const std::filesystem::path path = entry.get<std::string>();
    if (path.is_relative() && std::count(path.begin(), path.end(), "..") == 0) files.push_back(path.string());
  }
  return files;
}

}  // namespace tonks

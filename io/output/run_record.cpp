#include "io/output/run_record.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

#include "io/text/files.hpp"

namespace tonks {

void write_run_record(const std::filesystem::path& file, const RunRecord& record) {
  using Json = nlohmann::ordered_json;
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
  if (!record.error.empty()) json["error"] = record.error;
  // A path in a message may be invalid UTF-8.
  write_file(file, json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n", true);
}

std::string recorded_status(const std::filesystem::path& file) {
  std::ifstream stream(file);
  const nlohmann::json json = nlohmann::json::parse(stream, nullptr, false);
  return json.contains("status") && json["status"].is_string() ? json["status"].get<std::string>() : "";
}

bool is_run_record(const std::filesystem::path& file) {
  if (!std::filesystem::is_regular_file(file)) return false;
  std::ifstream stream(file);
  return nlohmann::json::parse(stream, nullptr, false).contains("state_hash");
}

std::string recorded_device(const std::filesystem::path& file) {
  std::ifstream stream(file);
  const nlohmann::json json = nlohmann::json::parse(stream, nullptr, false);
  return json.contains("device") && json["device"].is_string() ? json["device"].get<std::string>() : "";
}

std::vector<std::string> recorded_files(const std::filesystem::path& file) {
  std::ifstream stream(file);
  const nlohmann::json json = nlohmann::json::parse(stream, nullptr, false);
  std::vector<std::string> files;
  if (!json.contains("files")) return files;
  for (const nlohmann::json& entry : json["files"]) {
    if (!entry.is_string()) continue;
    const std::filesystem::path path = entry.get<std::string>();
    if (path.is_relative() && std::count(path.begin(), path.end(), "..") == 0) files.push_back(path.string());
  }
  return files;
}

}  // namespace tonks

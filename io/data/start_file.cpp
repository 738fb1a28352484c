#include "io/data/start_file.hpp"

#include <cstring>
#include <nlohmann/json.hpp>

#include "core/base/hash.hpp"

namespace tonks {

NLOHMANN_JSON_SERIALIZE_ENUM(Geometry, {{Geometry::cartesian, "cartesian"},
                                        {Geometry::cylindrical, "cylindrical"},
                                        {Geometry::spherical, "spherical"}})
NLOHMANN_JSON_SERIALIZE_ENUM(DriveType, {{DriveType::voltage, "voltage"},
                                         {DriveType::series, "series"},
                                         {DriveType::current, "current"},
                                         {DriveType::sensed, "sensed"}})

namespace {

using Json = nlohmann::json;

constexpr int kStartFormat = 1;

/// The list of the members, for both directions.
template <class State, class Visit>
void visit_members(State& state, const Visit& visit) {
  using Part = std::remove_const_t<State>;
  if constexpr (std::is_same_v<Part, StartState>) {
    visit("dimensions", state.grid.dimensions);
    visit("cells", state.grid.cells);
    visit("size", state.grid.size);
    visit("lower", state.grid.lower);
    visit("bounded", state.grid.bounded);
    visit("geometry", state.grid.geometry);
    visit("time", state.time);
    visit("has_background", state.has_background);
    visit("background", state.background);
    visit("given_values", state.given_values);
  } else {
    visit("name", state.name);
  }
  if constexpr (std::is_same_v<Part, StartState::OfSpecies>) {
    visit("charge", state.charge);
    visit("mass", state.mass);
    visit("weight", state.weight);
    visit("particles", state.particles);
    visit("weights", state.weights);
  } else if constexpr (std::is_same_v<Part, StartState::OfConductor>) {
    visit("drive_type", state.circuit.drive_type);
    visit("elastance", state.circuit.elastance);
    visit("capacitor_voltage", state.circuit.capacitor_voltage);
    visit("charge", state.circuit.charge);
    visit("current", state.circuit.current);
  } else if constexpr (std::is_same_v<Part, StartState::OfDielectric>) {
    visit("surface_charge", state.surface_charge);
  } else if constexpr (std::is_same_v<Part, StartState::OfGas>) {
    visit("density", state.density);
  } else if constexpr (std::is_same_v<Part, Control>) {
    visit("constant", state.constant);
    visit("hold", state.hold);
    visit("target", state.target);
    visit("value", state.first);
    visit("low", state.low);
    visit("high", state.high);
    visit("slope", state.response.slope);
    visit("is_relative", state.response.is_relative);
    visit("block", state.response.block);
  }
}

template <class State, class Visit>
void visit_lists(State& state, const Visit& visit) {
  visit("species", state.species);
  visit("conductors", state.conductors);
  visit("dielectrics", state.dielectrics);
  visit("gases", state.gases);
  visit("controls", state.controls);
}

template <class T>
constexpr bool kIsLong = std::is_same_v<T, std::vector<double>> || std::is_same_v<T, std::vector<PhasePoint>>;

template <class Part>
Json json_of(const Part& part) {
  Json json;
  visit_members(part, [&]<class T>(const char* name, const T& value) {
    if constexpr (kIsLong<T>) {
      const auto* first = reinterpret_cast<const std::uint8_t*>(value.data());
      json[name] = Json::binary(std::vector(first, first + value.size() * sizeof(value[0])));
    } else {
      json[name] = value;
    }
  });
  return json;
}

template <class Part>
void read_part(const Json& json, Part& part) {
  visit_members(part, [&]<class T>(const char* name, T& value) {
    if constexpr (kIsLong<T>) {
      const Json::binary_t& bytes = json.at(name).get_binary();
      value.resize(bytes.size() / sizeof(value[0]));
      if (!value.empty()) std::memcpy(value.data(), bytes.data(), value.size() * sizeof(value[0]));
    } else {
      json.at(name).get_to(value);
    }
  });
}

}  // namespace

/// The state is wrapped with its format and a checksum. So a damaged file is never interpreted.
std::string encode_start(const StartState& state) {
  Json json = json_of(state);
  visit_lists(state, [&](const char* name, const auto& parts) {
    json[name] = Json::array();
    for (const auto& part : parts) json[name].push_back(json_of(part));
  });
  std::vector<std::uint8_t> content = Json::to_cbor(json);
  const u64 checksum = fingerprint_of({reinterpret_cast<const char*>(content.data()), content.size()});
  json = {{"format", kStartFormat}, {"checksum", checksum}};
  json["state"] = Json::binary(std::move(content));
  std::string bytes;
  Json::to_cbor(json, bytes);
  return bytes;
}

StartState decode_start(const std::string& bytes) try {
  Json json = Json::from_cbor(bytes);
  if (json.at("format") != kStartFormat) throw std::runtime_error("a later release has written this file.");
  const Json::binary_t& content = json.at("state").get_binary();
  if (json.at("checksum") != fingerprint_of({reinterpret_cast<const char*>(content.data()), content.size()}))
    throw std::runtime_error("the file is damaged. Name the output folder of a run.");
  json = Json::from_cbor(content);
  StartState state;
  read_part(json, state);
  visit_lists(state, [&](const char* name, auto& parts) {
    for (const Json& part : json.at(name)) read_part(part, parts.emplace_back());
  });
  return state;
} catch (const Json::exception&) {
  throw std::runtime_error("this file is not a whole start.cbor. Name the output folder of a run.");
}

}  // namespace tonks

#include "tests/support/busy_run.hpp"

#include <fmt/format.h>

#include <map>

#include "io/output/checkpoint.hpp"
#include "io/text/files.hpp"
#include "tests/support/vtk_reading.hpp"

namespace tonks {
namespace {

namespace fs = std::filesystem;

std::map<fs::path, std::string> results_of(const fs::path& folder) {
  std::map<fs::path, std::string> results{{"state_hash", recorded(folder, "state_hash")},
                                          {"worst", recorded(folder, "worst")},
                                          {"particle_steps", recorded(folder, "particle_steps")}};
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    const fs::path name = fs::relative(entry.path(), folder);
    if (entry.is_regular_file() && name != "run.json" && name.parent_path() != kCheckpointFolder)
      results[name] = contents(entry.path());
  }
  return results;
}

}  // namespace

std::string busy_deck(int dimensions) {
  constexpr std::array<const char*, 3> kGrids{"cells = [33], size = ['4 mm']",
                                              "cells = [14, 9], size = ['2 mm', '1.4 mm']",
                                              "cells = [9, 5, 6], size = ['1.5 mm', '0.7 mm', '1 mm']"};
  const std::string dielectric =
      "object.glass = {inside = 'x > 0.0008 && x < 0.0012 && y < 0.0004', permittivity = 4}\n";
  return fmt::format("grid = {{{}}}\nconstants.area = {}\n", kGrids.at(dimensions - 1),
                     std::array{1.0, 1.4e-3, 7e-7}.at(dimensions - 1)) +
         (dimensions > 1 ? dielectric : "") + R"(time = {step = 2e-11, steps = 140}
numerics.collision_rule = 'per_particle'
boundary.x_low = {field = 'conductor', potential = '30 * sin(2e9 * t)', capacitance = '1e-7 * area', resistance = '0.01 / area', inductance = '1e-11 / area'}
boundary.x_high = {field = 'conductor', particles.ions = 'thermal'}
species.electrons = {particle = 'electron', density = 1e16, temperature = '10 eV', per_cell = 12}
species.ions = {charge = 'q_e', mass = '39.95 amu', density = 1e16, temperature = '500 eV', per_cell = 12, subcycle = 4}
source.beam = {species = 'electrons', wall = 'x_high', flux = 3e21, temperature = '3 eV'}
source.pairs = {species = ['electrons', 'ions'], rate = '1e24 * (1 + sin(1e9 * t))', temperature = '5 eV'}
emission.secondaries = {species = 'electrons', emits = 'electrons', yield = 0.3}
gas.argon = {mass = '39.95 amu', temperature = '300 K', pressure = '30 Pa'}
collisions.e = {species = 'electrons', gas = 'argon', cross_sections = 'builtin:argon', ions = 'ions'}
collisions.i = {species = 'ions', gas = 'argon', cross_sections = 'builtin:argon', max_energy = '100 keV'}
[output]
checkpoint.every = 73
formats = ['vtk', 'openpmd']
history.every = 5
fields = {every = 40, average = 50, moments = ['temperature', 'ionization_rate']}
maps.rf = {period = 4e-10, periods = 4, every = 100}
particles.every = 50
tracks = {count = 6, every = 3}
histograms.eepf = {species = 'electrons', axes = ['energy'], bins = 20, every = 40, average = 30, stride = 3}
histograms.hits = {species = 'electrons', surface = 'x_low', axes = ['energy'], bins = 20, range = [0, '60 eV'], every = 60}
)";
}

nlohmann::json record_of(const fs::path& folder) {
  return nlohmann::json::parse(contents(folder / "run.json"));
}

std::string recorded(const fs::path& folder, const std::string& key) {
  const nlohmann::json value = record_of(folder).at(key);
  return value.is_string() ? value.get<std::string>() : value.dump();
}

testing::AssertionResult same_results(const fs::path& one, const fs::path& other) {
  const auto first = results_of(one);
  const auto second = results_of(other);
  std::vector<std::pair<fs::path, std::string>> differing;
  std::set_symmetric_difference(first.begin(), first.end(), second.begin(), second.end(),
                                std::back_inserter(differing));
  if (differing.empty()) return testing::AssertionSuccess();
  testing::AssertionResult failure = testing::AssertionFailure() << "these differ:";
  for (const auto& entry : differing) failure << ' ' << entry.first;
  return failure;
}

void as_if_killed(const fs::path& folder) {
  fs::remove(find_checkpoints(folder).at(0));
  write_file(folder / "run.json",
             R"({"status": "running", "state_hash": null, "files": )" + recorded(folder, "files") + "}");
  fs::remove(read_series(folder / "fields.pvd").back().file);
}

}  // namespace tonks

#include "app/verify/case.hpp"

#include <algorithm>
#include <numeric>

#include "core/base/constants.hpp"
#include "core/base/error.hpp"
#include "core/base/statistics.hpp"
#include "io/output/folder.hpp"
#include "io/output/vtk_images.hpp"
#include "io/text/files.hpp"
#include "io/text/strings.hpp"

namespace tonks {

Table CaseRunner::run(const std::string& deck, const Overrides& overrides, bool fields) {
  std::vector<std::string>& arguments = runs_.emplace_back();
  arguments = {"inputs/" + deck + ".toml", "--set", "numerics.seed=" + std::to_string(seed_)};
  for (const std::string& assignment : overrides) arguments.insert(arguments.end(), {"--set", assignment});
  if (threads_ > 0) arguments.insert(arguments.end(), {"--threads", std::to_string(threads_)});
  std::vector<std::string> command{beside_program("tonks"),
                                   "run",
                                   beside_program(arguments.front()),
                                   "--output",
                                   output(),
                                   "--overwrite",
                                   "--quiet",
                                   "--device",
                                   device_,
                                   "--set",
                                   fields ? "output.fields.enabled=true" : "output.fields.enabled=false"};
  command.insert(command.end(), arguments.begin() + 1, arguments.end());
  if (ranks_ > 1) command.insert(command.begin(), {"mpirun", "-n", std::to_string(ranks_)});
  const Outcome outcome = run_program(command, scratch_.path());
  if (outcome.status != 0) {
    throw std::runtime_error(deck + ".toml ended with status " + std::to_string(outcome.status) + ": " +
                             outcome.err);
  }
  return Table(output() / kHistoryFile);
}

std::vector<double> CaseRunner::last_array(const std::string& series, const std::string& name) const {
  std::string last;
  for (const auto& entry : std::filesystem::directory_iterator(output() / series)) {
    const std::string file = entry.path();
    if (std::pair(file.size(), file) > std::pair(last.size(), last)) last = file;
  }
  return read_image_array(last, name);
}

std::filesystem::path data_file(const std::string& name) {
  for (const std::filesystem::path& place : data_places(name)) {
    if (std::filesystem::is_regular_file(place)) return place;
  }
  throw MissingData("it needs " + name + " in a folder of TONKS_DATA_PATH: see docs/collisions.md");
}

double mean_after(const std::vector<double>& column, double part) {
  return mean_of(
      std::span(column).subspan(static_cast<std::size_t>(part * static_cast<double>(column.size()))));
}

std::vector<Case> all_cases() {
  std::vector<Case> cases;
  for (const auto& group :
       {wave_cases(), instability_cases(), orbit_cases(), convergence_cases(), conservation_cases(),
        electrostatic_cases(), device_cases(), swarm_cases(), coulomb_cases(), chemistry_cases(),
        discharge_cases(), study_cases(), round_grid_cases(), population_cases(), user_data_cases(),
        probe_cases(), boltzmann_cases(), distribution_cases(), exb_benchmark_cases()}) {
    cases.insert(cases.end(), group.begin(), group.end());
  }
  return cases;
}

std::vector<Case> choose_cases(const std::vector<std::string>& names, bool full) {
  std::vector<Case> cases = all_cases();
  std::vector<std::string> known(cases.size());
  std::transform(cases.begin(), cases.end(), known.begin(), std::mem_fn(&Case::name));
  const auto asks = [&](const std::string& name, const Case& one) {
    if (std::count(known.begin(), known.end(), name) > 0) return one.name == name;
    return one.name.starts_with(name) && one.length <= (full ? Case::Length::full : Case::Length::usual);
  };
  for (const std::string& name : names) {
    if (std::any_of(cases.begin(), cases.end(), [&](const Case& one) { return asks(name, one); })) continue;
    throw UsageError(printable("there is no case '" + name + "'. Did you mean '" + nearest(name, known) +
                               "'? --list shows them all."));
  }
  std::erase_if(cases, [&](const Case& one) {
    return names.empty()
               ? !asks("", one)
               : std::none_of(names.begin(), names.end(), [&](const auto& name) { return asks(name, one); });
  });
  return cases;
}

double electron_plasma_frequency(double density) {
  return std::sqrt(density * kElementaryCharge * kElementaryCharge / (kEpsilon0 * kElectronMass));
}

Signal mode_signal(const Table& history, const std::string& mode, double frequency) {
  Signal signal{history["time"], history.mode(mode)};
  for (double& time : signal.time) time *= frequency;
  return signal;
}

Signal ring_mode(const Table& history, int probes, int number) {
  Signal signal{history["time"], std::vector<std::complex<double>>(history["time"].size())};
  for (int probe = 0; probe < probes; ++probe) {
    const std::vector<double>& potential = history["p" + std::to_string(probe) + "_potential"];
    for (std::size_t i = 0; i < potential.size(); ++i)
      signal.value[i] += potential[i] * std::polar(1.0, -2 * kPi * number * probe / probes);
  }
  return signal;
}

double largest_change(const std::vector<double>& column) {
  double largest = 0;
  for (const double value : column) {
    if (std::isnan(value)) return value;
    largest = std::max(largest, std::abs(value - column.front()));
  }
  return largest;
}

}  // namespace tonks

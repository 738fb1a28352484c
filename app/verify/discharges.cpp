#include <fmt/format.h>

#include <numeric>

#include "app/verify/case.hpp"
#include "core/base/constants.hpp"
#include "io/text/csv.hpp"
#include "io/text/files.hpp"

namespace tonks {
namespace {

using Test = Measurement::Test;

/// The published ion density and its scatter, which are the columns 5 and 7 of the paper's supplement.
std::vector<std::pair<double, double>> published_profile(const std::filesystem::path& file) {
  std::vector<std::pair<double, double>> profile;
  const std::string text = read_file(file, 1 << 20);
  Lines lines(text);
  Cells cells;
  while (const std::optional<std::string_view> line = lines.next()) {
    split_cells(*line, ' ', cells);
    if (cells.size() < 7 || !parse_number(cells[0])) continue;
    profile.emplace_back(parse_number(cells[4]).value_or(NAN), parse_number(cells[6]).value_or(NAN));
  }
  return profile;
}

std::filesystem::path profile_file(int number) {
  return data_file(fmt::format("case{}_density.dat", number));
}

Case turner(int number) {
  const std::string deck = fmt::format("turner_case{}", number);
  const auto measure = [=](CaseRunner& runner) {
    data_file("electron_elastic.csv");
    profile_file(number);
    runner.run(deck, number == 1 ? Overrides{"output.cycles.period=1 / f"} : Overrides{}, true);
    Measurements found = judge_turner(runner, number);
    if (number > 1) return found;
    const StudyRecord study = runner.study();
    found.push_back({"electrons' power in W/m²", study["electrons_power"].value, 34.3, 0.03});
    found.push_back({"ions' power in W/m²", study["ions_power"].value, 90.6, 0.03});
    found.push_back({"residual of the energy", study["energy_residual"].value, 0, 0.01, Test::absolute});
    return found;
  };
  return {deck, fmt::format("case {} of the helium benchmark", number), measure,
          number == 1 ? Case::Length::usual : Case::Length::hours};
}

double mean_of_bins(const std::vector<double>& counts, double width) {
  double sum = 0;
  for (std::size_t bin = 0; bin < counts.size(); ++bin)
    sum += counts[bin] * (static_cast<double>(bin) + 0.5) * width;
  return sum / std::accumulate(counts.begin(), counts.end(), 0.0);
}

/// Against the results of eduPIC: Donkó and others, Plasma Sources Sci. Technol. 30, 095017 (2021). They
/// have no error bars.
Measurements argon_discharge(CaseRunner& runner) {
  runner.run("argon_discharge", {}, true);
  const auto centre = [&](const char* name) { return runner.last_array("fields", name).at(200); };
  const std::vector<double> power = runner.last_array("fields", "electrons_power_density");
  return {{"central density in m^-3", centre("electrons_density"), 7.42e15, 0.03},
          {"central potential in V", centre("potential"), 111.7, 0.03},
          {"central energy in eV", mean_of_bins(runner.last_array("histograms/eepf", "particles"), 0.05),
           1.55, 0.05},
          {"ions' impact energy in eV",
           mean_of_bins(runner.last_array("histograms/ions_at_driven", "particles"), 1), 33.5, 0.03},
          {"electrons' power in W/m²", std::accumulate(power.begin(), power.end(), 0.0) * 0.025 / 399, 39.8,
           0.05}};
}

/// No theory gives the self-bias of this reactor. Its expected value is the mean of earlier runs, which
/// scatter by 0.005, so it detects a change and proves nothing. The theory is in the control: with electrodes
/// of equal area the self-bias must vanish. The first half period leaves a bias of about −0.04 there, which
/// decays slowly.
Measurements argon_reactor(CaseRunner& runner) {
  const auto self_bias = [&](const Overrides& overrides) {
    return mean_after(runner.run("argon_reactor", overrides)["driven_potential"], 0.75) / 150;
  };
  // A strip of an eighth of the height, which the electrode covers. It has the same capacitance per area.
  const Overrides equal_areas{"grid={cells=[32, 4], size=['4 cm', '5 mm']}",
                              "boundary.y_high={field='symmetry'}",
                              "object.driven.inside=x > 0.002 && x < 0.005",
                              "object.driven.capacitance=75 pF", "constants.weight=1e7"};
  return {{"self-bias / amplitude", self_bias({}), -0.33, 0.02, Test::absolute},
          {"self-bias / amplitude with equal areas", self_bias(equal_areas), 0, 0.06, Test::absolute}};
}

/// The electrons' balance of forces across B. Their pressure is small on the walls, and friction is of the
/// order (ν/ωc)², so their mean velocity is the mean E × B drift.
Measurements exb_discharge(CaseRunner& runner) {
  runner.run("exb_discharge", {}, true);
  const std::vector<double> density = runner.last_array("fields", "electrons_density");
  const std::vector<double> velocity = runner.last_array("fields", "electrons_velocity");
  const std::vector<double> field = runner.last_array("fields", "E");
  double flux = 0;
  double drift = 0;
  for (std::size_t node = 0; node < density.size(); ++node) {
    flux += density[node] * velocity[3 * node + 1];
    drift -= density[node] * field[3 * node] / 0.02;
  }
  return {{"electrons' drift / (E/B)", flux / drift, 1, 0.05}};
}

}  // namespace

double turner_central_density(int number) {
  data_file("electron_elastic.csv");
  const auto published = published_profile(profile_file(number));
  return published.at(published.size() / 2).first;
}

/// Turner and others, Phys. Plasmas 20, 013507 (2013). 99 % of the runs of a correct code lie in the range.
Measurements judge_turner(const CaseRunner& runner, int number) {
  constexpr std::array<std::pair<double, double>, 4> kRanges{{{48, 405}, {160, 548}, {382, 798}, {392, 730}}};
  const auto published = published_profile(profile_file(number));
  const std::vector<double> density = runner.last_array("fields", "ions_density");
  if (density.size() != published.size())
    throw std::runtime_error("the published profile does not have a row for each node");
  double sum = 0;
  for (std::size_t j = 0; j < density.size(); ++j)
    sum += std::pow((density[j] - published[j].first) / published[j].second, 2);
  return {{"X² of the ion density", sum, kRanges.at(number - 1).first, kRanges.at(number - 1).second,
           Test::between}};
}

std::vector<Case> discharge_cases() {
  return {turner(1),
          turner(2),
          turner(3),
          turner(4),
          {"argon_discharge", "the reference case of eduPIC", argon_discharge, Case::Length::hours},
          {"argon_reactor", "the self-bias of a small electrode on a capacitor", argon_reactor},
          {"exb_discharge", "the drift of the electrons of a magnetised discharge", exb_discharge}};
}

}  // namespace tonks

#include "core/survey.hpp"

#include <algorithm>
#include <cmath>
#include <string_view>

#include "core/constants.hpp"
#include "core/lattice.hpp"

namespace tonks {
namespace {

constexpr i64 kSurveyPoints = i64{1} << 18;

/// Whether a value can be used. If it cannot, the first such value of its key is kept.
bool admit(SurveyResult& result, const BadValue& sample, bool may_be_negative) {
  if (std::isfinite(sample.value) && (may_be_negative || sample.value >= 0)) return true;
  const auto same_key = [&](const BadValue& fault) { return std::string_view(fault.key) == sample.key; };
  if (std::none_of(result.faults.begin(), result.faults.end(), same_key)) result.faults.push_back(sample);
  return false;
}

void survey_density(const Grid& grid, const Species& species, SurveyResult& result) {
  const Extent lattice = density_lattice(grid, species.density);
  long double sum = 0;
  for (int i = 0; i < lattice.count(); ++i) {
    const Event where = midpoint(grid, lattice, i);
    const double density = species.density(where);
    if (!admit(result, {"density", where, density}, false)) return;
    sum += density;
    result.survey.peak_density = std::max(result.survey.peak_density, density);
  }
  result.survey.real_particles = static_cast<double>(sum / lattice.count()) * grid.volume();
}

void survey_velocities(const Grid& grid, const Species& species, SurveyResult& result) {
  std::vector<const Formula*> formulas{&species.density};
  for (int axis = 0; axis < 3; ++axis) {
    formulas.insert(formulas.end(), {&species.temperature[axis], &species.drift[axis]});
  }
  Survey& survey = result.survey;
  const Extent lattice = refine(grid, formulas, kSurveyPoints);
  for (int i = 0; i < lattice.count(); ++i) {
    const Event where = midpoint(grid, lattice, i);
    const double density = species.density(where);
    if (density == 0) continue;
    for (int axis = 0; axis < 3; ++axis) {
      const double drift = species.drift[axis](where);
      if (admit(result, {"drift", where, drift}, true)) {
        survey.drift[axis] = std::max(survey.drift[axis], std::abs(drift));
      }
      const double temperature = species.temperature[axis](where);
      if (!admit(result, {"temperature", where, temperature}, false) || temperature == 0) continue;
      const double thermal_speed = std::sqrt(temperature / species.mass);
      survey.thermal_speed[axis] = std::max(survey.thermal_speed[axis], thermal_speed);
      if (axis >= grid.dimensions || species.charge == 0) continue;
      const double debye_length = thermal_speed / plasma_frequency(species, density);
      if (survey.debye_length == 0 || debye_length < survey.debye_length) survey.debye_length = debye_length;
    }
  }
}

}  // namespace

SurveyResult survey_species(const Grid& grid, const Species& species) {
  SurveyResult result;
  survey_density(grid, species, result);
  survey_velocities(grid, species, result);
  return result;
}

double plasma_frequency(const Species& species, double density) {
  return std::abs(species.charge) * std::sqrt(density / (kEpsilon0 * species.mass));
}

double peak_plasma_frequency(const Grid& grid, const std::vector<Species>& species) {
  double peak = 0;
  std::vector<const Formula*> densities;
  for (const Species& one : species) {
    peak = std::max(peak, plasma_frequency(one, one.survey.peak_density));
    densities.push_back(&one.density);
  }
  if (species.size() < 2) return peak;
  const Extent lattice = refine(grid, densities, kSurveyPoints);
  for (int i = 0; i < lattice.count(); ++i) {
    const Event where = midpoint(grid, lattice, i);
    double square = 0;
    for (const Species& one : species) square += std::pow(plasma_frequency(one, one.density(where)), 2);
    peak = std::max(peak, std::sqrt(square));
  }
  return peak;
}

double cells_per_step(const Problem& problem, const Species& species) {
  double most = 0;
  for (int axis = 0; axis < problem.grid.dimensions; ++axis) {
    most = std::max(most, species.survey.speed(axis, 1) * problem.time_step / problem.grid.spacing(axis));
  }
  return most;
}

bool is_electron_like(const Species& species) {
  return species.charge != 0 && species.mass < 2 * kElectronMass;
}

}  // namespace tonks

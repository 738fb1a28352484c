#include "core/survey.hpp"

#include <algorithm>
#include <cmath>
#include <string_view>
#include <unordered_map>

#include "core/constants.hpp"
#include "core/hash.hpp"
#include "core/lattice.hpp"
#include "core/vec.hpp"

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

void note_thermal_speed(const Grid& grid, const Species& species, int axis, double speed, double density,
                        Survey& survey) {
  survey.thermal_speed[axis] = std::max(survey.thermal_speed[axis], speed);
  if (axis >= grid.dimensions || species.charge == 0 || speed == 0) return;
  const double debye_length = speed / plasma_frequency(species, density);
  if (survey.debye_length == 0 || debye_length < survey.debye_length) survey.debye_length = debye_length;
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
    double square = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const double drift = species.drift[axis](where);
      if (admit(result, {"drift", where, drift}, true)) {
        survey.drift[axis] = std::max(survey.drift[axis], std::abs(drift));
        square += drift * drift;
        survey.fastest_drift = std::max(survey.fastest_drift, std::sqrt(square));
      }
      const double temperature = species.temperature[axis](where);
      if (!admit(result, {"temperature", where, temperature}, false) || temperature == 0) continue;
      note_thermal_speed(grid, species, axis, std::sqrt(temperature / species.mass), density, survey);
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

Survey survey_listed(const Grid& grid, const Species& species) {
  const std::vector<Phase>& listed = species.listed;
  const auto count = static_cast<double>(listed.size());
  Survey survey{.real_particles = count * species.weight};
  std::unordered_map<int, i64> in_cell;
  std::array<double, 3> mean{};
  for (const Phase& phase : listed) {
    Index3 cell{};
    for (int axis = 0; axis < 3; ++axis) {
      cell[axis] = static_cast<int>((phase[axis] - grid.lower[axis]) / grid.spacing(axis)) % grid.cells[axis];
      mean[axis] += (phase[3 + axis] - listed.front()[3 + axis]) / count;
    }
    const double density =
        static_cast<double>(++in_cell[Extent{grid.cells}.index(cell)]) * species.weight / grid.cell_volume();
    survey.peak_density = std::max(survey.peak_density, density);
    survey.fastest_drift = std::max(survey.fastest_drift, std::hypot(phase[3], phase[4], phase[5]));
  }
  for (int axis = 0; axis < 3 && count > 0; ++axis) {
    const double drift = listed.front()[3 + axis] + mean[axis];
    double variance = 0;
    for (const Phase& phase : listed) variance += std::pow(phase[3 + axis] - drift, 2) / count;
    survey.drift[axis] = std::abs(drift);
    note_thermal_speed(grid, species, axis, std::sqrt(variance), survey.peak_density, survey);
  }
  return survey;
}

FieldSurvey survey_field(const Problem& problem, const ExternalField& field) {
  const Extent lattice = field_lattice(problem.grid, field);
  FieldSurvey survey;
  const auto size = [](const Vec3<double>& v) { return std::hypot(v[0], v[1], v[2]); };
  // At a point of the lattice and a step, and then so much further along an axis or in time.
  const auto value = [&](const Index3& node, i64 step, int axis, double shift) {
    const auto at = make_vec<3>([&](int k) { return node[k] + (k == axis ? shift : 0); });
    const Event where =
        lattice_event(problem.grid, lattice, at.component,
                      problem.time_at(step) + (axis == kTime ? shift * problem.time_step : 0));
    const auto found = make_vec<3>([&](int k) { return field.formulas[k](where); });
    if (std::isfinite(found[0] + found[1] + found[2])) {
      survey.peak = std::max(survey.peak, size(found));
    } else if (shift != 0.5 && !survey.fault) {
      survey.fault = where;
    }
    return found;
  };
  for (int i = 0; i < lattice.count(); ++i) value(lattice.point(i), 0, 0, 0);
  std::array<double, 2> errors{};
  std::array<double, 2> totals{};
  for (u64 sample = 0; sample < 4096; ++sample) {
    const Index3 node = lattice.point(static_cast<int>(mix(sample) % lattice.count()));
    const auto step = static_cast<i64>(mix(~sample) % (problem.steps + 1));
    const Vec3<double> here = value(node, step, 0, 0);
    for (int axis = 0; axis <= kTime; ++axis) {
      if (axis == kTime ? step == problem.steps : node[axis] + 1 == lattice.points[axis]) continue;
      const Vec3<double> middle = value(node, step, axis, 0.5);
      errors[axis / kTime] += size(middle + -0.5 * (here + value(node, step, axis, 1)));
      totals[axis / kTime] += size(middle);
    }
  }
  survey.roughness = totals[0] > 0 ? errors[0] / totals[0] : 0;
  survey.jitter = totals[1] > 0 ? errors[1] / totals[1] : 0;
  return survey;
}

double plasma_frequency(const Species& species, double density) {
  if (!species.mobile) return 0;
  return std::abs(species.charge) * std::sqrt(density / (kEpsilon0 * species.mass));
}

double peak_plasma_frequency(const Grid& grid, const std::vector<Species>& species, int subcycle) {
  double peak = 0;
  double listed = 0;  // particles from files are taken to be at their densest everywhere
  std::vector<const Formula*> densities;
  for (const Species& one : species) {
    if (one.subcycle < subcycle) continue;
    const double own = plasma_frequency(one, one.survey.peak_density);
    peak = std::max(peak, own);
    listed += one.listed.empty() ? 0 : own * own;
    densities.push_back(&one.density);
  }
  if (densities.size() < 2) return peak;
  const Extent lattice = refine(grid, densities, kSurveyPoints);
  for (int i = 0; i < lattice.count(); ++i) {
    const Event where = midpoint(grid, lattice, i);
    double square = listed;
    for (const Species& one : species)
      square += one.subcycle < subcycle ? 0 : std::pow(plasma_frequency(one, one.density(where)), 2);
    peak = std::max(peak, std::sqrt(square));
  }
  return peak;
}

double cells_per_move(const Problem& problem, const Species& species) {
  double most = 0;
  for (int axis = 0; axis < problem.grid.dimensions; ++axis) {
    double speed = species.survey.speed(axis, 1);
    if (problem.numerics.relativistic) speed = std::min(speed, kSpeedOfLight);
    most = std::max(most, speed * problem.time_of_move(species) / problem.grid.spacing(axis));
  }
  return most;
}

double gyration_per_move(const Problem& problem, const Species& species) {
  if (!species.mobile) return 0;
  // The slowest particles turn fastest, and those of a warm species may be at rest in its frame.
  const std::array<double, 3>& drift = species.survey.drift;
  const double square =
      std::pow(std::hypot(drift[0], drift[1], drift[2]), 2) * problem.numerics.inverse_light_square();
  return std::abs(species.charge) / species.mass * problem.fields.magnetic.peak *
         problem.time_of_move(species) * (square < 1 ? std::sqrt(1 - square) : 1);
}

bool is_electron_like(const Species& species) {
  return species.mobile && species.charge != 0 && species.mass < 2 * kElectronMass;
}

}  // namespace tonks

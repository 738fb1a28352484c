#include "core/problem/velocity_tables.hpp"

#include <fmt/format.h>

#include "core/problem/place_text.hpp"
#include "core/problem/sample_search.hpp"

namespace tonks {
namespace {

/// Gives each variable of the formula the same number of points, as far as it needs them.
VelocityMaps outline_of(const Grid& grid, const Distribution& distribution) {
  const Formula& formula = *distribution.formula;
  const auto varies = [&](int axis) {
    return distribution.is_tabulated(axis) && formula.uses(kVelocity + axis);
  };
  int variables = 0;
  for (int axis = 0; axis < 3; ++axis) variables += int{formula.uses(axis)} + int{varies(axis)};
  const double budget = variables > 3 ? 0x1p24 : 0x1p22;
  const int points = std::min(static_cast<int>(std::pow(budget, 1.0 / std::max(variables, 1)) + 1e-6), 1024);
  VelocityMaps maps;
  for (int axis = 0; axis < 3; ++axis) {
    if (formula.uses(axis)) maps.places.points[axis] = std::min(points, 4 * grid.cells[axis] + 1);
    if (varies(axis)) maps.parts.points[axis] = points;
    maps.lowest[axis] = distribution.range[axis][0];
    maps.width[axis] = distribution.range[axis][1] - distribution.range[axis][0];
  }
  return maps;
}

/// Evaluates the formula of a distribution on the lattice of its VelocityMaps.
struct PhaseSpaceLattice {
  const Problem& problem;
  const Formula& formula;
  const VelocityMaps& maps;

  /// `at` has the three indices of a place and the three of a part. They may be fractional.
  [[nodiscard]] PhaseSpacePoint point(const std::array<double, 6>& at) const {
    PhaseSpacePoint own{};
    for (int axis = 0; axis < 3; ++axis) {
      own[axis] = problem.grid.coordinate(axis, at[axis] / std::max(maps.places.points[axis] - 1, 1));
      own[kVelocity + axis] =
          maps.lowest[axis] + maps.width[axis] * (at[3 + axis] + 0.5) / maps.parts.points[axis];
    }
    return own;
  }
  double operator()(const std::array<double, 6>& at) const {
    const PhaseSpacePoint own = point(at);
    const double square = own[4] * own[4] + own[5] * own[5] + own[6] * own[6];
    return square * problem.numerics.inverse_c_squared() < 0.999 ? formula.in_phase_space(own) : 0;
  }
  [[nodiscard]] int points(int variable) const {
    return variable < 3 ? maps.places.points[variable] : maps.parts.points[variable - 3];
  }
};

std::array<double, 6> joined(const Index3& place, const Index3& part) {
  return {1.0 * place[0], 1.0 * place[1], 1.0 * place[2], 1.0 * part[0], 1.0 * part[1], 1.0 * part[2]};
}

void note_moments(const PhaseSpaceLattice& lattice, const std::vector<double>& masses,
                  VelocityTables& tables) {
  const VelocityMaps& maps = lattice.maps;
  for (int axis = 0; axis < 3; ++axis) {
    const int parts = maps.parts.points[axis];
    const int stride = maps.parts.stride(axis);
    std::array<double, 3> sums{};
    for (int k = 0; k < std::ssize(masses); ++k) {
      const double at = (k / stride % parts + 0.5) / parts;  // NOLINT(bugprone-integer-division)
      sums = {sums[0] + masses[k], sums[1] + masses[k] * at, sums[2] + masses[k] * at * at};
    }
    if (sums[0] == 0) return;
    const double mean = sums[1] / sums[0];
    const double velocity = maps.lowest[axis] + maps.width[axis] * mean;
    if (std::abs(velocity) > std::abs(tables.mean[axis])) tables.mean[axis] = velocity;
    tables.deviation[axis] =
        std::max(tables.deviation[axis],
                 maps.width[axis] * std::sqrt(sums[2] / sums[0] - mean * mean + 1 / (12.0 * parts * parts)));
  }
}

/// Returns the fault of the formula at a place, or "".
std::string tabulate_place(const PhaseSpaceLattice& lattice, const Index3& place, bool matters,
                           VelocityTables& tables) {
  const Grid& grid = lattice.problem.grid;
  const Extent& parts = lattice.maps.parts;
  const PhaseSpacePoint corner = lattice.point(joined(place, {}));
  const std::string where =
      lattice.maps.places.count() > 1 ? " at " + place_text(grid, {corner[0], corner[1], corner[2], 0}) : "";
  std::vector<double> masses(parts.count());
  for (int k = 0; k < parts.count(); ++k) {
    masses[k] = lattice(joined(place, parts.point(k)));
    if (std::isfinite(masses[k]) && masses[k] >= 0) continue;
    if (matters) {
      const PhaseSpacePoint at = lattice.point(joined(place, parts.point(k)));
      return fmt::format(
          "the formula is {}{} for the velocity ({:.4g}, {:.4g}, {:.4g}) m/s. {}",
          std::isfinite(masses[k]) ? "negative" : "not a finite number", where, at[kVelocity],
          at[kVelocity + grid.file_component(1)], at[kVelocity + grid.file_component(2)],
          std::isfinite(masses[k]) ? "Cut it off with max(0, …)." : "Guard it with a ? b : c.");
    }
    masses[k] = 0;
  }
  if (matters && std::ranges::max(masses) == 0)
    return fmt::format("the formula is 0 in the whole velocity_range{}. The velocities are in m/s.", where);
  note_moments(lattice, masses, tables);
  for (const std::vector<double>& table : tabulate_cdf(std::move(masses), parts, {true, true, true}))
    tables.values.insert(tables.values.end(), table.begin(), table.end());
  return "";
}

/// Warns if the lattice does not resolve the formula, or if the range cuts it off.
void judge_lattice(const PhaseSpaceLattice& lattice, const std::string& table, Findings& findings) {
  constexpr u64 kSamples = 1 << 15;
  const auto value = [&](const std::array<double, 6>& at) {
    return std::isfinite(lattice(at)) ? lattice(at) : 0;
  };
  for (int variable = 0; variable < 6; ++variable) {
    const int last = lattice.points(variable) - 1;
    double total = 0;
    double error = 0;
    std::array<double, 2> at_ends{};
    for (u64 sample = 0; last > 0 && sample < kSamples; ++sample) {
      std::array<double, 6> at{};
      for (int k = 0; k < 6; ++k)
        at[k] = static_cast<double>(mix(6 * sample + k) % (lattice.points(k) - int{k == variable}));
      const auto along = [&, first = at[variable]](double place, bool is_relative) {
        at[variable] = place + (is_relative ? first : 0);
        return value(at);
      };
      total += along(0.5, true);
      error += std::abs(along(0.5, true) - 0.5 * (along(0, true) + along(1, true)));
      at_ends = {at_ends[0] + along(-1, false), at_ends[1] + along(last + 1, false)};
    }
    const std::string name = coordinate_name(lattice.problem.grid, static_cast<Coordinate>(variable));
    if (error > 0.04 * total)
      return findings.warn(
          table + ".distribution",
          fmt::format(
              "it varies too finely along {} for its lattice of {} points, and is {:.0f} % off between them. "
              "{}, or fewer variables: 'temperature' can give a component.",
              name, last + 1, 100 * error / std::max(total, error),
              variable < 3 ? "Use a smoother formula" : "Use a narrower velocity_range"));
    for (int end = 0; variable >= 3 && end < 2; ++end) {
      const double velocity = lattice.maps.lowest[variable - 3] + end * lattice.maps.width[variable - 3];
      if (velocity != 0 && at_ends[end] > 0.03 * total)
        return findings.warn(
            table + ".velocity_range",
            fmt::format("it cuts off the distribution at {} = {:.4g} m/s. Make it wider, unless "
                        "you want this cut.",
                        name, velocity));
    }
  }
}

std::optional<VelocityTables> tabulate_formula(const Problem& problem, const std::string& table,
                                               const Formula& matters, const Distribution& distribution,
                                               Findings& findings) {
  VelocityTables tables{.outline = {.maps = outline_of(problem.grid, distribution)}};
  const PhaseSpaceLattice lattice{problem, *distribution.formula, tables.outline.maps};
  const Extent& places = lattice.maps.places;
  tables.values.reserve(places.count() * lattice.maps.start_of(3));
  for (int k = 0; k < places.count(); ++k) {
    const PhaseSpacePoint at = lattice.point(joined(places.point(k), {}));
    const std::string fault = tabulate_place(
        lattice, places.point(k), places.count() == 1 || matters({at[0], at[1], at[2], 0}) > 0, tables);
    if (fault.empty()) continue;
    findings.error(table + ".distribution", fault);
    return std::nullopt;
  }
  judge_lattice(lattice, table, findings);
  return tables;
}

bool is_isotropic(const Problem& problem, const VectorFormula& temperature) {
  return !find_sample(problem, [&](const SpacetimePoint& where) {
    const double first = temperature[0](where);
    return std::abs(temperature[1](where) - first) + std::abs(temperature[2](where) - first) > 1e-9 * first;
  });
}

}  // namespace

void prepare_distribution(const Problem& problem, const std::string& table, const VectorFormula& temperature,
                          const Formula& matters, Distribution& distribution, Findings& findings) {
  if (!findings.are_valid({table, "grid", "time"})) return;
  const bool is_cold = std::ranges::all_of(temperature, &Formula::is_zero);
  std::optional<VelocityTables> tables;
  if (distribution.formula) {
    tables = tabulate_formula(problem, table, matters, distribution, findings);
  } else if (!is_cold && (distribution.kappa > 0 ||
                          (problem.numerics.relativistic && is_isotropic(problem, temperature)))) {
    tables = tabulate_scales(distribution.kappa);
  }
  if (!tables) return;
  tables->outline.inverse_c_squared = problem.numerics.inverse_c_squared();
  distribution.tables = std::make_shared<VelocityTables>(std::move(*tables));
}

double mean_inward_speed(const Problem& problem, const Source::Product& product, int side,
                         const SpacetimePoint& where) {
  const Grid& grid = problem.grid;
  const VelocityTables& tables = *product.distribution.tables;
  const VelocitySampler sampler = tables.sampler(tables.values.data());
  const auto fraction = make_vec<3>([&](int axis) { return grid.fraction(axis, where[axis]); });
  const auto local = LocalDistribution::at(fraction.component, where, product.temperature, product.drift,
                                           problem.species[product.species].mass);
  constexpr int kSamples = 1 << 15;
  double sum = 0;
  for (int sample = 1; sample <= kSamples; ++sample) {
    const Vec3<double> u = sampler.in_volume(
        local, make_vec<4>([&](int axis) { return kronecker_fraction(sample, axis); }).component);
    const double inward =
        (side % 2 == 0 ? 1 : -1) * u[side / 2] / lorentz_factor(u, sampler.inverse_c_squared);
    sum += inward > 0 ? inward : 0;
  }
  return sum / kSamples;
}

}  // namespace tonks

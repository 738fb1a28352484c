#include "io/data/openpmd_particles.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/vec.hpp"
#include "io/data/openpmd_input.hpp"
#include "io/text/strings.hpp"
#include "io/text/value_error.hpp"

namespace tonks {
namespace {

using Triples = std::array<std::vector<double>, 3>;

std::string species_group(const OpenPmdInput& input, const OpenPmdChoice& choice, const Species& species) {
  const std::optional<std::string> group = input.group("particlesPath");
  const std::vector<std::string> names = group ? input.members(*group) : std::vector<std::string>();
  if (!group || names.empty()) throw ValueError("this iteration of the file has no particles.");
  // BeamPhysics has one species, which needs no group of its own.
  if (input.exists(*group + "/position")) return *group;
  const std::string wanted = !choice.species.empty() ? choice.species
                             : names.size() == 1     ? names[0]
                                                     : species.name;
  if (std::ranges::count(names, wanted) == 0)
    throw ValueError(
        fmt::format("the file has no species '{}'. Set 'file_species' to {}.", wanted, alternatives(names)));
  return *group + "/" + wanted;
}

/// The records of one species. All values refer to one real particle.
class ParticleRecords {
 public:
  ParticleRecords(const OpenPmdInput& input, std::string group) : input_(input), group_(std::move(group)) {
    const std::vector<std::string> axes =
        has("position") ? input.members(group_ + "/position") : std::vector<std::string>();
    if (axes.empty()) throw ValueError("its particles have no positions.");
    count_ = input.shape(group_ + "/position/" + axes.front()).front();
    if (count_ == 0) throw ValueError("its species has no particles at this iteration.");
    if (has("weighting")) weights_ = stored("weighting");
  }

  [[nodiscard]] i64 count() const { return count_; }
  [[nodiscard]] const std::vector<double>& weights() const { return weights_; }
  [[nodiscard]] bool has(const std::string& path) const { return input_.exists(group_ + "/" + path); }

  /// A component of a record, plus that of its offset. A missing component is 0.
  [[nodiscard]] std::vector<double> read(const std::string& record, const std::string& component = "") const {
    std::vector<double> sum(count_);
    for (const std::string& name : {record, record + "Offset"}) {
      const std::string path = component.empty() ? name : fmt::format("{}/{}", name, component);
      if (!has(path)) continue;
      const std::string whole = fmt::format("{}/{}", group_, name);
      const bool weighted = !weights_.empty() && input_.number(whole, "macroWeighted", 0) != 0;
      const double power = weighted ? input_.number(whole, "weightingPower", 0) : 0;
      const std::vector<double> values = stored(path);
      for (i64 i = 0; i < count_; ++i)
        sum[i] += power != 0 ? values[i] / std::pow(weights_[i], power) : values[i];
    }
    return sum;
  }

  [[nodiscard]] Triples read_vector(const std::string& record) const {
    return {read(record, "x"), read(record, "y"), read(record, "z")};
  }

 private:
  [[nodiscard]] std::vector<double> stored(const std::string& path) const {
    std::vector<double> values = input_.values(group_ + "/" + path);
    if (std::ssize(values) != count_)
      throw ValueError(fmt::format("{} has {} values for {} particles.", path, values.size(), count_));
    return values;
  }

  const OpenPmdInput& input_;
  std::string group_;
  i64 count_ = 0;
  std::vector<double> weights_;
};

void require_same_particle(const ParticleRecords& records, const std::string& type, const Species& species) {
  ChargeAndMass own{species.charge, species.mass};
  for (const auto& [particle, name] : kParticleNames) {
    if (type == name) own = particle;
  }
  if (records.has("charge")) own.charge = records.read("charge").front();
  if (records.has("mass")) own.mass = records.read("mass").front();
  if (std::abs(own.charge - species.charge) <= 1e-3 * std::abs(species.charge) &&
      std::abs(own.mass - species.mass) <= 1e-3 * species.mass)
    return;
  throw ValueError(
      fmt::format("its particles have {:.5g} C and {:.5g} kg, but '{}' have {:.5g} C and {:.5g} kg. Correct "
                  "the species, or choose another 'file_species'.",
                  own.charge, own.mass, species.name, species.charge, species.mass));
}

/// Expresses a position and a velocity in the coordinates of a round grid.
PhasePoint on_round_grid(const Grid& grid, const Vec3<double>& x, Vec3<double> v) {
  const auto rotate = [&](int second, double along, double across) {
    const double length = std::hypot(along, across);
    const double radial = v[0];
    if (length == 0) return length;
    v[0] = (along * radial + across * v[second]) / length;
    v[second] = (along * v[second] - across * radial) / length;
    return length;
  };
  const double r = rotate(1, x[0], x[1]);
  const bool sphere = grid.geometry == Geometry::spherical;
  const double radius = sphere ? rotate(2, r, x[2]) : r;
  return {radius, sphere ? 0 : x[2], 0, v[0], v[2], v[1]};
}

/// The coordinates of the file's grid. WarpX and Tonks write a constant for an axis that their grid lacks.
std::string axes_in_file(const OpenPmdInput& input, const std::string& group) {
  const std::string software = input.text("/", "software");
  std::string axes;
  for (const std::string& axis : input.members(group + "/position")) {
    const bool used = input.is_array(fmt::format("{}/position/{}", group, axis)) ||
                      (software != "WarpX" && software != "Tonks");
    if (used && (axis == "x" || axis == "y" || axis == "z")) axes += axis;
  }
  if (software != "Tonks" || !input.exists(group + "/position/y") || axes.find('y') != std::string::npos)
    return axes;
  return axes == "xz" ? "rz" : input.number(group + "/weighting", "unitDimension", 0) == 0 ? "R" : "r";
}

/// A weight is per m² in 1D and per m in 2D, so the particles fit only a grid of their own kind.
void require_same_kind(const std::string& axes, const Grid& grid) {
  const std::vector<std::string> fitting =
      split(grid.geometry == Geometry::spherical ? "R xyz"
            : grid.is_round()                    ? std::array{"r xy", "rz xyz"}[grid.dimensions - 1]
                                                 : std::array{"x z", "xy xz", "xyz"}[grid.dimensions - 1],
            ' ');
  if (std::ranges::count(fitting, axes) > 0) return;
  throw ValueError(fmt::format(
      "its particles come from {}, and their weights do not fit this grid. Use a grid of the same kind.",
      axes == "R" ? "a spherical grid" : fmt::format("a grid with the axes {}", fmt::join(axes, ", "))));
}

/// Some converters give each particle both its distance from the reference particle, and the time in which it
/// covers this distance. A flight to one time would then shrink the bunch to nothing.
bool times_repeat_positions(const Triples& positions, const Triples& momenta,
                            const std::vector<double>& times, double mass) {
  const auto count = static_cast<double>(times.size());
  std::array<double, 2> sums{};
  std::array<double, 2> squares{};
  for (std::size_t i = 0; i < times.size(); ++i) {
    const double momentum = std::hypot(momenta[0][i], momenta[1][i], momenta[2][i]);
    const double velocity = momenta[2][i] / std::hypot(mass, momentum / kSpeedOfLight);
    for (int k = 0; k < 2; ++k) {
      const double z = positions[2][i] - positions[2][0] - k * velocity * (times[i] - times[0]);
      sums[k] += z;
      squares[k] += z * z;
    }
  }
  return squares[1] - sums[1] * sums[1] / count < 0.1 * (squares[0] - sums[0] * sums[0] / count);
}

/// WarpX has the axes x and z in 2D, and z in 1D. The frame stays right-handed.
void rename_axes(const Grid& grid, Triples& positions, Triples& momenta) {
  for (Triples* vectors : {&positions, &momenta}) {
    if (grid.dimensions == 1) {
      std::rotate(vectors->begin(), vectors->begin() + 2, vectors->end());
    } else {
      std::swap((*vectors)[1], (*vectors)[2]);
      for (double& value : (*vectors)[2]) value = -value;
    }
  }
}

}  // namespace

ParticleFile read_openpmd_particles(const std::filesystem::path& file, const OpenPmdChoice& choice,
                                    const Problem& problem, const Species& species) {
  const OpenPmdInput input(file, choice.iteration);
  const std::string group = species_group(input, choice, species);
  const ParticleRecords records(input, group);
  require_same_particle(records, input.text(group, "speciesType"), species);
  if (!records.has("momentum")) throw ValueError("its particles have no momenta.");
  Triples positions = records.read_vector("position");
  Triples momenta = records.read_vector("momentum");
  const std::string axes = axes_in_file(input, group);
  require_same_kind(axes, problem.grid);
  if (axes == "z" || axes == "xz") rename_axes(problem.grid, positions, momenta);
  std::vector<double> weights = records.weights();
  if (weights.empty() && records.has("weight")) {  // BeamPhysics gives the charge of a macro-particle
    weights = records.read("weight");
    for (double& weight : weights) weight = std::abs(weight / species.charge);
  }
  std::vector<double> times = records.read("time");
  const double start = records.has("time") ? 0
                                           : input.number(input.base(), "time", 0) *
                                                 input.number(input.base(), "timeUnitSI", 1);
  const std::vector<double> status =
      records.has("particleStatus") ? records.read("particleStatus") : std::vector<double>();

  ParticleFile found;
  found.has.fill(true);
  if (records.has("time") && times_repeat_positions(positions, momenta, times, species.mass)) {
    std::ranges::fill(times,
                      std::accumulate(times.begin(), times.end(), 0.0) / static_cast<double>(times.size()));
    found.warning =
        "the times of its particles only repeat their positions along z. Tonks keeps these positions, and "
        "gives all particles their mean time.";
  }
  for (i64 i = 0; i < records.count(); ++i) {
    if ((!status.empty() && status[i] != 1) || (!weights.empty() && weights[i] == 0)) continue;
    const auto x = make_vec<3>([&](int axis) { return positions[axis][i]; });
    const auto u = make_vec<3>([&](int axis) { return momenta[axis][i] / species.mass; });
    const Vec3<double> v = (1 / std::sqrt(1 + dot(u, u) * problem.numerics.inverse_c_squared())) * u;
    const double weight = weights.empty() ? 1 : weights[i];
    if (!std::isfinite(dot(x, x) + dot(u, u) + times[i] + weight) || weight < 0)
      throw ValueError(fmt::format("particle {} has a value that is not finite, or a negative weight.", i));
    const PhasePoint phase = problem.grid.is_round() ? on_round_grid(problem.grid, x, v)
                                                     : PhasePoint{x[0], x[1], x[2], v[0], v[1], v[2]};
    require_on_grid(phase, problem.grid, "Use a grid with the axes of the file.");
    found.particles.push_back(phase);
    found.times.push_back(start + times[i]);
    if (!weights.empty()) found.weights.push_back(weight);
  }
  if (found.particles.empty()) throw ValueError("it has no live particle with a weight.");
  return found;
}

}  // namespace tonks

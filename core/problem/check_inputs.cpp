// Basic checks of a Problem, mainly for a C++ program that fills it in. For a deck, the parser has already
// reported most of these errors, with better advice.
#include <cmath>
#include <limits>
#include <set>
#include <span>

#include "core/problem/steps.hpp"

namespace tonks {
namespace {

bool is_positive(double value) { return std::isfinite(value) && value > 0; }

template <class T>
bool is_index(int index, const std::vector<T>& list) {
  return index >= 0 && index < std::ssize(list);
}

template <class T>
bool are_indices(const std::vector<int>& indices, const std::vector<T>& list) {
  return std::ranges::all_of(indices, [&](int index) { return is_index(index, list); });
}

bool are_substances(std::span<const Substance> list, const Problem& problem) {
  return std::ranges::all_of(list, [&](const Substance& one) {
    return one.is_gas ? is_index(one.index, problem.gases) : is_index(one.index, problem.species);
  });
}

bool is_curve(const Curve& curve) {
  return !curve.values.empty() && curve.values.size() == curve.energies.size() &&
         std::ranges::is_sorted(curve.energies);
}

/// The number of points of the largest array that an int indexes. The mesh has ghost nodes behind the walls.
/// The rows of the Fourier spectrum are padded to 8 values. The transform along an axis with walls pads the
/// number of its lines.
double most_points(const Problem& problem) {
  constexpr double kPaddingLines = 16;
  Grid grid = problem.grid;
  for (const Surface& surface : problem.surfaces) {
    if (!surface.is_object()) grid.bounded[surface.side / 2] = true;
  }
  const auto product = [](const Index3& points) {
    return static_cast<double>(points[0]) * points[1] * points[2];
  };
  const Index3 nodes = grid.closed_nodes().points;
  double most = std::max(product({std::max(nodes[0], 8), nodes[1], nodes[2]}),
                         product(grid.mesh(problem.numerics.shape).points));
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    if (grid.bounded[axis])
      most = std::max(most, product(grid.nodes().points) + kPaddingLines * grid.cells[axis]);
  }
  // Open boundaries double each axis, and a short row is padded after that.
  if (problem.has(Material::open) && grid.dimensions == 3 && grid.cells[0] < 4)
    most = std::max(most, product({8, 2 * grid.cells[1], 2 * grid.cells[2]}));
  return most;
}

/// The limits that a deck can also exceed. A grid that is too large is replaced by one cell, so that
/// `prepare` can continue and find the other errors.
void check_grid_limits(Problem& problem, Findings& findings) {
  Grid& grid = problem.grid;
  if (most_points(problem) >= 0x1p31) {
    findings.error(
        "grid.cells",
        "a grid has fewer than 2³¹ nodes, including the extra nodes behind its walls. Use fewer cells.");
    grid.cells = {1, 1, 1};
  }
  for (int axis = 0; axis < grid.dimensions && findings.is_valid("grid"); ++axis) {
    findings.require(std::abs(grid.lower[axis]) <= 1e12 * grid.spacing(axis), "grid.lower",
                     "the box is too far from the origin for its cells to be told apart. Move it closer.");
  }
}

void check_distribution(const Distribution& own, const std::string& key, Findings& findings) {
  findings.require(own.kappa == 0 || (own.kappa > 1.5 && !own.formula), key,
                   "give a kappa above 1.5 or a formula, but not both.");
  findings.require(!own.formula || own.is_tabulated(0) || own.is_tabulated(1) || own.is_tabulated(2), key,
                   "the formula of a distribution needs a range of velocities.");
}

void check_numbers(const Problem& problem, Findings& findings) {
  const Grid& grid = problem.grid;
  findings.require(grid.dimensions >= 1 && grid.dimensions <= 3, "grid.cells",
                   "a grid has 1, 2 or 3 dimensions.");
  for (int axis = 0; axis < 3; ++axis) {
    const bool used = axis < grid.dimensions;
    findings.require(used ? grid.cells[axis] >= 2 : grid.cells[axis] == 1, "grid.cells",
                     "each axis of the grid has 2 cells or more, and each other axis has 1 cell.");
    findings.require(used ? is_positive(grid.size[axis]) : grid.size[axis] == 1, "grid.size",
                     "each axis of the grid has a length above 0, and each other axis has the length 1.");
  }
  findings.require(
      !grid.is_round() ||
          (grid.lower[0] >= 0 && grid.dimensions <= (grid.geometry == Geometry::spherical ? 1 : 2)),
      "grid.geometry", "a round grid has r ≥ 0. Only a cylindrical grid can have a second axis, z.");
  findings.require(is_positive(problem.time_step), "time.step", "it must be above 0.");
  findings.require(problem.steps >= 0, "time.steps", "it must be 0 or more.");
  findings.require(problem.numerics.shape >= 1 && problem.numerics.shape <= 3, "numerics.shape",
                   "it must be 1 to 3.");
  findings.require(problem.numerics.smoothing >= 0, "numerics.smoothing", "it must be 0 or more.");
  for (const Species& species : problem.species) {
    findings.require(is_positive(species.mass), species.key(), "the mass must be above 0.");
    findings.require(species.subcycle >= 1, species.key(), "the subcycle must be 1 or more.");
    findings.require(is_positive(species.per_cell) != is_positive(species.weight), species.key(),
                     "give either 'per_cell' or 'weight'.");
    findings.require(
        species.listed_weights.empty() || (species.listed_weights.size() == species.listed.size() &&
                                           std::ranges::all_of(species.listed_weights, is_positive)),
        species.key(), "give a weight above 0 for each listed particle, or for none.");
    check_distribution(species.distribution, species.key(), findings);
    findings.require(species.min_count >= 0 && species.max_count >= 0, species.key(),
                     "a limit of the count must be 0 or more.");
  }
  for (const Fluid& fluid : problem.fluids) {
    findings.require(
        is_positive(fluid.mass) && is_positive(fluid.density) && is_positive(fluid.temperature) &&
            fluid.polytropic_index >= 1,
        fluid.key(),
        "give a mass, a density and a temperature above 0, and a polytropic index of 1 or more.");
  }
  for (const Gas& gas : problem.gases) {
    findings.require(is_positive(gas.mass) && (!gas.temperature.is_constant() || gas.temperature({}) >= 0),
                     gas.key(), "give a mass above 0, and a temperature of 0 or more.");
    const GasEvolution evolution = gas.evolution.value_or(GasEvolution{});
    findings.require(evolution.diffusion >= 0 && evolution.lifetime >= 0 && evolution.acceleration >= 1,
                     gas.key(),
                     "give a diffusion and a lifetime of 0 or more, and an acceleration of 1 or more.");
  }
}

/// A name is the key of a stream of random numbers, and of the columns and arrays of the output.
template <class T>
void check_names(const std::vector<T>& list, Findings& findings) {
  std::set<std::string> names;
  for (const T& one : list)
    findings.require(names.insert(one.name).second, one.key(),
                     "another one has the same name. Give each its own.");
}

void check_surfaces(const Problem& problem, Findings& findings) {
  const std::vector<Surface>& surfaces = problem.surfaces;
  findings.require(
      !problem.grid.is_round() || (!surfaces.empty() && surfaces[0].side == 0 &&
                                   (!problem.grid.has_axis() || surfaces[0].material == Material::symmetry)),
      "boundary", "a round grid has a wall at each end of r. The wall at r = 0 is a symmetry plane.");
  for (int i = 0; i < std::ssize(surfaces); ++i) {
    const Surface& surface = surfaces[i];
    findings.require(
        (surface.particle_boundaries.empty() ||
         surface.particle_boundaries.size() == problem.species.size()) &&
            (surface.fluid_boundaries.empty() || surface.fluid_boundaries.size() == problem.fluids.size()),
        surface.key(), "give one particle boundary for each species, or none.");
    const bool fits =
        surface.is_conductor() || surface.is_object() == (surface.material == Material::dielectric);
    findings.require(fits, surface.key(),
                     "only an object is a dielectric, and only a wall is open, ambient or a symmetry plane.");
    findings.require(is_positive(surface.permittivity), surface.key(), "the permittivity must be above 0.");
    findings.require(!surface.is_object() || surface.circuit.drive_type != DriveType::sensed, surface.key(),
                     "only a wall can hold the potential of a plane.");
    if (surface.is_object()) continue;
    const bool paired = is_index(i ^ 1, surfaces) && surfaces[i ^ 1].side == (surface.side ^ 1);
    const bool ordered = i == 0 || (!surfaces[i - 1].is_object() && surfaces[i - 1].side < surface.side);
    findings.require(
        paired && ordered && surface.side < 2 * problem.grid.dimensions, "boundary",
        "an axis has two walls or none. List the walls in the order of their sides, before the objects.");
  }
}

void check_references(const Problem& problem, Findings& findings) {
  const auto require = [&](bool condition, const std::string& key) {
    findings.require(condition, key, "it refers to a species, a surface or a gas that the problem lacks.");
  };
  const auto is_species = [&](int index) { return is_index(index, problem.species); };
  const auto is_surface_or_none = [&](int index) { return index == -1 || is_index(index, problem.surfaces); };
  for (const Source& source : problem.sources) {
    require(is_surface_or_none(source.surface) && are_indices(source.balances, problem.surfaces) &&
                !source.products.empty() &&
                std::ranges::all_of(source.products, is_species, &Source::Product::species),
            source.key());
    for (const Source::Product& product : source.products)
      check_distribution(product.distribution, source.key(), findings);
  }
  for (const BeamOutput& beam : problem.output.history.beams)
    require(is_species(beam.species) && beam.axis >= 0 && beam.axis < problem.grid.dimensions,
            "output.history.beams");
  for (const Emission& emission : problem.emissions) {
    require(is_species(emission.species) && (emission.emits == -1 || is_species(emission.emits)) &&
                are_indices(emission.surfaces, problem.surfaces),
            emission.key());
  }
  for (const Collisions& collisions : problem.collisions) {
    require(is_species(collisions.species) && is_index(collisions.gas, problem.gases), collisions.key());
    findings.require(!collisions.processes.empty(), collisions.key(), "there is no process.");
    for (const Process& process : collisions.processes) {
      require(are_indices(process.created(), problem.species) && are_substances(process.feeds, problem),
              collisions.key());
      findings.require(process.sharing.rule != EnergySharing::Rule::opal || process.sharing.opal_energy > 0,
                       collisions.key(), "Opal's rule needs an energy above 0.");
      findings.require(is_curve(process.cross_section), collisions.key(),
                       "a cross section needs one value for each energy, in rising order of energy.");
    }
  }
  for (const HistogramOutput& histogram : problem.output.histograms)
    require(!histogram.species.empty() && are_indices(histogram.species, problem.species) &&
                is_surface_or_none(histogram.surface),
            histogram.key());
  for (const ImpactOutput& impacts : problem.output.impacts)
    require(is_species(impacts.species) && is_index(impacts.surface, problem.surfaces), impacts.key());
  if (problem.output.tracks)
    require(are_indices(problem.output.tracks->species, problem.species), "output.tracks");
}

void check_pairs(const Problem& problem, Findings& findings) {
  for (const Reaction& one : problem.reactions) {
    findings.require(are_substances(one.reactants, problem) && are_substances(one.products, problem) &&
                         one.reactants[0].is_gas == one.reactants[1].is_gas && one.every >= 0,
                     one.key(), "name two species or two gases of the problem, and products that it has.");
    findings.require(is_positive(one.rate) ? one.cross_section.values.empty()
                                           : !one.is_of_gases() && is_curve(one.cross_section),
                     one.key(), "give either a rate coefficient, or a cross section for two species.");
  }
  for (const CoulombCollisions& one : problem.coulomb) {
    findings.require(are_indices({one.species[0], one.species[1]}, problem.species) && one.every >= 1 &&
                         one.logarithm >= 0,
                     one.key(),
                     "name species of the problem, an interval of 1 or more, and a logarithm of 0 or more.");
  }
}

void check_schedules(const Output& output, Findings& findings) {
  const auto check = [&](const TimeAverage& series, const std::string& key) {
    findings.require(std::min({series.schedule.every, series.average, series.stride}) >= 1, key,
                     "'every', 'average' and 'stride' must be 1 or more.");
  };
  check({output.history.schedule}, "output.history");
  if (output.particles) check({output.particles->schedule}, "output.particles");
  if (output.tracks) check({output.tracks->schedule}, "output.tracks");
  for (const FieldOutput& fields : output.fields) {
    check(fields, fields.key());
    const PhaseMap map = fields.map.value_or(PhaseMap{});
    findings.require(map.phases >= 1 && map.period >= 1 && map.period % map.phases == 0, fields.key(),
                     "the number of phases must divide the steps of the period.");
  }
  for (const HistogramOutput& histogram : output.histograms) {
    check(histogram, histogram.key());
    const auto has_bins = [](const HistogramAxis& axis) {
      return axis.bins >= 1 && std::isnan(axis.low) == std::isnan(axis.high);
    };
    findings.require(
        !histogram.axes.empty() && histogram.axes.size() <= 3 &&
            std::ranges::all_of(histogram.axes, has_bins),
        histogram.key(),
        "give one, two or three axes, each with 1 bin or more, and with both ends of its range or none.");
  }
}

}  // namespace

bool check_inputs(Problem& problem, Findings& findings) {
  const std::size_t known = findings.all().size();
  check_numbers(problem, findings);
  check_names(problem.species, findings);
  check_names(problem.fluids, findings);
  check_names(problem.sources, findings);
  check_names(problem.emissions, findings);
  check_names(problem.collisions, findings);
  check_names(problem.gases, findings);
  check_names(problem.reactions, findings);
  check_names(problem.coulomb, findings);
  check_surfaces(problem, findings);
  check_references(problem, findings);
  check_pairs(problem, findings);
  check_schedules(problem.output, findings);
  if (findings.all().size() > known) return false;
  check_grid_limits(problem, findings);
  findings.require(problem.surfaces.size() <= std::numeric_limits<std::uint16_t>::max(), "object",
                   "there are too many. Join those of one potential with ||.");
  return true;
}

}  // namespace tonks

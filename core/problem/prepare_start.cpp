// Gives a problem the state of another run, and names what cannot be carried over.
#include <fmt/format.h>

#include <utility>

#include "core/grid/embedded_boundary.hpp"
#include "core/grid/lattice.hpp"
#include "core/grid/metric.hpp"
#include "core/problem/estimates.hpp"
#include "core/problem/steps.hpp"

namespace tonks {
namespace {

constexpr const char* kStartKey = "start.from";

template <class List>
auto* find_named(List& list, const std::string& name) {
  const auto found = std::ranges::find_if(list, [&](const auto& one) { return one.name == name; });
  return found != list.end() ? &*found : nullptr;
}

void note_given_values(Problem& problem) {
  for (const Surface& surface : problem.surfaces) {
    if (surface.circuit.elastance > 0)
      problem.given_values[surface.key()] = surface.circuit.capacitor_voltage;
  }
  for (const Gas& gas : problem.gases) {
    if (gas.evolution)
      problem.given_values[gas.key()] =
          estimate_species(problem.grid, {.mass = 1, .density = gas.density}).estimates.peak_density;
  }
  for (const Control& control : problem.controls)
    problem.given_values["constants." + control.constant] = control.first;
}

/// Whether both decks give an initial value, and differ in it. The state of the other run must not hide that.
bool is_given_anew(const Problem& problem, const StartState& start, const std::string& key) {
  if (!problem.given_values.contains(key) || !start.given_values.contains(key)) return false;
  return std::abs(problem.given_values.at(key) - start.given_values.at(key)) >
         0.01 * std::abs(start.given_values.at(key));
}

void carry_species(Problem& problem, const StartState& start, Findings& findings) {
  for (const StartState::OfSpecies& old : start.species) {
    if (find_named(problem.species, old.name) == nullptr && !old.particles.empty())
      findings.warn(kStartKey,
                    fmt::format("this deck has no species '{}', so its particles are left out.", old.name));
  }
  for (Species& species : problem.species) {
    const StartState::OfSpecies* old = find_named(start.species, species.name);
    if (old == nullptr || std::abs(old->charge - species.charge) > 1e-3 * std::abs(species.charge)) {
      findings.warn(kStartKey, fmt::format("that run has no species '{}'{}, so it starts as this deck says.",
                                           species.name, old != nullptr ? " of this charge" : ""));
      continue;
    }
    if (std::abs(old->mass / species.mass - 1) > 1e-3)
      findings.warn(
          kStartKey,
          fmt::format("'{}' had another mass. The particles keep their energies, and not their speeds.",
                      species.name));
    if (old->particles.empty() && species.count > 0)
      findings.warn(
          kStartKey,
          fmt::format(
              "that run has no particle of '{}' left. If its discharge has gone out, this run cannot ignite.",
              species.name));
    carry_particles(problem, *old, species, findings);
  }
}

void carry_circuits(Problem& problem, const StartState& start, Findings& findings) {
  for (const auto& [name, old] : start.conductors) {
    Surface* surface = find_named(problem.surfaces, name);
    const Circuit own = surface != nullptr ? surface->circuit : Circuit{};
    const bool holds_charge = own.drive_type == DriveType::series || own.drive_type == DriveType::current;
    if ((old.elastance > 0 && own.elastance == 0) || (old.drive_type == DriveType::current && !holds_charge))
      findings.warn(kStartKey,
                    fmt::format("'{}' no longer {}, so its bias is not carried over.", name,
                                old.elastance > 0 ? "has a capacitor" : "floats or has a current source"));
    if (!holds_charge) continue;
    surface->circuit.charge = old.charge;
    if (own.inductance > 0) surface->circuit.current = old.current;
    if (own.elastance > 0 && old.elastance > 0 && !is_given_anew(problem, start, surface->key()))
      surface->circuit.capacitor_voltage = old.capacitor_voltage;
  }
}

/// The nodes on the skin of an object that lie within `reach` of a place, each with its linear weight.
std::vector<std::pair<int, double>> skin_near(const Problem& problem, int object, const SpacetimePoint& place,
                                              const std::array<double, 3>& reach) {
  const Grid& grid = problem.grid;
  const Extent nodes = grid.nodes();
  Index3 first{};
  Extent near;
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    first[axis] = static_cast<int>(std::ceil(grid.in_cells(axis, place[axis] - reach[axis])));
    near.points[axis] = static_cast<int>(2 * reach[axis] / grid.spacing(axis)) + 1;
  }
  std::vector<std::pair<int, double>> found;
  for (int k = 0; k < near.count(); ++k) {
    Index3 node = near.point(k);
    double weight = 1;
    for (int axis = 0; axis < grid.dimensions; ++axis) {
      node[axis] += first[axis];
      weight *= std::max(
          1 - std::abs(grid.lower[axis] + node[axis] * grid.spacing(axis) - place[axis]) / reach[axis], 0.0);
      const int inside = (node[axis] % nodes.points[axis] + nodes.points[axis]) % nodes.points[axis];
      if (inside != std::exchange(node[axis], inside) && grid.bounded[axis]) weight = 0;
    }
    if (weight > 1e-9 && problem.embedded_boundary->skin[nodes.index(node)] == object + 1)
      found.emplace_back(nodes.index(node), weight * Metric(grid).volume_fraction(node));
  }
  return found;
}

/// Spreads the charge of an old node over the new nodes within one old or new cell. On the same grid, this is
/// the same node. Returns false if the surface is not there.
bool carry_node_charge(Problem& problem, int object, const Grid& old, const std::pair<int, double>& charge) {
  const SpacetimePoint place = spacetime_point(old, point_of(old.nodes().point(charge.first)), 0);
  for (const double cells : {1.0, 2.0}) {
    const auto reach = make_vec<3>(
        [&](int axis) { return cells * std::max(old.spacing(axis), problem.grid.spacing(axis)); });
    const std::vector<std::pair<int, double>> nodes = skin_near(problem, object, place, reach.component);
    double sum = 0;
    for (const auto& node : nodes) sum += node.second;
    for (const auto& [node, weight] : nodes)
      problem.surfaces[object].surface_charge.emplace_back(node, charge.second * (weight / sum));
    if (!nodes.empty()) return true;
  }
  return false;
}

void carry_surface_charge(Problem& problem, const StartState& start, Findings& findings) {
  for (const StartState::OfDielectric& old : start.dielectrics) {
    const Surface* surface = find_named(problem.surfaces, old.name);
    const bool is_there = surface != nullptr && surface->material == Material::dielectric;
    i64 lost = 0;
    for (const auto& charge : old.surface_charge)
      lost += is_there && carry_node_charge(problem, static_cast<int>(surface - problem.surfaces.data()),
                                            start.grid, charge)
                  ? 0
                  : 1;
    if (lost > 0)
      findings.warn(kStartKey, fmt::format("the dielectric '{}' {}, so {} its surface charge is left out.",
                                           old.name, is_there ? "has moved" : "is missing",
                                           lost < std::ssize(old.surface_charge) ? "a part of" : "all"));
  }
}

/// Interpolates linearly between the nodes of a grid.
Formula profile_of(const Grid& grid, const std::vector<double>& values, double factor) {
  const Extent closed = grid.closed_nodes();
  std::vector<double> densities(closed.count());
  for (int i = 0; i < closed.count(); ++i) {
    Index3 node = closed.point(i);
    for (int axis = 0; axis < 3; ++axis) node[axis] %= grid.nodes().points[axis];
    densities[i] = factor * std::max(values[grid.nodes().index(node)], 0.0);
  }
  return interpolated(grid, closed, std::move(densities));
}

void carry_gases(Problem& problem, const StartState& start, Findings& findings) {
  for (const auto& [name, density] : start.gases) {
    Gas* gas = find_named(problem.gases, name);
    if (gas == nullptr || !gas->evolution) {
      findings.warn(kStartKey,
                    fmt::format("this deck has no evolving gas '{}', so its density is left out.", name));
      continue;
    }
    const double given = problem.given_values.at(gas->key());
    const double before = start.given_values.at(gas->key());
    const bool is_scaled = is_given_anew(problem, start, gas->key()) && given > 0;
    if (is_scaled && before == 0) continue;
    gas->density = profile_of(start.grid, density, is_scaled ? given / before : 1);
  }
}

void carry_controls(Problem& problem, const StartState& start, Findings& findings) {
  for (const Control& old : start.controls) {
    const auto own = std::ranges::find(problem.controls, old.constant, &Control::constant);
    if (own == problem.controls.end()) {
      findings.warn(kStartKey,
                    fmt::format("that run had adjusted '{}' to {:.6g}. This run uses the value of its deck.",
                                old.constant, old.first));
    } else if (own->low < own->high && !is_given_anew(problem, start, "constants." + old.constant)) {
      *own->value = own->first = std::clamp(old.first, own->low, own->high);
      const bool same_scale = own->is_logarithmic() ? old.low * own->low > 0 && old.is_logarithmic()
                                                    : own->low == old.low && own->high == old.high;
      if (own->hold == old.hold && same_scale && old.response.slope != 0 &&
          (old.response.is_relative == 0 || own->target * old.target > 0))
        own->response = old.response;
    }
  }
}

}  // namespace

void prepare_start(Problem& problem, Findings& findings) {
  const std::shared_ptr<const StartState> start = std::exchange(problem.start, nullptr);
  if (findings.has_errors()) return;
  note_given_values(problem);
  if (!start) return;
  if (start->grid.geometry != problem.grid.geometry || start->grid.dimensions != problem.grid.dimensions)
    return findings.error(
        kStartKey,
        fmt::format("that run has a {} grid in {}D. A run can start only from the same kind of grid.",
                    name_in(kGeometryNames, start->grid.geometry), start->grid.dimensions));
  for (int axis = 0; axis < problem.grid.dimensions; ++axis) {
    const double slack = 1e-3 * problem.grid.spacing(axis);
    if (problem.grid.coordinate(axis, 0) < start->grid.coordinate(axis, 0) - slack ||
        problem.grid.coordinate(axis, 1) > start->grid.coordinate(axis, 1) + slack)
      findings.warn(
          kStartKey,
          fmt::format("the box reaches beyond that of the other run along {}. The new part starts empty.",
                      axis_name(problem.grid, axis)));
  }
  Fields& fields = problem.fields;
  fields.is_background_carried =
      fields.neutralizing_background && start->has_background && !problem.surfaces.empty();
  if (fields.is_background_carried) fields.background_charge_density = start->background;
  carry_species(problem, *start, findings);
  carry_circuits(problem, *start, findings);
  carry_surface_charge(problem, *start, findings);
  carry_gases(problem, *start, findings);
  carry_controls(problem, *start, findings);
  for (const Source& source : problem.sources) {
    if (!source.listed.empty() && problem.time_origin != 0)
      findings.warn(source.rate_key(),
                    "its times count from the beginning of this run, and not of the run of start.from.");
  }
}

}  // namespace tonks

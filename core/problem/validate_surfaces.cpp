// Checks the boundary conditions of the field.
#include <fmt/format.h>

#include "core/grid/crossings.hpp"
#include "core/problem/estimates.hpp"
#include "core/problem/place_text.hpp"
#include "core/problem/steps.hpp"

namespace tonks {
namespace {

void validate_circuits(const Problem& problem, Findings& findings) {
  for (const Surface& surface : problem.surfaces) {
    if (!surface.has_circuit() || !surface.drive.varies_in_space()) continue;
    findings.error(surface.drive_key(), fmt::format("{}, so this cannot vary with position. Use t alone.",
                                                    surface.circuit.drive_type == DriveType::current
                                                        ? "the current goes to the whole conductor"
                                                    : surface.circuit.drive_type == DriveType::sensed
                                                        ? "it is the mean of a plane"
                                                        : "a conductor on a circuit has one potential"));
  }
}

/// Whether most of a plane lies in conducting objects, or in cells that they cut. φ is not linear there.
bool is_at_conductor(const Problem& problem, int axis, double coordinate) {
  if (!problem.embedded_boundary) return false;
  const Extent nodes = problem.grid.nodes();
  Extent layer = nodes;
  layer.points[axis] = 1;
  const auto is_conductor = [&](int k, double along) {
    const int owner = problem.embedded_boundary
                          ->owner[nodes.index(layer.point(k)) + static_cast<int>(along) * nodes.stride(axis)];
    return owner > 0 && problem.surfaces[owner - 1].is_conductor();
  };
  const double position = problem.grid.in_cells(axis, coordinate);
  i64 count = 0;
  for (int k = 0; k < layer.count(); ++k)
    count += is_conductor(k, position + 1e-9) || is_conductor(k, std::ceil(position - 1e-9)) ? 1 : 0;
  return 2 * count > layer.count();
}

void validate_sensed_plane(const Problem& problem, const Surface& wall, Findings& findings) {
  const std::string key = wall.key() + ".potential_at";
  if (wall.circuit.drive_type != DriveType::sensed || !findings.is_valid(key)) return;
  const int axis = wall.side / 2;
  const double low = problem.grid.coordinate(axis, 0);
  const double high = problem.grid.coordinate(axis, 1);
  const Surface& opposite = *std::ranges::find(problem.surfaces, wall.side ^ 1, &Surface::side);
  if (!(wall.sensed_at > low && wall.sensed_at < high)) {
    findings.error(key, fmt::format("the plane must lie between the walls, at {:.4g} m < {} < {:.4g} m.", low,
                                    axis_name(problem.grid, axis), high));
  } else if (is_at_conductor(problem, axis, wall.sensed_at)) {
    findings.error(
        key,
        "most of the plane lies in a conductor, or in the cell next to one. Move the plane away from it.");
  } else if (wall.side % 2 == 1 && opposite.circuit.drive_type == DriveType::sensed &&
             opposite.sensed_at == wall.sensed_at) {
    findings.error(key, fmt::format("{} holds the same plane. Choose another plane.", opposite.name));
  }
}

/// The solver for open space needs plain vacuum on the sides.
void validate_clearance(const Problem& problem, Findings& findings) {
  const Grid& grid = problem.grid;
  const std::vector<std::uint16_t>& owner = problem.embedded_boundary->owner;
  for (int i = 0; i < std::ssize(owner); ++i) {
    for (int axis = 0; owner[i] != 0 && axis < grid.dimensions; ++axis) {
      const int at = grid.nodes().point(i)[axis];
      if (std::min(at, grid.cells[axis] - at) >= 3) continue;
      return findings.error(
          problem.surfaces[owner[i] - 1].key() + ".inside",
          fmt::format("it is closer than three cells to the open side {}. Make the box larger.",
                      side_name(grid, 2 * axis + (at < 3 ? 0 : 1))));
    }
  }
}

void validate_open_sides(const Problem& problem, Findings& findings) {
  const auto open = std::ranges::find(problem.surfaces, Material::open, &Surface::material);
  if (open == problem.surfaces.end() || problem.grid.is_round() || !findings.is_valid("boundary")) return;
  const std::string key = open->key() + ".field";
  findings.require(
      std::ranges::count(problem.surfaces, Material::open, &Surface::material) == 2 * problem.grid.dimensions,
      key,
      "open space is on all sides or on none. Make every side \"open\", or this one a conductor far away.");
  findings.require(problem.object_conditions().empty() || problem.grid.dimensions > 1, key,
                   "in 1D, the potential of open space grows without limit, so it takes no objects. Make a "
                   "side a conductor.");
  if (problem.embedded_boundary && findings.is_valid(key)) validate_clearance(problem, findings);
  findings.require(std::ldexp(problem.grid.nodes().count(), problem.grid.dimensions) < 0x1p31, key,
                   "open space doubles the grid, to 2³¹ nodes or more. Use fewer cells.");
}

void validate_thickness(const Problem& problem, Findings& findings) {
  const auto part = find_unresolved_part(problem.grid, problem.surfaces, problem.embedded_boundary->owner);
  if (!part) return;
  findings.warn(problem.surfaces[part->object].key() + ".inside",
                fmt::format("at {} it slips between the nodes, so neither the field nor the particles see "
                            "that part. Make it thicker, or use more cells.",
                            place_text(problem.grid, spacetime_point(problem.grid, part->point, 0))));
}

/// A node cannot have the fields of both sides of a sheet, and a cathode needs the field of its own side.
void validate_cathode(const Problem& problem, const Source& source, Findings& findings) {
  if (source.surface < 0 || !problem.surfaces[source.surface].is_object()) return;
  const EmbeddedBoundary& boundary = *problem.embedded_boundary;
  i64 nodes = 0;
  i64 thin = 0;
  for (int i = 0; i < std::ssize(boundary.skin); ++i) {
    if (boundary.skin[i] != source.surface + 1) continue;
    ++nodes;
    thin += is_on_sheet(problem.grid, boundary, problem.grid.nodes().point(i)) ? 1 : 0;
  }
  if (nodes == 1 && problem.grid.is_round() && problem.grid.dimensions == 2) {
    return findings.warn(
        source.key() + ".wall",
        fmt::format("'{}' covers only one node, so its area and its current can be wrong by a "
                    "large factor. Use more cells.",
                    problem.surfaces[source.surface].name));
  }
  if (2 * thin <= nodes || !problem.fields.self_consistent) return;
  findings.warn(
      source.key() + ".wall",
      fmt::format("'{}' is only one node thick, so a current that space charge limits comes out too low. "
                  "Make it two cells thick or more.",
                  problem.surfaces[source.surface].name));
}

void validate_drive(const Problem& problem, int index, Findings& findings) {
  const Surface& surface = problem.surfaces[index];
  if (surface.drive.is_constant()) return;
  const std::vector<int> nodes =
      nodes_of(problem.grid, problem.surfaces, problem.embedded_boundary.get(), index);
  if (nodes.empty()) return;
  const auto place = [&](int node) {
    return spacetime_point(problem.grid, point_of(problem.grid.nodes().point(node)), 0);
  };
  const auto bad =
      std::ranges::find_if(nodes, [&](int node) { return !std::isfinite(surface.drive(place(node))); });
  // The time dependence is checked on one node. A node with an invalid value is chosen, if there is any.
  const SpacetimePoint where = place(bad != nodes.end() ? *bad : nodes[nodes.size() / 3]);
  if (bad != nodes.end() && surface.drive.varies_in_space()) {
    return findings.error(surface.drive_key(),
                          fmt::format("the formula is not a finite number at {}. Guard it with a ? b : c.",
                                      place_text(problem.grid, where)));
  }
  ExternalField waveform{{surface.drive.with(0, where[0]).with(1, where[1]).with(2, where[2])}};
  waveform.estimate = estimate_field(problem, waveform);
  validate_formula(problem, waveform, surface.drive_key(), findings);
}

/// Without a Dirichlet node, the potential is known only up to a constant.
void validate_reference(const Problem& problem, Findings& findings) {
  if (problem.has(Material::open) || !problem.robin_terms.empty() || !problem.fluids.empty() ||
      (!problem.fields.self_consistent && !problem.has(Material::conductor)))
    return;
  for (int index = 0; index < std::ssize(problem.surfaces); ++index) {
    const Surface& surface = problem.surfaces[index];
    if (surface.is_conductor() && !surface.has_circuit() &&
        !nodes_of(problem.grid, problem.surfaces, problem.embedded_boundary.get(), index).empty())
      return;
  }
  findings.error(problem.surfaces[problem.grid.has_axis() ? 1 : 0].key(),
                 "the potential has no reference, as no conductor is held at one. Make a side or an object a "
                 "conductor with a 'potential' and no circuit.");
}

void validate_corners(const Problem& problem, Findings& findings) {
  for (const Surface& wall : problem.surfaces) {
    const auto meets = [&](const Surface& other) {
      return !other.is_object() && other.is_conductor() && other.side / 2 != wall.side / 2;
    };
    if (wall.is_object() || !wall.has_circuit() || wall.circuit.drive_type == DriveType::sensed ||
        std::ranges::none_of(problem.surfaces, meets))
      continue;
    findings.warn(
        wall.key(),
        "a gap of one cell separates it from the walls beside it, so its capacitance changes with the grid. "
        "For a gap of your own, make it an [object.NAME].");
  }
}

}  // namespace

void validate_surfaces(const Problem& problem, Findings& findings) {
  validate_circuits(problem, findings);
  validate_open_sides(problem, findings);
  if (problem.surfaces.empty() || !findings.are_valid({"grid", "boundary", "object"})) return;
  if (problem.embedded_boundary) validate_thickness(problem, findings);
  for (const Surface& surface : problem.surfaces) validate_sensed_plane(problem, surface, findings);
  for (int index = 0; findings.is_valid("time") && index < std::ssize(problem.surfaces); ++index)
    validate_drive(problem, index, findings);
  for (const Source& source : problem.sources) {
    if (problem.embedded_boundary) validate_cathode(problem, source, findings);
  }
  if (findings.is_valid("species")) validate_reference(problem, findings);
  validate_corners(problem, findings);
}

}  // namespace tonks

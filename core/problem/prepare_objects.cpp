#include <fmt/format.h>

#include "core/base/formula_algebra.hpp"
#include "core/grid/embedded_boundary.hpp"
#include "core/grid/lattice.hpp"
#include "core/problem/place_text.hpp"
#include "core/problem/steps.hpp"

namespace tonks {
namespace {

/// Two conductors must not share a node, because the node would have two potentials.
void check_conductor_node(const Problem& problem, int index, const Index3& node, int owner,
                          Findings& findings) {
  const Grid& grid = problem.grid;
  const Surface& object = problem.surfaces[index];
  if (owner != index) {
    findings.error(
        object.key() + ".inside",
        fmt::format("it overlaps the conductor '{}' at {}. Part them, or join their formulas with ||.",
                    problem.surfaces[owner].name,
                    place_text(grid, spacetime_point(grid, point_of(node), 0))));
  }
  for (const Surface& wall : problem.surfaces) {
    if (wall.is_object() || !wall.is_conductor() ||
        node[wall.side / 2] != wall.side % 2 * grid.cells[wall.side / 2])
      continue;
    if (!object.has_circuit() && !wall.has_circuit()) continue;
    findings.error(
        object.key() + ".inside",
        fmt::format("it touches the wall {}, which would short {}. Leave a gap.", wall.name,
                    wall.circuit.drive_type == DriveType::sensed ? "the source of its potential_at"
                                                                 : "a circuit or a floating conductor"));
  }
}

void check_object(const Problem& problem, int index, const std::vector<std::uint16_t>& owner,
                  Findings& findings) {
  const Grid& grid = problem.grid;
  const Surface& object = problem.surfaces[index];
  const std::string key = object.key() + ".inside";
  bool covers = false;
  for (int i = 0; i < std::ssize(owner); ++i) {
    if (owner[i] == 0) continue;
    const Index3 node = grid.nodes().point(i);
    const SpacetimePoint where = spacetime_point(grid, point_of(node), 0);
    const double value = object.shape_at(where);
    if (value != 0 && value != 1) {
      findings.error(key,
                     fmt::format("this is {:.3g} at {}, and not true or false. Write a comparison, such as "
                                 "\"x^2 + y^2 < r^2\".",
                                 value, place_text(grid, where)));
    }
    covers = covers || owner[i] == index + 1;
    if (value == 1 && object.is_conductor())
      check_conductor_node(problem, index, node, owner[i] - 1, findings);
    if (!findings.is_valid(key)) return;
  }
  if (object.solid && (!covers || std::ranges::count(owner, index + 1) == std::ssize(owner)))
    findings.error(
        key, (covers ? "it fills the whole box. " : "it covers no node of the grid. ") + object.solid->hint);
  if (object.solid && !object.solid->warning.empty()) findings.warn(key, object.solid->warning);
  findings.require(
      covers, key,
      "it covers no node of the grid, or other objects cover them all. Make it larger, or use more cells.");
}

/// The condition ψ < 0 on the level set of all objects. A device can evaluate it.
Formula inside_level_set(const Grid& grid, const EmbeddedBoundary& boundary) {
  const Extent closed = grid.closed_nodes();
  std::vector<double> values(closed.count());
  for (int i = 0; i < closed.count(); ++i) {
    Index3 node = closed.point(i);
    for (int axis = 0; axis < 3; ++axis) node[axis] %= grid.nodes().points[axis];
    values[i] = boundary.level_set[grid.nodes().index(node)];
  }
  return combine(Operation::less, interpolated(grid, closed, std::move(values)), Formula(0));
}

}  // namespace

void prepare_objects(Problem& problem, Findings& findings) {
  if (problem.object_conditions().empty() || !findings.are_valid({"grid", "boundary", "object"})) return;
  std::vector<std::uint16_t> owner = find_owners(problem.grid, problem.surfaces);
  for (int index = 0; index < std::ssize(problem.surfaces); ++index) {
    if (problem.surfaces[index].is_object()) check_object(problem, index, owner, findings);
  }
  if (!findings.is_valid("object")) {  // an invalid object must not also cause errors about empty species
    for (Surface& surface : problem.surfaces) surface.inside = {};
    return;
  }
  problem.embedded_boundary = std::make_shared<EmbeddedBoundary>(
      make_embedded_boundary(problem.grid, problem.surfaces, std::move(owner), problem.numerics.shape));
  Formula inside;
  for (Surface& surface : problem.surfaces) {
    if (!surface.solid) continue;
    if (inside.is_constant()) inside = inside_level_set(problem.grid, *problem.embedded_boundary);
    surface.inside = inside;
  }
}

}  // namespace tonks

#include <fmt/format.h>

#include "core/grid/embedded_boundary.hpp"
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
    const double value = object.inside(where);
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
  findings.require(
      covers, key,
      "it covers no node of the grid, or other objects cover them all. Make it larger, or use more cells.");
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
}

}  // namespace tonks

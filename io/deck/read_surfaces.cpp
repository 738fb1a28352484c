#include <fmt/format.h>

#include "io/deck/parts.hpp"
#include "io/deck/spelling.hpp"
#include "io/text/strings.hpp"

namespace tonks {
namespace {

void read_circuit(const Section& section, Surface& surface) {
  if (section["floating"].boolean()) {
    section.exclude("floating", {"potential", "resistance", "inductance", "capacitance", "current"},
                    "the conductor floats");
    surface.circuit.drive_type = DriveType::current;
    return;
  }
  section.drop_if_overridden("current", "potential");
  if (section.has("current")) {
    section.exclude("current", {"potential", "resistance", "inductance", "capacitance"},
                    "a current source passes its current through anything");
    surface.circuit.drive_type = DriveType::current;
    surface.drive = section["current"].formula();
    return;
  }
  const auto optional = [&](const char* key) { return section.has(key) ? section[key].real() : 0; };
  const double capacitance = optional("capacitance");
  const Circuit series{.drive_type = DriveType::series,
                       .resistance = optional("resistance"),
                       .inductance = optional("inductance"),
                       .elastance = capacitance > 0 ? 1 / capacitance : 0};
  if (series.resistance + series.inductance + series.elastance > 0) surface.circuit = series;
  surface.drive = section["potential"].formula();
}

void read_electrical(const Section& section, const std::string& cause, const char* what, Surface& surface) {
  if (surface.is_conductor()) return read_circuit(section, surface);
  section.exclude(cause, {"potential", "floating", "resistance", "inductance", "capacitance", "current"},
                  fmt::format("{} is no conductor", what));
}

void read_sensed_plane(const Section& section, Surface& wall) {
  if (!section.has("potential_at")) return;
  if (!wall.is_conductor()) return section.exclude("field", {"potential_at"}, "the side is no conductor");
  if (wall.has_circuit())
    return section.forbid({"potential_at"}, "the wall floats, or has a circuit or a current source");
  wall.circuit.drive_type = DriveType::sensed;
  wall.sensed_at = section["potential_at"].real();
}

void read_walls(const Section& top, Problem& problem) {
  const Grid& grid = problem.grid;
  const std::vector<std::string> sides(kSideNames.begin(), kSideNames.end());
  const std::vector<std::string> given = top.names_in("boundary");
  for (const std::string& name : given) {
    if (std::count(sides.begin(), sides.end(), name) > 0) continue;
    top.table("boundary")
        .fail(name, fmt::format("there is no such side. {} A body in the box is an [object.NAME].",
                                suggestion_or(name, sides, fmt::format("Choose {}.", alternatives(sides)))));
  }
  const bool all_known = top.is_valid("boundary");
  for (int side = 0; side < 6; ++side) {
    if (std::count(given.begin(), given.end(), sides[side]) == 0) continue;
    const Section section = top.table("boundary").table(sides[side]);
    if (side / 2 >= grid.dimensions) {
      section.fail("", fmt::format("the grid is {}D and has no {}. Remove the table.", grid.dimensions,
                                   kAxisNames[side / 2]));
      continue;
    }
    if (all_known && std::count(given.begin(), given.end(), sides[side ^ 1]) == 0) {
      section.fail("", fmt::format("an axis has two walls or none. Add [boundary.{}].", sides[side ^ 1]));
    }

    Surface wall{.name = sides[side], .material = section["field"].choice(kWallMaterialNames), .side = side};
    read_electrical(section, "field", wall.material == Material::open ? "an open side" : "a symmetry plane",
                    wall);
    read_sensed_plane(section, wall);
    problem.surfaces.push_back(std::move(wall));
  }
}

}  // namespace

void read_surfaces(const Section& top, Problem& problem) {
  read_walls(top, problem);
  for (const Section& section : top.tables_in("object")) {
    Surface object{.name = section.name(), .inside = section["inside"].formula()};
    if (std::count(kSideNames.begin(), kSideNames.end(), lower_case(object.name)) > 0)
      section.fail("", "that is the name of a side. Use another name.");
    if (section.has("permittivity")) {
      object.material = Material::dielectric;
      object.permittivity = section["permittivity"].real();
    }
    read_electrical(section, "permittivity", "a dielectric", object);
    problem.surfaces.push_back(std::move(object));
  }
}

}  // namespace tonks

#include <fmt/format.h>

#include "io/data/stl_solid.hpp"
#include "io/deck/parts.hpp"
#include "io/deck/spelling.hpp"
#include "io/text/strings.hpp"

namespace tonks {
namespace {

void read_circuit(const Section& section, Surface& surface) {
  if (section["floating"].boolean()) {
    section.exclude("floating",
                    {"potential", "resistance", "inductance", "capacitance", "capacitor_voltage", "current"},
                    "the conductor floats");
    surface.circuit.drive_type = DriveType::current;
    return;
  }
  section.drop_if_overridden("current", "potential");
  if (section.has("current")) {
    section.exclude("current", {"potential", "resistance", "inductance", "capacitance", "capacitor_voltage"},
                    "a current source passes its current through anything");
    surface.circuit.drive_type = DriveType::current;
    surface.drive = section["current"].formula();
    return;
  }
  const auto optional = [&](const char* key) { return section.has(key) ? section[key].real() : 0; };
  const double capacitance = optional("capacitance");
  if (!section.has("capacitance")) section.forbid({"capacitor_voltage"}, "there is no 'capacitance'");
  const Circuit series{.drive_type = DriveType::series,
                       .resistance = optional("resistance"),
                       .inductance = optional("inductance"),
                       .elastance = capacitance > 0 ? 1 / capacitance : 0,
                       .capacitor_voltage = optional("capacitor_voltage")};
  if (series.resistance + series.inductance + series.elastance > 0) surface.circuit = series;
  surface.drive = section["potential"].formula();
}

void read_electrical(const Section& section, const std::string& cause, const char* what, Surface& surface) {
  if (surface.is_conductor()) return read_circuit(section, surface);
  section.exclude(
      cause,
      {"potential", "floating", "resistance", "inductance", "capacitance", "capacitor_voltage", "current"},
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

std::string advice_on_side(const Grid& grid, const std::string& name) {
  const std::vector<std::string> sides = side_names(grid);
  const std::string choose = fmt::format("Choose {}.", alternatives(sides));
  if (!grid.is_round() && (name == "r_low" || name == "r_high"))
    return fmt::format("a Cartesian grid has no radius. {} Or set grid.geometry.", choose);
  if (grid.is_round() && std::ranges::count(side_names({}), name) > 0)
    return fmt::format("a round grid has no {}. {}", name.front(), choose);
  return fmt::format("there is no such side. {} A body in the box is an [object.NAME].",
                     suggestion_or(name, sides, choose));
}

/// The radial axis is never periodic. Its side at r = 0 is a symmetry plane without a table.
void check_radial_sides(const Section& top, const Grid& grid) {
  if (grid.has_axis() && top.has("boundary.r_low") && top.is_valid("grid")) {
    top.table("boundary")
        .fail("r_low",
              "the grid starts at r = 0, where no wall can be. Remove the table, or give grid.lower an inner "
              "radius.");
  }
  for (int side = grid.has_axis() ? 1 : 0; side < 2 && top.is_valid("boundary") && top.is_valid("grid");
       ++side) {
    const std::string name = side_name(grid, side);
    if (!top.has("boundary." + name))
      top.table("boundary").fail(name, fmt::format("a round grid needs this wall. Add [boundary.{}].", name));
  }
}

bool lets_plasma_in(const Section& side) {
  const auto is_ambient = [](const Entry& entry) {
    return entry.choice(kParticleBoundaryNames) == ParticleBoundary::ambient;
  };
  if (!side.has_table("particles")) return side.has("particles") && is_ambient(side["particles"]);
  return std::ranges::any_of(side.names_in("particles"), [&](const std::string& name) {
    return is_ambient(side.table("particles")[name]);
  });
}

void read_walls(const Section& top, Problem& problem) {
  const Grid& grid = problem.grid;
  const std::vector<std::string> sides = side_names(grid);
  const std::vector<std::string> given = top.names_in("boundary");
  for (const std::string& name : given) {
    if (std::ranges::count(sides, name) == 0) top.table("boundary").fail(name, advice_on_side(grid, name));
  }
  if (grid.is_round()) check_radial_sides(top, grid);
  const bool all_known = top.is_valid("boundary");
  for (int side = 0; side < std::ssize(sides); ++side) {
    const bool is_given = std::ranges::count(given, sides[side]) > 0;
    if (grid.is_round() && side < 2 && (!is_given || (side == 0 && grid.has_axis()))) {
      problem.surfaces.push_back({.name = sides[side], .material = Material::symmetry, .side = side});
      continue;
    }
    if (!is_given) continue;
    const Section section = top.table("boundary").table(sides[side]);
    if (side / 2 >= grid.dimensions) {
      section.fail("", fmt::format("the grid is {}D and has no {}. Remove the table.", grid.dimensions,
                                   axis_name(grid, side / 2)));
      continue;
    }
    if (all_known && !(grid.is_round() && side < 2) &&
        std::count(given.begin(), given.end(), sides[side ^ 1]) == 0) {
      section.fail("", fmt::format("an axis has two walls or none. Add [boundary.{}].", sides[side ^ 1]));
    }

    const Entry field = lets_plasma_in(section) ? section.value_or("field", "'ambient'") : section["field"];
    Surface wall{.name = sides[side], .material = field.choice(kWallMaterialNames), .side = side};
    read_electrical(section, "field",
                    wall.material == Material::open      ? "an open side"
                    : wall.material == Material::ambient ? "a side whose field is ambient"
                                                         : "a symmetry plane",
                    wall);
    read_sensed_plane(section, wall);
    problem.surfaces.push_back(std::move(wall));
  }
}

void read_shape(const Section& section, const Section& top, const Grid& grid, Surface& object) {
  if (section.either("inside", "file") != "file") {
    if (section.has("inside")) object.inside = section["inside"].formula();
    if (!section.has("file")) section.exclude("inside", {"scale", "shift"}, "there is no 'file'");
    return;
  }
  section.alias("inside", "file");
  const double scale = section["scale"].real();
  MeshPoint shift{};
  std::ranges::transform(section["shift"].items(3, "for x, y and z"), shift.begin(), &Entry::real);
  const NamedFile* file = section.file("file");
  if (file == nullptr || !section.is_valid() || !top.is_valid("grid")) return;
  try {
    object.solid = read_solid(file->source, grid, scale, shift);
  } catch (const ValueError& fault) {
    section.fail("file", fmt::format("{}: {}", file->source.string(), fault.what()));
  }
}

}  // namespace

void read_surfaces(const Section& top, Problem& problem) {
  read_walls(top, problem);
  for (const Section& section : top.tables_in("object")) {
    Surface object{.name = section.name()};
    read_shape(section, top, problem.grid, object);
    if (std::ranges::count(side_names(problem.grid), lower_case(object.name)) > 0)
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

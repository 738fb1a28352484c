#include <fmt/format.h>

#include <algorithm>

#include "core/geometry.hpp"
#include "io/deck/parts.hpp"
#include "io/deck/places.hpp"
#include "io/text.hpp"

namespace tonks {
namespace {

Formula of_time_alone(const Section& section, const std::string& key, const char* why) {
  Formula formula = section[key].formula();
  if (formula.uses(0) || formula.uses(1) || formula.uses(2))
    section.fail(key, fmt::format("{}, so this cannot vary with position. Use t alone.", why));
  return formula;
}

void read_wiring(const Section& section, Surface& surface) {
  if (section["floating"].boolean()) {
    section.exclude("floating", {"potential", "resistance", "inductance", "capacitance", "current"},
                    "the conductor floats");
    surface.circuit.feed = Feed::current;
    return;
  }
  section.give_way("current", "potential");
  if (section.has("current")) {
    section.exclude("current", {"potential", "resistance", "inductance", "capacitance"},
                    "a current source passes its current through anything");
    surface.circuit.feed = Feed::current;
    surface.drive = of_time_alone(section, "current", "one wire feeds the whole conductor");
    return;
  }
  const auto optional = [&](const char* key) { return section.has(key) ? section[key].real() : 0; };
  const double capacitance = optional("capacitance");
  surface.circuit = {Feed::series, optional("resistance"), optional("inductance"),
                     capacitance > 0 ? 1 / capacitance : 0};
  if (surface.circuit.resistance + surface.circuit.inductance + surface.circuit.elastance > 0) {
    surface.drive = of_time_alone(section, "potential", "a conductor on a circuit has one potential");
  } else {
    surface.circuit = {};
    surface.drive = section["potential"].formula();
  }
}

void read_electrical(const Section& section, const std::string& cause, const char* what, Surface& surface) {
  if (surface.is_conductor()) return read_wiring(section, surface);
  section.exclude(cause, {"potential", "floating", "resistance", "inductance", "capacitance", "current"},
                  fmt::format("{} is no conductor", what));
}

void read_walls(const Section& top, Problem& problem) {
  Grid& grid = problem.grid;
  const std::vector<std::string> sides(kSideNames.begin(), kSideNames.end());
  const std::vector<std::string> given = top.names_in("boundary");
  for (const std::string& name : given) {
    if (std::count(sides.begin(), sides.end(), name) > 0) continue;
    top.table("boundary")
        .fail(name,
              fmt::format("there is no such side. Did you mean '{}'? A body in the box is an [object.NAME].",
                          nearest(name, sides)));
  }
  const bool all_known = top.is_sound("boundary");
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
    grid.bounded[side / 2] = true;
    Surface wall{
        .name = sides[side], .material = static_cast<Material>(section["field"].choice()), .side = side};
    read_electrical(section, "field", wall.material == Material::open ? "an open side" : "a symmetry plane",
                    wall);
    problem.surfaces.push_back(std::move(wall));
  }
}

void check_open_sides(const Section& top, const Problem& problem) {
  const auto is_open = [](const Surface& surface) { return surface.material == Material::open; };
  const auto open = std::find_if(problem.surfaces.begin(), problem.surfaces.end(), is_open);
  if (open == problem.surfaces.end() || !top.is_sound("boundary")) return;
  const std::string key = open->key() + ".field";
  if (std::count_if(problem.surfaces.begin(), problem.surfaces.end(), is_open) <
      2 * problem.grid.dimensions) {
    top.fail(
        key,
        "open space is on all sides or on none. Make every side \"open\", or this one a conductor far away.");
  } else if (!problem.insides().empty()) {
    top.fail(key, "open space takes no objects. Make the sides conductors, far from them.");
  } else if (std::ldexp(problem.grid.nodes().count(), problem.grid.dimensions) >= 0x1p31) {
    top.fail(key, "open space doubles the grid, to 2³¹ nodes or more. Use fewer cells.");
  }
}

/// Conductors that share a node would have two potentials there.
void check_objects(const Section& top, const Problem& problem, const std::vector<std::uint16_t>& owner) {
  const Grid& grid = problem.grid;
  for (int index = 0; index < std::ssize(problem.surfaces); ++index) {
    const Surface& object = problem.surfaces[index];
    if (!object.is_object()) continue;
    const std::string key = object.key() + ".inside";
    bool covers = false;
    for (int i = 0; i < std::ssize(owner) && top.is_sound(key); ++i) {
      if (owner[i] == 0) continue;
      const Index3 node = grid.nodes().point(i);
      const Event where = event_at(grid, point_of(node), 0);
      const double value = object.inside(where);
      if (value != 0 && value != 1) {
        top.fail(key, fmt::format("this is {:.3g} at {}, and not true or false. Write a comparison, such as "
                                  "\"x^2 + y^2 < r^2\".",
                                  value, place_text(grid, where)));
      }
      covers = covers || owner[i] == index + 1;
      if (value != 1 || !object.is_conductor()) continue;
      if (owner[i] != index + 1) {
        top.fail(key, fmt::format(
                          "it overlaps the conductor '{}' at {}. Part them, or join their formulas with ||.",
                          problem.surfaces[owner[i] - 1].name, place_text(grid, where)));
      }
      for (const Surface& wall : problem.surfaces) {
        if (wall.is_object() || !wall.is_conductor() ||
            node[wall.side / 2] != wall.side % 2 * grid.cells[wall.side / 2])
          continue;
        if (object.circuit.feed == Feed::voltage && wall.circuit.feed == Feed::voltage) continue;
        top.fail(
            key,
            fmt::format(
                "it touches the wall {}, which would short a circuit or a floating conductor. Leave a gap.",
                wall.name));
      }
    }
    if (!covers && top.is_sound(key)) {
      top.fail(key,
               "it covers no node of the grid, or other objects cover them all. Make it larger, or use more "
               "cells.");
    }
  }
}

void check_drives(const Section& top, const Problem& problem) {
  for (int index = 0; index < std::ssize(problem.surfaces); ++index) {
    const Surface& surface = problem.surfaces[index];
    if (surface.drive.is_constant()) continue;
    const std::string key =
        surface.key() + (surface.circuit.feed == Feed::current ? ".current" : ".potential");
    const std::vector<int> nodes = nodes_of(problem.grid, problem.surfaces, problem.geometry.get(), index);
    const auto place = [&](int node) {
      return event_at(problem.grid, point_of(problem.grid.nodes().point(node)), 0);
    };
    const auto bad = std::find_if(nodes.begin(), nodes.end(),
                                  [&](int node) { return !std::isfinite(surface.drive(place(node))); });
    if (nodes.empty()) continue;
    // In time it is looked at on one node: a bad one, if there is one.
    const Event where = place(bad != nodes.end() ? *bad : nodes[nodes.size() / 3]);
    if (bad != nodes.end() && (surface.drive.uses(0) || surface.drive.uses(1) || surface.drive.uses(2))) {
      top.fail(key, fmt::format("the formula is not a finite number at {}. Guard it with a ? b : c.",
                                place_text(problem.grid, where)));
    } else {
      review_formulas(top, key, problem,
                      {{surface.drive.with(0, where[0]).with(1, where[1]).with(2, where[2])}});
    }
  }
}

void check_corners(const Section& top, const Problem& problem) {
  for (const Surface& wall : problem.surfaces) {
    const auto meets = [&](const Surface& other) {
      return !other.is_object() && other.is_conductor() && other.side / 2 != wall.side / 2;
    };
    if (wall.is_object() || wall.circuit.feed == Feed::voltage ||
        std::none_of(problem.surfaces.begin(), problem.surfaces.end(), meets))
      continue;
    top.warn(wall.key(),
             "a gap of one cell parts it from the walls beside it, so its capacitance changes with the grid. "
             "For a gap of your own, make it an [object.NAME].");
  }
}

void check_reference(const Section& top, const Problem& problem) {
  const auto holds_a_potential = [&](const Surface& surface) {
    const auto index = static_cast<int>(&surface - problem.surfaces.data());
    return surface.is_conductor() && surface.circuit.feed == Feed::voltage &&
           !nodes_of(problem.grid, problem.surfaces, problem.geometry.get(), index).empty();
  };
  if (problem.has(Material::open) ||
      std::any_of(problem.surfaces.begin(), problem.surfaces.end(), holds_a_potential))
    return;
  if (!problem.fields.self_consistent && !problem.has(Material::conductor)) return;
  top.fail(problem.surfaces.front().key(),
           "the potential has no reference, as no conductor is held at one. Make a side or an object a "
           "conductor with a 'potential' and no circuit.");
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
  check_open_sides(top, problem);
  const auto sound = [&] {
    return top.is_sound("grid") && top.is_sound("boundary") && top.is_sound("object");
  };
  if (problem.surfaces.size() > 65535)
    top.fail("object", "there are too many. Join those of one potential with ||.");
  if (problem.surfaces.empty() || !sound()) return;
  if (!problem.insides().empty()) {
    std::vector<std::uint16_t> owner = find_owners(problem.grid, problem.surfaces);
    check_objects(top, problem, owner);
    if (!sound()) {  // a wrong object must not empty the species too
      for (Surface& surface : problem.surfaces) surface.inside = {};
      return;
    }
    if (const std::optional<Loss> loss = find_loss(problem.grid, problem.surfaces, owner)) {
      top.warn(problem.surfaces[loss->object].key() + ".inside",
               fmt::format("at {} it slips between the nodes, so neither the field nor the particles see "
                           "that part. Make it thicker, or use more cells.",
                           place_text(problem.grid, event_at(problem.grid, loss->point, 0))));
    }
    problem.geometry =
        std::make_shared<Geometry>(make_geometry(problem.grid, problem.surfaces, std::move(owner)));
  }
  if (top.is_sound("time")) check_drives(top, problem);
  check_reference(top, problem);
  check_corners(top, problem);
}

}  // namespace tonks

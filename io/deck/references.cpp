// Reads the keys that refer to a species, a surface, a gas or a coordinate by its name.
#include <fmt/format.h>

#include <algorithm>

#include "io/deck/parts.hpp"
#include "io/deck/spelling.hpp"
#include "io/text/strings.hpp"

namespace tonks {
namespace {

/// `known` is false if the item may be missing because of an earlier error. No second error is then reported.
template <class Named>
int index_of(const Entry& entry, const std::vector<Named>& all, const char* kind, const char* advice,
             bool known) {
  const std::string name = entry.text();
  std::vector<std::string> names(all.size());
  std::transform(all.begin(), all.end(), names.begin(), std::mem_fn(&Named::name));
  const auto found = std::find(names.begin(), names.end(), name);
  if (found != names.end()) return static_cast<int>(found - names.begin());
  if (!entry.is_valid()) return -1;
  entry.fail(
      !known ? ""
             : fmt::format("there is no {} '{}'. {}", kind, name,
                           names.empty()
                               ? advice
                               : suggestion_or(name, names, fmt::format("Choose {}.", alternatives(names)))));
  return -1;
}

}  // namespace

int read_one_species(const Entry& entry, const Section& top, const Problem& problem) {
  const std::string name = entry.text();
  if (std::ranges::count(problem.fluids, name, &Fluid::name) > 0 && entry.is_valid())
    entry.fail(
        fmt::format("'{}' is a Boltzmann species, which has no particles. Name a kinetic species.", name));
  return index_of(entry, problem.species, "species", "Add it as [species.NAME].",
                  !entry.is_valid() || top.is_valid("species." + name));
}

int read_surface_name(const Entry& entry, const Section& top, const Problem& problem) {
  const std::string name = entry.text();
  const bool side = std::ranges::count(side_names(problem.grid), name) > 0;
  if (problem.grid.has_axis() && name == "r_low")
    entry.fail(
        "the grid starts at r = 0, where no wall can be. Name another side, or add a thin [object.NAME].");
  if (side && !top.has("boundary." + name) && top.is_valid("boundary") && entry.is_valid()) {
    entry.fail(fmt::format("the deck has no wall there. Add [boundary.{}].", name));
  }
  if (!entry.is_valid()) return -1;
  return index_of(entry, problem.surfaces, "wall or object", "Add a [boundary.x_low] or an [object.NAME].",
                  top.is_valid("boundary") && top.is_valid("object"));
}

int read_gas_name(const Entry& entry, const Section& top, const Problem& problem) {
  return index_of(entry, problem.gases, "gas", "Add it as [gas.NAME].", top.is_valid("gas"));
}

std::vector<Substance> read_substances(const Entry& entry, const Section& top, const Problem& problem) {
  struct Candidate {
    std::string name;
    Substance substance;
  };
  std::vector<Candidate> all;
  all.reserve(problem.species.size() + problem.gases.size());
  for (int i = 0; i < std::ssize(problem.species); ++i) all.push_back({problem.species[i].name, {false, i}});
  for (int i = 0; i < std::ssize(problem.gases); ++i) all.push_back({problem.gases[i].name, {true, i}});
  std::vector<Substance> found;
  for (const Entry& item : entry.items()) {
    const int index = index_of(item, all, "species or gas", "Add it as [species.NAME].",
                               top.is_valid("species") && top.is_valid("gas"));
    if (index < 0) continue;
    if (std::ranges::count(all, all[index].name, &Candidate::name) > 1)
      entry.fail(fmt::format("both a species and a gas are called '{}'. Rename one.", all[index].name));
    found.push_back(all[index].substance);
  }
  return found;
}

std::vector<int> read_species_list(const Entry& entry, const Section& top, const Problem& problem) {
  std::vector<int> indices;
  for (const Entry& item : entry.items()) {
    const int index = read_one_species(item, top, problem);
    if (std::count(indices.begin(), indices.end(), index) > 0) {
      entry.fail(fmt::format("'{}' is named twice. Name it once.", item.text()));
    } else if (index >= 0) {
      indices.push_back(index);
    }
  }
  if (entry.is_list() && entry.items().empty()) entry.fail("the list is empty. Name a species.");
  return indices;
}

Coordinate read_coordinate(const Entry& entry, const Grid& grid) {
  const std::string name = entry.choice();
  for (int k = 0; k < kCoordinates; ++k) {
    if (coordinate_name(grid, static_cast<Coordinate>(k)) == name) return static_cast<Coordinate>(k);
  }
  if (entry.is_valid()) {
    entry.fail(
        grid.is_round()
            ? fmt::format("a round grid has no '{}'. Its coordinates are r, z, vr, vtheta and vz.", name)
            : fmt::format("a Cartesian grid has no '{}'. Use x, y or z, or set grid.geometry.", name));
  }
  return Coordinate::x;
}

void check_species_table(const Section& section, const std::string& key,
                         const std::vector<std::string>& allowed) {
  for (const std::string& name : section.names_in(key)) {
    if (std::count(allowed.begin(), allowed.end(), name) > 0) continue;
    section.table(key).fail(
        name, allowed.empty()
                  ? "there is no such species. Remove it."
                  : "there is no such species here. " +
                        suggestion_or(name, allowed, fmt::format("Choose {}.", alternatives(allowed))));
  }
}

}  // namespace tonks

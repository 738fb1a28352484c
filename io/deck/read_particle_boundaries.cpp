// Reads the boundary conditions of the particles, and the secondary emission.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/base/constants.hpp"
#include "io/deck/parts.hpp"

namespace tonks {
namespace {

void read_boundaries_of(const Section& top, const Problem& problem, Surface& surface) {
  const Section section = top.table(surface.is_object() ? "object" : "boundary").table(surface.name);
  const std::string fallback =
      fmt::format("'{}'", name_in(kParticleBoundaryNames, surface.default_particle_boundary()));
  const bool by_species = section.has_table("particles");
  const auto for_all = by_species ? ParticleBoundary{}
                                  : section.value_or("particles", fallback).choice(kParticleBoundaryNames);
  if (section.has("temperature")) surface.temperature = section["temperature"].real();
  std::vector<std::string> names;
  bool thermal = false;
  const auto boundary_of = [&](const std::string& name) {
    names.push_back(name);
    return by_species ? section.table("particles").value_or(name, fallback).choice(kParticleBoundaryNames)
                      : for_all;
  };
  for (const Species& species : problem.species) {
    surface.particle_boundaries.push_back(boundary_of(species.name));
    thermal = thermal || (surface.particle_boundaries.back() == ParticleBoundary::thermal && species.mobile);
  }
  for (const Fluid& fluid : problem.fluids) surface.fluid_boundaries.push_back(boundary_of(fluid.name));
  if (by_species && top.is_valid("species")) check_species_table(section, "particles", names);
  if (!thermal && section.is_valid("particles"))
    section.forbid({"temperature"}, "the surface is \"thermal\" for no species");
}

void read_yield(const Section& section, Emission& emission) {
  if (section.has("binding_energy")) {
    section.exclude("binding_energy", {"temperature"}, "'binding_energy' gives the spectrum");
    emission.binding_energy = section["binding_energy"].real();
  } else {
    emission.temperature = section["temperature"].real();
  }
  if (section.either("yield", "peak_yield") == "peak_yield") {
    const auto electronvolts = [&](const char* key) { return section[key].real() / kElementaryCharge; };
    emission.vaughan = {section["peak_yield"].real(), electronvolts("peak_energy"),
                        electronvolts("threshold")};
  } else if (section.has("yield")) {
    section.exclude("yield", {"peak_energy", "threshold"}, "'yield' takes the place of Vaughan's curve");
    emission.yield = section["yield"].formula();
  }
}

void read_emitting_surfaces(const Section& section, const Section& top, const Problem& problem,
                            Emission& emission) {
  std::vector<std::string> absorbing;
  for (const Surface& surface : problem.surfaces) {
    if (surface.particle_boundaries[emission.species] == ParticleBoundary::absorb &&
        surface.material != Material::open && surface.material != Material::ambient)
      absorbing.push_back("'" + surface.name + "'");
  }
  for (const Entry& item :
       section.value_or("surfaces", fmt::format("[{}]", fmt::join(absorbing, ", "))).items()) {
    if (const int surface = read_surface_name(item, top, problem); surface >= 0)
      emission.surfaces.push_back(surface);
  }
}

void read_emission(const Section& section, const Section& top, Problem& problem) {
  Emission emission{.name = section.name(),
                    .species = read_one_species(section["species"], top, problem),
                    .elastic = section["elastic"].formula()};
  if (section.has("inelastic")) {
    emission.inelastic = section["inelastic"].formula();
    if (section.has("retained_energy")) emission.retained_energy = section["retained_energy"].real();
  } else {
    section.forbid({"retained_energy"}, "there is no 'inelastic'");
  }
  if (section.has("yield") || section.has("peak_yield") || section.has("emits") ||
      (!emission.reflects() && section.is_valid())) {
    emission.emits = read_one_species(section["emits"], top, problem);
    read_yield(section, emission);
  } else {
    section.forbid({"temperature", "binding_energy", "peak_energy", "threshold"}, "there is no yield");
  }
  if (emission.species < 0) return;
  read_emitting_surfaces(section, top, problem, emission);
  problem.emissions.push_back(std::move(emission));
}

}  // namespace

void read_particle_boundaries(const Section& top, Problem& problem) {
  for (Surface& surface : problem.surfaces) {
    if (top.has(surface.key())) {
      read_boundaries_of(top, problem, surface);
    } else {
      surface.particle_boundaries.resize(problem.species.size(), surface.default_particle_boundary());
    }
  }
  for (const Section& section : top.tables_in("emission")) read_emission(section, top, problem);
}

}  // namespace tonks

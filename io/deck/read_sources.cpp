#include "core/problem/beam_moments.hpp"
#include "io/deck/parts.hpp"

namespace tonks {
namespace {

void read_products(const Section& section, const Section& top, const Problem& problem, Source& source) {
  std::vector<std::string> names;
  const Entry list = section["species"];
  const auto for_all = [&](const char* key) {
    return section.has_table(key) ? VectorFormula{} : section[key].vector_formula();
  };
  const Distribution distribution = read_distribution(section, top, problem);
  const Source::Product common{0, for_all("temperature"), for_all("drift"), distribution};
  for (const int index : read_species_list(list, top, problem)) {
    const std::string& name = names.emplace_back(problem.species[index].name);
    Source::Product& product = source.products.emplace_back(common);
    product.species = index;
    if (section.has_table("temperature"))
      product.temperature = section.table("temperature")[name].vector_formula();
    if (section.has_table("drift")) product.drift = section.table("drift")[name].vector_formula();
    apply_distribution(section, problem, distribution, product.temperature, product.drift);
  }
  for (const char* key : {"temperature", "drift"}) {
    if (section.has_table(key) && list.is_valid()) check_species_table(section, key, names);
  }
}

void read_balanced_surfaces(const Entry& list, const Section& top, const Problem& problem, Source& source) {
  for (const Entry& item : list.items()) {
    if (const int surface = read_surface_name(item, top, problem); surface >= 0)
      source.balances.push_back(surface);
  }
  if (list.is_list() && list.items().empty()) list.fail("the list is empty. Name a side or an object.");
}

/// A species that has no `weight` takes that of the file.
void read_listed_source(const Section& section, const Section& top, Problem& problem, Source& source) {
  section.exclude("file",
                  {"flux", "rate", "balances", "temperature", "drift", "kappa", "distribution",
                   "velocity_range", "light_from", "current"},
                  "the particles come from 'file'");
  if (section.has("wall")) source.surface = read_surface_name(section["wall"], top, problem);
  const double delay = section["delay"].real();
  const int index = read_one_species(section["species"], top, problem);
  if (index < 0) return;
  source.products.push_back({index});
  Species& species = problem.species[index];
  const int side = problem.side_of(source);
  const std::optional<ParticleFile> file =
      read_particle_file(section, top, problem, species, true, side >= 0 ? side / 2 : -1);
  if (species.weight == 0 && species.per_cell == 0) {
    species.weight = !file                   ? 1
                     : file->weights.empty() ? top.table("species").table(species.name)["weight"].real()
                                             : reference_weight(file->weights);
  }
  for (std::size_t i = 0; file && i < file->particles.size(); ++i)
    source.listed.push_back(
        {file->particles[i], file->times[i] + delay, file->weights.empty() ? 0 : file->weights[i]});
}

void read_formula_source(const Section& section, const Section& top, const Problem& problem, Source& source) {
  section.forbid({"delay", "iteration", "file_species"}, "there is no 'file'");
  const bool from_surface = section.has("wall") || !section.has("rate");
  if (from_surface) {
    source.surface = read_surface_name(section["wall"], top, problem);
    section.exclude("wall", {"rate"}, "a source on a surface has a 'flux'");
  } else {
    section.exclude("rate", {"flux"}, "a source without 'wall' fills the volume at its 'rate'");
  }
  source.rate = section[from_surface ? "flux" : "rate"].formula();
  read_products(section, top, problem, source);
  if (section.has("light_from")) {
    const VectorFormula light = section["light_from"].vector_formula();
    source.light = {{light[0]({}), light[1]({}), light[2]({})}};
  }
  if (section.has("balances")) read_balanced_surfaces(section["balances"], top, problem, source);
}

Beam read_beam(const Section& section, const Grid& grid, int side) {
  Beam beam{section["current"].formula(), section["energy"].real(), section["energy_spread"].real()};
  if (beam.current.varies_in_space())
    section.fail("current",
                 "it is the current of the whole beam, so it cannot vary with position. Use t alone.");
  if (section.is_valid() && beam.energy_spread > 0.2 * beam.energy)
    section.fail(
        "energy_spread",
        "a beam has a spread of a fifth of its energy at most. Give 'flux', 'temperature' and 'drift'.");
  const std::vector<int> axes = transverse_axes(grid, std::max(side, 0) / 2);
  if (axes.empty()) {
    section.forbid({"emittance", "twiss_alpha", "twiss_beta", "size", "center", "profile"},
                   "a 1D beam has no width");
    return beam;
  }
  const auto count = static_cast<int>(axes.size());
  const auto values = [&](const std::string& key) {
    const Entry entry = section[key];
    return entry.is_list() || key == "center" ? entry.items(count, "one for each transverse axis")
                                              : std::vector(count, entry);
  };
  beam.profile = section["profile"].choice(kBeamProfileNames);
  if (grid.is_round()) section.forbid({"center"}, "a round beam lies on the axis");
  const std::string width = section.either("twiss_beta", "size");
  for (int k = 0; k < count && !width.empty(); ++k) {
    Beam::Plane& plane = beam.planes[k];
    plane = {values(width)[k].real(), values("emittance")[k].real(), values("twiss_alpha")[k].real(),
             grid.is_round()         ? 0
             : section.has("center") ? values("center")[k].real()
                                     : grid.coordinate(axes[k], 0.5)};
    if (width == "twiss_beta") plane.size = std::sqrt(plane.size * plane.emittance);
    if (plane.emittance == 0 && (plane.size == 0 || plane.alpha != 0) && section.is_valid())
      section.fail(
          "emittance",
          "Twiss parameters need an emittance above 0. For a cold, parallel beam, give only 'size'.");
  }
  return beam;
}

void read_beam_source(const Section& section, const Section& top, const Problem& problem, Source& source) {
  section.forbid({"delay", "iteration", "file_species"}, "there is no 'file'");
  section.exclude("current",
                  {"flux", "rate", "balances", "temperature", "drift", "kappa", "distribution",
                   "velocity_range", "light_from"},
                  "'current' makes the source a beam");
  source.surface = read_surface_name(section["wall"], top, problem);
  source.beam = read_beam(section, problem.grid, problem.side_of(source));
  for (const int index : read_species_list(section["species"], top, problem))
    source.products.push_back({index});
}

}  // namespace

void read_sources(const Section& top, Problem& problem) {
  for (const Section& section : top.tables_in("source")) {
    Source source{.name = section.name()};
    section.has("file")      ? read_listed_source(section, top, problem, source)
    : section.has("current") ? read_beam_source(section, top, problem, source)
                             : read_formula_source(section, top, problem, source);
    if (!source.beam)
      section.forbid(
          {"energy", "energy_spread", "emittance", "twiss_alpha", "twiss_beta", "size", "center", "profile"},
          "only a beam has it, and a beam needs 'current'");
    if (section.is_valid() && (!section.has("file") || !source.listed.empty()))
      problem.sources.push_back(std::move(source));
  }
}

}  // namespace tonks

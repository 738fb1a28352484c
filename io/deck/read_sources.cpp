#include "io/deck/parts.hpp"

namespace tonks {
namespace {

void read_products(const Section& section, const Section& top, const Problem& problem, Source& source) {
  std::vector<std::string> names;
  const Entry list = section["species"];
  const auto for_all = [&](const char* key) {
    return section.has_table(key) ? VectorFormula{} : section[key].vector_formula();
  };
  const Source::Product common{0, for_all("temperature"), for_all("drift")};
  for (const int index : read_species_list(list, top, problem)) {
    const std::string& name = names.emplace_back(problem.species[index].name);
    Source::Product& product = source.products.emplace_back(common);
    product.species = index;
    if (section.has_table("temperature"))
      product.temperature = section.table("temperature")[name].vector_formula();
    if (section.has_table("drift")) product.drift = section.table("drift")[name].vector_formula();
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

}  // namespace

void read_sources(const Section& top, Problem& problem) {
  for (const Section& section : top.tables_in("source")) {
    Source source{.name = section.name()};
    const bool from_surface = section.has("wall") || !section.has("rate");
    if (from_surface) {
      source.surface = read_surface_name(section["wall"], top, problem);
      section.exclude("wall", {"rate"}, "a source on a surface has a 'flux'");
    } else {
      section.exclude("rate", {"flux"}, "a source without 'wall' fills the volume at its 'rate'");
    }
    source.rate = section[from_surface ? "flux" : "rate"].formula();
    read_products(section, top, problem, source);
    if (section.has("balances")) read_balanced_surfaces(section["balances"], top, problem, source);
    if (section.is_valid()) problem.sources.push_back(std::move(source));
  }
}

}  // namespace tonks

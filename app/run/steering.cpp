#include "app/run/steering.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/base/error.hpp"
#include "io/text/strings.hpp"

namespace tonks {
namespace {

/// Whether the density, the temperature or the drift of a species still acts after t = 0.
bool keeps_using_species(const Problem& problem) {
  const auto inherits_temperature = [](const Surface& one) {
    return one.temperature == 0 && std::ranges::count(one.particle_boundaries, ParticleBoundary::thermal) > 0;
  };
  return !problem.fluids.empty() || std::ranges::any_of(problem.sources, &Source::is_ambient) ||
         std::ranges::any_of(problem.surfaces, inherits_temperature);
}

}  // namespace

std::vector<std::string> Steering::names() const {
  std::vector<std::string> all;
  all.reserve(constants.size());
  for (const auto& entry : constants) all.push_back(entry.first);
  return all;
}

void Steering::set_for_field(const Deck& deck, i64 step) const {
  for (const auto& [name, change] : constants)
    *deck.constants.at(name).parameter.value = change.in_field_of(step);
}

void Steering::serialize(Archive& archive) {
  if (!archive.restores() && is_empty()) return;
  archive.serialize("steering/has_additions", has_additions, false);
  std::string listed = fmt::format("{}", fmt::join(names(), " "));
  if (archive.restores() || !listed.empty()) archive.serialize_list("steering/names", listed);
  if (listed.empty()) return;
  for (const std::string& name : split(listed, ' '))
    archive.serialize("steering/constants/" + name, constants[name]);
}

void require_steerable(const Deck& deck, const std::string& name) {
  if (!deck.constants.contains(name))
    throw UsageError(fmt::format(
        "a program has changed constants.{}, and the deck has no such constant now. Put it back.", name));
  const DeckParameter& constant = deck.constants.at(name).parameter;
  if (!constant.has_effect)
    throw UsageError(
        fmt::format("constants.{}: no potential, current, source or external field uses it, so a change "
                    "would have no effect.",
                    name));
  if (constant.sets_species && keeps_using_species(deck.problem))
    throw UsageError(
        fmt::format("constants.{}: a species uses it too, and an ambient side, a thermal wall or a Boltzmann "
                    "fluid would keep its first value. Give the species a constant of its own.",
                    name));
}

}  // namespace tonks

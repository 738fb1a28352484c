// Properties of any valid deck.
#include <gmock/gmock.h>

#include <map>

#include "tests/support/busy_run.hpp"
#include "tests/support/deck_generator.hpp"

namespace tonks {
namespace {

/// The largest change of a species' real particles that no column accounts for, as a fraction of their first
/// number.
double unaccounted(const Table& history, const Problem& problem, const Species& species) {
  std::vector<double> balance = history[species.name + "_number"];
  for (const std::string& name : history.names()) {
    const bool absorbed = std::ranges::any_of(problem.surfaces, [&](const Surface& surface) {
      return name == species.name + "_absorbed_" + surface.name;
    });
    const double sign = absorbed ? 1 : name == species.name + "_created" ? -1 : 0;
    for (std::size_t row = 0; row < balance.size(); ++row) balance[row] += sign * history[name][row];
  }
  const auto add_losses = [&](const std::string& column) {
    for (std::size_t row = 0; row < balance.size(); ++row) balance[row] += history[column][row];
  };
  for (const Collisions& one : problem.collisions) {
    if (&problem.species[one.species] == &species && one.has(CollisionKind::detachment))
      add_losses(one.name + "_detachment");
  }
  for (const Reaction& one : problem.reactions) {
    for (const int k : {0, 1}) {
      if (problem.name_of(one.reactants[k]) == species.name && !one.survives[k])
        add_losses(one.name + "_events");
    }
  }
  return largest_change(balance) / balance[0];
}

TEST(DeckGenerator, UsesEachFeatureInSeveralDecks) {
  std::map<std::string, int> decks;
  for (unsigned seed = 0; seed < DeckGenerator::kDecks; ++seed) {
    const DeckGenerator deck(seed);
    const Problem problem = thermal_problem(deck.cells, deck.overrides);
    const auto has = [&](const auto& test) {
      return std::ranges::count_if(problem.surfaces, test) > 0 ? 1 : 0;
    };
    decks["conducting object"] +=
        has([](const Surface& one) { return one.is_object() && one.is_conductor(); });
    decks["dielectric"] += has([](const Surface& one) { return one.material == Material::dielectric; });
    decks["series circuit"] +=
        has([](const Surface& one) { return one.circuit.drive_type == DriveType::series; });
    decks["current source"] +=
        has([](const Surface& one) { return one.circuit.drive_type == DriveType::current; });
    decks["remote sensing"] +=
        has([](const Surface& one) { return one.circuit.drive_type == DriveType::sensed; });
    decks["charge balance"] +=
        std::ranges::all_of(problem.sources, [](const Source& one) { return one.balances.empty(); }) ? 0 : 1;
    decks["emission"] += problem.emissions.empty() ? 0 : 1;
    decks["sources"] += problem.sources.empty() ? 0 : 1;
    const auto emits_from = [&](bool object) {
      return std::ranges::count_if(problem.sources, [&](const Source& source) {
        return source.surface >= 0 && problem.surfaces[source.surface].is_object() == object;
      });
    };
    decks["source on a wall"] += emits_from(false) > 0 ? 1 : 0;
    decks["source on an object"] += emits_from(true) > 0 ? 1 : 0;
    decks["sub-cycled secondaries"] +=
        !problem.emissions.empty() && problem.species[problem.emissions[0].emits].subcycle > 1 ? 1 : 0;
    decks["collisions"] += problem.collisions.empty() ? 0 : 1;
    decks["relativity"] += problem.numerics.relativistic ? 1 : 0;
    const auto any = [&](const auto& test) { return std::ranges::any_of(problem.species, test) ? 1 : 0; };
    decks["r-z"] += problem.grid.is_round() && problem.grid.dimensions == 2 ? 1 : 0;
    decks["r-z with an object"] +=
        problem.grid.is_round() && problem.grid.dimensions == 2 && problem.embedded_boundary ? 1 : 0;
    decks["spherical"] += problem.grid.geometry == Geometry::spherical ? 1 : 0;
    decks["hollow"] += problem.grid.is_round() && !problem.grid.has_axis() ? 1 : 0;
    decks["radial weights"] += any([](const Species& one) { return one.weighting == Weighting::radial; });
    decks["weights by density"] +=
        any([](const Species& one) { return one.weighting == Weighting::density; });
    decks["limits of the count"] += any([](const Species& one) { return one.max_count > 0; });
    decks["collisions with weights"] += problem.has_weights() && !problem.collisions.empty() ? 1 : 0;
    decks["emission with weights"] += problem.has_weights() && !problem.emissions.empty() ? 1 : 0;
    decks["tables"] += problem.tables.empty() ? 0 : 1;
    decks["a part from CAD"] += has([](const Surface& one) { return one.solid.has_value(); });
    decks["lists of particles"] += problem.output.impacts.empty() ? 0 : 1;
    decks["Coulomb collisions"] += problem.coulomb.empty() ? 0 : 1;
    decks["Coulomb collisions with weights"] += !problem.coulomb.empty() && problem.has_weights() ? 1 : 0;
    decks["reactions with equal weights"] += !problem.reactions.empty() && !problem.has_weights() ? 1 : 0;
    decks["reactions on a round grid"] += !problem.reactions.empty() && problem.grid.is_round() ? 1 : 0;
    decks["reactions with an object"] += !problem.reactions.empty() && problem.embedded_boundary ? 1 : 0;
    decks["single processes"] += problem.output.history.processes ? 1 : 0;
    decks["several emissions"] += problem.emissions.size() > 2 ? 1 : 0;
    decks["closed"] += deck.closed ? 1 : 0;
  }
  EXPECT_THAT(decks, testing::Each(testing::Pair(testing::_, testing::Ge(3))));
}

class RandomDeck : public OnDevice {};
TONKS_ON_BOTH_DEVICES(RandomDeck);

TEST_P(RandomDeck, KeepsItsParticlesAndItsBitsThroughARestart) {
  for (unsigned seed = 0; seed < DeckGenerator::kDecks; ++seed) {
    const DeckGenerator deck(seed);
    SCOPED_TRACE(testing::PrintToString(deck.cells) + testing::PrintToString(deck.overrides));
    const std::filesystem::path whole = run_deck(thermal_deck(deck.cells), deck.overrides, 1);
    const std::filesystem::path broken = run_deck(thermal_deck(deck.cells), deck.overrides, 3);
    ASSERT_TRUE(same_results(whole, broken));
    as_if_killed(broken);
    ASSERT_TRUE(resume(broken, deck.overrides));
    ASSERT_TRUE(same_results(whole, broken));

    const Table history(whole / "history.csv");
    const Problem problem = thermal_problem(deck.cells, deck.overrides);
    // A reaction rounds a weight if it converts it into the unit of another species.
    const double tolerance = !problem.reactions.empty() && problem.has_weights() ? 1e-8 : 1e-12;
    for (const Species& species : problem.species)
      EXPECT_LT(unaccounted(history, problem, species), tolerance) << species.name;
    for (const Reaction& reaction : problem.reactions)
      EXPECT_GT(history[reaction.name + "_events"].back(), 0) << reaction.name;
    if (deck.closed) {
      EXPECT_LT(largest_change(history["total_energy"]), 0.01 * history["total_energy"][0]);
    }
  }
}

}  // namespace
}  // namespace tonks

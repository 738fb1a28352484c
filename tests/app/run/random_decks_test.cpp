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
    decks["cycles with chemistry"] += problem.output.cycle > 0 && !problem.reactions.empty() ? 1 : 0;
    decks["a control"] += problem.controls.empty() ? 0 : 1;
    decks["a steady stop"] += problem.until ? 1 : 0;
    decks["an ambient field"] += problem.has(Material::ambient) ? 1 : 0;
    decks["a Boltzmann fluid"] += problem.fluids.empty() ? 0 : 1;
    decks["kappa"] += any([](const Species& one) { return one.distribution.kappa > 0; });
    decks["a formula of the velocity"] +=
        any([](const Species& one) { return one.distribution.formula.has_value(); });
    decks["beams"] +=
        std::ranges::any_of(problem.sources, [](const Source& one) { return one.beam.has_value(); }) ? 1 : 0;
    decks["closed"] += deck.closed ? 1 : 0;
  }
  EXPECT_THAT(decks, testing::Each(testing::Pair(testing::_, testing::Ge(3))));
}

class RandomDeck : public OnDevice {};
TONKS_ON_BOTH_DEVICES(RandomDeck);

TEST_P(RandomDeck, KeepsItsParticlesAndItsBitsThroughARestart) {
  for (unsigned seed = 0; seed < DeckGenerator::kDecks; ++seed) {
    if (!DeckGenerator::is_taken(seed, {0, 1, 2})) continue;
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

// J·E is what remains of a species' balance. So it shows any gain or loss of energy that has no column.
TEST_P(RandomDeck, GetsNoPowerWithoutAnElectricField) {
  for (unsigned seed = 0; seed < DeckGenerator::kDecks;
       seed += seed < DeckGenerator::kFirstChemical ? 3 : 1) {
    const DeckGenerator deck(seed);
    SCOPED_TRACE(testing::PrintToString(deck.cells) + testing::PrintToString(deck.overrides));
    Problem problem =
        thermal_problem(deck.cells, deck.overrides + Overrides{"output.cycles.period=0.7 / omega_p"});
    problem.fields.self_consistent = false;
    problem.fields.electric = {};
    problem.fluids.clear();
    for (Surface& surface : problem.surfaces) surface.drive = Formula();
    const FinishedRun run(device(), problem);
    ASSERT_GE(run.cycles.size(), 2);
    for (std::size_t i = 0; i < problem.species.size(); ++i) {
      // Single precision rounds each velocity, in each rotation by B too.
      const double energy =
          std::max(run.rows.front().species[i].kinetic_energy, run.rows.back().species[i].kinetic_energy);
      EXPECT_THAT(run.column(problem.species[i].name + "_power"),
                  testing::Each(testing::DoubleNear(0, 3e-6 * energy / problem.time_at(7))))
          << problem.species[i].name;
    }
  }
}

TEST_P(RandomDeck, BeginsAnotherRunWithItsLastState) {
  for (unsigned seed = 0; seed + 1 < DeckGenerator::kDecks; seed += 3) {
    const DeckGenerator deck(seed + seed / 3 % 2);
    SCOPED_TRACE(testing::PrintToString(deck.cells) + testing::PrintToString(deck.overrides));
    const std::filesystem::path first = run_deck(thermal_deck(deck.cells), deck.overrides);
    const Table before(first / "history.csv");
    const Table after(run_deck(thermal_deck(deck.cells),
                               deck.overrides + Overrides{"time.steps=0", "start.from=" + first.string()}) /
                      "history.csv");
    // A new run merges particles at once, and it knows an emitting wall only from its first injection.
    const Problem problem = thermal_problem(deck.cells, deck.overrides);
    const bool merges = std::ranges::any_of(problem.species, &Species::is_resampled);
    const bool emits =
        std::ranges::any_of(problem.sources, [](const Source& one) { return one.surface >= 0; });
    for (const std::string& name : before.names()) {
      if (name.ends_with("_number")) {
        // The number of a fluid follows the potential.
        EXPECT_NEAR(after[name][0], before[name].back(),
                    (name == "hot_number" ? 0.03 : 1e-6) * before[name].back())
            << name;
      } else if (name.ends_with("kinetic_energy")) {
        EXPECT_NEAR(after[name][0], before[name].back(), (merges ? 0.05 : 2e-3) * before[name].back())
            << name;
      } else if (name.ends_with("_potential")) {
        EXPECT_NEAR(after[name][0], before[name].back(), merges || emits ? 1 : 0.01) << name;
      }
    }
  }
}

}  // namespace
}  // namespace tonks

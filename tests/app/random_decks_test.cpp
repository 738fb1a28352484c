// Properties of any valid deck.
#include <fmt/format.h>

#include <random>

#include "core/error.hpp"
#include "io/deck/deck.hpp"
#include "tests/support/busy_run.hpp"

namespace tonks {
namespace {

class DeckDice {
 public:
  explicit DeckDice(unsigned seed) : random_(seed) {
    for (int axis = below(3); axis >= 0; --axis) cells.push_back(4 + below(9));
    set("numerics={{seed={}, shape={}, smoothing={}, precision='{}', scheme='{}'}}", below(99), 1 + below(3),
        below(2), one_of({"single", "double"}), one_of({"momentum_conserving", "energy_conserving"}));
    set("species.electrons.temperature=15 eV");
    set("species.ions={{charge='q_e', mass='39.95 amu', density='n0', temperature='5 eV', per_cell=10, "
        "subcycle={}}}",
        1 + below(3));
    set("output={{checkpoint.every={}, history.every={}, fields={{every=7, average={}}}}}", 11 + below(8),
        1 + below(3), 1 + below(9));
    if (below(3) == 0) return;
    closed = false;
    add_walls();
    if (below(2) == 0) set("fields.external_B=[0.003, '0.01 * x / L', 0]");
    if (below(2) == 0)
      set("source.s={{species=['electrons', 'ions'], rate='0.1 * n0 * omega_p', temperature='1 eV'}}");
    if (below(2) == 0) return;
    set("gas.argon={{mass='39.95 amu', temperature='300 K', pressure='20 Pa'}}");
    set("collisions.e={{species='electrons', gas='argon', cross_sections='builtin:argon', ions='ions'}}");
  }

  std::vector<int> cells;
  Overrides overrides;
  bool closed = true;

 private:
  int below(int count) { return static_cast<int>(random_() % count); }
  const char* one_of(const std::vector<const char*>& choices) { return choices[random_() % choices.size()]; }
  template <class... Values>
  void set(fmt::format_string<Values...> text, Values&&... values) {
    overrides.push_back(fmt::format(text, std::forward<Values>(values)...));
  }

  void add_walls() {
    for (std::size_t axis = 0; axis < cells.size() && below(3) > 0; ++axis) {
      set("boundary.{}_low={{field='conductor', {}}}", "xyz"[axis],
          one_of({"potential='20 * sin(omega_p * t)'", "particles='thermal'", "particles='reflect'"}));
      set("boundary.{}_high={{{}}}", "xyz"[axis], one_of({"field='symmetry'", "field='conductor'"}));
    }
  }

  std::mt19937 random_;
};

/// The largest change of a species' real particles that no column accounts for, as a share of the first.
double unaccounted(const Table& history, const Species& species) {
  std::vector<double> balance = history[species.name + "_count"];
  for (const std::string& name : history.names()) {
    const bool absorbed =
        name.starts_with(species.name + "_absorbed_") && name.size() <= species.name.size() + 16;
    const double sign = absorbed ? 1 : name == species.name + "_created" ? -1 : 0;
    for (std::size_t row = 0; row < balance.size(); ++row)
      balance[row] += sign * history[name][row] / species.weight;
  }
  return largest_change(balance) / balance[0];
}

class RandomDeck : public OnDevice {};
TONKS_ON_BOTH_DEVICES(RandomDeck);

TEST_P(RandomDeck, KeepsItsParticlesAndItsBitsThroughARestart) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    const DeckDice dice(seed);
    SCOPED_TRACE(testing::PrintToString(dice.cells) + testing::PrintToString(dice.overrides));
    const std::filesystem::path whole = run_deck(thermal_deck(dice.cells), dice.overrides, 1);
    const std::filesystem::path broken = run_deck(thermal_deck(dice.cells), dice.overrides, 3);
    ASSERT_TRUE(same_results(whole, broken));
    as_if_killed(broken);
    ASSERT_TRUE(resume(broken, dice.overrides));
    ASSERT_TRUE(same_results(whole, broken));

    const Table history(whole / "history.csv");
    for (const Species& species : thermal_problem(dice.cells, dice.overrides).species)
      EXPECT_LT(unaccounted(history, species), 1e-12);
    if (dice.closed) {
      EXPECT_LT(largest_change(history["total_energy"]), 0.01 * history["total_energy"][0]);
    }
  }
}

}  // namespace
}  // namespace tonks

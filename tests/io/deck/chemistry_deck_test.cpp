// The errors and warnings for reactions, Coulomb collisions, evolving gases and reflections.
#include <gmock/gmock.h>

#include "app/cli/describe_collisions.hpp"
#include "tests/io/data/sets_fixture.hpp"

namespace tonks {
namespace {

using testing::Contains;
using testing::HasSubstr;

Deck chemistry_deck(const Overrides& overrides) {
  return parse_deck(R"(grid = {cells = [16], size = [0.002]}
time = {step = 1e-11, steps = 200}
boundary = {x_low.field = 'conductor', x_high.field = 'symmetry'}
species.e = {particle = 'electron', density = 1e15, temperature = '2 eV', per_cell = 100}
species.p = {charge = 'q_e', mass = '32 amu', density = 1e15, temperature = '300 K', per_cell = 100}
species.n = {charge = '-q_e', mass = '16 amu', weight = 1.25e9}
gas.g = {mass = '32 amu', temperature = '300 K', density = 1e21}
gas.m = {mass = '32 amu', temperature = '300 K', diffusion = 0.1}
reaction.r = {species = ['n', 'p'], rate = '1e-7 cm^3/s'}
[collisions.c]
species = 'e'
gas = 'g'
negative_ions = 'n'
process.a = {kind = 'attachment', formula = 1e-22}
process.x = {kind = 'excitation', threshold = '1 eV', formula = 1e-21, feeds = 'm'}
)",
                    "deck.toml", overrides);
}

TEST(ChemistryDeck, EachMistakeIsRefusedWithItsCause) {
  const std::vector<std::pair<Overrides, std::string>> cases{
      {{"reaction.r.products='e'"},
       "reaction.r.products: the reaction does not keep the charge: 0 q_e goes in, and -1 q_e comes out"},
      {{"reaction.r.species='n'"}, "name the two species that meet, not 1"},
      {{"reaction.r.species=['n', 'g']"}, "Give it in a [collisions.NAME] table"},
      {{"reaction.r.species=['n', 'q']"}, "there is no species or gas 'q'"},
      {{"reaction.r={species=['g', 'g'], rate=1e-20}"}, "neither gas evolves"},
      {{"reaction.r={species=['m', 'm'], formula=1e-20}"}, "two gases react with a 'rate'"},
      {{"reaction.r={species=['n', 'p']}"}, "missing key 'reaction.r.rate'"},
      {{"reaction.r={species=['n', 'p'], formula=1e-20, threshold='1 eV'}"}, "no reactant survives"},
      {{"reaction.r.electron_energy=1 eV"}, "frees no electron"},
      {{"species.p={particle='proton', density=1e15, per_cell=100, mobile=false}"}, "'p' is not mobile"},
      {{"reaction.r.products=['p', 'n']"}, "the products are the reactants"},
      {{"reaction.r.rate=1e-13 / energy"}, "give a cross section as 'formula'"},
      {{"species.n.weight=100"}, "differ by more than a factor of 100000"},
      {{"reaction.q={species=['m', 'g'], rate=1e-12}", "gas.m.acceleration=1e6"},
       "thousands of times within one step"},
      {{"coulomb.k.species=['e', 'p', 'n']"}, "name one species, or two"},
      {{"coulomb={a.species=['e', 'p'], b.species=['p', 'e']}"}, "[coulomb.a] has the same species"},
      {{"coulomb.k.species='e'", "numerics.relativistic=true"}, "not relativistic"},
      {{"collisions.c.process.x.feeds='g'"}, "'g' does not evolve"},
      {{"collisions.c.process.x.feeds='p'"}, "would not keep the charge"},
      {{"collisions.c.process.x={kind='elastic', formula=1e-20}"}, "starts empty and nothing makes it"},
      {{"collisions.c.process.x.kind=detachment"}, "that is for ions"},
      {{"collisions.d={species='n', gas='g', frame='laboratory', process.d={kind='detachment', rate=1e-16}}"},
       "collisions.d.electrons: missing key"},
      {{"collisions.d={species='p', gas='g', frame='laboratory', electrons='e', "
        "process.d={kind='detachment', rate=1e-16}}"},
       "needs ions with the charge -q_e"},
      {{"collisions.d={species='e', gas='m', process.d={kind='superelastic', degeneracy=2, threshold='1 "
        "eV'}}"},
       "gives the energy"},
      {{"collisions.c.scattering=okhrimovskyy"}, "no process here takes it"},
      {{"collisions.c.process.x.scattering=okhrimovskyy", "collisions.c.anisotropy=energy / 10"},
       "must lie between -1 and 1"},
      {{"gas.g.wall_loss=0.5"}, "a gas without 'diffusion' does not evolve"},
      {{"gas.m.wall_loss={x_high=0.5}"}, "no such surface takes atoms"},
      {{"gas.m.density=1e15 * t"}, "this is its density at t = 0"},
      {{"gas.m.temperature=0"}, "atoms at rest never hit a wall"},
      {{"gas.m.diffusion=1e9", "gas.m.acceleration=1e9"}, "would settle many times within one step"},
      {{"gas.g.density=1e21 * (1 - t / 1e-9)"}, "the formula is negative"},
      {{"output.fields.rates='c_y'"}, "with the name 'c_y'"},
      {{"emission={a={species='e', elastic=0.1}, b={species='e', inelastic=0.1}}"}, "in one table"},
      {{"emission.a={species='e', elastic=0.6, inelastic='0.5 * sin(angle)'}"}, "It must be 1 at most"},
      {{"emission.a={species='p', emits='e', yield='cos(angle) - 0.5'}"}, "eV and 75°"}};
  EXPECT_THAT(chemistry_deck({}).warnings, testing::IsEmpty());
  for (const auto& one : cases)
    EXPECT_THAT(usage_error_of([&] { chemistry_deck(one.first); }), HasSubstr(one.second));
}

TEST(ChemistryDeck, ASourceWithoutASinkAndAnUnlikelyValueWarn) {
  const std::vector<std::pair<Overrides, std::string>> cases{
      {{"reaction={}"}, "this creates 'n', and no process removes them"},
      {{"gas.m.wall_loss=0"}, "a source and no sink"},
      {{"reaction.r.rate=1e-7"}, "Did you mean \"1e-07 cm^3/s\"?"},
      {{"coulomb.k={species='p', every=1e6}"}, "so the collisions are too weak"},
      {{"time.steps=9e5", "reaction.r.every=1e6", "reaction.r.rate=1e-12"}, "the run ends before it"},
      {{"gas.u={mass='16 amu', temperature='300 K', diffusion=0.1, acceleration=5}",
        "reaction.q={species=['m', 'g'], products='u', rate=1e-18}"},
       "different values of 'acceleration'"},
      {{"output.maps.rf={period=1e-10, rates='r'}"}, "blurs its phases"}};
  for (const auto& [overrides, message] : cases)
    EXPECT_THAT(chemistry_deck(overrides).warnings, Contains(HasSubstr(message)));
}

TEST(ChemistryDeck, CheckListsTheReactionsAndTheNamesOfTheProcesses) {
  const auto lines = describe_collisions(chemistry_deck({}).problem);
  EXPECT_THAT(lines,
              Contains(testing::Pair("r", HasSubstr("n + p -> nothing; k = 1e-13 m³/s; every 199 steps"))));
  EXPECT_THAT(lines, Contains(testing::Pair("c", HasSubstr("x, feeds m  [c_x]"))));
}

TEST_F(Sets, RotationalAndVibrationalBlocksAreExcitations) {
  const std::string tags = "SPECIES: e / He\nPROCESS: E + He -> E + He(v), ";
  const std::string rows = "0 0\n0.002 0\n1 1e-20\n";
  const std::string file = helium_ + block("ROTATIONAL\n" + tags + "Rotational", rows) +
                           block("VIBRATIONAL\nHe -> He(v1)\n0.29\n" + tags + "Vibrational", rows) +
                           block("VIBRATIONAL\n" + tags + "Vibrational\nPARAM.: E = 0.5 eV", rows);
  const auto losses = [&](const Overrides& overrides) {
    const Deck deck = read(file, overrides);
    std::vector<double> found;
    for (const Process& process : deck.problem.collisions[0].processes) found.push_back(process.loss);
    return found;
  };
  EXPECT_THAT(losses({}), testing::ElementsAre(0, 0.002, 0.29, 0.5));
  EXPECT_THAT(read(file).problem.collisions[0].notes, Contains(HasSubstr("so it loses the 0.002 eV")));
  EXPECT_THAT(losses({"collisions.c.process.v={reaction='e / He, vibrational', enabled=false}",
                      "collisions.c.process.r={line=10, threshold='1 eV'}"}),
              testing::ElementsAre(0, 1));
}

}  // namespace
}  // namespace tonks

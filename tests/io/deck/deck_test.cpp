#include "io/deck/deck.hpp"

#include <gmock/gmock.h>

#include <random>

#include "core/base/error.hpp"
#include "io/text/strings.hpp"
#include "tests/support/on_device.hpp"

namespace tonks {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

std::string refusal(const std::string& deck, const Overrides& overrides = {}) {
  return usage_error_of([&] { parse_deck(deck, "deck.toml", overrides); });
}

std::vector<std::string> warnings(const Overrides& overrides) {
  return parse_deck(thermal_deck({16}), "deck.toml", overrides).warnings;
}

TEST(Deck, AllErrorsComeInOneReportWithFileLineKeyAndSuggestion) {
  const std::string report = refusal(R"([grid]
cells = [16]
size = ["1 cm"]
steps = 5
[time]
step = "1 ns"
steps = -1
[fields]
background = "neutralising!"
[species.electrons]
particle = "electron"
density = 1e16
temprature = "2 eV"
per_cell = 10
[species.ions]
mass = "4 amu"
weight = 1e6
drift = [1, 2, 3]
[outptu.fields]
every = 0
)");
  EXPECT_THAT(
      split(report, '\n'),
      ElementsAre(
          "the deck has 9 errors, so nothing was run",
          "deck.toml:4: unknown key 'grid.steps'. It belongs under [time].",
          AllOf(HasSubstr("deck.toml:6: time.step: ωp·dt = 5.64 for 'electrons'"),
                HasSubstr("Use 3.5e-11 s or less")),
          HasSubstr("deck.toml:7: time.steps: -1 is out of range. It must be 0 to"),
          "deck.toml:9: fields.background: unknown choice 'neutralising!'. Did you mean 'neutralizing'?",
          "deck.toml:13: unknown key 'species.electrons.temprature'. Did you mean 'temperature'?",
          HasSubstr("deck.toml:15: missing key 'species.ions.charge'"),
          HasSubstr("deck.toml:18: species.ions.drift: this has no effect"),
          "deck.toml:19: unknown key 'outptu'. Did you mean 'output'?",
          HasSubstr("deck.toml:20: output.fields.every: 0 is out of range")));
}

TEST(Deck, EachFaultIsOneErrorThatNamesItsCause) {
  const std::string histogram = "output.histograms.h={species='electrons', ";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"fields.background=none", "fields.background = \"neutralizing\""},
      {"grid.cells=[1]", "2 to"},
      {"grid.cells=[4, 4, 4, 4]", "one, two or three"},
      {"grid.size=[1, 1]", "one for each axis"},
      {"grid.size=[0]", "above 0"},
      {"grid.size=['1 s']", "wrong kind of unit"},
      {"grid.lower=[1e30]", "too far"},
      {"grid=5", "must be a table"},
      {"grid.cells.x=5", "is a value, not a table"},
      {"time.step=nan", "not a number"},
      {"time.step=true", "give a number"},
      {"time.end=1e9", "steps"},
      {"time={step=1e-12}", "'end'"},
      {"time={step=1e-12, steps=1, end=1}", "Keep one"},
      {"numerics.allow_unstable=yes", "true or false"},
      {"numerics.seed=-1", "0 or more"},
      {"species.electrons.density=-1e16", "out of range"},
      {"species.electrons.density=0", "give 'weight'"},
      {"species.electrons.temperature=-1 eV", "-1 eV is out of range"},
      {"species.electrons.temperature=['1 eV', '2 eV']", "for x, y and z"},
      {"species.electrons.drift=1e5", "for x, y and z"},
      {"species.electrons.per_cell=1e-9", "no macro-particle"},
      {"species.electrons.weight=1", "Raise it"},
      {"species.electrons.mass=1", "'particle' sets both"},
      {"species.electrons.particle=muon", "electron, positron"},
      {"species.2nd={particle='proton', weight=1}", "starts with a letter"},
      {"species.Electrons={particle='proton', weight=1}", "clash"},
      {"species.charge={particle='proton', weight=1}", "'charge_density'"},
      {"numerics.shape=4", "1 to 3"},
      {"numerics.precision=half", "single or double"},
      {"fields.external_B=[0, 1]", "for x, y and z"},
      {"fields.external_B=[0, 0, '1 V/m']", "wrong kind of unit"},
      {"fields.external_E=['1 / x', 0, 0]", "not a finite number at x = 0 m"},
      {"species.electrons.density=n0 * t", "cannot vary with 't'"},
      {"species.electrons.subcycle=20", "ωp·dt·subcycle = 2;"},
      {"species.electrons.subcycle=0", "1 to"},
      {"species.ions={particle='proton', density=1, per_cell=1, mobile=false, subcycle=2}",
       "'mobile' is false"},
      {"species.ions={particle='proton', file='absent.csv', weight=1}", "there is no file 'absent.csv'"},
      {"output.fields.moments=['velocity', 'velocity']", "twice"},
      {"output.fields.moments=pressure", "current_density"},
      {"output.tracks.particles=[160]", "Use 0 to 159"},
      {"output.tracks={count=2, particles=[1]}", "Keep one"},
      {"output.tracks.species=ions", "no species 'ions'"},
      {"output.formats=['hdf']", "vtk"},
      {"output.history.modes=[[9]]", "-8 to 8"},
      {"output.history.modes=[[1, 0]]", "one for each axis"},
      {"output.history.modes=[[1], [1]]", "twice"},
      {"output.history.probes.p=[1]", "outside the box"},
      {"output.fields={enabled=false, every=2}", "no effect"},
      {"output.histograms.h={species='electron', axes='x'}", "Did you mean 'electrons'"},
      {histogram + "axes=['x', 'y']}", "has no y"},
      {histogram + "axes=['x', 'x']}", "twice"},
      {histogram + "axes=['x', 'vx'], bins=[2]}", "one for each axis"},
      {histogram + "axes='vx', range=[1, -1]}", "low end first"},
      {histogram + "axes='energy', range=[0, 10]}", "needs a unit"}};
  for (const auto& [assignment, message] : cases) {
    EXPECT_THAT(refusal(thermal_deck({16}), {assignment}),
                AllOf(HasSubstr("has 1 error,"), HasSubstr(message)))
        << assignment;
  }
}

TEST(Deck, KeysThatContradictEachOtherAreRefused) {
  const std::vector<std::pair<Overrides, std::string>> cases{
      {{"fields.self_consistent=false", "numerics.smoothing=1"}, "numerics.smoothing: this has no effect"},
      {{"species.electrons.mobile=false", "fields.external_B=[0, 0, 1]"}, "no charged species moves"},
      {{"constants.B0=10 mT", "fields.external_B=[0, 0, 'B0 mT']"}, "has a unit already"},
      {{"fields.external_E=['sqrt(1e-10 - t)', 0, 0]"}, "not a finite number at t = "},
      {{"output.histograms.h={species='electrons', axes='x', range=[1, 2]}"}, "outside the box"},
      {{"species.electrons.mobile=false", "output.tracks={}"}, "no particle that moves"},
      {{"numerics.relativistic=true", "species.electrons.drift=['0.8 * c', '0.8 * c', 0]"}, "1.13137 c"}};
  for (const auto& [overrides, message] : cases) {
    EXPECT_THAT(refusal(thermal_deck({16}), overrides), AllOf(HasSubstr("has 1 error,"), HasSubstr(message)));
  }
}

TEST(Deck, BoundariesObjectsAndSourcesThatMakeNoSenseAreRefusedWithTheCause) {
  const std::string walls = "boundary={x_low.field='conductor', x_high.field='conductor'}";
  const std::string source = "source.s={species='electrons', wall='x_low', ";
  const std::string emission = "emission.e={species='electrons', emits='electrons', ";
  const std::vector<std::pair<Overrides, std::string>> cases{
      {{"boundary.x_low.field=conductor"}, "Add [boundary.x_high]"},
      {{"boundary={x_low.field='conductor', x_hihg.field='conductor'}"}, "Did you mean 'x_high'"},
      {{walls, "boundary.y_low.field=conductor"}, "has no y"},
      {{walls, "boundary.x_low={potential=1}"}, "missing key 'boundary.x_low.field'"},
      {{walls, "boundary.x_low={field='symmetry', potential=1}"}, "a symmetry plane is no conductor"},
      {{walls, "boundary.x_low.field=open"}, "on all sides or on none"},
      {{"boundary={x_low.field='symmetry', x_high.field='symmetry'}"}, "no reference"},
      {{walls, "boundary.x_low.floating=true", "boundary.x_high.capacitance=1"}, "no reference"},
      {{walls, "boundary.x_low={field='conductor', floating=true, potential=1}"}, "the conductor floats"},
      {{walls, "boundary.x_low={field='conductor', resistance=1, potential='x'}"}, "Use t alone"},
      {{walls, "boundary.x_low.potential=sqrt(1e-10 - t)"}, "not a finite number at t = "},
      {{walls, "boundary.x_low.particles.electron=reflect"}, "Did you mean 'electrons'"},
      {{walls, "boundary.x_low.temperature=1 eV"}, "for no species"},
      {{walls, "boundary.x_low.particles=thermal", "species.electrons.temperature=0"}, "no one temperature"},
      {{walls, "object.a.inside=abs(x - 2.5 * debye) < 0.4 * debye"}, "covers no node"},
      {{walls, "object.a.inside=x - 2 * debye"}, "not true or false"},
      {{walls, "object.a.inside=x < L / 2", "object.b.inside=x > L / 3"}, "overlaps the conductor 'b'"},
      {{walls, "object.a={inside='x < L / 2', floating=true}"}, "touches the wall x_low"},
      {{walls, "object.a={inside='x < L / 2', permittivity=2, potential=1}"}, "a dielectric is no conductor"},
      {{"object.a={inside='x < L / 2', permittivity=2}"}, "no reference"},
      {{source + "flux=1}"}, "Add [boundary.x_low]"},
      {{walls, source + "flux='1e20 * sin(omega_p * t * 3)'}"}, "is negative at t = "},
      {{walls, source + "flux=1e40}"}, "Raise the species' weight"},
      {{walls, source + "flux=1e20, rate=1}"}, "has a 'flux'"},
      {{walls, source + "flux=1e20, drift=[-1, 0, 0]}"}, "points out of the box"},
      {{"source.s={species='electrons', rate=1e25}"}, "would charge a periodic box"},
      {{"species.ions={particle='proton', weight=1}", "source.s={species=['electrons', 'ions'], rate=1e25}"},
       "one 'weight'"},
      {{walls, source + "flux=1e20, balances=['x_hihg']}"}, "Did you mean 'x_high'"},
      {{walls, source + "flux=1e20, balances=[]}"}, "the list is empty"},
      {{walls, source + "flux=1e20, balances=['x_low', 'x_low']}"}, "named twice"},
      {{walls, "boundary.x_high.particles=reflect", source + "flux=1e20, balances='x_high'}"},
       "absorbs no species"},
      {{walls, source + "flux=1e20, balances='x_low'}",
        "source.t={species='electrons', rate=1e25, balances='x_low'}"},
       "would return twice"},
      {{walls, "species.atoms={charge=0, mass='4 amu', weight=1e9}",
        "source.s={species='atoms', rate=1e25, balances='x_low'}"},
       "which has a charge"},
      {{walls, "object.a.inside=x > 2.5 * debye && x < 6.05 * debye",
        "boundary.x_high.potential_at=6.1 * debye"},
       "next to one"},
      {{walls, "object.a.inside=x > 2.5 * debye && x < 6.05 * debye", "boundary.x_low.potential_at=L / 2",
        "boundary.x_high.potential_at=L / 2"},
       "the same plane"},
      {{walls, "boundary.x_high.potential_at=L"}, "between the walls"},
      {{walls, "boundary.x_high={field='symmetry', potential_at='L / 2'}"}, "no conductor"},
      {{walls, "boundary.x_high={field='conductor', floating=true, potential_at='L / 2'}"},
       "the wall floats"},
      {{walls, "boundary.x_high={field='conductor', potential='x', potential_at='L / 2'}"},
       "the mean of a plane"},
      {{emission + "yield=1}"}, "no surface here absorbs"},
      {{walls, emission + "yield='1 - energy'}"}, "max(0, …)"},
      {{walls, emission + "peak_yield=1, peak_energy='5 eV'}"}, "not above the threshold"},
      {{walls, emission + "yield=1, elastic=0.1}",
        "emission.f={species='electrons', surfaces='x_low', elastic=0.5}"},
       "on 'x_low' already"},
      {{"output.histograms.h={species='electrons', axes='angle'}"}, "Add 'surface'"},
      {{walls, "output.histograms.h={species='electrons', surface='x_low', axes='angle', range=[0, 90]}"},
       "radians"},
      {{walls, "output.history.probes.x_low=[0]"}, "would clash"}};
  for (const auto& [overrides, message] : cases) {
    EXPECT_THAT(refusal(thermal_deck({16}), overrides), AllOf(HasSubstr("has 1 error,"), HasSubstr(message)))
        << overrides.back();
  }
}

TEST(Deck, EachMethodIsWarnedOfAtItsOwnLimits) {
  const std::string conserving = "numerics.scheme=energy_conserving";
  const Overrides gun{"boundary={x_low.field='conductor', x_high.field='conductor'}",
                      "source.s={species='electrons', wall='x_low', flux=1e20}"};
  const std::string argon =
      "species.ions={charge='q_e', mass='39.95 amu', density='n0', per_cell=10, drift=[2700, 0, 0]}";
  const std::vector<std::pair<Overrides, std::string>> cases{
      {{"grid.cells=[2]"}, "or numerics.scheme = \"energy_conserving\""},
      {{"grid.cells=[2]", conserving, "species.electrons.drift=['2 * v_t', 0, 0]"},
       "faster than their thermal speed"},
      {{"fields.external_B=[0, 0, 1]"}, "gyrate by 3.12 rad"},
      {{"fields.external_E=['sin(1e3 * x / L + t)', 0, 0]"}, "too finely"},
      {{"fields.external_B=[0, 0, 'omega_p * t / 2']"}, "gyrate by 3.12 rad"},
      {{"fields.external_E=['cos(20 * pi * omega_p * t)', 0, 0]"}, "too fast for the time step"},
      {{"object.a.inside=x < 2.1 * debye || abs(x - 5.5 * debye) < 0.2 * debye"}, "slips between the nodes"},
      {gun + Overrides{"boundary.x_high.potential=5 kV"}, "after a fall through 5000 V"},
      {{"species.electrons.subcycle=6"}, "subcycle: ωp·dt·subcycle = 0.6"},
      {{"species.electrons.drift=[0, 0, '0.3 * c']"}, "numerics.relativistic = true"},
      {{"numerics.relativistic=true", "species.electrons.temperature=['2 eV', '2 eV', '50 keV']"}, "Jüttner"},
      {{argon, "time.step=0.05 ps"}, "'subcycle'"}};
  for (const auto& [overrides, message] : cases)
    EXPECT_THAT(warnings(overrides), ElementsAre(HasSubstr(message)));
  for (const Overrides& overrides :
       std::vector<Overrides>{{"grid.cells=[2]", conserving},
                              {argon, "time.step=0.05 ps", "species.ions.subcycle=100"},
                              {argon, "time.step=0.05 ps", "numerics.precision=double"},
                              {"fields={self_consistent=false}", "time.step=1"},
                              {"species.electrons.mobile=false", "time.step=1"}}) {
    EXPECT_THAT(warnings(overrides), ElementsAre());
  }
}

TEST(Deck, ASyntaxErrorShowsItsLine) {
  EXPECT_THAT(refusal("[grid]\nsize = [2 * pi]\n"),
              AllOf(HasSubstr("deck.toml:2: "), HasSubstr("size = [2 * pi]"), HasSubstr("quotes")));
}

TEST(Deck, AUsersTextCannotSteerTheTerminal) {
  EXPECT_THAT(refusal(thermal_deck({16}) + R"("a\u001b[2J\nb" = 1)"), HasSubstr(R"(a\x1b[2J\x0ab)"));
}

TEST(Deck, PoorResolutionWarnsAndSaysWhatToChange) {
  EXPECT_THAT(warnings({}), ElementsAre());
  EXPECT_THAT(warnings({"time.step=0.8 / omega_p"}),
              ElementsAre(AllOf(HasSubstr("ωp·dt = 0.8"), HasSubstr("3.5e-11 s or less"))));
  EXPECT_THAT(warnings({"grid.cells=[2]"}),
              ElementsAre(AllOf(HasSubstr("8 Debye lengths"), HasSubstr("cells = [16]"))));
  EXPECT_THAT(warnings({"species.electrons.drift=['-29 * v_t', 0, 0]"}),
              ElementsAre(HasSubstr("cross 3 cells per step")));
  EXPECT_THAT(warnings({"species.electrons.per_cell=2"}), ElementsAre(HasSubstr("Use 16 or more")));
  EXPECT_THAT(warnings({"time.step=1e-9 / omega_p"}), ElementsAre(HasSubstr("resolution of a position")));
  EXPECT_THAT(warnings({"time.step=2 / omega_p", "numerics.allow_unstable=true"}),
              testing::Contains(HasSubstr("unstable")));
}

TEST(Deck, SubcycledSpeciesAreUnstableTogether) {
  EXPECT_THAT(refusal(thermal_deck({16}),
                      {"species.electrons.subcycle=15",
                       "species.more={particle='electron', density='n0', per_cell=10, subcycle=15}"}),
              HasSubstr("ωp·dt·subcycle = 2.12"));
}

TEST(Deck, PlasmaFrequenciesAddUpOnlyWhereSpeciesOverlap) {
  const auto beams = [](const std::string& second) {
    return refusal(thermal_deck({16}),
                   {"time.step=1.5 / omega_p", "species.electrons.density=x < L / 2 ? n0 : 0",
                    "species.more={particle='electron', per_cell=10, density='" + second + " ? n0 : 0'}"});
  };
  EXPECT_EQ(beams("x > L / 2"), "accepted");
  EXPECT_THAT(beams("x > L / 4"), HasSubstr("ωp·dt = 2.12"));
}

TEST(Deck, AnOverrideReplacesTheKeyThatItExcludes) {
  EXPECT_EQ(thermal_problem({16}, {"time.end=0.7 / omega_p"}).steps, 7);
  EXPECT_EQ(thermal_problem({16}, {"time.end=0.71 / omega_p"}).steps, 8);
  EXPECT_EQ(thermal_problem({16}, {"species.electrons.weight=n0 * L / 500"}).species[0].count, 500);
}

TEST(Deck, TheHistoryKeepsTo10000RowsByDefault) {
  for (const int steps : {0, 9999, 10000, 123456789}) {
    const Schedule schedule =
        thermal_problem({16}, {"time.steps=" + std::to_string(steps)}).output.history.schedule;
    EXPECT_LE(schedule.count(), 10000);
    EXPECT_EQ(schedule.every == 1, steps < 10000);
  }
}

TEST(Deck, TheStoredDeckHasOverridesAndDefaults) {
  EXPECT_THAT(
      parse_deck(thermal_deck({16}), "deck.toml", {"time.steps=50", "species.electrons.temperature=3 eV"})
          .resolved,
      AllOf(HasSubstr("steps = 50\n"), HasSubstr("temperature = \"3 eV\"\n"), HasSubstr("seed = 0\n"),
            HasSubstr("loading = \"random\"\n")));
}

TEST(Deck, DamagedDecksAreRefusedOrReadAndWhatIsReadCanBeReadAgain) {
  const std::string whole = contents(beside_program("inputs") / "two_stream.toml");
  constexpr std::string_view kLetters = "0123456789[]{}\"'.,=-+e x\n#";
  std::mt19937 random(6);
  int accepted = 0;
  for (int trial = 0; trial < 300; ++trial) {
    std::string deck = whole;
    deck.replace(random() % deck.size(), random() % 3, random() % 2, kLetters[random() % kLetters.size()]);
    if (refusal(deck) != "accepted") continue;
    const std::string resolved = parse_deck(deck, "deck.toml").resolved;
    ASSERT_EQ(parse_deck(resolved, "deck.toml").resolved, resolved);
    ++accepted;
  }
  EXPECT_THAT(accepted, AllOf(testing::Gt(30), testing::Lt(270)));
}

}  // namespace
}  // namespace tonks

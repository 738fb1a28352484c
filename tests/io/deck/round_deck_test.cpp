// Mistakes in decks with round grids or weights.
#include <gmock/gmock.h>

#include "io/data/particle_file.hpp"
#include "io/deck/deck.hpp"
#include "io/text/files.hpp"
#include "io/text/value_error.hpp"
#include "tests/support/on_device.hpp"

namespace tonks {
namespace {

using testing::HasSubstr;

std::string error_of_round(const Overrides& overrides) {
  return usage_error_of([&] {
    thermal_problem({8, 8},
                    Overrides{"grid.geometry=cylindrical", "boundary.r_high.field=conductor"} + overrides);
  });
}

TEST(RoundDeck, EachMistakeGetsOneErrorWithItsFix) {
  for (const auto& [overrides, message] : std::vector<std::pair<Overrides, const char*>>{
           {{"boundary.x_low.field=conductor"}, "a round grid has no x. Choose r_low"},
           {{"species.electrons.density=n0 * x / L"}, "a round grid has no 'x'. Use r and z"},
           {{"output.histograms.h={species='electrons', axes=['r', 'vx']}"},
            "Its coordinates are r, z, vr, vtheta and vz"},
           {{"output.maps.m={period='1 / omega_p', axis='y', phases=5}"}, "a round grid has no 'y'"},
           {{"grid.lower=['-L', 0]"}, "a radius cannot be negative. Use 0"},
           {{"boundary.r_low.field=conductor"}, "Remove the table, or give grid.lower an inner radius"},
           {{"source.s={species='electrons', wall='r_low', flux=1}"}, "where no wall can be"},
           {{"grid.lower=['L', 0]"}, "Add [boundary.r_low]"},
           {{"boundary={}"}, "Add [boundary.r_high]"},
           {{"boundary.r_high.field=open"}, "open space needs a Cartesian grid"},
           {{"boundary.r_high.field=symmetry"}, "boundary.r_high: the potential has no reference"},
           {{"constants.r=1"}, "'r' is the radius"},
           {{"output.history.modes=[[1, 0]]"}, "no Fourier modes along r"},
           {{"grid={geometry='spherical', cells=[8], size=['L']}", "fields.external_B=[0, 0, 0.01]"},
            "no magnetic field has spherical symmetry"},
           {{"species.electrons.min_count=1000", "species.electrons.max_count=900"}, "Use 1010 or more"},
           {{"species.electrons.weighting=density", "species.electrons.weight=1"},
            "Give 'density' and 'per_cell'"}}) {
    EXPECT_THAT(error_of_round(overrides), testing::AllOf(HasSubstr(message), HasSubstr("has 1 error")));
  }
  EXPECT_THAT(error_of_round({"grid.cells=[8, 8, 8]"}), HasSubstr("no cells along θ"));
  EXPECT_THAT(error_of_round({"grid.geometry=spherical"}), HasSubstr("a spherical grid has only r"));
}

TEST(RoundDeck, ACartesianDeckKeepsTheNameRAndRefusesRoundKeys) {
  const auto error = [](const Overrides& overrides) {
    return usage_error_of([&] { thermal_problem({8}, overrides); });
  };
  EXPECT_EQ(error({"constants.r=2", "species.electrons.density=n0 / r"}), "accepted");
  EXPECT_THAT(error({"species.electrons.density=n0 * r"}), HasSubstr("set grid.geometry"));
  EXPECT_THAT(error({"species.electrons.weighting=radial"}), HasSubstr("a Cartesian grid has no radius"));
  EXPECT_THAT(error({"boundary.r_high.field=conductor"}), HasSubstr("set grid.geometry"));
}

TEST(RoundDeck, WarnsOfLimitsThatCannotHold) {
  const ScratchFolder scratch;
  write_file(scratch.path() / "wide.csv", "r,z,weight\n1e-4,1e-4,1e-6\n1e-4,1e-4,1e6\n");
  for (const auto& [overrides, message] : std::vector<std::pair<Overrides, const char*>>{
           {{"species.electrons.max_count=3000", "source.s={species='electrons', rate='n0 * omega_p'}"},
            "can exceed this limit"},
           {{"species.electrons={particle='electron', file='" + (scratch.path() / "wide.csv").string() +
             "'}"},
            "the smallest is 1e-06"},
           {{"object.tip.inside=r^2 + (z - 4.5 * debye)^2 < (L / 20)^2",
             "source.s={species='electrons', wall='tip', flux=1e20}"},
            "covers only one node"}}) {
    EXPECT_THAT(
        parse_deck(thermal_deck({8, 8}), "deck.toml",
                   Overrides{"grid.geometry=cylindrical", "boundary.r_high.field=conductor"} + overrides)
            .warnings,
        testing::Contains(HasSubstr(message)));
  }
}

TEST(RoundDeck, AParticleFileHasTheNamesOfItsGrid) {
  const Grid grid{.dimensions = 2, .geometry = Geometry::cylindrical};
  const ParticleFile file = parse_particle_file("vtheta;vz;weight;z;r\r\n1;2;2,5;0,5;0,25\r\n", grid, false);
  EXPECT_EQ(file.particles.at(0), (PhasePoint{0.25, 0.5, 0, 0, 2, 1}));
  EXPECT_EQ(file.weights, std::vector{2.5});
  for (const auto& entry : {std::pair{"x,vx\n0.5,1\n", "among r, z, vr, vtheta, vz and weight"},
                            {"r,weight\n0.5,0\n", "Give a weight above 0"},
                            {"r\n-0.5\n", "r = -0.5 m is outside the box"}})
    EXPECT_THAT([&] { parse_particle_file(entry.first, grid, false); },
                testing::ThrowsMessage<ValueError>(HasSubstr(entry.second)));
}

}  // namespace
}  // namespace tonks

// "Did you mean" is offered for a typing error, and not for another word.
#include <gmock/gmock.h>

#include "core/base/error.hpp"
#include "io/deck/deck.hpp"
#include "tests/support/on_device.hpp"

namespace tonks {
namespace {

std::string error_of_override(const std::string& assignment) {
  return usage_error_of([&] {
    parse_deck(thermal_deck({16}), "deck.toml",
               {"gas.g={mass='4 amu', temperature='300 K', density=1e20}",
                "collisions.c={species='electrons', gas='g', process.p={kind='elastic', formula=1e-20}}",
                assignment});
  });
}

TEST(Spelling, WhatTonksLacksGetsTheKnownNamesAndNoSuggestion) {
  for (const std::string assignment :
       {"collisions.c.process.p.kind=photoionization", "collisions.c.process.p.kind=inelastic",
        "collisions.c.process.p.kind=anisotropic", "collisions.c.process.p.kind=deexcitation",
        "collisions.c.detachment=true", "species.electrons.particle=photon", "species.electrons.mobility=1",
        "fields.external_H=[0, 0, 1]", "numerics.collision_rate=1", "numerics.implicit=true",
        "object.o.permeability=2", "laser.power=1", "grid.geometry=toroidal",
        "boundary.r_high.field=conductor", "collisions.c.species=neutrals", "time.step=besselj(1)"}) {
    EXPECT_THAT(error_of_override(assignment),
                testing::AllOf(testing::Not(testing::HasSubstr("Did you mean")),
                               testing::ContainsRegex("Choose |Known here: |lists the")))
        << assignment;
  }
  EXPECT_THAT(error_of_override("collisions.c.process.p.kind=photoionization"),
              testing::HasSubstr("Tonks does not have this feature"));
}

TEST(Spelling, ATypingErrorGetsItsCorrection) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"collisions.c.process.p.kind=atachment", "attachment"},
      {"collisions.c.process.p.kind=ellastik", "elastic"},
      {"collisions.c.crosssection=a", "cross_sections"},
      {"species.electrons.tempreture=0", "temperature"},
      {"species.electrons.temp=0", "temperature"},
      {"species.electrons.ensity=1", "density"},
      {"species.electrons.dirft=1", "drift"},
      {"fields.external_b=[0, 0, 1]", "external_B"},
      {"fields.extrenal_E=[0, 0, 1]", "external_E"},
      {"boundaries.x_low.field=conductor", "boundary"},
      {"collisions.c.species=electron", "electrons"},
      {"time.step=sqr(1)", "sqrt"}};
  for (const auto& [assignment, meant] : cases)
    EXPECT_THAT(error_of_override(assignment), testing::HasSubstr("Did you mean '" + meant + "'?"));
}

}  // namespace
}  // namespace tonks

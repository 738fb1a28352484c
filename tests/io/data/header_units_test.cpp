// A data file that states another unit is never read silently. A file in the right units is read.
#include <gmock/gmock.h>

#include "io/data/particle_file.hpp"
#include "io/text/value_error.hpp"
#include "tests/io/data/sets_fixture.hpp"

namespace tonks {
namespace {

using testing::Contains;
using testing::HasSubstr;

class TableUnits : public Sets {
 protected:
  static Overrides table(const std::string& keys = "") {
    return {"collisions.c={species='e', gas='g', process.p={kind='elastic', table='set.txt'" + keys + "}}"};
  }

  const std::string rows_ = "\n0,5e-20\n1000,1e-21\n";
};

TEST_F(TableUnits, AnotherUnitOfEnergyIsRefusedInEveryStyleOfHeader) {
  for (const std::string header : {"Energy (keV),sigma",
                                   "Energy keV,sigma",
                                   "energy,sigma\nkeV,m2",
                                   "# keV",
                                   "能量（keV），截面",
                                   "E[ MeV ];Q",
                                   "E/meV sigma/m2",
                                   "energy_kev,sigma_m2",
                                   "EnergyKeV,Sigma",
                                   "\"Energy, keV\",\"Cross section, m2\"",
                                   "Ekin keV sigma m2",
                                   "% units: keV, m^2",
                                   "# All energies are in units of keV.\nE,sigma",
                                   "E (Ry),sigma",
                                   "energy,sigma\nRy,m2",
                                   "Energy (a.u.),sigma (m2)",
                                   "Energy in hartree",
                                   "E (K),sigma",
                                   "Energy (cm^-1),sigma",
                                   "E (eV/amu),sigma",
                                   "Energy (10^3 eV),sigma",
                                   "Velocity (m/s),sigma",
                                   "T (K),sigma (m2)",
                                   "E/N (Td),sigma"})
    EXPECT_THAT(refused(header + rows_, table()), HasSubstr("another unit than eV")) << header;
  EXPECT_THAT(refused("Te (eV),k (m3/s)" + rows_, table()),
              HasSubstr("set.txt:1: m3/s is the unit of a rate"));
}

TEST_F(TableUnits, AnotherUnitOfAreaNeedsAScaleThatConvertsIt) {
  for (const std::string header :
       {"E,sigma (cm2)", "E,sigma cm^{2}", "E,sigma\neV,cm²", "E,sigma_mm2", "E,Q (a0^2)",
        "E,sigma (1e-4 m2)", "E,sigma (sq cm)", "E,sigma (Mb)", "# values in barns"}) {
    EXPECT_THAT(refused(header + rows_, table()), HasSubstr("such as scale = 1e-4")) << header;
    EXPECT_DOUBLE_EQ(
        read(header + rows_, table(", scale=1e-4")).problem.collisions[0].processes[0].cross_section.at(0),
        5e-24);
  }
  EXPECT_THAT(read("E,sigma (cm2)" + rows_, table(", scale=2")).warnings,
              Contains(HasSubstr("too large to convert the unit")));
}

TEST_F(TableUnits, ADoubtfulUnitDrawsAWarning) {
  for (const std::string& file :
       {"# Elastic scattering of keV electrons" + rows_, rows_ + "# energy in keV\n"})
    EXPECT_THAT(read(file, table()).warnings, Contains(HasSubstr("this line mentions keV"))) << file;
  EXPECT_THAT(read("0,5e-16\n10,1e-15\n", table()).warnings, Contains(HasSubstr("If its values are in cm²")));
}

TEST_F(TableUnits, WordsThatOnlyLookLikeUnitsAreHarmless) {
  for (const std::string header :
       {"# valid up to 10 keV, resolution 20meV", "# Barnett, in J. Phys. B (J. Smith)", "e / Au at 300 K",
        "Potassium (K), Hartree-Fock, Rydberg states", "# converted from keV and from cm2\nE (eV),sigma (m2)",
        "# scattering of keV electrons\nEnergy eV,sigma m2", "Energy (CM frame),Cross section (cm)",
        "E J=0,sigma"})
    EXPECT_THAT(read(header + rows_, table()).warnings, testing::IsEmpty()) << header;
}

TEST(ParticleUnits, AnotherUnitIsRefusedInEveryStyleOfHeader) {
  for (const std::string header :
       {"x (mm),vx", "x_cm,vx", "x/um vx", "x,vx\nmm,m/s", "# x vx\n# mm km/s", "% Length unit: mm\n% x vx",
        "Positions in millimetres\nx,vx", "# units: cm, cm/s\nx,vx", "# velocities in units of c\nx,vx",
        "# x [m] vx [m/ns]\nx,vx", "# x vx\n# m c"}) {
    EXPECT_THAT([&] { parse_particle_file(header + "\n0.5,0.5\n", Grid{}, false); },
                testing::ThrowsMessage<ValueError>(HasSubstr("this line gives the unit")))
        << header;
  }
}

TEST(ParticleUnits, OnlyAnUnexplainedUnitIsDoubtful) {
  const auto doubtful = [](const std::string& header) {
    return parse_particle_file(header + "\n0.5,0.5\n", Grid{}, false).unit.is_doubtful();
  };
  EXPECT_TRUE(doubtful("# exported with the mm setting\nx,vx"));
  for (const char* header : {"# a 5 mm beam of 10 keV, (c) 2026\nx,vx", "# velocities in cm frame\nx,vx",
                             "# converted from mm\nx,vx", "# the mm gun\nx (m),vx (m/s)"})
    EXPECT_FALSE(doubtful(header)) << header;
}

}  // namespace
}  // namespace tonks

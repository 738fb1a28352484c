// Objects must give the answers that walls give, wherever their surface lies in its cell.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "core/base/constants.hpp"
#include "io/deck/deck.hpp"
#include "io/text/files.hpp"
#include "tests/support/on_device.hpp"

namespace tonks {
namespace {

/// The unit of length is a cell of 1 mm. The face of an object lies at x = 0, and `gap` cells before a node.
/// The wall x_high is `cells` + `gap` cells away.
constexpr const char* kPlates = R"([constants]
gap = 0.5
cells = 64
d = '(cells + gap) * 1e-3'
speed = 'sqrt(2 * q_e * 1000 / m_e)'
limit = '4 / 9 * epsilon_0 * speed * 1000 / d^2'
[grid]
cells = ['cells + 5']
size = ['(cells + 5) * 1e-3']
lower = ['(gap - 5) * 1e-3']
[time]
step = '0.7e-3 / speed'
steps = '24 * cells'
[boundary]
x_low.field = 'conductor'
x_high = {field = 'conductor', potential = 1000}
[object.body]
inside = 'x < 0'
[species.e]
particle = 'electron'
weight = 'limit / q_e * d / speed / 300'
)";

constexpr std::array kGaps{0.0, 0.01, 0.3, 0.55, 0.8, 0.99};

/// The same plates, with periodic axes along them.
Overrides plates_in(int dimensions) {
  if (dimensions == 1) return {};
  const bool three = dimensions == 3;
  return {
      fmt::format("grid={{cells=['cells + 5', 3{}], size=['(cells + 5) * 1e-3', 4e-3{}], "
                  "lower=['(gap - 5) * 1e-3', 0{}]}}",
                  three ? ", 2" : "", three ? ", 2e-3" : "", three ? ", 0" : "")};
}

double area_in(int dimensions) { return dimensions == 1 ? 1 : dimensions == 2 ? 4e-3 : 8e-6; }

/// The slope of a straight line through the second half of a column.
double late_rate(const Table& history, const std::string& column) {
  const std::vector<double>& time = history["time"];
  const double middle = mean_after(time, 0.5);
  double product = 0;
  double square = 0;
  for (std::size_t row = time.size() / 2; row < time.size(); ++row) {
    product += (time[row] - middle) * (history[column][row] - history[column].back());
    square += std::pow(time[row] - middle, 2);
  }
  return product / square;
}
class Objects : public OnDevice {
 protected:
  Table history(const Overrides& overrides) { return Table(run_deck(kPlates, overrides, 1) / "history.csv"); }

  /// The current of the diode, over that of Child and Langmuir.
  double diode(double gap, const Overrides& overrides, int dimensions = 1) {
    const Table table = history(
        plates_in(dimensions) +
        Overrides{fmt::format("constants.gap={}", gap),
                  fmt::format("species.e.weight=limit / q_e * d / speed / {} * {}",
                              dimensions == 1 ? 300 : 2000, area_in(dimensions)),
                  "source.s={species='e', wall='body', flux='3 * limit / q_e', temperature='0.01 eV'}"} +
        overrides);
    const double limit = 4.0 / 9 * kEpsilon0 * std::sqrt(2 * kElementaryCharge / kElectronMass) *
                         std::pow(1000, 1.5) / std::pow((64 + gap) * 1e-3, 2);
    return -late_rate(table, "e_absorbed_charge_x_high") / area_in(dimensions) / limit;
  }
};
TONKS_ON_BOTH_DEVICES(Objects);

// The error is of first order in the cell. With 64 cells, the current is 2 % to 4 % too high. Of this, 0.8 %
// is real, and comes from the temperature.
constexpr double kDiodeTolerance = 0.05;

TEST_P(Objects, ACathodeGivesTheSpaceChargeLimitWhereverItsFaceLies) {
  for (const double gap : kGaps) {
    for (const char* scheme : {"momentum_conserving", "energy_conserving"})
      EXPECT_NEAR(diode(gap, {fmt::format("numerics.scheme={}", scheme)}), 1, kDiodeTolerance)
          << gap << scheme;
  }
  EXPECT_NEAR(diode(0.3, {"source.s.temperature=0"}), 1, kDiodeTolerance);
  EXPECT_NEAR(diode(0.8, {}, 2), 1, kDiodeTolerance);
  EXPECT_NEAR(diode(0.3, {}, 3), 1, kDiodeTolerance);
}

TEST_P(Objects, EveryMethodGivesTheSpaceChargeLimitAtAWallAndAtAnObject) {
  const Overrides wall{"object={}", "source.s.wall=x_low", "grid={cells=['cells'], size=['d']}"};
  for (const char* scheme : {"momentum_conserving", "energy_conserving"}) {
    for (const char* method : {"shape=1", "shape=2", "shape=3", "smoothing=1"}) {
      const Overrides numerics{fmt::format("numerics={{scheme='{}', {}}}", scheme, method)};
      EXPECT_NEAR(diode(0, numerics + wall), 1, kDiodeTolerance) << numerics[0];
      EXPECT_NEAR(diode(0.55, numerics), 1, kDiodeTolerance) << numerics[0];
    }
  }
}

TEST_P(Objects, ARoundCathodeGivesTheCurrentOfLangmuirAndBlodgett) {
  // A quarter of a coaxial diode with the radii 12.3 mm and 49.2 mm. β² = 0.6671 for their ratio of 4.
  const Table table = history(
      {"grid={cells=[52, 52], size=[0.052, 0.052]}", "time.steps=700",
       "boundary={x_low.field='symmetry', x_high.field='symmetry', y_low.field='symmetry', "
       "y_high.field='symmetry'}",
       "object={body.inside='x^2 + y^2 < 0.0123^2', anode={inside='x^2 + y^2 > 0.0492^2', potential=1000}}",
       "species.e.weight=1e7",
       "source.s={species='e', wall='body', flux='25 * limit / q_e', temperature='0.01 eV'}"});
  const double limit = 8 * kPi / 9 * kEpsilon0 * std::sqrt(2 * kElementaryCharge / kElectronMass) *
                       std::pow(1000, 1.5) / (0.0492 * 0.6671);
  // The gap has 37 cells. The error of a flat cathode on such a grid is about 5 %.
  EXPECT_NEAR(-4 * late_rate(table, "e_absorbed_charge_anode") / limit, 1, 0.06);
}

TEST_P(Objects, AnIonArrivesWithTheEnergyOfItsFallThroughASheath) {
  // In a uniform charge, φ = V·(1 − (1 − x/d)²) between the object and a symmetry plane, with V = ρ·d²/2ε₀.
  write_file(scratch() / "ion.csv", "x\n0.004\n");
  for (const double gap : kGaps) {
    const Table table =
        history({fmt::format("constants.gap={}", gap), "constants.cells=8",
                 "boundary.x_high={field='symmetry'}", "time={step=1e-9, steps=900}",
                 "species={ion={particle='proton', file='ion.csv', weight=1}, "
                 "fixed={particle='proton', density=1e13, per_cell=512, loading='quiet', mobile=false}}"});
    const double d = (8 + gap) * 1e-3;
    const double fall = 1e13 * kElementaryCharge / (2 * kEpsilon0) * (d * d - std::pow(d - 0.004, 2));
    EXPECT_NEAR(table["ion_absorbed_energy_body"].back() / kElementaryCharge / fall, 1, 0.004) << gap;
  }
}

/// A pulse of electrons lands on a dielectric that reaches from the wall x_low to x = 0.
Overrides charged_slab(double gap, int dimensions) {
  return plates_in(dimensions) +
         Overrides{
             fmt::format("constants.gap={}", gap),
             "constants.cells=10",
             "boundary.x_high.potential=0",
             "object.body.permittivity=4",
             "time.steps=40",
             fmt::format("species.e.weight={}", 1e6 * area_in(dimensions)),
             "source.s={species='e', wall='x_high', flux='t < 2e-10 ? 2e19 : 0', drift=['-speed', 0, 0]}",
             fmt::format("output.history.probes.p=['d - 5e-3'{}]",
                         std::string(", 0, 0", 3 * (dimensions - 1)))};
}

/// The potential at the probe, for the surface charge density σ. The slab and the gap are parallel
/// capacitors.
double slab_potential(double gap, double sigma) {
  const double d = (10 + gap) * 1e-3;
  return sigma / (kEpsilon0 * (4 / ((5 - gap) * 1e-3) + 1 / d)) * 5e-3 / d;
}

TEST_P(Objects, TheChargeOfADielectricLiesOnItsFace) {
  for (int dimensions = 1; dimensions <= 3; ++dimensions) {
    for (const double gap : kGaps) {
      for (const char* variant :
           {"object.body.inside=x < 0", "object.body.inside=x <= 1e-15", "numerics.smoothing=2"}) {
        const Table table = history(charged_slab(gap, dimensions) + Overrides{variant});
        ASSERT_EQ(table["e_count"].back(), 0);
        const double sigma = table["e_absorbed_charge_body"].back() / area_in(dimensions);
        // The random positions of 4000 electrons on the face disturb the probe by less than 0.1 %.
        EXPECT_NEAR(table["p_potential"].back() / slab_potential(gap, sigma), 1, 0.002)
            << gap << variant << dimensions;
        EXPECT_NEAR(table["p_E_x"].back() * 5e-3 / slab_potential(gap, sigma), 1, 0.01);
      }
    }
  }
}

TEST_P(Objects, ADielectricThatEmitsKeepsTheOppositeChargeOnItsFace) {
  for (const double gap : kGaps) {
    const Table table =
        history(charged_slab(gap, 1) + Overrides{"source.s.wall=body", "source.s.drift=['speed', 0, 0]"});
    const double sigma = kElementaryCharge * table["e_emitted_body"].back();
    EXPECT_NEAR(table["p_potential"].back() / slab_potential(gap, sigma), 1, 1e-4) << gap;
  }
}

/// A wire of the radius 6.2 mm in a grounded pipe of 15 mm, whose wall emits electrons onto a coating.
Overrides coated_wire(double radius) {
  return {"grid={cells=[32, 32], size=[0.032, 0.032], lower=[-0.016, -0.016]}",
          "boundary={}",
          "time.steps=60",
          fmt::format("object={{wire.inside='x^2 + y^2 < 0.0062^2', pipe.inside='x^2 + y^2 > 0.015^2', "
                      "coat={{inside='x^2 + y^2 < {}^2', permittivity=4}}}}",
                      radius),
          "species.e.weight=1e3",
          "source.s={species='e', wall='pipe', flux='t < 2e-10 ? 1e18 : 0', temperature='3000 eV'}"};
}

TEST_P(Objects, ARoundCoatingOfAnyThicknessTakesAllParticlesAndHoldsTheirCharge) {
  for (const double radius : {0.0067, 0.0074, 0.0095}) {
    const Table table = history(coated_wire(radius) + Overrides{"time.steps=400"});
    EXPECT_EQ(table["e_absorbed_wire"].back(), 0) << radius;
    ASSERT_LE(table["e_count"].back(), 2);
    // The charge on the coating divides between the two conductors as their capacitances do.
    const double inner = std::log(radius / 0.0062) / 4;
    const double on_pipe =
        table["pipe_charge"].back() + table["e_absorbed_charge_pipe"].back() +
        kElementaryCharge * (table["e_emitted_pipe"].back() - 1e3 * table["e_count"].back());
    EXPECT_NEAR(
        -on_pipe / table["e_absorbed_charge_coat"].back() / (inner / (inner + std::log(0.015 / radius))), 1,
        0.05)
        << radius;
  }
}

TEST_P(Objects, ASurfaceChargeBeyondTheRangeOfItsIntegersIsKept) {
  // One electron is 2³¹ counts. Preload the node under the face to just below the overflow at 2⁶³.
  const Problem problem =
      parse_deck(kPlates, "deck.toml",
                 charged_slab(0.3, 1) + Overrides{"numerics.precision=double", "species.e.weight=1e-3",
                                                  "source.s.flux=t < 2e-10 ? 2e10 : 0", "time.steps=60"})
          .problem;
  Simulation simulation(device(), problem);
  const u64 preload = (u64{1} << 63) - (u64{1} << 35);
  device().transfer(simulation.boundaries().surface_charge(0) + 4, &preload, sizeof(preload));
  simulation.advance(60);
  const double sigma = -kElementaryCharge * 1e-3 * 0x1p32;
  ASSERT_EQ(simulation.boundaries().counts(0).alive, 0);
  EXPECT_NEAR(simulation.field("potential").values[10] / slab_potential(0.3, sigma), 1, 1e-4);
}

TEST_P(Objects, AFieldReturnsToZero) {
  for (const char* pulse : {"t < 5e-9 ? 100 * sin(pi * t / 5e-9)^2 : 0", "100 * exp(-(t / 3e-10)^2)"}) {
    for (const double radius : {0.0031, 0.004, 0.0052}) {
      const Table table =
          history({"grid={cells=[32, 32], size=[0.064, 0.064]}", "time={step=1e-10, steps=90}", "species={}",
                   "boundary.x_high.potential=0",
                   fmt::format("object.body={{inside='(x - 0.03)^2 + (y - 0.03)^2 < {}^2', potential='{}'}}",
                               radius, pulse)});
      EXPECT_GT(table["field_energy"][3], 0);
      EXPECT_LT(table["field_energy"].back(), 1e-200) << pulse << radius;
    }
  }
}

}  // namespace
}  // namespace tonks

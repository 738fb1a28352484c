// The capacitance matrix gives the potential of the multigrid solver, which shares none of its code.
#include <fmt/format.h>

#include "tests/support/deck_generator.hpp"

namespace tonks {
namespace {

class DirectSolve : public OnDevice {
 protected:
  void expect_agreement(const std::vector<int>& cells, const Overrides& overrides) {
    SCOPED_TRACE(testing::PrintToString(cells) + testing::PrintToString(overrides));
    const Problem problem =
        thermal_problem(cells, overrides + Overrides{"numerics.precision=double", "time.steps=3"});
    const auto iterative = open({.direct_solvers = false});
    FinishedRun expected(*iterative, problem);
    FinishedRun found(device(), problem);
    const std::vector<double> reference = expected.simulation.field("potential").values;
    const std::vector<double> direct = found.simulation.field("potential").values;
    double largest = 0;
    double error = 0;
    for (std::size_t i = 0; i < direct.size(); ++i) {
      largest = std::max(largest, std::abs(reference[i]));
      error = std::max(error, std::abs(direct[i] - reference[i]));
    }
    EXPECT_LT(error, 1e-8 * largest);
    // The few nodes of a line may agree to the bit.
    EXPECT_TRUE(error > 0 || direct.size() < 16) << "both runs have used the same solver";
  }
};
TONKS_ON_BOTH_DEVICES(DirectSolve);

TEST_P(DirectSolve, AgreesWithMultigridInTheRandomDecks) {
  for (unsigned seed = 0; seed < DeckGenerator::kDecks; ++seed) {
    const DeckGenerator deck(seed);
    const Problem problem = thermal_problem(deck.cells, deck.overrides);
    // The six sides of open space have too many nodes for the capacitance matrix.
    const bool is_direct = problem.fluids.empty() && !(problem.has(Material::open) && deck.cells.size() == 3);
    if (problem.embedded_boundary && is_direct) expect_agreement(deck.cells, deck.overrides);
  }
}

TEST_P(DirectSolve, ALargePermittivityOnFlatCellsKeepsItsDigits) {
  for (const double permittivity : {3.0, 1e3, 1e6}) {
    FinishedRun run(
        device(),
        thermal_problem(
            {20, 4},
            {"grid.size=[1, 2e-4]", "fields={}", "species={}", "time.steps=0",
             "boundary={x_low={field='conductor', potential=10}, x_high.field='conductor'}",
             fmt::format("object.slab={{inside='x > 0.275 && x < 0.675', permittivity={}}}", permittivity)}));
    // The layers are capacitors in series.
    EXPECT_NEAR(run.simulation.field("potential").values[2], 10 - 1 / (0.6 + 0.4 / permittivity), 1e-4)
        << permittivity;
  }
}

TEST_P(DirectSolve, AgreesWithMultigridForEveryKindOfBoxAndASurfaceAnywhereInItsCell) {
  const std::vector<Overrides> boxes{
      {},
      {"boundary={x_low.field='symmetry', x_high.field='symmetry'}"},
      {"boundary={x_low.field='symmetry', x_high={field='conductor', potential=3}}"},
      {"boundary={x_low={field='conductor', floating=true}, x_high.field='conductor'}"}};
  // The lengths reach each transform and each solver of lines that a GPU has.
  for (const std::vector<int>& cells : {std::vector{40}, {700}, {20, 150}, {300, 18}, {20, 5, 6}}) {
    for (std::size_t k = 0; k < boxes.size(); ++k) {
      const double face = 0.25 + std::array{0.0, 1e-4, 0.5, 0.999}[k] / cells[0];
      expect_agreement(
          cells,
          boxes[k] +
              Overrides{
                  "species.electrons.per_cell=2",
                  fmt::format("object.plate={{inside='x > {} * L && x < 0.5 * L', potential=-5}}", face),
                  fmt::format("object.glass={{inside='x > 0.45 * L && x < {} * L + {}', permittivity={}}}",
                              face + 0.4, cells.size() > 1 ? "0.1 * y * L / (y + L)" : "0",
                              k % 2 == 0 ? 4 : 1000)});
    }
  }
}

TEST_P(DirectSolve, AFieldIsSolvedAgainWheneverAVoltageChanges) {
  const Table history(
      run_deck(thermal_deck({20, 8}),
               {"fields={self_consistent=false}", "output.history={every=1, probes.p=['0.75 * L', 0]}",
                "boundary={x_low.field='conductor', x_high={field='conductor', potential='abs(omega_p * t - "
                "1) < 0.35 ? 8 : 0'}}",
                "object.plate={inside='x < 0.5 * L'}", "species.electrons.per_cell=1"}) /
      "history.csv");
  for (int step = 0; step <= 20; ++step)
    EXPECT_NEAR(history["p_potential"][step], std::abs(step - 10) <= 3 ? 4 : 0, 1e-4) << step;
}

}  // namespace
}  // namespace tonks

// A signal with ν cycles per step is sampled every N steps. If h·ν·N is near an integer, the harmonic h has
// the same phase in all samples, and it looks like a constant (aliasing). If the period 1/ν is a whole number
// of steps, the samples meet all of its steps only if N and the period have no common factor.
#include "core/problem/cadence.hpp"

#include <numeric>

#include "core/problem/estimates.hpp"

namespace tonks {
namespace {

/// Appends the frequency, in cycles per step, of each periodic function in a formula. The frequency follows
/// from the change of the function's argument in the first step.
void add_formula_frequencies(const Formula& formula, const SpacetimePoint& where, double time_step,
                             std::vector<double>& frequencies) {
  if (!formula.uses(kTime)) return;
  const std::vector<Instruction>& program = formula.program();
  const auto operand = [&](int end, double time) {
    return formula.operand(end)({where[0], where[1], where[2], time});
  };
  const auto change = [&](int end) { return operand(end, time_step) - operand(end, 0); };
  for (int i = 0; i < std::ssize(program); ++i) {
    switch (program[i].operation) {
      case Operation::sin:
      case Operation::cos:
      case Operation::tan: frequencies.push_back(change(i) / (2 * kPi)); break;
      case Operation::floor:
      case Operation::ceil:
      case Operation::round: frequencies.push_back(change(i)); break;
      case Operation::mod: frequencies.push_back(change(formula.operand_ends(i)[0]) / operand(i, 0)); break;
      case Operation::table_1: frequencies.push_back(change(i) / program[i].table->period); break;
      default: break;
    }
  }
}

/// Appends the sub-cycles, and the gyration and the plasma oscillation at one point. The frequencies are
/// those of the Boris push and of the leapfrog scheme.
void add_particle_frequencies(const Problem& problem, const SpacetimePoint& where,
                              std::vector<double>& frequencies) {
  const VectorFormula& magnetic = problem.fields.magnetic.formulas;
  const double field = std::hypot(magnetic[0](where), magnetic[1](where), magnetic[2](where));
  double plasma_square = 0;
  for (const Species& species : problem.species) {
    if (!species.mobile) continue;
    const double speed =
        std::hypot(species.drift[0](where), species.drift[1](where), species.drift[2](where));
    const double angle = species.charge / species.mass * field * problem.push_interval(species) *
                         std::sqrt(1 - speed * speed * problem.numerics.inverse_c_squared());
    frequencies.push_back(std::atan(angle / 2) / (kPi * species.subcycle));
    frequencies.push_back(1.0 / species.subcycle);
    plasma_square += std::pow(plasma_frequency(species, species.density(where)), 2);
  }
  if (problem.fields.self_consistent)
    frequencies.push_back(std::asin(std::sqrt(plasma_square) * problem.time_step / 2) / kPi);
}

/// In cycles per step. All values are positive and finite.
std::vector<double> signal_frequencies(const Problem& problem) {
  const Grid& grid = problem.grid;
  const SpacetimePoint centre{grid.coordinate(0, 0.5), grid.coordinate(1, 0.5), grid.coordinate(2, 0.5), 0};
  std::vector<double> frequencies;
  const auto add = [&](const Formula& formula) {
    add_formula_frequencies(formula, centre, problem.time_step, frequencies);
  };
  for (const Surface& surface : problem.surfaces) add(surface.drive);
  std::ranges::for_each(problem.fields.electric.formulas, add);
  std::ranges::for_each(problem.fields.magnetic.formulas, add);
  for (const Source& source : problem.sources) {
    add(source.rate);
    for (const Source::Product& product : source.products) {
      std::ranges::for_each(product.temperature, add);
      std::ranges::for_each(product.drift, add);
    }
  }
  add_particle_frequencies(problem, centre, frequencies);
  for (double& frequency : frequencies) frequency = std::abs(frequency);
  std::erase_if(frequencies, [](double frequency) { return !std::isnormal(frequency); });
  return frequencies;
}

bool is_aliased(double frequency, i64 every, i64 steps) {
  constexpr int kHarmonics = 32;
  constexpr double kFewestCycles = 4;  // that the samples of an aliased harmonic must show in the whole run
  const double period = 1 / frequency;
  if (period < static_cast<double>(steps) && std::abs(period - std::round(period)) < 1e-9 * period)
    return std::gcd(static_cast<i64>(std::llround(period)), every) > 1;
  const double rows = static_cast<double>(steps) / static_cast<double>(every);
  for (int harmonic = 1; harmonic <= kHarmonics; ++harmonic) {
    // The remainder removes the aliasing of the time step itself, which no interval can avoid.
    const double cycles_per_row = std::remainder(harmonic * frequency, 1) * static_cast<double>(every);
    if (std::abs(cycles_per_row) > 0.5 && std::abs(std::remainder(cycles_per_row, 1)) * rows < kFewestCycles)
      return true;
  }
  return false;
}

}  // namespace

i64 shortest_cadence(i64 steps) {
  constexpr i64 kMaxRows = 10000;
  return std::max<i64>(divide_up(steps, kMaxRows - 1), 1);
}

i64 default_cadence(const Problem& problem) {
  constexpr i64 kTrials = 256;
  const i64 shortest = shortest_cadence(problem.steps);
  if (shortest == 1) return 1;
  const std::vector<double> frequencies = signal_frequencies(problem);
  // If every trial aliases a signal, take the first trial that aliases the fewest signals.
  i64 best = shortest;
  i64 fewest = std::ssize(frequencies) + 1;
  for (i64 every = shortest; every < shortest + kTrials && fewest > 0; ++every) {
    const i64 aliased = std::ranges::count_if(
        frequencies, [&](double frequency) { return is_aliased(frequency, every, problem.steps); });
    if (aliased >= fewest) continue;
    best = every;
    fewest = aliased;
  }
  return best;
}

}  // namespace tonks

#include "core/problem/check_additions.hpp"

#include <fmt/format.h>

#include <map>
#include <stdexcept>

#include "core/problem/place_text.hpp"

namespace tonks {
namespace {

/// Returns "" for a valid particle. `open` is 0 in the objects.
std::string fault_of_addition(const Problem& problem, const Species& species, const Formula& open,
                              const PhasePoint& phase, double fastest) {
  const Grid& grid = problem.grid;
  if (!std::ranges::all_of(phase, [](double one) { return std::isfinite(one); }))
    return "its position or its velocity is not a finite number.";
  SpacetimePoint where{};
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    if (!grid.holds(axis, where[axis] = phase[axis])) return outside_text(grid, axis, phase[axis]);
  }
  if (open(where) == 0) return fmt::format("{} is inside an object.", place_text(grid, where));
  const double speed = std::hypot(phase[3], phase[4], phase[5]);
  if (speed > 0 && !species.mobile) return "the species is not mobile, so the velocity must be 0.";
  const double root = 1 - speed * speed * problem.numerics.inverse_c_squared();
  if (root <= 0) return "its speed is not below c. Give the velocity, not γv.";
  if (speed / std::sqrt(root) >= fastest)
    return fmt::format("{:.3g} m/s is over a thousand cells a step.", speed);
  return "";
}

/// The charge of a node is a 63-bit integer. In double precision, its unit follows the initial count.
bool overfills_nodes(const Grid& grid, std::span<const PhasePoint> phases, const SpeciesRoom& room) {
  constexpr double kLargestPeak = 64;  // of the density, over its mean
  const double capacity = 0x1p63 / static_cast<double>(room.unit);
  const auto total = static_cast<double>(room.count + std::ssize(phases));
  if (total < capacity) return false;
  std::map<Index3, double> cells;
  for (const PhasePoint& phase : phases) {
    Index3 cell{};
    for (int axis = 0; axis < grid.dimensions; ++axis)
      cell[axis] = static_cast<int>(grid.in_cells(axis, phase[axis]));
    if (++cells[cell] * (2 << grid.dimensions) > capacity) return true;
  }
  return total * kLargestPeak > capacity * static_cast<double>(grid.cell_count()) && total > 4 * capacity;
}

}  // namespace

void check_additions(const Problem& problem, const Species& species, std::span<const PhasePoint> phases,
                     std::span<const double> weights, const SpeciesRoom& room) {
  const auto refuse = [&](const std::string& cause) {
    throw std::invalid_argument(fmt::format("no particle was added to '{}': {}", species.name, cause));
  };
  if (!weights.empty() && !species.weighted)
    refuse("its particles have equal weights. Give no weight, or give the species a 'max_count'.");
  if (!weights.empty() && weights.size() != phases.size()) refuse("each particle needs one weight.");
  const Formula open = Formula(1).masked_by(problem.object_conditions());
  const double lightest = std::ldexp(species.weight, 10 - species.weight_bits);
  const double heaviest = std::ldexp(species.weight, kMergedWeightBits - 8 - species.weight_bits);
  for (std::size_t i = 0; i < phases.size(); ++i) {
    if (const std::string fault = fault_of_addition(problem, species, open, phases[i], room.speed);
        !fault.empty())
      refuse(fmt::format("particle {}: {}", i, fault));
    if (!weights.empty() && !(weights[i] >= lightest && weights[i] <= heaviest))
      refuse(fmt::format(
          "particle {}: its weight is {:.3g}. Use {:.3g} to {:.3g}, or change the weight of the species.", i,
          weights[i], lightest, heaviest));
  }
  if (!species.weighted && overfills_nodes(problem.grid, phases, room))
    refuse("in double precision, it has no room for so many more. Add them to a species that starts empty.");
}

}  // namespace tonks

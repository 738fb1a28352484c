#include "core/problem/sample_search.hpp"

#include "core/problem/place_text.hpp"

namespace tonks {

double kronecker_fraction(int sample, int axis) {
  // The fractional parts of the golden ratio, √2, √3 and √7.
  constexpr std::array kSteps{0.6180339887498949, 0.4142135623730950, 0.7320508075688773, 0.6457513110645906};
  return sample * kSteps[axis] - std::floor(sample * kSteps[axis]);
}

std::optional<SpacetimePoint> find_sample(const Problem& problem,
                                          const std::function<bool(const SpacetimePoint&)>& condition) {
  constexpr int kSamples = 1 << 15;
  for (int sample = 1; sample <= kSamples; ++sample) {
    const auto fraction = [&](int axis) { return kronecker_fraction(sample, axis); };
    SpacetimePoint where{0, 0, 0, fraction(kTime) * problem.time_at(problem.steps)};
    for (int axis = 0; axis < problem.grid.dimensions; ++axis)
      where[axis] = problem.grid.coordinate(axis, fraction(axis));
    if (condition(where)) return where;
  }
  return std::nullopt;
}

void require_decidable(const Problem& problem, const Formula& condition, const std::string& key,
                       Findings& findings) {
  if (!findings.are_valid({key, "grid"})) return;
  const auto is_nan = [&](const SpacetimePoint& where) { return std::isnan(condition(where)); };
  if (const std::optional<SpacetimePoint> where = find_sample(problem, is_nan)) {
    findings.error(key,
                   fmt::format("the formula is not a finite number at {}, so it is neither true nor false. "
                               "Guard it with a ? b : c.",
                               place_text(problem.grid, *where)));
  }
}

}  // namespace tonks

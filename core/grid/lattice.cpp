#include "core/grid/lattice.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tonks {
namespace {

/// With a constant operation, the compiler removes the choice from the loop, and vectorises it.
template <Operation Which>
void apply_to_all(double* a, const double* b, int count) {
  for (int i = 0; i < count; ++i) a[i] = apply(Which, a[i], b[i]);
}

void apply_to_all(Operation operation, double* a, const double* b, int count) {
  switch (operation) {
    case Operation::add: return apply_to_all<Operation::add>(a, b, count);
    case Operation::subtract: return apply_to_all<Operation::subtract>(a, b, count);
    case Operation::multiply: return apply_to_all<Operation::multiply>(a, b, count);
    case Operation::less: return apply_to_all<Operation::less>(a, b, count);
    case Operation::greater: return apply_to_all<Operation::greater>(a, b, count);
    case Operation::both: return apply_to_all<Operation::both>(a, b, count);
    case Operation::either: return apply_to_all<Operation::either>(a, b, count);
    default:
      for (int i = 0; i < count; ++i) a[i] = apply(operation, a[i], b[i]);
  }
}

/// Whether the values of a lattice are linear between each `every`th point along an axis. The error of a
/// value is compared with the values next to it, so that a weak feature beside a strong one survives. A drift
/// needs the gradient, so the error of each slope must also be below 100·`tolerance` of the steepest slope.
bool is_nearly_linear(const std::vector<double>& values, const Extent& lattice, int axis, int every,
                      double tolerance) {
  constexpr double kRounding = 1e-14;
  const i64 stride = lattice.stride(axis);
  double steepest = 0;
  double slope_error = 0;
  for (i64 i = 0; i < std::ssize(values); ++i) {
    const i64 along = i / stride % lattice.points[axis];
    if (along + 1 == lattice.points[axis]) continue;
    const i64 past = along % every;
    const double first = values[i - past * stride];
    const double last = values[i + (every - past) * stride];
    const double size = std::max(std::abs(first), std::abs(last));
    const double slope = (last - first) / every;
    if (!(std::abs(first + static_cast<double>(past) * slope - values[i]) <= tolerance * size)) return false;
    steepest = std::max(steepest, std::abs(slope));
    slope_error = std::max(slope_error, std::abs(values[i + stride] - values[i] - slope) - kRounding * size);
  }
  return slope_error <= 100 * tolerance * steepest;
}

}  // namespace

Extent refine(const Grid& grid, const std::vector<const Formula*>& formulas, i64 budget) {
  constexpr int kEnoughAlongAnAxis = 1 << 15;
  Extent lattice;
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    const auto varies = [axis](const Formula* formula) { return formula->uses(axis); };
    if (std::any_of(formulas.begin(), formulas.end(), varies)) lattice.points[axis] = grid.cells[axis];
  }
  while (2 * lattice.count() <= budget) {
    int* coarsest = nullptr;
    for (int& points : lattice.points) {
      if (points > 1 && (coarsest == nullptr || points < *coarsest)) coarsest = &points;
    }
    if (coarsest == nullptr || *coarsest >= kEnoughAlongAnAxis) break;
    *coarsest *= 2;
  }
  return lattice;
}

Extent density_lattice(const Grid& grid, const Formula& density) {
  return refine(grid, {&density}, i64{1} << 21);
}

Extent field_lattice(const Grid& grid, const ExternalField& field) {
  // A time-dependent field is tabulated again for every push, so its lattice is smaller.
  const VectorFormula& formulas = field.formulas;
  Extent lattice =
      refine(grid, {formulas.data(), &formulas[1], &formulas[2]}, field.uses(kTime) ? 1 << 10 : 1 << 18);
  for (int& points : lattice.points) points += points > 1 ? 1 : 0;
  return lattice;
}

Extent coarsened_lattice(const Grid& grid, const ExternalField& field, double tolerance) {
  const Extent fine = field_lattice(grid, field);
  if (field.uses(kTime) || fine.count() > 1 << 19) return fine;
  Index3 every{};  // at first, the largest power of two that divides the number of intervals
  for (int axis = 0; axis < 3; ++axis)
    every[axis] = std::max((fine.points[axis] - 1) & -(fine.points[axis] - 1), 1);
  for (const Formula& formula : field.formulas) {
    std::vector<double> values(formula.is_constant() ? 0 : fine.count());
    for (int i = 0; i < std::ssize(values); ++i) {
      const Index3 at = fine.point(i);
      values[i] = formula(lattice_point(grid, fine, {1.0 * at[0], 1.0 * at[1], 1.0 * at[2]}, 0));
    }
    for (int axis = 0; axis < 3; ++axis) {
      int own = 1;
      while (own < every[axis] && is_nearly_linear(values, fine, axis, 2 * own, tolerance)) own *= 2;
      every[axis] = own;
    }
  }
  Extent lattice;
  for (int axis = 0; axis < 3; ++axis) lattice.points[axis] = (fine.points[axis] - 1) / every[axis] + 1;
  return lattice;
}

Formula interpolated(const Grid& grid, const Extent& lattice, std::vector<double> values) {
  if (lattice.count() == 1) return Formula(values[0]);
  std::vector<TableArray> axes;
  std::vector<Instruction> program;
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    if (lattice.points[axis] == 1) continue;
    TableArray& own = axes.emplace_back(TableArray{axis_name(grid, axis), {}});
    for (int k = 0; k < lattice.points[axis]; ++k)
      own.numbers.push_back(grid.coordinate(axis, 1.0 * k / (lattice.points[axis] - 1)));
    program.push_back({Operation::variable, axis});
  }
  const auto column =
      std::make_shared<TableColumn>("", std::move(axes), TableArray{"", std::move(values)}, Outside::hold);
  program.push_back(Instruction::of(*column));
  return Formula(std::move(program));
}

SpacetimePoint midpoint(const Grid& grid, const Extent& lattice, int index) {
  const Index3 at = lattice.point(index);
  SpacetimePoint point{};
  for (int axis = 0; axis < 3; ++axis) {
    point[axis] = grid.coordinate(axis, (at[axis] + 0.5) / lattice.points[axis]);
  }
  return point;
}

RowSampler::RowSampler(const Grid& grid, const Extent& lattice, const Formula& formula, double time)
    : grid_(grid), lattice_(lattice), formula_(formula), time_(time) {}

void RowSampler::spread(Run& run) const {
  if (std::exchange(run.uniform, false)) std::fill_n(&run.values[1], length_ - 1, run.values[0]);
}

void RowSampler::evaluate_from(int index) {
  const int along = lattice_.point(index)[0];
  first_ = index;
  length_ = std::min(kLongestRun, lattice_.points[0] - along);
  SpacetimePoint start = midpoint(grid_, lattice_, index);
  start[kTime] = time_;
  int depth = 0;
  for (const Instruction& next : formula_.program()) {
    const int operands = operand_count(next.operation);
    depth -= operands;
    if (depth == std::ssize(stack_)) stack_.emplace_back();
    Run* runs = &stack_[depth++];
    double* values = runs->values.data();
    if (operands == 0) {
      runs->uniform = next.operation != Operation::variable || next.variable != 0;
      values[0] = next.value_at(start);
      for (int i = 1; i < length_ && !runs->uniform; ++i)
        values[i] = grid_.coordinate(0, (along + i + 0.5) / lattice_.points[0]);
      continue;
    }
    const bool uniform = std::all_of(runs, runs + operands, [](const Run& run) { return run.uniform; });
    for (int k = 0; k < operands && !uniform; ++k) spread(runs[k]);
    const int count = uniform ? 1 : length_;
    if (next.table != nullptr) {
      for (int i = 0; i < count; ++i) {
        std::array<double, kTableArguments> arguments{};
        for (int k = 0; k < operands; ++k) arguments[k] = runs[k].values[i];
        values[i] = interpolate_table(*next.table, arguments.data());
      }
    } else if (operands == 1) {
      for (int i = 0; i < count; ++i) values[i] = apply(next.operation, values[i]);
    } else if (operands == 2) {
      apply_to_all(next.operation, values, runs[1].values.data(), count);
    } else {
      for (int i = 0; i < count; ++i) {
        if (!std::isnan(values[i])) values[i] = runs[values[i] != 0 ? 1 : 2].values[i];
      }
    }
  }
}

}  // namespace tonks

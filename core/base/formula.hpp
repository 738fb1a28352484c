// A formula of the deck, compiled into a program for a stack machine. It runs on the host and on a GPU.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "core/base/table_column.hpp"

namespace tonks {

/// x, y, z in metres and t in seconds.
using SpacetimePoint = std::array<double, 4>;
inline constexpr int kTime = 3;
/// In the formula of a yield, the impact energy in eV takes the place of the time.
inline constexpr int kImpactEnergy = 3;
/// The angle between the path of a particle and the surface normal, in radians, takes the place of x.
inline constexpr int kImpactAngle = 0;
/// The formula of a velocity distribution also has the three components of the velocity, in m/s.
using PhaseSpacePoint = std::array<double, 7>;
inline constexpr int kVelocity = 4;

// clang-format off
enum class Operation : int {
  constant, variable, parameter,
  // One operand.
  negate, abs, sign, floor, ceil, round, sqrt, exp, log, log2, log10, erf, erfc,
  sin, cos, tan, asin, acos, atan, sinh, cosh, tanh, asinh, acosh, atanh,
  // Two operands.
  add, subtract, multiply, divide, power, mod, atan2, min, max,
  less, less_equal, greater, greater_equal, equal, not_equal, both, either,
  // Three operands.
  select,
  // A column of a table, with one to four operands.
  table_1, table_2, table_3, table_4
};
// clang-format on

constexpr int operand_count(Operation operation) {
  if (operation < Operation::negate) return 0;
  if (operation < Operation::add) return 1;
  if (operation > Operation::select) return static_cast<int>(operation) - static_cast<int>(Operation::select);
  return operation < Operation::select ? 2 : 3;
}

struct Instruction {
  Operation operation = Operation::constant;
  int variable = 0;  ///< an index into a PhaseSpacePoint
  double value = 0;
  const TableView* table = nullptr;
  const double* parameter = nullptr;  ///< a number that may change between two steps; see Control::value

  /// The value of an instruction without operands.
  template <std::size_t Variables>
  [[nodiscard]] TONKS_HOST_DEVICE double value_at(const std::array<double, Variables>& point) const {
    return operation == Operation::constant   ? value
           : operation == Operation::variable ? point[variable]
                                              : *parameter;
  }

  static Instruction of(const TableColumn& column) {
    return {static_cast<Operation>(static_cast<int>(Operation::select) + column.arguments), 0, 0, &column};
  }
};

inline constexpr int kFormulaStackSize = 32;

TONKS_HOST_DEVICE double apply(Operation operation, double a) {
  switch (operation) {
    case Operation::abs: return std::abs(a);
    case Operation::sign: return a == 0 || std::isnan(a) ? a : std::copysign(1.0, a);
    case Operation::floor: return std::floor(a);
    case Operation::ceil: return std::ceil(a);
    case Operation::round: return std::round(a);
    case Operation::sqrt: return std::sqrt(a);
    case Operation::exp: return std::exp(a);
    case Operation::log: return std::log(a);
    case Operation::log2: return std::log2(a);
    case Operation::log10: return std::log10(a);
    case Operation::erf: return std::erf(a);
    case Operation::erfc: return std::erfc(a);
    case Operation::sin: return std::sin(a);
    case Operation::cos: return std::cos(a);
    case Operation::tan: return std::tan(a);
    case Operation::asin: return std::asin(a);
    case Operation::acos: return std::acos(a);
    case Operation::atan: return std::atan(a);
    case Operation::sinh: return std::sinh(a);
    case Operation::cosh: return std::cosh(a);
    case Operation::tanh: return std::tanh(a);
    case Operation::asinh: return std::asinh(a);
    case Operation::acosh: return std::acosh(a);
    case Operation::atanh: return std::atanh(a);
    default: return -a;
  }
}

TONKS_HOST_DEVICE bool holds(Operation operation, double a, double b) {
  switch (operation) {
    case Operation::less: return a < b;
    case Operation::less_equal: return a <= b;
    case Operation::greater: return a > b;
    case Operation::greater_equal: return a >= b;
    case Operation::equal: return a == b;
    case Operation::not_equal: return a != b;
    case Operation::both: return a != 0 && b != 0;
    default: return a != 0 || b != 0;
  }
}

/// A NaN operand gives NaN, also in comparisons. So an invalid intermediate value shows in the result.
TONKS_HOST_DEVICE double apply(Operation operation, double a, double b) {
  if (std::isnan(a) || std::isnan(b)) return a + b;
  switch (operation) {
    case Operation::add: return a + b;
    case Operation::subtract: return a - b;
    case Operation::multiply: return a * b;
    case Operation::divide: return a / b;
    case Operation::power: return b == 2 ? a * a : std::pow(a, b);
    case Operation::mod: return a - b * std::floor(a / b);
    case Operation::atan2: return std::atan2(a, b);
    case Operation::min: return a < b ? a : b;
    case Operation::max: return a > b ? a : b;
    default: return holds(operation, a, b) ? 1 : 0;
  }
}

template <std::size_t Variables>
TONKS_OUT_OF_LINE double evaluate(const Instruction* program, int length,
                                  std::array<double, Variables> point) {
  // The stack without its top. `masked_by` needs 2 extra entries, a table needs 1, and the expressions that
  // `prepare` builds around a formula of the deck need up to 8.
  std::array<double, kFormulaStackSize + 11> below;
  int depth = 0;
  double top = 0;
  for (int i = 0; i < length; ++i) {
    const Instruction& next = program[i];
    const int operands = operand_count(next.operation);
    if (operands == 0) {
      below[depth++] = top;
      top = next.value_at(point);
    } else if (next.operation > Operation::select) {
      below[depth] = top;
      depth -= operands - 1;
      top = interpolate_table(*next.table, &below[depth]);
    } else if (operands == 1) {
      top = apply(next.operation, top);
    } else if (operands == 2) {
      top = apply(next.operation, below[--depth], top);
    } else {
      depth -= 2;
      const double condition = below[depth];
      if (condition != 0) top = std::isnan(condition) ? condition : below[depth + 1];
    }
  }
  return top;
}

/// A formula whose program is in the memory of the device that evaluates it.
struct FormulaView {
  const Instruction* program = nullptr;
  int length = 0;
  double constant = 0;  ///< the value of a formula without a program

  TONKS_HOST_DEVICE double operator()(const SpacetimePoint& point) const {
    return length == 0 ? constant : evaluate(program, length, point);
  }
};

class Formula {
 public:
  Formula() = default;
  explicit Formula(double constant) : program_{{Operation::constant, 0, constant}} {}
  explicit Formula(std::vector<Instruction> program) : program_(std::move(program)) {
    for (const Instruction& one : program_) {
      if (one.table != nullptr) tables_.push_back(TableColumn::of(one.table).shared_from_this());
    }
  }

  [[nodiscard]] const std::vector<Instruction>& program() const { return program_; }
  [[nodiscard]] const std::vector<std::shared_ptr<const TableColumn>>& tables() const { return tables_; }

  /// The subexpression that ends before the instruction `end`.
  [[nodiscard]] FormulaView operand(int end) const {
    int start = end;
    for (int missing = 1; missing > 0;) missing += operand_count(program_[--start].operation) - 1;
    return {&program_[start], end - start};
  }
  /// The `end` of each operand of an instruction.
  [[nodiscard]] std::vector<int> operand_ends(int instruction) const {
    std::vector<int> ends(operand_count(program_[instruction].operation), instruction);
    for (auto k = std::ssize(ends) - 1; k > 0; --k) ends[k - 1] = ends[k] - operand(ends[k]).length;
    return ends;
  }

  double operator()(const SpacetimePoint& point) const {
    return FormulaView{program_.data(), static_cast<int>(program_.size())}(point);
  }

  [[nodiscard]] double in_phase_space(const PhaseSpacePoint& point) const {
    return evaluate(program_.data(), static_cast<int>(program_.size()), point);
  }

  /// A formula with a parameter counts as a function of the time.
  [[nodiscard]] bool uses(int variable) const {
    for (const Instruction& instruction : program_) {
      if (instruction.operation == Operation::variable && instruction.variable == variable) return true;
    }
    return variable == kTime && has_parameter();
  }
  [[nodiscard]] bool varies_in_space() const { return uses(0) || uses(1) || uses(2); }
  [[nodiscard]] bool has_parameter() const {
    return std::ranges::count(program_, Operation::parameter, &Instruction::operation) > 0;
  }

  /// A copy of the formula in which `variable` is replaced by the constant `value`.
  [[nodiscard]] Formula with(int variable, double value) const {
    Formula held = *this;
    for (Instruction& one : held.program_) {
      if (one.operation == Operation::variable && one.variable == variable)
        one = {Operation::constant, 0, value};
    }
    return held;
  }

  /// A copy of the formula that gives 0 wherever any of the conditions is true.
  [[nodiscard]] Formula masked_by(const std::vector<Formula>& conditions) const {
    if (conditions.empty()) return *this;
    std::vector<Instruction> program{{}};
    for (const Formula& condition : conditions) {
      program.insert(program.end(), condition.program_.begin(), condition.program_.end());
      program.push_back({Operation::either});
    }
    program.emplace_back();
    program.insert(program.end(), program_.begin(), program_.end());
    program.push_back({Operation::select});
    return Formula(std::move(program));
  }

  [[nodiscard]] bool is_constant() const {
    return std::ranges::count(program_, Operation::variable, &Instruction::operation) == 0 &&
           !has_parameter();
  }
  [[nodiscard]] bool is_zero() const { return is_constant() && (*this)({}) == 0; }

 private:
  std::vector<Instruction> program_{Instruction{}};
  std::vector<std::shared_ptr<const TableColumn>> tables_;
};

using VectorFormula = std::array<Formula, 3>;

inline bool uses_tables(const VectorFormula& formulas) {
  return std::ranges::any_of(formulas, [](const Formula& one) { return !one.tables().empty(); });
}

}  // namespace tonks

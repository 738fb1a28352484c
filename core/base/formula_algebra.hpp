// Builds a Formula from other formulas.
#pragma once

#include <concepts>

#include "core/base/formula.hpp"

namespace tonks {

inline Formula variable_formula(int index) {
  return Formula(std::vector<Instruction>{{Operation::variable, index}});
}

/// Applies an operation to formulas. The result is a plain number if they are all constant.
template <std::same_as<Formula>... Operands>
Formula combine(Operation operation, const Operands&... operands) {
  std::vector<Instruction> program;
  (program.insert(program.end(), operands.program().begin(), operands.program().end()), ...);
  program.push_back({operation});
  const Formula result(std::move(program));
  return result.is_constant() ? Formula(result({})) : result;
}

inline Formula operator+(const Formula& a, const Formula& b) { return combine(Operation::add, a, b); }
inline Formula operator*(const Formula& a, const Formula& b) { return combine(Operation::multiply, a, b); }
inline Formula operator/(const Formula& a, const Formula& b) { return combine(Operation::divide, a, b); }
inline Formula operator*(const Formula& a, double b) { return a * Formula(b); }
inline Formula squared(const Formula& a) { return combine(Operation::power, a, Formula(2)); }

}  // namespace tonks

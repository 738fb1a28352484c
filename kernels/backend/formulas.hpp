#pragma once

#include <vector>

#include "core/base/formula.hpp"
#include "kernels/backend/buffer.hpp"

namespace tonks {

/// Owns copies of formulas in device memory, where kernels can evaluate them.
class DeviceFormulas {
 public:
  explicit DeviceFormulas(Device& device) : device_(&device) {}

  FormulaView add(const Formula& formula) {
    if (formula.is_constant()) return {.constant = formula({})};
    const Buffer<Instruction>& program = programs_.emplace_back(*device_, formula.program());
    return {program.data(), static_cast<int>(program.size())};
  }

  std::array<FormulaView, 3> add(const VectorFormula& formulas) {
    return {add(formulas[0]), add(formulas[1]), add(formulas[2])};
  }

 private:
  Device* device_;
  std::vector<Buffer<Instruction>> programs_;
};

}  // namespace tonks

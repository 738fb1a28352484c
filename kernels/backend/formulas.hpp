#pragma once

#include <memory>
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
    std::vector<Instruction> own = formula.program();
    for (Instruction& one : own) {
      if (one.table != nullptr) one.table = add_table(TableColumn::of(one.table));
      if (one.parameter != nullptr) one.parameter = add_parameter(*one.parameter);
    }
    const Buffer<Instruction>& program = programs_.emplace_back(*device_, own);
    return {program.data(), static_cast<int>(program.size())};
  }

  std::array<FormulaView, 3> add(const VectorFormula& formulas) {
    return {add(formulas[0]), add(formulas[1]), add(formulas[2])};
  }

  /// Call this when a parameter has changed on the host. All formulas on the device then see the new value.
  static void update(Device& device, const double& parameter) {
    if (const auto copy = std::static_pointer_cast<Buffer<double>>(device.shared_copy(&parameter).lock()))
      device.transfer(copy->data(), &parameter, sizeof parameter);
  }

 private:
  const double* add_parameter(const double& parameter) {
    std::weak_ptr<void>& known = device_->shared_copy(&parameter);
    auto copy = std::static_pointer_cast<Buffer<double>>(known.lock());
    if (!copy) known = copy = std::make_shared<Buffer<double>>(*device_, std::vector{parameter});
    return parameters_.emplace_back(copy)->data();
  }

  struct DeviceTable {
    std::shared_ptr<const TableColumn> original;
    std::vector<Buffer<double>> arrays{};
    Buffer<TableView> view{};
  };

  /// A table can be large. So a CPU reads the original, and a GPU has one copy for all formulas.
  const TableView* add_table(const TableColumn& column) {
    if (!device_->is_gpu()) return originals_.emplace_back(column.shared_from_this()).get();
    std::weak_ptr<void>& known = device_->shared_copy(&column);
    auto table = std::static_pointer_cast<DeviceTable>(known.lock());
    if (!table) known = table = std::make_shared<DeviceTable>(DeviceTable{column.shared_from_this()});
    tables_.push_back(table);
    if (table->view.size() == 0) {
      TableView view = column;
      view.values = table->arrays.emplace_back(*device_, column.value_array().numbers).data();
      for (int k = 0; k < view.arguments; ++k)
        view.axes[k] = table->arrays.emplace_back(*device_, column.axis_arrays()[k].numbers).data();
      table->view = Buffer<TableView>(*device_, std::vector{view});
    }
    return table->view.data();
  }

  Device* device_;
  std::vector<Buffer<Instruction>> programs_;
  std::vector<std::shared_ptr<const TableColumn>> originals_;
  std::vector<std::shared_ptr<DeviceTable>> tables_;
  std::vector<std::shared_ptr<Buffer<double>>> parameters_;
};

}  // namespace tonks

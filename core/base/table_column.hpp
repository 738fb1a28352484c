#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "core/base/table_lookup.hpp"

namespace tonks {

/// An argument or the values of a table. The numbers are in the units of formulas.
struct TableArray {
  std::string name;
  std::vector<double> numbers;
  std::string unit{};  ///< the unit of the user's file, in which messages give the numbers
  double factor = 1;   ///< the value of `unit`
};

/// Owns the data of a TableView. Create it with `std::make_shared`, because formulas share it.
class TableColumn : public TableView, public std::enable_shared_from_this<TableColumn> {
 public:
  TableColumn(std::string table, std::vector<TableArray> own_axes, TableArray own_values, Outside beyond,
              double own_period = 0)
      : TableView{.arguments = static_cast<int>(own_axes.size()),
                  .points = {},
                  .axes = {},
                  .values = {},
                  .outside = beyond,
                  .period = own_period},
        table_(std::move(table)),
        axes_(std::move(own_axes)),
        values_(std::move(own_values)) {
    values = values_.numbers.data();
    for (int k = 0; k < arguments; ++k) {
      axes[k] = axes_[k].numbers.data();
      points[k] = static_cast<int>(axes_[k].numbers.size());
    }
  }
  TableColumn(const TableColumn&) = delete;
  TableColumn& operator=(const TableColumn&) = delete;

  /// Each TableView in a Formula is a TableColumn.
  static const TableColumn& of(const TableView* view) { return *static_cast<const TableColumn*>(view); }

  [[nodiscard]] const std::string& table() const { return table_; }
  /// TABLE.COLUMN
  [[nodiscard]] std::string name() const { return table_ + "." + values_.name; }
  [[nodiscard]] const std::vector<TableArray>& axis_arrays() const { return axes_; }
  [[nodiscard]] const TableArray& value_array() const { return values_; }

 private:
  std::string table_;
  std::vector<TableArray> axes_;
  TableArray values_;
};

}  // namespace tonks

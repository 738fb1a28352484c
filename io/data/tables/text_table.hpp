#pragma once

#include <string_view>
#include <vector>

#include "core/base/portable.hpp"
#include "io/data/tables/column_label.hpp"

namespace tonks {

/// The limit for the numbers of one table. They take 2 GB.
inline constexpr i64 kLargestTable = i64{1} << 28;

/// Rows of numbers, and the labels above them.
struct TextTable {
  std::vector<ColumnLabel> labels;  ///< one for each column, or none
  std::vector<std::vector<double>> columns;
};

/// The rows begin with the first line after the first `skipped` lines that has only numbers, and two or more
/// of them. Throws a ValueError whose message starts with the line number.
TextTable parse_text_table(std::string_view text, i64 skipped);

}  // namespace tonks

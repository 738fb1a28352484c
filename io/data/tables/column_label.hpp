// The names and the units of the columns of a table.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tonks {

struct ColumnLabel {
  std::string name;
  std::optional<std::string> unit{};  ///< "" for a plain number; nothing if it is not stated
};

/// Reads a label of a header, such as "mf.Br (T)" or "Channel A [V]". The name becomes one that a formula can
/// use, such as Br or Channel_A.
ColumnLabel label_in_header(std::string_view text);

/// Reads an entry of the key `columns`: a name, a blank and a unit. The forms of a header are accepted too.
ColumnLabel label_in_deck(std::string_view text);

/// The labels of `count` columns, from the lines above the rows. Empty if no line has a label for each
/// column.
std::vector<ColumnLabel> labels_in_header(const std::vector<std::string_view>& lines, std::size_t count);

}  // namespace tonks

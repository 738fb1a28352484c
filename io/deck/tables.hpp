#pragma once

#include <map>
#include <memory>

#include "core/problem/problem.hpp"
#include "io/data/tables/gridded.hpp"
#include "io/deck/section.hpp"

namespace tonks {

/// The tables [table.NAME] of a deck. A table is read when it is first needed, because constants may use
/// tables, and the keys of a table may use constants.
class Tables {
 public:
  explicit Tables(Section top) : top_(std::move(top)) {}

  /// `name` is TABLE.COLUMN. Throws a ValueError, whose message is empty if the error is reported at the
  /// table.
  const TableColumn& column(const std::string& name);

  /// Reads the tables that no formula has used, and describes all tables.
  std::vector<TableSummary> summaries();

 private:
  struct Table {
    bool is_read = false;
    GriddedTable data{};
    Outside outside = Outside::error;
    double period = 0;
    std::vector<std::string> lines{};
    std::map<std::string, std::shared_ptr<const TableColumn>> used{};
  };

  Table& table(const std::string& name);

  Section top_;
  std::map<std::string, Table> tables_;
};

/// Reads the file of a [table.NAME]. The axes of each column are those of the key `of`, in its order. Returns
/// no columns after an error.
GriddedTable read_table_file(const Section& section);

}  // namespace tonks

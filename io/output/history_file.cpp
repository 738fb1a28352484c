#include "io/output/history_file.hpp"

#include <fmt/format.h>

namespace tonks {
namespace {

std::string history_header(const std::vector<HistoryColumn>& columns) {
  std::string header;
  for (const HistoryColumn& column : columns) header.append(header.empty() ? "" : ",") += column.name;
  return header;
}

/// The history of an earlier release lacks NAME_number.
std::vector<DerivedColumn> numbers_from_counts(const Problem& problem) {
  std::vector<DerivedColumn> columns;
  for (const Species& species : problem.species) {
    if (!species.weighted)
      columns.push_back({species.name + "_number", species.name + "_count", species.weight});
  }
  return columns;
}

}  // namespace

HistoryFile::HistoryFile(std::filesystem::path file, const Problem& problem, std::optional<i64> resumed)
    : columns_(history_columns(problem)),
      table_(std::move(file), history_header(columns_), resumed, {}, {}, numbers_from_counts(problem)) {}

void HistoryFile::add(const HistoryRow& row) {
  std::string line;
  for (const HistoryColumn& column : columns_) {
    if (!line.empty()) line += ',';
    fmt::format_to(std::back_inserter(line), "{}", column.value(row) + 0);  // adding 0 turns −0 into 0
  }
  table_.add(line);
}

}  // namespace tonks

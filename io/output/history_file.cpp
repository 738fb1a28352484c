#include "io/output/history_file.hpp"

namespace tonks {
namespace {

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
      table_(std::move(file), header_of(columns_), resumed, {}, {}, numbers_from_counts(problem)) {}

void HistoryFile::add(const HistoryRow& row) {
  std::vector<double> values(columns_.size());
  std::ranges::transform(columns_, values.begin(),
                         [&](const HistoryColumn& column) { return column.value(row); });
  table_.add(values);
}

}  // namespace tonks

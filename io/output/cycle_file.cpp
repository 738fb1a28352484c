#include "io/output/cycle_file.hpp"

#include <fmt/format.h>

#include "io/output/folder.hpp"

namespace tonks {
namespace {

std::string cycle_header(const Problem& problem) {
  std::string header;
  for (const CycleColumn& column : cycle_columns(problem))
    header.append(header.empty() ? "" : ",") += column.name;
  return header;
}

}  // namespace

CycleFile::CycleFile(const std::filesystem::path& folder, const Problem& problem, std::optional<i64> resumed)
    : table_(folder / kCycleFile, cycle_header(problem), resumed, {},
             divide_up(resumed.value_or(0), problem.output.cycle)) {}

void CycleFile::add(std::span<const double> row) {
  std::string line;
  // Adding 0 turns −0 into 0.
  for (const double value : row)
    fmt::format_to(std::back_inserter(line), "{}{}", line.empty() ? "" : ",", value + 0);
  table_.add(line);
}

}  // namespace tonks

#include "io/output/cycle_file.hpp"

#include "io/output/folder.hpp"

namespace tonks {

CycleFile::CycleFile(const std::filesystem::path& folder, const Problem& problem, std::optional<i64> resumed)
    : table_(folder / kCycleFile, header_of(cycle_columns(problem)), resumed, {},
             divide_up(resumed.value_or(0), problem.output.cycle)) {}

void CycleFile::add(std::span<const double> row) { table_.add(row); }

}  // namespace tonks

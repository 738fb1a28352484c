#include "app/run/table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "io/text/csv.hpp"
#include "io/text/files.hpp"
#include "io/text/strings.hpp"

namespace tonks {

Table::Table(const std::filesystem::path& file) {
  CsvReader reader(file);
  names_ = reader.header();
  if (names_.empty()) throw_file_error("read", file);
  columns_.resize(names_.size());
  for (Cells cells; reader.next(cells);) {
    bool broken = cells.size() != names_.size();
    for (std::size_t i = 0; i < cells.size() && !broken; ++i) {
      const std::optional<double> value = parse_number(cells[i]);
      columns_[i].push_back(value.value_or(NAN));
      broken = !value && cells[i] != "nan";
    }
    if (broken)
      throw std::runtime_error(
          printable(fmt::format("{} has a broken row: {}", file.filename().string(), fmt::join(cells, ","))));
  }
}

const std::vector<double>& Table::operator[](const std::string& name) const {
  const auto found = std::find(names_.begin(), names_.end(), name);
  if (found == names_.end()) throw std::runtime_error("the table has no column " + name);
  return columns_[found - names_.begin()];
}

std::vector<std::complex<double>> Table::mode(const std::string& stem) const {
  const std::vector<double>& re = (*this)[stem + "_re"];
  const std::vector<double>& im = (*this)[stem + "_im"];
  std::vector<std::complex<double>> values(re.size());
  for (std::size_t i = 0; i < re.size(); ++i) values[i] = {re[i], im[i]};
  return values;
}

}  // namespace tonks

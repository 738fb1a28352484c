#include "app/verify/table.hpp"

#include <algorithm>
#include <charconv>
#include <fstream>

#include "io/files.hpp"
#include "io/text.hpp"

namespace tonks {

Table::Table(const std::filesystem::path& file) {
  std::ifstream lines(file);
  std::string line;
  if (!std::getline(lines, line)) throw_file_error("read", file);
  names_ = split(line, ',');
  columns_.resize(names_.size());
  while (std::getline(lines, line)) {
    const std::vector<std::string> cells = split(line, ',');
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const char* end = cells[i].data() + cells[i].size();
      if (cells.size() != names_.size() ||
          std::from_chars(cells[i].data(), end, columns_[i].emplace_back()).ptr != end) {
        throw std::runtime_error(file.filename().string() + " has a broken row: " + printable(line));
      }
    }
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

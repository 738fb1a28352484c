#pragma once

#include <complex>
#include <filesystem>
#include <string>
#include <vector>

namespace tonks {

/// The history, the cycles or the tracks of a run, read from a CSV file.
class Table {
 public:
  explicit Table(const std::filesystem::path& file);

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  /// Throws if there is no such column.
  const std::vector<double>& operator[](const std::string& name) const;
  /// The complex values STEM_re + i·STEM_im.
  [[nodiscard]] std::vector<std::complex<double>> mode(const std::string& stem) const;

 private:
  std::vector<std::string> names_;
  std::vector<std::vector<double>> columns_;
};

}  // namespace tonks

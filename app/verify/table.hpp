#pragma once

#include <complex>
#include <filesystem>
#include <string>
#include <vector>

namespace tonks {

/// A run's history or tracks, read back.
class Table {
 public:
  explicit Table(const std::filesystem::path& file);

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  /// Throws if there is no such column.
  const std::vector<double>& operator[](const std::string& name) const;
  /// The columns STEM_re and STEM_im together.
  [[nodiscard]] std::vector<std::complex<double>> mode(const std::string& stem) const;

 private:
  std::vector<std::string> names_;
  std::vector<std::vector<double>> columns_;
};

}  // namespace tonks

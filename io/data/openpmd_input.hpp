#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/portable.hpp"
#include "io/output/hdf5_file.hpp"

namespace tonks {

inline bool is_hdf5(std::string_view contents) { return contents.starts_with("\x89HDF\r\n"); }

/// One iteration of an openPMD file. Groups and data sets are named by their paths. The functions throw a
/// runtime_error, which is a ValueError unless the file is damaged.
class OpenPmdInput {
 public:
  /// By default, opens the last iteration.
  OpenPmdInput(const std::filesystem::path& file, std::optional<i64> iteration);

  /// The path of the iteration.
  [[nodiscard]] const std::string& base() const { return base_; }
  /// The group that the attribute "meshesPath" or "particlesPath" names, or nothing if there is none.
  [[nodiscard]] std::optional<std::string> group(const char* attribute) const;

  [[nodiscard]] bool exists(const std::string& path) const;
  [[nodiscard]] bool is_array(const std::string& path) const;
  /// Empty for a data set.
  [[nodiscard]] std::vector<std::string> members(const std::string& path) const;

  /// An attribute. The list is empty if there is none.
  [[nodiscard]] std::vector<double> numbers(const std::string& path, const char* name) const;
  [[nodiscard]] std::vector<std::string> texts(const std::string& path, const char* name) const;
  [[nodiscard]] double number(const std::string& path, const char* name, double otherwise) const;
  [[nodiscard]] std::string text(const std::string& path, const char* name) const;

  /// The sizes of a record component, which is a data set or a constant.
  [[nodiscard]] std::vector<i64> shape(const std::string& path) const;
  /// The values of a record component, in SI units.
  [[nodiscard]] std::vector<double> values(const std::string& path) const;

 private:
  [[nodiscard]] Hdf5File::Handle attribute(const std::string& path, const char* name) const;
  [[nodiscard]] i64 count_of(hid_t attribute) const;

  Hdf5File file_;
  std::string base_;
};

}  // namespace tonks

#pragma once

#include <array>
#include <chrono>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/portable.hpp"

namespace tonks {

/// The folders of an output folder that hold series with users' names.
inline constexpr std::array<const char*, 3> kSeriesGroups{"particles", "histograms", "maps"};

/// A time series for ParaView: the index NAME.pvd, and the files NAME/NAME_STEP.EXTENSION that it lists.
class Series {
 public:
  /// `name` is letters, digits and _, so it needs no escaping. Given the time step, it goes on from the
  /// files that are there.
  Series(std::filesystem::path parent, std::string name, std::string extension, double time_step = 0);

  /// Removes the files from a step on, of all the series in an output folder.
  static void drop_from(const std::filesystem::path& folder, i64 step, double time_step);

  /// The files of a series that an earlier run wrote.
  static std::vector<std::filesystem::path> find_files(const std::filesystem::path& parent,
                                                       const std::string& name);

  /// Has `write` make the file of a step, and renews the index unless that is under a second old.
  void add(i64 step, double time, const std::function<void(const std::filesystem::path&)>& write);
  void write_index();

  [[nodiscard]] std::filesystem::path index() const { return parent_ / (name_ + ".pvd"); }

 private:
  void list(double time, const std::string& file);

  std::filesystem::path parent_;
  std::string name_;
  std::string extension_;
  std::string entries_;
  std::chrono::steady_clock::time_point index_due_;
};

}  // namespace tonks

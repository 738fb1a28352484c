#pragma once

#include <array>
#include <chrono>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/base/portable.hpp"

namespace tonks {

/// The subfolders of an output folder that hold series with user-defined names.
inline constexpr std::array<const char*, 3> kSeriesGroups{"particles", "histograms", "maps"};

/// A time series for ParaView: the index NAME.pvd, and the files NAME/NAME_STEP.EXTENSION that it lists.
class Series {
 public:
  /// For a resumed run. The files before `step` are kept and listed. The other files are removed.
  struct Restart {
    i64 step;
    double time_step;
  };

  /// `name` consists of letters, digits and _, so it needs no escaping in XML.
  Series(std::filesystem::path parent, std::string name, std::string extension,
         const std::optional<Restart>& restart = {});

  /// Applies a Restart to all series in an output folder.
  static void drop_from(const std::filesystem::path& folder, const Restart& restart);

  /// Whether Tonks wrote an index. An empty index next to the folder of its series also counts, because a
  /// power failure can leave an index empty.
  static bool is_own_index(const std::filesystem::path& file);

  /// The files of a series that an earlier run wrote.
  static std::vector<std::filesystem::path> find_files(const std::filesystem::path& parent,
                                                       const std::string& name);

  /// Calls `write` to create the file of a step, and returns its path. Rewrites the index if the index is at
  /// least one second old.
  std::filesystem::path add(i64 step, double time,
                            const std::function<void(const std::filesystem::path&)>& write);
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

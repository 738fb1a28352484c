#pragma once

#include <filesystem>
#include <string>

namespace tonks {

/// A file or folder beside the running program, such as `tonks` or `inputs`, or else where an installation
/// keeps it.
inline std::filesystem::path beside_program(const std::string& name,
                                            const char* installed_in = "share/tonks") {
  const std::filesystem::path programs = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  const std::filesystem::path installed = programs.parent_path() / installed_in / name;
  return !exists(programs / name) && exists(installed) ? installed : programs / name;
}

}  // namespace tonks

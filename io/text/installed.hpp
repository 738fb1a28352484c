#pragma once

#include <filesystem>
#include <string>

namespace tonks {

/// The path of a file or folder, such as `tonks` or `inputs`, next to the running program. If it is not
/// there, returns its path in the installation.
inline std::filesystem::path beside_program(const std::string& name,
                                            const char* installed_in = "share/tonks") {
  const std::filesystem::path programs = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  const std::filesystem::path installed = programs.parent_path() / installed_in / name;
  return !exists(programs / name) && exists(installed) ? installed : programs / name;
}

}  // namespace tonks

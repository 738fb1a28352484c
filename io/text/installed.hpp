#pragma once

#include <dlfcn.h>
#include <link.h>

#include <filesystem>
#include <string>

namespace tonks {

/// The file that holds this code: a program, or the module for Python.
inline std::filesystem::path own_file() {
  Dl_info symbol;
  link_map* object = nullptr;
  dladdr1(reinterpret_cast<void*>(own_file), &symbol, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP);
  return *object->l_name != 0 ? object->l_name : std::filesystem::read_symlink("/proc/self/exe");
}

/// The path of a file or folder, such as `tonks` or `inputs`, next to the running program. If it is not
/// there, returns its path in the installation.
inline std::filesystem::path beside_program(const std::string& name,
                                            const char* installed_in = "share/tonks") {
  const std::filesystem::path programs = own_file().parent_path();
  const std::filesystem::path installed = programs.parent_path() / installed_in / name;
  return !exists(programs / name) && exists(installed) ? installed : programs / name;
}

}  // namespace tonks

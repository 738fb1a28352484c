// Running the real program.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace tonks {

/// A new folder, which is removed with all that it holds.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

struct Outcome {
  int status;  ///< 128 + N after signal N
  std::string out;
  std::string err;
};

/// Runs a program in a folder, without a shell, and waits for it.
Outcome run_program(const std::vector<std::string>& command, const std::filesystem::path& folder);

/// A file or folder beside the running program, such as `tonks` or `inputs`.
std::filesystem::path beside_program(const std::string& name);

}  // namespace tonks

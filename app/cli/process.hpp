// Runs a program as a child process.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "io/text/installed.hpp"

namespace tonks {

/// A temporary folder. The destructor removes the folder and its contents.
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

/// A program that runs in a folder, without a shell. The destructor kills it unless `wait` was called.
class Child {
 public:
  Child(const std::vector<std::string>& command, const std::filesystem::path& folder);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  void send(int signal) const;
  [[nodiscard]] bool is_running() const;
  Outcome wait();

 private:
  struct Process;

  ScratchFolder streams_;
  std::unique_ptr<Process> process_;
};

inline Outcome run_program(const std::vector<std::string>& command, const std::filesystem::path& folder) {
  return Child(command, folder).wait();
}

}  // namespace tonks

#include <fmt/format.h>

#include <algorithm>
#include <iostream>
#include <map>

#include "app/cli/commands.hpp"
#include "core/base/error.hpp"
#include "io/text/files.hpp"
#include "io/text/installed.hpp"
#include "io/text/strings.hpp"

namespace tonks {
namespace {

namespace fs = std::filesystem;

/// The contents of the example files, by file name.
std::map<std::string, std::string> example_files() {
  std::map<std::string, std::string> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(beside_program("inputs"))) {
    if (entry.is_regular_file()) files[entry.path().filename()] = read_file(entry.path(), 1 << 30);
  }
  return files;
}

/// The first clause of the opening comment of a deck.
std::string subject_of(const std::string& deck) {
  std::size_t end = std::min(deck.find('\n'), deck.size());
  for (const char* stop : {". ", ": ", ", ", " ("}) end = std::min(end, deck.find(stop));
  return deck.starts_with("# ") ? deck.substr(2, end - 2) : "";
}

void copy_example(std::map<std::string, std::string> files, const std::string& name) {
  const std::string deck = files.at(name);
  std::erase_if(files, [&](const auto& file) {
    return file.first != name && deck.find('"' + file.first + '"') == std::string::npos;
  });
  for (const auto& [file, text] : files) {
    if (fs::exists(fs::symlink_status(file)) && !holds_text(file, text))
      throw UsageError(fmt::format("'{}' is here already. Move it, or go to another folder.", file));
  }
  for (const auto& [file, text] : files) {
    write_file(file, text);
    std::cerr << "Wrote " << file << '\n';
  }
  std::cerr << "Run it with: tonks run " << name << '\n';
}

}  // namespace

void examples_command(const std::optional<std::string>& name) {
  const std::map<std::string, std::string> files = example_files();
  std::vector<std::string> names;
  for (const auto& entry : files) {
    if (entry.first.ends_with(".toml")) names.push_back(fs::path(entry.first).stem());
  }
  if (!name) {
    for (const std::string& one : names)
      std::cout << fmt::format("{:22} {}\n", one, subject_of(files.at(one + ".toml")));
    std::cerr << "`tonks examples NAME` copies one into the current folder.\n";
    return;
  }
  const std::string file = name->ends_with(".toml") ? *name : *name + ".toml";
  if (!files.contains(file))
    throw UsageError(
        printable(fmt::format("there is no example '{}'. Did you mean '{}'? `tonks examples` lists them.",
                              *name, nearest(*name, names))));
  copy_example(files, file);
}

}  // namespace tonks

#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "core/problem/problem.hpp"
#include "io/data/named_file.hpp"

namespace tonks {

struct Deck {
  Problem problem;
  std::vector<std::string> warnings;
  std::vector<NamedFile> files;
  std::string resolved;  ///< TOML, with the overrides and the defaults that apply
  /// For each key, a text that is the same for values that mean the same, however they are written. A table
  /// of named things has their order.
  std::map<std::string, std::string> meanings;
};

/// Each override is KEY=VALUE. Throws a UsageError that lists everything that is wrong.
Deck read_deck(const std::filesystem::path& file, const std::vector<std::string>& overrides = {});

/// The same for a text that stands for `file`.
Deck parse_deck(const std::string& text, const std::filesystem::path& file,
                const std::vector<std::string>& overrides = {});

}  // namespace tonks

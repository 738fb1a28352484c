#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "core/problem/prepare.hpp"
#include "core/problem/start_state.hpp"
#include "io/data/named_file.hpp"

namespace tonks {

/// The place of a constant that a control or a program varies.
struct DeckParameter {
  std::shared_ptr<double> value;
  std::string unit{};
  bool has_effect = false;    ///< whether a formula of the run follows it
  bool sets_species = false;  ///< whether the profile of a species has its first value
};

struct DeckConstant {
  Formula present;          ///< gives the present value, in SI units
  DeckParameter parameter;  ///< its value is null unless the constant may change during the run
};

struct Deck {
  Problem problem;
  std::vector<std::string> warnings;
  std::vector<NamedFile> files;
  std::string resolved;  ///< TOML, with the overrides and the defaults that apply
  /// A canonical text for the value of each key. Equal values have the same text, however the deck writes
  /// them. For a table of named items, the text lists the names in their order.
  std::map<std::string, std::string> canonical_values;
  std::map<std::string, DeckConstant> constants{};
  std::string text{};  ///< as it was given
};

/// Gives the state of the run in a folder, for `start.from`. Throws a runtime_error.
using StartReader = std::function<StartState(const std::filesystem::path&)>;

/// Each override is KEY=VALUE. Throws a UsageError that lists all errors.
Deck read_deck(const std::filesystem::path& file, const std::vector<std::string>& overrides = {},
               const SizeCheck& check_size = {}, const StartReader& read_folder = {});

/// Like `read_deck`, but uses `text` as the contents of `file`. A program may change the constants in
/// `steered` during the run.
Deck parse_deck(const std::string& text, const std::filesystem::path& file,
                const std::vector<std::string>& overrides = {}, const SizeCheck& check_size = {},
                const StartReader& read_folder = {}, const std::vector<std::string>& steered = {});

}  // namespace tonks

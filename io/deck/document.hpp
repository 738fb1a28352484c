#pragma once

#include <toml++/toml.h>

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "core/problem/findings.hpp"

namespace tonks {

inline constexpr std::size_t kMostKeys = 10000;

/// A deck's TOML with the overrides applied, where each key came from, and what is wrong with it.
/// Keys that the schema lacks have been reported and taken out.
class Document {
 public:
  /// Throws a UsageError if the text is not TOML.
  Document(const std::string& text, const std::filesystem::path& file,
           const std::vector<std::string>& overrides);

  [[nodiscard]] toml::table& root() { return root_; }
  [[nodiscard]] const std::filesystem::path& file() const { return file_; }

  /// The keys of the table at `path`, in the order in which the user wrote them.
  [[nodiscard]] std::vector<std::string> names_in(const toml::table& table, const std::string& path) const;
  [[nodiscard]] bool is_overridden(const std::string& path) const;
  [[nodiscard]] bool is_in_file(const std::string& path) const;

  /// An empty message marks the key as unusable for a reason that is reported elsewhere.
  void error(const std::string& path, const std::string& message);
  void warn(const std::string& path, const std::string& message);
  /// Whether a key, or a table and all that it holds, could be read so far.
  [[nodiscard]] bool is_valid(const std::string& path) const { return invalid_.is_valid(path); }

  /// The starting point for `prepare` and `validate`: no findings yet, but the keys that could not be read.
  [[nodiscard]] const Findings& invalid_keys() const { return invalid_; }
  /// Reports findings, each with the line of its key.
  void add_findings(const Findings& findings);
  /// For a value of the Problem that the deck gives by another key: findings about `key` go to `written_as`.
  void alias(const std::string& key, const std::string& written_as) { aliases_[key] = written_as; }

  /// Throws a UsageError with all the errors, in the order of the file, if there are any.
  void raise_errors() const;
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  struct Origin {
    int line = 0;  ///< 0 if the file lacks the key
    int column = 0;
    int override_number = 0;  ///< from 1; 0 if no override sets the key
  };
  struct Error {
    std::pair<int, int> position;
    std::string text;
  };

  void note_origins(const toml::table& table, const std::string& path, int override_number);
  void apply_override(const std::string& assignment, int number);
  void check_members(toml::table& table, const std::string& path, const std::string& pattern);
  /// Returns the member that was meant, if the key is a plain misspelling of it.
  std::string report_unknown(const toml::table& table, const std::string& name, const std::string& path,
                             const std::string& pattern);
  void add_error(const std::string& path, const std::string& message);
  [[nodiscard]] std::pair<int, int> position(const std::string& path) const;
  [[nodiscard]] Origin origin(std::string path) const;
  [[nodiscard]] std::string locate(const std::string& path, const std::string& message) const;

  std::filesystem::path file_;
  std::vector<std::string> overrides_;
  toml::table root_;
  std::map<std::string, Origin> origins_;
  std::vector<Error> errors_;
  Findings invalid_;
  std::map<std::string, std::string> aliases_;
  std::vector<std::string> warnings_;
};

/// A TOML value from its text. Throws toml::parse_error. The value is the table's only entry, "value".
toml::table parse_value(std::string_view text);

}  // namespace tonks

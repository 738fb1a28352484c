#pragma once

#include <toml++/toml.h>

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "core/problem/findings.hpp"

namespace tonks {

inline constexpr std::size_t kMaxKeys = 10000;

/// The TOML of a deck with the overrides applied, the origin of each key, and the errors and warnings. The
/// constructor reports and removes the keys that are not in the schema.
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

  /// With an empty message, only marks the key as invalid. The reason is then reported elsewhere.
  void error(const std::string& path, const std::string& message);
  void warn(const std::string& path, const std::string& message);
  /// Whether there is no error so far at a key, or anywhere in a table.
  [[nodiscard]] bool is_valid(const std::string& path) const { return invalid_.is_valid(path); }

  /// The initial Findings for `prepare` and `validate`. It has no messages, but marks the keys with errors as
  /// invalid.
  [[nodiscard]] const Findings& invalid_keys() const { return invalid_; }
  /// Reports findings, each with the line of its key.
  void add_findings(const Findings& findings);
  /// Reports the findings about `key` at `written_as`, for a value that the deck gives through another key.
  void alias(const std::string& key, const std::string& written_as) { aliases_[key] = written_as; }

  /// Throws a UsageError with all the errors, in the order of the file, if there are any.
  void raise_errors() const;
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  struct Origin {
    int line = 0;  ///< 0 if the file lacks the key
    int column = 0;
    int override_number = 0;  ///< counted from 1; 0 if no override sets the key
  };
  struct Error {
    std::pair<int, int> position;
    std::string text;
  };

  void note_origins(const toml::table& table, const std::string& path, int override_number);
  void apply_override(const std::string& assignment, int number);
  void check_members(toml::table& table, const std::string& path, const std::string& pattern);
  /// Reports an unknown key. If it is a simple misspelling, returns the intended name.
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

/// Parses a TOML value, and returns a table whose only entry, "value", holds it. Throws toml::parse_error.
toml::table parse_value(std::string_view text);

}  // namespace tonks

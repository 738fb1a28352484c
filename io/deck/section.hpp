// Typed access to a deck. An invalid value is reported to the Document and replaced by a harmless value, so
// that reading continues and finds every error. Check `is_valid` before relying on a value.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/enum_names.hpp"
#include "core/base/formula.hpp"
#include "io/data/named_file.hpp"
#include "io/deck/schema.hpp"
#include "io/deck/scope.hpp"

namespace tonks {

/// The state that all readers of a deck share.
struct Reading {
  Document& document;
  Scope& scope;
  int axes = 3;        ///< the number of dimensions of the grid, once it is known
  bool round = false;  ///< whether the grid is round
  std::vector<NamedFile> files{};
  std::map<const toml::node*, std::string> canonical_values{};  ///< see Deck::canonical_values
};

/// The value of a key, or one entry of its list.
class Entry {
 public:
  Entry(Reading& reading, const Key& key, std::string path, const toml::node* node)
      : reading_(&reading), key_(&key), path_(std::move(path)), unit_(key.unit), node_(node) {}

  [[nodiscard]] bool boolean() const;
  [[nodiscard]] i64 integer() const;
  [[nodiscard]] double real() const;
  [[nodiscard]] Formula formula() const;
  /// One of the choices of the key, in the spelling of the schema.
  [[nodiscard]] std::string choice() const;
  /// The enum value of the choice, from the table of the enum's names.
  template <class Table>
  [[nodiscard]] auto choice(const Table& names) const {
    return value_in(names, choice());
  }
  [[nodiscard]] std::string text() const;

  [[nodiscard]] bool is_text(const std::string& text) const {
    return node_ != nullptr && node_->value<std::string>() == text;
  }
  [[nodiscard]] bool is_list() const { return node_ != nullptr && node_->is_array(); }
  /// A single value counts as a list with one entry.
  [[nodiscard]] std::vector<Entry> items() const;
  /// Always returns `count` entries. `meaning` describes them in the error message for a list of another
  /// length.
  [[nodiscard]] std::vector<Entry> items(int count, const std::string& meaning) const;
  [[nodiscard]] std::vector<Entry> per_axis() const;
  [[nodiscard]] VectorFormula vector_formula() const;
  [[nodiscard]] Entry in_unit(std::string_view unit) const;

  void fail(const std::string& message) const;
  [[nodiscard]] bool is_valid() const { return reading_->document.is_valid(path_); }

 private:
  [[nodiscard]] std::optional<Formula> quantity() const;
  [[nodiscard]] Entry with(const toml::node* node) const;
  [[nodiscard]] bool in_range(double value) const;

  Reading* reading_;
  const Key* key_;
  std::string path_;
  std::string_view unit_;
  const toml::node* node_;  ///< null if an error has already been reported for this value
};

/// A table of the deck. Each default that is used is inserted into the table, so that the stored deck has it.
class Section {
 public:
  explicit Section(Reading& reading) : reading_(&reading), table_(&reading.document.root()) {}

  [[nodiscard]] Reading& reading() const { return *reading_; }
  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::string name() const { return path_.substr(path_.rfind('.') + 1); }
  [[nodiscard]] bool has(const std::string& key) const { return table_->at_path(key).node() != nullptr; }
  [[nodiscard]] bool has_table(const std::string& key) const { return table_->at_path(key).is_table(); }
  [[nodiscard]] bool is_valid(const std::string& key = "") const;

  /// The value of a key, or its declared default. Reports an error if there is neither.
  Entry operator[](const std::string& key) const;
  /// For a key whose default depends on other keys. `fallback` is the default, as TOML.
  [[nodiscard]] Entry value_or(const std::string& key, const std::string& fallback) const;
  /// Reads the file that a key names, and sets the key to the name of the copy. Returns null after an error.
  /// The pointer is valid until the next call.
  [[nodiscard]] const NamedFile* file(const std::string& key) const;
  /// Like `file`, for a file whose text is known.
  const NamedFile& add_file(const std::string& key, const std::filesystem::path& source,
                            std::string text) const;
  /// Creates the table if the deck lacks it.
  [[nodiscard]] Section table(const std::string& key) const;
  /// The names in a table of named items, in the order of the deck.
  [[nodiscard]] std::vector<std::string> names_in(const std::string& key) const;
  [[nodiscard]] std::vector<Section> tables_in(const std::string& key) const;

  /// Returns the key that is given, of two mutually exclusive keys. If both or neither are given, reports an
  /// error and returns "". An override of one key removes the other key from the deck.
  [[nodiscard]] std::string either(const std::string& first, const std::string& second) const;
  /// Removes `key` from the deck if an override sets `to`, and no override sets `key`.
  void drop_if_overridden(const std::string& key, const std::string& to) const;
  /// Reports an error for each of the keys that is given. `because` says why the key has no effect.
  void forbid(std::initializer_list<const char*> keys, const std::string& because) const;
  /// Like `forbid`, for keys that have no effect because of the key `cause`. If an override sets `cause`, the
  /// keys of the deck file are removed instead.
  void exclude(const std::string& cause, std::initializer_list<const char*> keys,
               const std::string& because) const;

  /// See Document::alias.
  void alias(const std::string& key, const std::string& written_as) const {
    reading_->document.alias(path_of(key), path_of(written_as));
  }

  /// Reports an error at a key of this table, or at the table itself if `key` is "".
  void fail(const std::string& key, const std::string& message) const;
  void warn(const std::string& key, const std::string& message) const;

 private:
  [[nodiscard]] std::string pattern_of(const std::string& key) const;
  [[nodiscard]] std::string path_of(const std::string& key) const;

  Reading* reading_;
  toml::table* table_;
  std::string path_;
  std::string pattern_;
};

}  // namespace tonks

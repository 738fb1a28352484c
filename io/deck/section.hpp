// Typed access to a deck. A value that is wrong is reported to the Document and read as a harmless
// stand-in, so that reading goes on and finds every error. Ask `is_valid` before building on a value.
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

/// What reading any key needs.
struct Reading {
  Document& document;
  Scope& scope;
  int axes = 3;  ///< the grid's, once they are known
  std::vector<NamedFile> files{};
  std::map<const toml::node*, std::string> meanings{};  ///< see Deck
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
  /// One of the key's choices, as the schema spells it.
  [[nodiscard]] std::string choice() const;
  /// The value that this choice has in the table of an enum's names.
  template <class Table>
  [[nodiscard]] auto choice(const Table& names) const {
    return value_in(names, choice());
  }
  [[nodiscard]] std::string text() const;

  [[nodiscard]] bool is_list() const { return node_ != nullptr && node_->is_array(); }
  /// A single value counts as a list of one.
  [[nodiscard]] std::vector<Entry> items() const;
  /// Always `count` entries. `meaning` says what they are, for the error if the deck has another number.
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
  const toml::node* node_;  ///< null if an error has been reported in its place
};

/// A table of the deck. Defaults that are used are written into it, for the deck that the run stores.
class Section {
 public:
  explicit Section(Reading& reading) : reading_(&reading), table_(&reading.document.root()) {}

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::string name() const { return path_.substr(path_.rfind('.') + 1); }
  [[nodiscard]] bool has(const std::string& key) const { return table_->at_path(key).node() != nullptr; }
  [[nodiscard]] bool has_table(const std::string& key) const { return table_->at_path(key).is_table(); }
  [[nodiscard]] bool is_valid(const std::string& key = "") const;

  /// A key's value, or its declared default. If it has neither, that is an error.
  Entry operator[](const std::string& key) const;
  /// For a key whose default depends on others. `fallback` is TOML.
  [[nodiscard]] Entry value_or(const std::string& key, const std::string& fallback) const;
  /// Reads the file that a key names, and points the key at its copy. Null after an error, and good
  /// until the next call.
  [[nodiscard]] const NamedFile* file(const std::string& key) const;
  /// Made if the deck lacks it.
  [[nodiscard]] Section table(const std::string& key) const;
  /// The names in a table of named things, in the deck's order.
  [[nodiscard]] std::vector<std::string> names_in(const std::string& key) const;
  [[nodiscard]] std::vector<Section> tables_in(const std::string& key) const;

  /// Which of two keys that exclude each other is given: "" and an error for both or neither.
  /// An override replaces the other key of the file.
  [[nodiscard]] std::string either(const std::string& first, const std::string& second) const;
  /// Drops the file's `key` if an override sets `to`.
  void give_way(const std::string& key, const std::string& to) const;
  /// Reports those of the keys that are given, as having no effect `because`.
  void forbid(std::initializer_list<const char*> keys, const std::string& because) const;
  /// The same for keys that `cause` makes idle. If an override sets it, the file's keys give way instead.
  void exclude(const std::string& cause, std::initializer_list<const char*> keys,
               const std::string& because) const;

  /// See Document::alias.
  void alias(const std::string& key, const std::string& written_as) const {
    reading_->document.alias(path_of(key), path_of(written_as));
  }

  /// Reports against a key of this table, or against the table itself for "".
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

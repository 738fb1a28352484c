#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>

#include "core/base/formula.hpp"
#include "io/deck/deck.hpp"
#include "io/deck/document.hpp"
#include "io/deck/quantity.hpp"

namespace tonks {

/// The variables that a formula may use.
struct Variables {
  int axes = 0;  ///< how many of x, y and z, or of r and z, in this order
  bool time = false;
  bool energy = false;
  bool angle = false;  ///< a constant of the deck with this name takes precedence
  /// What a constant means if a control varies it: its present value, its value at t = 0, or an error.
  /// `of_species` is like `first`.
  enum class Controlled { present, first, of_species, refused } controlled = Controlled::first;
  bool velocity = false;
};

/// The names that the formulas of a deck may use: the built-in constants, the table [constants], and the
/// columns of tables.
class Scope {
 public:
  /// Finds TABLE.COLUMN, or throws a ValueError.
  using ColumnFinder = std::function<const TableColumn&(const std::string&)>;

  /// The constants in `steered` may change during the run, like those that a control varies.
  explicit Scope(Document& document, const std::vector<std::string>& steered = {});

  /// Evaluates all entries of [constants], and reports the invalid entries. Call this first.
  void evaluate_constants(ColumnFinder find_column);

  /// From now on, the variables of position are r and z. Reports a constant with the name r.
  void use_round_grid();

  /// From now on, t is this time at the start of the run.
  void set_time_origin(double time) { time_origin_ = time; }

  /// Whether a formula so far depends on t.
  [[nodiscard]] bool has_used_time() const { return used_.contains("t"); }

  /// The constant that a key `control.NAME.vary` names. Throws a ValueError.
  [[nodiscard]] const DeckParameter& parameter(const std::string& name) const;

  /// The entries of [constants].
  [[nodiscard]] std::map<std::string, DeckConstant> constants() const;

  /// Compiles a quantity into SI units. It must have the same dimension as `unit`. Throws a ValueError.
  Formula compile(std::string_view text, std::string_view unit, Variables variables);

  /// Reports each constant that an override adds and that no formula uses. Its name is probably misspelled.
  void report_idle_overrides();

  static std::vector<std::string> built_in_names();

 private:
  enum class State { waiting, being_worked_out, known, wrong };
  struct Constant {
    State state = State::waiting;
    double value = 0;
    std::string unit{};
    Formula present{};  ///< it is not constant if the value follows a control
  };

  Formula meaning(const std::string& name, Variables variables);
  std::vector<const TableColumn*> columns_of(const QuantityText& text);
  void evaluate_constant(const std::string& name);
  Formula evaluate(const toml::node& node, Variables::Controlled controlled);
  Formula constant_meaning(const std::string& name, Variables::Controlled controlled);
  [[noreturn]] void refuse_name(const std::string& name) const;

  Document& document_;
  std::map<std::string, Constant> constants_;
  std::map<std::string, DeckParameter> parameters_;
  double time_origin_ = 0;
  ColumnFinder find_column_;
  std::set<std::string> used_;
  bool round_ = false;
  int depth_ = 0;  ///< the number of constants whose evaluation is in progress
};

}  // namespace tonks

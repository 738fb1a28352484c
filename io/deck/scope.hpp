#pragma once

#include <map>
#include <set>
#include <string>

#include "core/base/formula.hpp"
#include "io/deck/document.hpp"
#include "io/deck/quantity.hpp"

namespace tonks {

/// What a formula may vary with.
struct Variables {
  int axes = 0;  ///< the first so many of x, y and z
  bool time = false;
  bool energy = false;
};

/// The names that a deck's formulas may use: the built-in constants and those of [constants].
class Scope {
 public:
  /// Works out all of [constants], and reports those that are wrong.
  explicit Scope(Document& document);

  /// A quantity in SI. `unit` is the kind that it must be of. Throws a ValueError.
  Formula compile(std::string_view text, std::string_view unit, Variables variables);

  /// Reports the constants that an override adds and that no formula has used, which are misspellings.
  void report_idle_overrides();

  static std::vector<std::string> built_in_names();

 private:
  enum class State { waiting, being_worked_out, known, wrong };
  struct Constant {
    State state = State::waiting;
    double value = 0;
    std::string unit{};
  };

  Instruction meaning(const std::string& name, Variables variables);
  void work_out(const std::string& name);
  double evaluate(const toml::node& node);
  [[noreturn]] void refuse_name(const std::string& name) const;

  Document& document_;
  std::map<std::string, Constant> constants_;
  std::set<std::string> used_;
  int depth_ = 0;  ///< of the constants that wait for others
};

}  // namespace tonks

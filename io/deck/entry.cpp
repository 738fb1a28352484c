#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/deck/section.hpp"
#include "io/deck/spelling.hpp"
#include "io/text/strings.hpp"

namespace tonks {
namespace {

/// The initial state and the output may use the first value. In any other fixed value, a user would expect
/// the control to act.
Variables::Controlled use_of_controlled(const Key& key) {
  if (key.type == Type::field && !key.path.starts_with("gas.")) return Variables::Controlled::present;
  if (key.path.starts_with("species.") && (key.type == Type::profile || key.type == Type::phase_space))
    return Variables::Controlled::of_species;
  const bool is_initial = key.path.ends_with(".capacitor_voltage");
  const bool is_output = key.path.starts_with("output.") && !key.path.ends_with(".period");
  return is_initial || is_output || key.path.starts_with("control.") ? Variables::Controlled::first
                                                                     : Variables::Controlled::refused;
}

}  // namespace

void Entry::fail(const std::string& message) const {
  reading_->document.error(path_, message.empty() ? "" : fmt::format("{}: {}", path_, message));
}

Entry Entry::with(const toml::node* node) const {
  Entry entry = *this;
  entry.node_ = node;
  return entry;
}

Entry Entry::in_unit(std::string_view unit) const {
  Entry entry = *this;
  entry.unit_ = unit;
  return entry;
}

bool Entry::boolean() const {
  if (node_ != nullptr && !node_->is_boolean()) fail("write true or false, without quotes.");
  return node_ != nullptr && node_->is_boolean() && node_->as_boolean()->get();
}

std::string Entry::text() const {
  if (node_ != nullptr && !node_->is_string()) fail("write a text in quotes.");
  return node_ != nullptr ? node_->value_or(std::string()) : "";
}

std::string Entry::choice() const {
  const std::vector<std::string> choices = split(key_->choices, ' ');
  if (node_ == nullptr) return choices.front();
  const std::string given = node_->value_or(std::string());
  const auto found = std::find_if(choices.begin(), choices.end(), [&](const std::string& choice) {
    return choice == american(lower_case(given));
  });
  if (found != choices.end()) {
    reading_->canonical_values[node_] = *found;
    return *found;
  }
  const std::string meant = misspelled_name(given, choices);
  if (!node_->is_string()) {
    fail(fmt::format("choose {}, in quotes.", alternatives(choices)));
  } else if (meant.size() > 2) {
    fail(fmt::format("unknown choice '{}'. Did you mean '{}'?", given, meant));
  } else {
    fail(fmt::format("unknown choice '{}'. {}Choose {}.", given, advice_on_missing_feature(given),
                     alternatives(choices)));
  }
  return choices.front();
}

bool Entry::in_range(double value) const {
  if (!std::isfinite(value)) {
    fail(fmt::format("the value is {}. Give a finite number.",
                     std::isnan(value) ? "not a number" : "infinite"));
  } else if (!key_->range.holds(value)) {
    const double shown = parse_unit(unit_).is_energy() ? value / parse_unit(unit_).factor : value;
    fail(fmt::format("{:.10g}{}{} is out of range. It must be {}.", shown, unit_.empty() ? "" : " ", unit_,
                     key_->range.describe()));
  }
  return std::isfinite(value) && key_->range.holds(value);
}

std::optional<Formula> Entry::quantity() const {
  if (node_ == nullptr) return std::nullopt;
  try {
    Formula formula;
    if (node_->is_string()) {
      const bool time = key_->type == Type::field;
      const Variables variables{
          time || key_->type == Type::profile || key_->type == Type::phase_space ? reading_->axes : 0,
          time,
          key_->type == Type::yield || key_->type == Type::impact,
          key_->type == Type::impact,
          use_of_controlled(*key_),
          key_->type == Type::phase_space};
      formula = reading_->scope.compile(node_->as_string()->get(), unit_, variables);
    } else if (node_->is_number()) {
      const double value =
          node_->is_integer() ? static_cast<double>(node_->as_integer()->get()) : node_->value_or(0.0);
      if (value != 0 && std::isfinite(value) && parse_unit(unit_).is_energy()) {
        reading_->scope.compile(fmt::format("{}", value), unit_, {});  // throws for the missing unit
      }
      formula = Formula(value);
    } else {
      throw ValueError(node_->is_array() ? "give one value here, not a list."
                                         : "give a number, or a formula in quotes.");
    }
    std::string& meaning = reading_->canonical_values[node_] =
        node_->is_integer() && key_->type == Type::integer ? std::to_string(node_->as_integer()->get())
        : formula.is_constant()                            ? fmt::format("{}", formula({}))
                                                           : "";
    for (const Instruction& one : meaning.empty() ? formula.program() : std::vector<Instruction>())
      meaning += fmt::format("{} {} {}{};", static_cast<int>(one.operation), one.variable,
                             one.parameter != nullptr ? *one.parameter : one.value,
                             one.table != nullptr ? TableColumn::of(one.table).name() : "");
    if (!formula.is_constant() || in_range(formula({}))) return formula;
  } catch (const ValueError& fault) {
    fail(fault.what());
  }
  return std::nullopt;
}

Formula Entry::formula() const { return quantity().value_or(Formula()); }

double Entry::real() const { return quantity().value_or(Formula(1.0))({}); }

i64 Entry::integer() const {
  const auto stand_in = static_cast<i64>(std::max(key_->range.low, 1.0));
  const std::optional<Formula> formula = quantity();
  if (!formula) return stand_in;
  if (node_->is_integer()) return node_->as_integer()->get();
  const double value = (*formula)({});
  // The result of a formula may differ from an integer by a rounding error.
  if (std::abs(value) <= 0x1p53 && std::abs(value - std::round(value)) <= 1e-13 * std::abs(value))
    return std::llround(value);
  fail(std::abs(value) > 0x1p53
           ? fmt::format("{} is too large to be exact. Write out its digits.", value)
           : fmt::format("{} is not a whole number. Use {}, or round(…).", value, std::llround(value)));
  return stand_in;
}

std::vector<Entry> Entry::items() const {
  if (node_ == nullptr) return {};
  if (!is_list()) return {*this};
  std::vector<Entry> entries;
  for (const toml::node& item : *node_->as_array()) entries.push_back(with(&item));
  return entries;
}

std::vector<Entry> Entry::items(int count, const std::string& meaning) const {
  std::vector<Entry> entries = items();
  if (std::ssize(entries) == count) return entries;
  if (node_ != nullptr)
    fail(fmt::format("give a list of {}, {}, not of {}.", count, meaning, entries.size()));
  entries.assign(count, with(nullptr));
  return entries;
}

std::vector<Entry> Entry::per_axis() const {
  if (reading_->document.is_valid("grid.cells"))
    return items(reading_->axes, "one for each axis of grid.cells");
  std::vector<Entry> entries = items();
  entries.resize(reading_->axes, with(nullptr));
  return entries;
}

VectorFormula Entry::vector_formula() const {
  if (key_->shape == Shape::one_or_three && items().size() == 1) {
    const Formula all = items().front().formula();
    return {all, all, all};
  }
  const std::vector<Entry> components = items(3, reading_->round ? "for r, θ and z" : "for x, y and z");
  VectorFormula formulas{components[0].formula(), components[1].formula(), components[2].formula()};
  if (reading_->round) std::swap(formulas[1], formulas[2]);  // see Geometry
  return formulas;
}

}  // namespace tonks

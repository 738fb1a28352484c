#include "io/deck/scope.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/constants.hpp"
#include "core/base/formula_algebra.hpp"
#include "core/problem/output.hpp"
#include "io/deck/spelling.hpp"
#include "io/deck/table_units.hpp"
#include "io/text/strings.hpp"

namespace tonks {
namespace {

constexpr auto kBuiltIn = std::to_array<std::pair<const char*, double>>({
    {"pi", kPi},
    {"c", kSpeedOfLight},
    {"q_e", kElementaryCharge},
    {"m_e", kElectronMass},
    {"m_p", kProtonMass},
    {"amu", kAtomicMass},
    {"epsilon_0", kEpsilon0},
    {"mu_0", kMu0},
    {"k_B", kBoltzmann},
});

constexpr int kLongestChain = 200;

/// The index of a variable in a SpacetimePoint, or −1.
int variable_index(const std::string& name) {
  const std::size_t index = std::string_view("xyzt").find(name);
  return name.size() == 1 && index != std::string_view::npos ? static_cast<int>(index) : -1;
}

bool follows(const Formula& formula, const DeckParameter& parameter) {
  return std::ranges::count(formula.program(), parameter.value.get(), &Instruction::parameter) > 0;
}

}  // namespace

Scope::Scope(Document& document, const std::vector<std::string>& steered) : document_(document) {
  for (const auto& [name, value] : kBuiltIn) constants_[name] = {State::known, value};
  const toml::table* table = document.root()["constants"].as_table();
  if (table == nullptr) return;
  for (const auto& entry : *table) {
    const std::string name(entry.first.str());
    if (constants_.contains(name) || variable_index(name) >= 0 || is_function(name)) {
      document.error(
          "constants." + name,
          fmt::format(
              "constants.{0}: '{0}' already has a meaning in formulas. Use another name, such as '{0}0'.",
              name));
    } else {
      constants_[name] = {};
    }
  }
  for (const std::string& name : steered) parameters_[name] = {std::make_shared<double>()};
  const toml::table* controls = document.root()["control"].as_table();
  if (controls == nullptr) return;
  for (const auto& entry : *controls) {
    const std::string name = entry.second.at_path("vary").value_or("");
    if (table->contains(name)) parameters_[name] = {std::make_shared<double>()};
  }
}

void Scope::evaluate_constants(ColumnFinder find_column) {
  find_column_ = std::move(find_column);
  for (const auto& entry : constants_) evaluate_constant(entry.first);
}

std::vector<const TableColumn*> Scope::columns_of(const QuantityText& text) {
  std::vector<const TableColumn*> columns;
  columns.reserve(text.columns.size());
  for (const std::string& name : text.columns) columns.push_back(&find_column_(name));
  return columns;
}

void Scope::use_round_grid() {
  round_ = true;
  used_.insert("r");
  if (constants_.contains("r"))
    document_.error(
        "constants.r",
        "constants.r: on a round grid, 'r' is the radius in formulas. Use another name, such as 'r0'.");
}

std::vector<std::string> Scope::built_in_names() {
  std::vector<std::string> names;
  names.reserve(kBuiltIn.size());
  for (const auto& entry : kBuiltIn) names.emplace_back(entry.first);
  return names;
}

void Scope::evaluate_constant(const std::string& name) {
  Constant& constant = constants_.at(name);
  if (constant.state != State::waiting) return;
  constant.state = State::being_worked_out;
  try {
    const toml::node& node = *document_.root()["constants"][name].node();
    constant.value = evaluate(node, Variables::Controlled::first)({});
    if (node.is_string()) constant.unit = split_quantity(node.as_string()->get()).unit;
    if (!std::isfinite(constant.value))
      throw ValueError(fmt::format("the value is {}. Give a finite number.", constant.value));
    if (!parameters_.empty()) constant.present = evaluate(node, Variables::Controlled::present);
    if (const auto own = parameters_.find(name); own != parameters_.end()) {
      *own->second.value = constant.value;
      own->second.unit = constant.unit;
      constant.present = Formula(std::vector<Instruction>{
          {.operation = Operation::parameter, .parameter = own->second.value.get()}});
    }
    constant.state = State::known;
  } catch (const ValueError& fault) {
    constant.state = State::wrong;
    const std::string message = fault.what();
    document_.error("constants." + name,
                    message.empty() ? "" : fmt::format("constants.{}: {}", name, message));
  }
}

std::map<std::string, DeckConstant> Scope::constants() const {
  std::map<std::string, DeckConstant> all;
  for (const auto& [name, constant] : constants_) {
    if (!document_.root()["constants"][name]) continue;
    const DeckParameter own = parameters_.contains(name) ? parameters_.at(name) : DeckParameter{};
    all[name] = {constant.present.has_parameter() ? constant.present : Formula(constant.value), own};
  }
  return all;
}

const DeckParameter& Scope::parameter(const std::string& name) const {
  if (parameters_.contains(name)) return parameters_.at(name);
  std::vector<std::string> names;
  for (const auto& entry : constants_) {
    if (document_.root()["constants"][entry.first]) names.push_back(entry.first);
  }
  throw ValueError(fmt::format(
      "[constants] has no '{}'. {}", name,
      suggestion_or(
          name, names,
          "Define it there, and use it in a potential, a current, a source or an external field.")));
}

Formula Scope::evaluate(const toml::node& node, Variables::Controlled controlled) {
  if (node.is_integer()) return Formula(static_cast<double>(node.as_integer()->get()));
  if (node.is_floating_point()) return Formula(node.as_floating_point()->get());
  if (!node.is_string()) throw ValueError("a constant is a number, or a formula in quotes.");
  const QuantityText text = split_quantity(node.as_string()->get());
  const Unit unit = parse_unit(text.unit);
  if (unit.is_energy()) {
    throw ValueError(
        fmt::format("a constant cannot carry a unit of energy or temperature. Give the plain number, and "
                    "put the unit where it is used: temperature = \"Te {}\".",
                    text.unit));
  }
  const std::vector<const TableColumn*> columns = columns_of(text);
  for (const TableColumn* column : columns) {
    if (holds_energy(*column) && std::ranges::count(text.names, "q_e") == 0 && columns.size() == 1)
      throw ValueError(
          fmt::format("{} is in joules, and a constant cannot be an energy. Divide it by q_e to get eV.",
                      column->name()));
  }
  Formula formula = compile_formula(
      text, [&](const std::string& name) { return meaning(name, {.controlled = controlled}); }, columns,
      unit.factor);
  check_table_units(formula, text, columns, "", {});
  return formula;
}

Formula Scope::meaning(const std::string& name, Variables variables) {
  for (int axis = 0; variables.velocity && axis < 3; ++axis) {
    if (name != coordinate_name({.geometry = round_ ? Geometry::cylindrical : Geometry::cartesian},
                                static_cast<Coordinate>(3 + axis)))
      continue;
    if (constants_.contains(name))
      throw ValueError(
          fmt::format("'{0}' is the velocity here, but a constant has this name too. Rename the constant, "
                      "such as '{0}0'.",
                      name));
    return variable_formula(kVelocity + axis);
  }
  if (round_ && variables.velocity && (name == "vx" || name == "vy") && !constants_.contains(name))
    throw ValueError(fmt::format("a round grid has no '{}'. Use vr, vtheta and vz.", name));
  if (variables.energy && name == "energy") return variable_formula(kImpactEnergy);
  if (variables.angle && name == "angle" && !constants_.contains(name)) return variable_formula(kImpactAngle);
  if (round_ && variables.axes > 0 && (name == "x" || name == "y"))
    throw ValueError(
        fmt::format("a round grid has no '{}'. Use r{}.", name, variables.axes > 1 ? " and z" : ""));
  if (const int index = !round_       ? variable_index(name)
                        : name == "r" ? 0
                        : name == "z" ? 1
                                      : variable_index(name);
      index >= 0) {
    if (index == kTime) used_.insert(name);
    if (index == kTime && variables.time && time_origin_ != 0)
      return variable_formula(kTime) + Formula(time_origin_);
    if (index == kTime ? variables.time : index < variables.axes) return variable_formula(index);
    if (index != kTime && variables.axes > 0) {
      throw ValueError(fmt::format(
          "the grid is {}D and has no '{}'. Remove it, or add entries to grid.cells.", variables.axes, name));
    }
    throw ValueError(fmt::format("this value cannot vary with '{}'. Remove it from the formula.", name));
  }
  return constant_meaning(name, variables.controlled);
}

Formula Scope::constant_meaning(const std::string& name, Variables::Controlled controlled) {
  if (!constants_.contains(name)) refuse_name(name);
  used_.insert(name);
  if (depth_ > kLongestChain)
    throw ValueError(fmt::format("a chain of constants has {} links at most.", kLongestChain));
  ++depth_;
  evaluate_constant(name);
  --depth_;
  const Constant& constant = constants_.at(name);
  if (constant.state == State::being_worked_out) {
    throw ValueError(
        fmt::format("'{}' is defined through itself. Give one constant of the circle a number.", name));
  }
  if (constant.state == State::wrong) throw ValueError("");
  for (auto& entry : parameters_) {
    if (controlled == Variables::Controlled::of_species && follows(constant.present, entry.second))
      entry.second.sets_species = true;
  }
  if (!constant.present.has_parameter() || controlled == Variables::Controlled::first ||
      controlled == Variables::Controlled::of_species)
    return Formula(constant.value);
  if (controlled == Variables::Controlled::present) return constant.present;
  throw ValueError(fmt::format(
      "'{}' changes during the run, but this value is fixed for the whole run. Only "
      "potentials, currents, external fields, and the rates, temperatures and drifts of sources can change.",
      name));
}

void Scope::refuse_name(const std::string& name) const {
  if (is_function(name)) throw ValueError(fmt::format("'{0}' is a function. Write {0}(…).", name));
  if (name == "e") throw ValueError("unknown name 'e'. Write q_e for the elementary charge, or exp(1).");
  if (name == "r")
    throw ValueError("unknown name 'r'. Define it in [constants], or set grid.geometry for a round grid.");
  if (name == "energy")
    throw ValueError(
        "unknown name 'energy'. This value cannot depend on the energy. For a process or a reaction, give a "
        "cross section as 'formula'.");
  std::vector<std::string> names;
  for (const auto& entry : constants_) names.push_back(entry.first);
  const std::string meant = nearest(name, names);
  if (name.size() > 1 && is_typo(name, meant)) {
    throw ValueError(fmt::format("unknown name '{}'. Did you mean '{}'?", name, meant));
  }
  throw ValueError(fmt::format(
      "unknown name '{}'. Define it in [constants]{}.", name,
      is_unit(name) ? fmt::format(", or write a unit after the value, as in \"2 {}\"", name) : ""));
}

Formula Scope::compile(std::string_view text, std::string_view unit, Variables variables) {
  const QuantityText parts = split_quantity(text);
  const double factor = parts.unit.empty() ? 1 : conversion(parts.unit, unit);
  const std::vector<const TableColumn*> columns = columns_of(parts);
  Formula formula = compile_formula(
      parts, [&](const std::string& name) { return meaning(name, variables); }, columns, factor);
  check_table_units(formula, parts, columns, unit,
                    {variables.angle ? "angle"
                     : round_        ? "r"
                                     : "x",
                     round_ ? "z" : "y", "z", variables.energy ? "energy" : "t", round_ ? "vr" : "vx",
                     round_ ? "vz" : "vy", round_ ? "vtheta" : "vz"});
  for (auto& entry : parameters_) {
    if (follows(formula, entry.second)) entry.second.has_effect = true;
  }
  // A constant with a unit is already in SI units, so the unit of the formula would scale it a second time.
  // This is an error, unless a ratio, a function or a comparison may cancel the unit of the constant.
  const bool bare = factor != 1 && parts.formula.find_first_of("/(<>") == std::string::npos;
  for (const std::string& name : parts.names) {
    const auto constant = constants_.find(name);
    if (!bare || constant == constants_.end() || constant->second.unit.empty()) continue;
    if (parse_unit(constant->second.unit).dimension != parse_unit(parts.unit).dimension) continue;
    throw ValueError(
        fmt::format("'{}' has a unit already, and '{}' would scale the whole formula again. Write the "
                    "formula in SI, without a unit.",
                    name, parts.unit));
  }
  const bool in_joules =
      std::ranges::any_of(columns, [](const TableColumn* one) { return holds_energy(*one); });
  if (parts.unit.empty() && parse_unit(unit).is_energy() && !in_joules && !formula.is_zero()) {
    throw ValueError(fmt::format(
        "this needs a unit, since a bare number could be in eV or in K. Write \"{0} eV\" or \"{0} K\".",
        text));
  }
  return formula;
}

void Scope::report_idle_overrides() {
  std::vector<std::string> in_file;
  for (const auto& entry : constants_) {
    if (document_.is_in_file("constants." + entry.first)) in_file.push_back(entry.first);
  }
  for (const auto& entry : constants_) {
    const std::string path = "constants." + entry.first;
    const bool added = document_.root().at_path(path) && !document_.is_in_file(path);
    if (!added || used_.contains(entry.first)) continue;
    const std::string advice =
        suggestion_or(entry.first, in_file,
                      in_file.empty() ? "Remove it." : fmt::format("Choose {}.", alternatives(in_file)));
    document_.error(
        path, fmt::format("{}: the deck has no such constant, and no formula uses it. {}", path, advice));
  }
}

}  // namespace tonks

#include <fmt/format.h>
#include <muParser.h>

#include <algorithm>
#include <map>

#include "io/deck/quantity.hpp"

namespace tonks {
namespace {

struct Function {
  const char* name;
  Operation operation;
  const TableColumn* column = nullptr;
};

constexpr auto kFunctions = std::to_array<Function>({
    {"abs", Operation::abs},     {"sign", Operation::sign},   {"floor", Operation::floor},
    {"ceil", Operation::ceil},   {"round", Operation::round}, {"mod", Operation::mod},
    {"min", Operation::min},     {"max", Operation::max},     {"sqrt", Operation::sqrt},
    {"pow", Operation::power},   {"exp", Operation::exp},     {"log", Operation::log},
    {"ln", Operation::log},      {"log2", Operation::log2},   {"log10", Operation::log10},
    {"erf", Operation::erf},     {"erfc", Operation::erfc},   {"sin", Operation::sin},
    {"cos", Operation::cos},     {"tan", Operation::tan},     {"asin", Operation::asin},
    {"acos", Operation::acos},   {"atan", Operation::atan},   {"atan2", Operation::atan2},
    {"sinh", Operation::sinh},   {"cosh", Operation::cosh},   {"tanh", Operation::tanh},
    {"asinh", Operation::asinh}, {"acosh", Operation::acosh}, {"atanh", Operation::atanh},
});

/// muParser only parses, so this callback computes nothing. Its user data carries a Function into the
/// bytecode.
double placeholder(void* /*function*/, const double* /*arguments*/, int /*count*/) { return 0; }

Operation binary_operation(mu::ECmdCode code) {
  switch (code) {
    case mu::cmLE: return Operation::less_equal;
    case mu::cmGE: return Operation::greater_equal;
    case mu::cmNEQ: return Operation::not_equal;
    case mu::cmEQ: return Operation::equal;
    case mu::cmLT: return Operation::less;
    case mu::cmGT: return Operation::greater;
    case mu::cmADD: return Operation::add;
    case mu::cmSUB: return Operation::subtract;
    case mu::cmMUL: return Operation::multiply;
    case mu::cmDIV: return Operation::divide;
    case mu::cmPOW: return Operation::power;
    case mu::cmLAND: return Operation::both;
    case mu::cmLOR: return Operation::either;
    default: throw ValueError("the formula uses something that this version of muParser alone knows.");
  }
}

class Assembler {
 public:
  void push(const Instruction& operand) {
    if (++depth_ > kFormulaStackSize)
      throw ValueError("the formula is nested too deeply. Name parts of it in [constants].");
    program_.push_back(operand);
  }

  /// Appends an operation. If all operands are constants, the operation is replaced by its result. A table
  /// that has no value there stays, so that the error can name it.
  void apply(Operation operation, const TableView* table = nullptr) {
    const int operands = operand_count(operation);
    depth_ -= operands - 1;
    program_.push_back({operation, 0, 0, table});
    const auto first = program_.end() - 1 - operands;
    const auto is_constant = [](const Instruction& one) { return one.operation == Operation::constant; };
    if (!std::all_of(first, program_.end() - 1, is_constant)) return;
    const double value = FormulaView{&*first, operands + 1}({});
    if (table != nullptr && std::isnan(value)) return;
    first->value = value;
    program_.erase(first + 1, program_.end());
  }

  void insert(const Formula& formula) {
    if (program_.size() + formula.program().size() > 10 * kLongestFormula)
      throw ValueError("the formula is too long, with all that a control changes in it.");
    for (const Instruction& one : formula.program())
      operand_count(one.operation) == 0 ? push(one) : apply(one.operation, one.table);
  }

  void call(const mu::SToken& token) {
    const auto* function = static_cast<const Function*>(token.Fun.cb._pUserData);
    if (function == nullptr) {  // a unary plus or minus
      if (token.Fun.cb.call_fun<1>(1.0) < 0) apply(Operation::negate);
      return;
    }
    const int given = std::abs(token.Fun.argc);
    const int wanted = operand_count(function->operation);
    const bool any_number = function->operation == Operation::min || function->operation == Operation::max;
    if (any_number ? given < wanted : given != wanted) {
      throw ValueError(fmt::format("{}() takes {} argument{}, not {}.",
                                   function->column != nullptr ? function->column->name() : function->name,
                                   wanted, wanted > 1 ? "s" : "", given));
    }
    for (int left = given; left >= wanted; --left) apply(function->operation, function->column);
  }

  Formula finish() { return Formula(std::move(program_)); }

 private:
  std::vector<Instruction> program_;
  int depth_ = 0;
};

}  // namespace

std::vector<std::string> function_names() {
  std::vector<std::string> names;
  names.reserve(kFunctions.size());
  for (const Function& function : kFunctions) names.emplace_back(function.name);
  return names;
}

Formula compile_formula(const QuantityText& text, const std::function<Formula(const std::string&)>& meaning,
                        const std::vector<const TableColumn*>& columns, double factor) try {
  mu::Parser parser;
  parser.EnableOptimizer(false);
  parser.ClearConst();
  parser.ClearFun();
  auto functions = kFunctions;
  for (Function& function : functions) parser.DefineFunUserData(function.name, placeholder, &function);
  std::vector<Function> lookups(columns.size());
  for (std::size_t k = 0; k < columns.size(); ++k) {
    lookups[k] = {"", Instruction::of(*columns[k]).operation, columns[k]};
    parser.DefineFunUserData(fmt::format("_{}", k), placeholder, &lookups[k]);
  }
  std::map<std::string, double> slots;
  std::map<const double*, Formula> operands;
  for (const std::string& name : text.names) {
    operands[&slots[name]] = meaning(name);
    parser.DefineVar(name, &slots[name]);
  }
  parser.SetExpr(text.formula);
  parser.Eval();

  Assembler assembler;
  for (const mu::SToken* token = parser.GetByteCode().GetBase(); token->Cmd != mu::cmEND; ++token) {
    switch (token->Cmd) {
      case mu::cmVAL: assembler.push({Operation::constant, 0, token->Val.data2}); break;
      case mu::cmVAR: assembler.insert(operands.at(token->Val.ptr)); break;
      case mu::cmFUNC: assembler.call(*token); break;
      case mu::cmIF:
      case mu::cmELSE: break;
      case mu::cmENDIF: assembler.apply(Operation::select); break;
      default: assembler.apply(binary_operation(token->Cmd));
    }
  }
  if (factor != 1) {
    assembler.push({Operation::constant, 0, factor});
    assembler.apply(Operation::multiply);
  }
  return assembler.finish();
} catch (const mu::ParserError& error) {
  // Remove the position from the message. It refers to the rewritten formula, not to the text of the user.
  const std::string message = error.GetMsg().substr(
      0, std::min(error.GetMsg().find(" found at pos"), error.GetMsg().find(" at pos")));
  throw ValueError(fmt::format(
      "the formula cannot be read ({}). Write it like \"n0 * (1 + 0.1 * cos(k * x))\".", message));
}

}  // namespace tonks

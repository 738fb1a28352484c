#include "io/deck/quantity.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "io/deck/spelling.hpp"
#include "io/text/encoding.hpp"
#include "io/text/strings.hpp"

namespace tonks {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool starts_name(char letter) {
  return std::isalpha(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}
bool is_foreign(char letter) { return static_cast<unsigned char>(letter) >= 0x80; }

std::size_t token_length(std::string_view text) {
  const auto skip = [&](std::size_t at, auto belongs) {
    while (at < text.size() && belongs(text[at])) ++at;
    return at;
  };
  if (starts_name(text[0])) {
    const std::size_t end = skip(0, [](char letter) { return starts_name(letter) || is_digit(letter); });
    const bool dotted = end + 1 < text.size() && text[end] == '.' && starts_name(text[end + 1]);
    return dotted ? end + 1 + token_length(text.substr(end + 1)) : end;
  }
  if (is_foreign(text[0])) return skip(0, is_foreign);
  if (const std::size_t end = skip(0, [](char letter) { return is_digit(letter) || letter == '.'; });
      end > 0) {
    if (end + 1 >= text.size() || (text[end] != 'e' && text[end] != 'E')) return end;
    const std::size_t digits = end + (text[end + 1] == '-' || text[end + 1] == '+' ? 2 : 1);
    return skip(digits, is_digit) > digits ? skip(digits, is_digit) : end;
  }
  for (const std::string_view pair : {"<=", ">=", "==", "!=", "&&", "||", "**"}) {
    if (text.starts_with(pair)) return 2;
  }
  return 1;
}

bool is_column(std::string_view token) {
  return starts_name(token[0]) && token.find('.') != std::string_view::npos;
}

bool is_one_of(std::string_view token, std::initializer_list<std::string_view> tokens) {
  return std::find(tokens.begin(), tokens.end(), token) != tokens.end();
}

/// Checks the operators and the brackets of a formula.
class Punctuation {
 public:
  [[nodiscard]] bool in_brackets() const { return levels_.size() > 1; }

  void take(std::string_view token, bool after_name) {
    if (token == "(") {
      levels_.push_back({after_name, false});
    } else if (token == ")") {
      if (!in_brackets()) throw ValueError("a ')' has no '(' before it.");
      levels_.pop_back();
    } else if (is_one_of(token, {"<", ">", "<=", ">=", "==", "!="})) {
      if (levels_.back().compared) throw ValueError("comparisons do not chain. Write 'a < x && x < b'.");
      levels_.back().compared = true;
    } else if (token == "," && !levels_.back().call) {
      throw ValueError(
          "a comma only separates a function's arguments. Write decimals with a point, as in 1.5.");
    } else if (is_one_of(token, {",", "&&", "||", "?", ":"})) {
      levels_.back().compared = false;
    } else if (token == "=") {
      throw ValueError("'=' would assign. To compare, write '=='.");
    } else if (token.starts_with("−") || token.starts_with("–")) {
      throw ValueError(advice_on_minus(token));
    } else if (!is_one_of(token, {"+", "-", "*", "/", "^"})) {
      throw ValueError(
          fmt::format("'{}' has no meaning in a formula. The operators are + - * / ^ < > <= >= == != "
                      "&& || and ? :.",
                      token));
    }
  }

 private:
  struct Level {
    bool call;      ///< the brackets hold the arguments of a function
    bool compared;  ///< the current operand already contains a comparison
  };
  std::vector<Level> levels_{{false, false}};
};

void require_function(const std::string& name) {
  if (is_function(name)) return;
  throw ValueError(fmt::format("unknown function '{0}'. {1} To multiply, write '{0} * (…)'.", name,
                               suggestion_or(name, function_names(), "`tonks keys` lists the functions.")));
}

/// Replaces TABLE.COLUMN by a name that muParser accepts. `rest` is the text after it.
std::string column_symbol(std::string_view token, std::string_view rest, QuantityText& result) {
  if (!trim(rest, " \t\r\n").starts_with('(')) {
    throw ValueError(
        fmt::format("'{0}' is not a value. A column of a table needs its arguments, as in {0}(x). To use a "
                    "file, name it as 'file' under [table.NAME].",
                    token));
  }
  result.columns.emplace_back(token);
  return fmt::format("_{}", result.columns.size() - 1);
}

}  // namespace

QuantityText split_quantity(std::string_view written) {
  const std::string plain = with_plain_spaces(std::string(written));
  const std::string_view text = plain;
  constexpr std::string_view kBlank = " \t\r\n";
  if (text.size() > kLongestFormula)
    throw ValueError(fmt::format("a formula has {} characters at most. Move parts of it into [constants].",
                                 kLongestFormula));
  QuantityText result;
  Punctuation punctuation;
  std::string_view before;
  bool after_operand = false;
  for (std::size_t at = text.find_first_not_of(kBlank); at != std::string_view::npos;) {
    const std::size_t length = token_length(text.substr(at));
    const std::string_view token = text.substr(at, length) == "**" ? "^" : text.substr(at, length);
    const bool operand = starts_name(token[0]) || is_digit(token[0]) || token[0] == '.';
    if (after_operand &&
        (operand || (is_foreign(token[0]) && !token.starts_with("−") && !token.starts_with("–")))) {
      if (punctuation.in_brackets()) {
        throw ValueError(
            fmt::format("an operator is missing before '{}'. A unit may only end the whole value.", token));
      }
      result.unit = text.substr(at, text.find_last_not_of(kBlank) + 1 - at);
      break;
    }
    const bool after_name = !before.empty() && starts_name(before[0]);
    if (starts_name(token[0]) && !is_column(token)) result.names.emplace_back(token);
    if (token == "(" && after_name && !is_column(before)) {
      require_function(result.names.back());
      result.names.pop_back();
    } else if (token == "(" && after_operand && !after_name) {
      throw ValueError("an operator is missing before '('. To multiply, write '* ('.");
    }
    if (!operand) punctuation.take(token, after_name);
    result.formula +=
        is_column(token) ? column_symbol(token, text.substr(at + length), result) : std::string(token);
    after_operand = operand || token == ")";
    before = token;
    at = text.find_first_not_of(kBlank, at + length);
    // muParser allows no space between a function and its bracket, but needs a space between two operators.
    if (!starts_name(token[0])) result.formula += ' ';
  }
  if (punctuation.in_brackets()) throw ValueError("a '(' is never closed. Add a ')'.");
  if (result.formula.empty()) throw ValueError("the text is empty. Give a number or a formula.");
  return result;
}

}  // namespace tonks

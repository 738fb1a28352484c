#include "io/deck/document.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "core/base/error.hpp"
#include "io/deck/schema.hpp"
#include "io/deck/spelling.hpp"
#include "io/text/csv.hpp"
#include "io/text/strings.hpp"

namespace tonks {
namespace {

constexpr int kAfterEveryLine = 1 << 30;
constexpr std::size_t kLongestName = 64;
constexpr std::size_t kMaxErrors = 100;

bool is_name(std::string_view name) {
  const auto allowed = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  return !name.empty() && name.size() <= kLongestName &&
         std::isalpha(static_cast<unsigned char>(name[0])) != 0 &&
         std::all_of(name.begin(), name.end(), allowed);
}

/// toml++ limits the nesting depth of brackets, but not the depth of dotted keys.
void refuse_deep_keys(std::string_view text, const std::string& where) {
  constexpr int kMaxDots = 64;
  int dots = 0;
  char closing = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '\n' || (closing == 0 && (letter == '=' || letter == ','))) {
      dots = 0;
      closing = 0;
    } else if (closing != 0) {
      at += closing == '"' && letter == '\\' ? 1 : 0;
      closing = letter == closing ? '\0' : closing;
    } else if (letter == '"' || letter == '\'' || letter == '#') {
      closing = letter == '#' ? '\n' : letter;
    } else if (letter == '.' && ++dots >= kMaxDots) {
      throw UsageError(printable(fmt::format("{}: a key has {} parts at most.", where, kMaxDots)));
    }
  }
}

toml::table value_or_text(const std::string& text) {
  try {
    if (toml::table parsed = parse_value(text); parsed.size() == 1) return parsed;
  } catch (const toml::parse_error&) {  // a formula, a choice or a name without quotes
  }
  return toml::table{{"value", text}};
}

/// The table to which a misplaced key belongs. Empty unless exactly one table has such a key.
std::string home_of(const std::string& name) {
  std::vector<std::string> homes;
  for (const Key& key : all_keys()) {
    if (key.path.ends_with("." + name))
      homes.emplace_back(key.path.substr(0, key.path.size() - name.size() - 1));
  }
  return homes.size() == 1 ? homes.front() : "";
}

}  // namespace

toml::table parse_value(std::string_view text) { return toml::parse(fmt::format("value = {}", text)); }

Document::Document(const std::string& text, const std::filesystem::path& file,
                   const std::vector<std::string>& overrides)
    : file_(file), overrides_(overrides) {
  refuse_deep_keys(text, file.string());
  for (const std::string& assignment : overrides) refuse_deep_keys(assignment, "--set");
  try {
    root_ = toml::parse(text);
  } catch (const toml::parse_error& fault) {
    const auto line = fault.source().begin.line;
    const std::vector<std::string> lines = split(text, '\n');
    std::string shown = line >= 1 && line <= lines.size() ? lines[line - 1].substr(0, 120) : "";
    std::erase(shown, '\r');
    throw UsageError(
        printable(fmt::format("{}:{}: this is not TOML: {}", file.string(), line, fault.description())) +
        "\n    " + printable(shown) + "\n" + advice_on_line(shown));
  }
  note_origins(root_, "", 0);
  for (int i = 0; i < std::ssize(overrides); ++i) apply_override(overrides[i], i + 1);
  check_members(root_, "", "");
}

void Document::note_origins(const toml::table& table, const std::string& path, int override_number) {
  for (const auto& [key, node] : table) {
    const std::string member = join_path(path, key.str());
    if (override_number == 0) {
      origins_[member] = {static_cast<int>(key.source().begin.line),
                          static_cast<int>(key.source().begin.column)};
    } else {
      origins_[member].override_number = override_number;
    }
    if (origins_.size() > kMaxKeys)
      throw UsageError(printable(fmt::format("{}: a deck has {} keys at most.", file_.string(), kMaxKeys)));
    if (node.is_table()) note_origins(*node.as_table(), member, override_number);
  }
}

void Document::apply_override(const std::string& assignment, int number) {
  const auto refuse = [&](const std::string& message) {
    errors_.push_back(
        {{kAfterEveryLine, number}, printable(fmt::format("--set {}: {}", assignment, message))});
  };
  const std::size_t equals = assignment.find('=');
  const std::vector<std::string> names = split(trim(std::string_view(assignment).substr(0, equals)), '.');
  if (equals == std::string::npos || std::count(names.begin(), names.end(), "") > 0) {
    return refuse("write it as KEY=VALUE, such as time.steps=50.");
  }
  toml::table* table = &root_;
  std::string path;
  for (auto name = names.begin(); name + 1 != names.end(); ++name) {
    path = join_path(path, *name);
    origins_.try_emplace(path, Origin{.override_number = number});
    table = table->emplace<toml::table>(*name).first->second.as_table();
    if (table == nullptr)
      return refuse(fmt::format("'{0}' is a value, not a table. Set it whole: {0}=….", path));
  }
  toml::table value = value_or_text(std::string(trim(std::string_view(assignment).substr(equals + 1))));
  path = join_path(path, names.back());
  origins_[path].override_number = number;
  if (const toml::table* members = value["value"].as_table()) note_origins(*members, path, number);
  table->insert_or_assign(names.back(), std::move(*value.get("value")));
}

void Document::check_members(toml::table& table, const std::string& path, const std::string& pattern) {
  const std::vector<std::string> known = members_of(pattern);
  const bool named = known.front() == "NAME";
  for (std::string name : names_in(table, path)) {
    if (named && !is_name(name)) {
      error(join_path(path, name),
            fmt::format("'{}': a name is up to {} letters, digits and _, and starts with a letter.",
                        join_path(path, name), kLongestName));
      table.erase(name);
      continue;
    }
    if (!named && std::find(known.begin(), known.end(), name) == known.end()) {
      // Continue with the intended name. So real errors in the value are found, and no false errors follow.
      const std::string meant = report_unknown(table, name, path, pattern);
      if (!meant.empty()) table.insert(meant, std::move(*table.get(name)));
      table.erase(name);
      if (meant.empty()) continue;
      name = meant;
    }
    const std::string member = join_path(path, name);
    const std::string member_pattern = join_path(pattern, named ? "NAME" : name);
    // Some keys accept either one value or a table of values.
    if (find_key(member_pattern) != nullptr &&
        (!table[name].is_table() || members_of(member_pattern).empty()))
      continue;
    if (toml::table* inner = table.get(name)->as_table()) {
      check_members(*inner, member, member_pattern);
    } else {
      error(member, fmt::format("'{}' must be a table. Put its keys under a line [{}].", member,
                                named                                          ? path + ".NAME"
                                : members_of(member_pattern).front() == "NAME" ? member + ".NAME"
                                                                               : member));
      table.erase(name);
    }
  }
}

std::string Document::report_unknown(const toml::table& table, const std::string& name,
                                     const std::string& path, const std::string& pattern) {
  const std::string member = join_path(path, name);
  const std::vector<std::string> known_here = members_of(pattern);
  std::string meant = misspelled_name(name, known_here);
  const bool typo = !meant.empty();
  std::string advice =
      advice_on_missing_feature(name) +
      suggestion_or(name, known_here, fmt::format("Known here: {}.", fmt::join(known_here, ", ")));
  if (const std::string home = home_of(name); !home.empty() && (!typo || table.contains(meant)))
    advice = fmt::format("It belongs under [{}].", home);
  add_error(member, fmt::format("unknown key '{}'. {}", member, advice));
  if (!typo || table.contains(meant)) return "";
  for (const auto& [known, origin] : std::map(origins_)) {
    if (is_within(known, member)) origins_[join_path(path, meant) + known.substr(member.size())] = origin;
  }
  return meant;
}

Document::Origin Document::origin(std::string path) const {
  while (!origins_.contains(path)) {
    const std::size_t dot = path.rfind('.');
    if (dot == std::string::npos) return {};
    path.resize(dot);
  }
  return origins_.at(path);
}

std::pair<int, int> Document::position(const std::string& path) const {
  const Origin from = origin(path);
  return from.line > 0 ? std::pair{from.line, from.column} : std::pair{kAfterEveryLine, from.override_number};
}

std::vector<std::string> Document::names_in(const toml::table& table, const std::string& path) const {
  std::vector<std::string> names;
  for (const auto& entry : table) names.emplace_back(entry.first.str());
  std::stable_sort(names.begin(), names.end(), [&](const std::string& a, const std::string& b) {
    return position(join_path(path, a)) < position(join_path(path, b));
  });
  return names;
}

bool Document::is_overridden(const std::string& path) const { return origin(path).override_number > 0; }
bool Document::is_in_file(const std::string& path) const {
  return origins_.contains(path) && origin(path).line > 0;
}

std::string Document::locate(const std::string& path, const std::string& message) const {
  const Origin from = origin(path);
  if (from.override_number > 0) {
    return printable(
        fmt::format("{} (--set {}): {}", file_.string(), overrides_[from.override_number - 1], message));
  }
  // If the whole table of a key is missing, the key has no line. Line 1 is reported instead.
  return printable(fmt::format("{}:{}: {}", file_.string(), std::max(from.line, 1), message));
}

void Document::add_error(const std::string& path, const std::string& message) {
  const std::string text = locate(path, message);
  if (errors_.empty() || errors_.back().text != text) errors_.push_back({position(path), text});
  if (errors_.size() >= kMaxErrors) raise_errors();
}

void Document::error(const std::string& path, const std::string& message) {
  invalid_.mark_invalid(path);
  if (!message.empty()) add_error(path, message);
}

void Document::warn(const std::string& path, const std::string& message) {
  warnings_.push_back(locate(path, message));
}

void Document::add_findings(const Findings& findings) {
  for (Finding finding : findings.all()) {
    if (aliases_.contains(finding.key)) finding.key = aliases_.at(finding.key);
    finding.is_error ? error(finding.key, finding.text()) : warn(finding.key, finding.text());
  }
}

void Document::raise_errors() const {
  if (errors_.empty()) return;
  std::vector<Error> errors = errors_;
  std::stable_sort(errors.begin(), errors.end(),
                   [](const Error& a, const Error& b) { return a.position < b.position; });
  std::string list;
  for (const Error& error : errors) list += "\n" + error.text;
  throw DeckErrors(fmt::format("the deck has {} error{}{}, so nothing was run{}", errors.size(),
                               errors.size() > 1 ? "s" : "", errors.size() >= kMaxErrors ? " or more" : "",
                               list));
}

}  // namespace tonks

#include "app/cli/wall_time.hpp"

#include <array>
#include <charconv>
#include <limits>

#include "core/base/error.hpp"
#include "io/text/strings.hpp"

namespace tonks {
namespace {

/// Adds the units to a time in one of Slurm's formats: M, M:S, H:M:S, D-H, D-H:M or D-H:M:S. Returns any
/// other text unchanged.
std::string with_time_units(const std::string& text) {
  if (text.find_first_not_of("0123456789.:-") != std::string::npos) return text;
  const std::size_t dash = text.find('-');
  const bool has_days = dash != std::string::npos;
  const std::vector<std::string> clock = split(has_days ? text.substr(dash + 1) : text, ':');
  if (clock.empty() || clock.size() > 3) return text;
  const std::string_view units = has_days || clock.size() == 3 ? "hms" : "ms";
  std::string spelt = has_days ? text.substr(0, dash) + "d" : "";
  for (std::size_t i = 0; i < clock.size(); ++i) spelt += clock[i] + units[i];
  return spelt;
}

}  // namespace

double parse_wall_time(const std::string& text) {
  const std::string spelt = with_time_units(lower_case(text));
  if (spelt == "unlimited" || spelt == "infinite") return std::numeric_limits<double>::infinity();
  constexpr std::string_view kUnits = "dhms";
  constexpr std::array kSeconds{86400, 3600, 60, 1};
  double seconds = 0;
  std::size_t unit = 0;
  const char* end = spelt.data() + spelt.size();
  for (const char* at = spelt.data(); at < end; ++unit) {
    double number = -1;
    at = std::from_chars(at, end, number, std::chars_format::fixed).ptr;
    unit = at < end ? kUnits.find(*at++, unit) : std::string_view::npos;
    if (!(number >= 0) || unit == std::string_view::npos) {
      seconds = 0;
      break;
    }
    seconds += number * kSeconds.at(unit);
  }
  if (seconds > 0) return seconds;
  throw UsageError(printable("--max-wall-time is '" + text +
                             "'. Write a time above 0, such as 23h30m, 90s, 23:30:00 or 1-00:00:00."));
}

}  // namespace tonks

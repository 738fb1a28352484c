#include "io/data/three_body.hpp"

#include <algorithm>
#include <set>

#include "io/text/csv.hpp"
#include "io/text/strings.hpp"

namespace tonks {
namespace {

/// Gives one spelling to powers of ten, to the units of a density, and to the number of bodies.
std::string with_one_spelling(std::string_view comments) {
  std::string text = replaced(lower_case(comments), {"**"}, "^");
  text = replaced(replaced(text, {" x 10^", " × 10^", "x10^", "×10^", "*10^"}, "e"), {"10^"}, "1e");
  text = replaced(text, {"cm^-3", "cm⁻³", "/cm3", "/cm^3", "/cm³", "per cm3", "cm-3"}, " per_cc ");
  text = replaced(text, {"m^-3", "m⁻³", "/m3", "/m^3", "/m³", "per m3", "m-3"}, " per_m3 ");
  text = replaced(text, {"three body", "three-body", "threebody", "3-body", "3 body"}, "3body");
  text = replaced(text, {"two body", "two-body", "2-body", "2 body"}, "2body");
  return replaced(text, {"(", ")", "=", "\t"}, " ");
}

/// The densities in a text, in m⁻³. A small number such as 1016 is a power of ten that has lost its format.
std::set<double> densities_in(const std::string& text) {
  std::vector<std::string> words = split(text, ' ');
  std::erase(words, "");
  std::set<double> densities;
  for (std::size_t at = 1; at < words.size(); ++at) {
    const double unit = words[at] == "per_cc" ? 1e6 : words[at] == "per_m3" ? 1 : 0;
    const double number = parse_number(words[at - 1]).value_or(0);
    if (unit > 0 && number > 1e6) densities.insert(number * unit);
  }
  return densities;
}

}  // namespace

void recognize_three_body(std::string_view comments, Block& block) {
  const std::string text = with_one_spelling(comments);
  const auto mentions = [&](std::string_view word) { return text.find(word) != std::string::npos; };
  const bool attachment = block.kind == CollisionKind::attachment;
  const double peak = std::ranges::max(block.curve.values);
  if (mentions("times_n:") || (attachment && peak > 0 && peak < kSmallestTwoBodyPeak)) {
    const bool in_si = (mentions("per_m3") && !mentions("per_cc")) || mentions("times_n: m3");
    block.reference_density = in_si ? 1 : 1e6;
  } else if (attachment) {
    const std::set<double> densities = densities_in(text);
    // The comment of a two-body process may refer to the three-body process of the same gas.
    const bool three_body = text.find("3body") < text.find("2body");
    if (three_body && densities.size() == 1) {
      block.reference_density = *densities.begin();
    } else {
      block.may_be_three_body = three_body || !densities.empty();
    }
  }
}

}  // namespace tonks

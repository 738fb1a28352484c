// A unit counts as declared if it is in brackets, follows the title of its column, or is in a row of units.
// A unit that follows a number, as in "up to 10 keV", belongs to that number and not to a column.
#include "io/data/header_units.hpp"

#include <algorithm>
#include <cctype>
#include <vector>

#include "io/text/strings.hpp"

namespace tonks {
namespace {

// Lists of words in lower case, with a blank on each side of each word.
constexpr std::string_view kEnergyTitles = " e ek ekin kin ke ecm elab lab eps epsilon ε ";
constexpr std::string_view kAreaTitles = " sigma σ section sections cs q ";
constexpr std::string_view kPhaseTitles =
    " x y z v vx vy vz position positions length lengths coordinate coordinates velocity velocities speed "
    "speeds unit units all values ";
/// These words are also initials, names or chemical symbols.
constexpr std::string_view kAmbiguousEnergies =
    " j k ry ryd rydberg rydbergs ha eh hartree hartrees au a.u kelvin erg kj kcal cm-1 td ";
constexpr std::string_view kAreas =
    " cm2 mm2 um2 µm2 μm2 nm2 pm2 Å2 Å2 å2 a02 πa02 pia02 bohr2 angstrom angstroms angstrom2 barn barns "
    "mbarn megabarn ";
constexpr std::string_view kAmbiguousAreas = " cm Å Å a2 a0 au a.u b mb bohr ";
constexpr std::string_view kLengths =
    " mm cm dm km um µm μm nm pm Å Å inch inches micron microns angstrom millimeter millimeters millimetre "
    "millimetres centimeter centimeters centimetre centimetres micrometer micrometers micrometre micrometres "
    "cgs ";
constexpr std::string_view kShortTimes = " ms us µs μs ns ps ";

struct Word {
  std::string written;
  std::string text;  ///< in lower case, without the signs of a power and without a final point
  char mark = 0;     ///< the last sign other than a blank between the previous word and this word

  [[nodiscard]] bool is_in(std::string_view list) const {
    return list.find(" " + text + " ") != std::string_view::npos;
  }
  [[nodiscard]] bool is_number() const {
    return !text.empty() && std::isdigit(static_cast<unsigned char>(text[0])) != 0;
  }
  [[nodiscard]] bool is_bracketed() const { return mark == '(' || mark == '['; }
};

/// Replaces full-width signs and curly quotation marks, which would otherwise be parts of words.
std::string with_ascii_punctuation(std::string line) {
  line = replaced(replaced(std::move(line), {"（", "［", "【"}, "("), {"／"}, "/");
  return replaced(std::move(line), {"）", "］", "】", "，", "：", "；", "“", "”", "‘", "’", "–", "—"}, ",");
}

/// The words of a line. A place outside the line holds an empty word.
class Words {
 public:
  explicit Words(std::string_view written_line) {
    const std::string ascii = with_ascii_punctuation(std::string(written_line));
    const std::string_view line = ascii;
    const auto belongs = [](unsigned char letter) {
      return std::isalnum(letter) != 0 || letter >= 0x80 ||
             std::string_view("^*.+-{}").find(static_cast<char>(letter)) != std::string_view::npos;
    };
    char mark = 0;
    for (const auto* at = line.begin(); at != line.end();) {
      const auto* end = std::find_if_not(at, line.end(), belongs);
      if (end == at) {
        mark = *at == ' ' ? mark : *at;
        ++at;
        continue;
      }
      const std::string written(at, end);
      const std::string plain = replaced(replaced(lower_case(written), {"²"}, "2"), {"³"}, "3");
      const std::string text(trim(replaced(plain, {"^", "*", "{", "}"}, ""), ".-"));
      if (!text.empty()) words_.push_back({.written = written, .text = text, .mark = mark});
      mark = 0;
      at = end;
    }
  }

  [[nodiscard]] int size() const { return static_cast<int>(words_.size()); }
  const Word& operator[](int at) const { return at >= 0 && at < size() ? words_[at] : none_; }

  /// The word before "in", "units" or "in units of", or else the previous word.
  [[nodiscard]] const Word& title_of(int at) const {
    for (--at; (*this)[at].is_in(" in unit units of is are given ");) --at;
    return (*this)[at];
  }
  [[nodiscard]] bool is_introduced(int at) const {
    return (*this)[at].is_bracketed() || (*this)[at - 1].is_in(" in unit units ") ||
           (*this)[at - 2].is_in(" unit units ");
  }
  /// Whether the unit is that of a number, or the unit from which the values have been converted.
  [[nodiscard]] bool is_incidental(int at) const {
    const Word& before = (*this)[at - 1];
    return (before.is_number() && (*this)[at].mark == 0) || before.text == "from";
  }
  /// Whether a power of ten and the unit share a bracket, as in "(10^3 eV)".
  [[nodiscard]] bool has_factor(int at) const {
    const Word& before = (*this)[at - 1];
    const std::string factor = replaced(lower_case(before.written), {"x", "×"}, "");
    return before.is_bracketed() &&
           (factor.starts_with("10^") || factor.starts_with("10**") || factor.starts_with("10-") ||
            factor.starts_with("1e") || factor == "1000");
  }
  template <class Test>
  [[nodiscard]] bool has(Test test) const {
    return std::any_of(words_.begin(), words_.end(), test);
  }

 private:
  std::vector<Word> words_;
  Word none_;
};

void note_unit(StatedUnit& stated, const std::string& unit, i64 line, bool declared) {
  if (stated.declared || (!stated.other.empty() && !declared)) return;
  stated = {.other = unit, .line = line, .declared = declared, .has_expected = stated.has_expected};
}

bool is_energy_title(const Word& word) {
  // A small e is an electron.
  return word.text.starts_with("energ") || (word.is_in(kEnergyTitles) && word.written != "e");
}

void read_energy_unit(const Words& words, int at, i64 line, StatedUnit& stated) {
  const Word& word = words[at];
  const Word& next = words[at + 1];
  if (word.text == "ev" && words.has_factor(at) && is_energy_title(words.title_of(at - 1)))
    return note_unit(stated, words[at - 1].written + " eV", line, true);
  if (word.is_number() || words.is_incidental(at)) return;
  const bool titled = is_energy_title(words.title_of(at));
  const auto is_of_area = [](const Word& other) {
    return other.text == "m2" || other.is_in(kAreas) || other.is_in(kAreaTitles);
  };
  const bool among_titles = words.size() == 1 || (words.size() <= 4 && words.has(is_of_area));
  const bool declared =
      titled || words.is_introduced(at) || word.mark == '/' || word.mark == '_' || among_titles;
  const bool in_unit_row =
      at == 0 && (next.text == "m2" || next.is_in(kAreas) || next.is_in(kAmbiguousAreas));
  if (word.text == "ev" && next.mark == '/' && next.is_in(" u amu nucleon ")) {
    note_unit(stated, "eV/" + next.written, line, declared);
  } else if (word.text == "ev") {
    stated.has_expected = stated.has_expected || declared;
  } else if (word.text.ends_with("kev") || word.text.ends_with("mev") || word.is_in(" gev joule joules ") ||
             word.text.starts_with("kiloelectron") || word.text.starts_with("millielectron")) {
    note_unit(stated, word.written, line, declared);
  } else if (word.is_in(kAmbiguousEnergies) && word.written != "J." && word.written != "K.") {
    if (next.mark == '=' || (next.is_number() && next.mark == 0)) return;  // a quantum number, as in J = 2
    const bool first_column = at == 1 && next.is_in(kAreaTitles);
    const bool bracketed =
        word.is_bracketed() && (first_column || word.is_in(" ry ryd hartree hartrees eh td "));
    if (titled || in_unit_row || bracketed) note_unit(stated, word.written, line, true);
  } else if (word.is_in(" m cm km ") && next.text == "s" && next.mark == '/') {
    note_unit(stated, word.written + "/s", line, words.title_of(at).is_in(" v g velocity speed ") || at == 0);
  }
}

void read_area_unit(const Words& words, int at, i64 line, CurveUnits& units) {
  const Word& word = words[at];
  const bool titled = words.title_of(at).is_in(kAreaTitles);
  const bool declared = titled || words.is_introduced(at) || words.has_factor(at) || words.size() <= 4;
  if (word.text == "m2") {
    if (words.has_factor(at) && words.title_of(at - 1).is_in(kAreaTitles))
      note_unit(units.area, words[at - 1].written + " " + word.written, line, true);
    units.area.has_expected = units.area.has_expected || (declared && !words.is_incidental(at));
  } else if (word.is_in(kAreas) || word.text.ends_with("cm2")) {
    note_unit(units.area, word.written, line, declared && words[at - 1].text != "from");
  } else if (word.is_in(kAmbiguousAreas)) {
    const bool squared = words[at - 1].is_in(" sq square ") || words[at + 1].text == "squared";
    // After "section", a bare cm means the centre of mass.
    if (squared || (titled && word.is_bracketed() && word.text != "cm" && word.written != "Au"))
      note_unit(units.area, word.written, line, true);
  } else if (word.is_in(" m3 cm3 ") && words[at + 1].is_in(" s s-1 ") && !words.is_incidental(at)) {
    if (declared) note_unit(units.rate, word.written + "/s", line, true);
  }
}

}  // namespace

void CurveUnits::read(std::string_view text, i64 line) {
  const Words words(text);
  for (int at = 0; at < words.size(); ++at) {
    read_energy_unit(words, at, line, energy);
    read_area_unit(words, at, line, *this);
  }
}

void read_particle_units(std::string_view text, i64 line, StatedUnit& unit) {
  const Words words(text);
  const bool on_columns = words.has([](const Word& word) { return word.is_in(kPhaseTitles); });
  const bool unit_row = !words.has([](const Word& word) {
    return !word.is_in(kLengths) && !word.is_in(kShortTimes) && !word.is_in(" m s c ev kev mev ");
  });
  for (int at = 0; at < words.size(); ++at) {
    const Word& word = words[at];
    const Word& next = words[at + 1];
    if (words.is_incidental(at) || next.is_in(" frame system ")) continue;
    const bool titled = words.title_of(at).is_in(kPhaseTitles);
    const bool declared = unit_row || titled || (on_columns && words.is_introduced(at));
    if (word.is_in(kLengths)) {
      note_unit(unit, word.written + (next.mark == '/' ? "/" + next.written : ""), line, declared);
    } else if (word.text == "m" && next.mark == '/' && next.is_in(kShortTimes)) {
      note_unit(unit, "m/" + next.written, line, declared);
    } else if (word.written == "c" || word.is_in(" ev kev mev ")) {
      if (titled || (unit_row && words.size() > 1)) note_unit(unit, word.written, line, true);
    } else if (word.text == "m") {
      unit.has_expected = unit.has_expected || declared;
    }
  }
}

}  // namespace tonks

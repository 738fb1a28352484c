// Selects the blocks of an LXCat file that a deck refers to.
#include "io/deck/cross_section_set.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "io/data/builtin_sets.hpp"
#include "io/text/strings.hpp"

namespace tonks {
namespace {

using Blocks = std::vector<Block>;
using Naming = std::function<std::string(const Block&)>;

/// The distinct names, in the order of the file.
std::vector<std::string> names_of(const Blocks& blocks, const Naming& name) {
  std::vector<std::string> names;
  for (const Block& block : blocks) {
    if (std::count(names.begin(), names.end(), name(block)) == 0) names.push_back(name(block));
  }
  return names;
}

/// Whether a text consists of the symbols of chemical elements, up to uranium.
bool is_chemical_formula(std::string_view text) {
  constexpr std::string_view kElements =
      " H D T He Li Be B C N O F Ne Na Mg Al Si P S Cl Ar K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn Ga Ge As Se Br "
      "Kr "
      "Rb Sr Y Zr Nb Mo Tc Ru Rh Pd Ag Cd In Sn Sb Te I Xe Cs Ba La Ce Pr Nd Pm Sm Eu Gd Tb Dy Ho Er Tm Yb "
      "Lu "
      "Hf Ta W Re Os Ir Pt Au Hg Tl Pb Bi Po At Rn Fr Ra Ac Th Pa U ";
  while (!text.empty()) {
    const std::string_view symbol = text.substr(0, text.find_first_not_of("abcdefghijklmnopqrstuvwxyz", 1));
    if (kElements.find(fmt::format(" {} ", symbol)) == std::string_view::npos) return false;
    text.remove_prefix(symbol.size());
  }
  return true;
}

/// "Ar" and "AR" are one gas. "CO" and "Co" are different gases, and "N2(A)" and "N2(a)" are different
/// states.
bool is_same_species(std::string_view first, std::string_view second) {
  if (first == second) return true;
  if (lower_case(first) != lower_case(second)) return false;
  const auto letters = static_cast<std::size_t>(
      std::ranges::find_if(first, [](unsigned char letter) { return std::isalpha(letter) == 0; }) -
      first.begin());
  return first.substr(letters) == second.substr(letters) &&
         !(is_chemical_formula(first.substr(0, letters)) && is_chemical_formula(second.substr(0, letters)));
}

std::string contents_of(const Block& block) {
  return fmt::format("{} in {}", block.ion.empty() ? "electrons" : block.ion, block.target);
}

/// Selects one gas, or one ion, from a file that may have several.
struct Choice {
  const char* key;
  const char* kind;
  std::string Block::*name;
  double Block::*mass;
  std::string own_name;
  double own_mass;

  [[nodiscard]] std::vector<std::string> within(const Blocks& blocks, double tolerance) const {
    Blocks near;
    for (const Block& block : blocks) {
      if (std::abs(block.*mass / own_mass - 1) < tolerance)
        near.push_back({.ion = block.ion, .target = block.target});
    }
    return names_of(near, std::mem_fn(name));
  }

  /// Selects the name that the key gives. Without the key, selects the entry with the same name as in the
  /// deck, or else with the same mass, or else the only entry.
  [[nodiscard]] std::string pick(const Section& section, const Blocks& blocks,
                                 const std::string& holds) const {
    const std::vector<std::string> names = names_of(blocks, std::mem_fn(name));
    std::string given = section.has(key) ? section[key].text() : own_name;
    if (std::count(names.begin(), names.end(), given) > 0) return given;
    std::vector<std::string> alike;  // the names that differ from the given name only in letter case
    for (const std::string& one : names) {
      if (lower_case(one) == lower_case(given) && (alike.empty() || !is_same_species(one, alike.front())))
        alike.push_back(one);
    }
    if (alike.size() == 1) return alike.front();
    const std::vector<std::string> near = within(blocks, names.size() == 1 ? 0.1 : 0.02);
    const bool weighed =
        std::any_of(blocks.begin(), blocks.end(), [&](const Block& block) { return block.*mass > 0; });
    if (section.has(key)) {
      section.fail(key, fmt::format("there is no set for '{}'. {}. Choose {}.", given, holds,
                                    alternatives(alike.empty() ? names : alike)));
    } else if (near.size() == 1 || (names.size() == 1 && !weighed)) {
      return near.empty() ? names.front() : near.front();
    } else {
      section.fail(
          "cross_sections",
          fmt::format("{} the {} '{}' of {:.4g} amu. {}. Check that mass, or choose with {} = \"{}\".",
                      near.empty() ? "no set fits" : "several sets fit", kind, own_name,
                      own_mass / kAtomicMass, holds, key, (near.empty() ? names : near).front()));
    }
    return "";
  }

  void narrow(const Section& section, Blocks& blocks, const std::string& holds) const {
    if (blocks.empty()) return;
    const std::string chosen = pick(section, blocks, holds);
    std::erase_if(blocks, [&](const Block& block) { return !is_same_species(block.*name, chosen); });
    const auto weighed =
        std::find_if(blocks.begin(), blocks.end(), [&](const Block& block) { return block.*mass > 0; });
    if (weighed != blocks.end() && within(blocks, 0.02).empty()) {
      section.warn(
          "cross_sections",
          fmt::format(
              "the set is for {} of {:.4g} amu, and '{}' has {:.4g} amu. The run takes the deck's mass.",
              (*weighed).*name, (*weighed).*mass / kAtomicMass, own_name, own_mass / kAtomicMass));
    }
  }
};

/// Warns if the name of the gas is a chemical formula that differs from the selected target. The mass alone
/// is ambiguous: N2 and CO have the same mass. A name such as "argon" cannot be checked.
void review_gas_name(const Section& section, const Gas& gas, const std::string& target) {
  const auto lower = [](unsigned char letter) { return std::islower(letter) != 0; };
  const bool is_formula = !lower(gas.name[0]) && gas.name.find('_') == std::string::npos &&
                          std::adjacent_find(gas.name.begin(), gas.name.end(), [&](char a, char b) {
                            return lower(a) && lower(b);
                          }) == gas.name.end();
  if (!is_formula || section.has("target") || lower_case(gas.name) == lower_case(target)) return;
  section.warn("cross_sections",
               fmt::format("the gas '{0}' gets the set for {1}. If that is meant, say target = \"{1}\".",
                           gas.name, target));
}

void choose_database(const Section& section, const LxcatFile& file, Blocks& blocks) {
  if (blocks.empty()) return;
  const std::vector<std::string> numbers =
      names_of(blocks, [](const Block& block) { return std::to_string(block.database); });
  const std::string given = section.has("database") ? lower_case(section["database"].text()) : "";
  std::vector<std::string> listed;
  std::vector<int> fitting;
  for (std::size_t k = 0; k < numbers.size(); ++k) {
    const int database = std::stoi(numbers[k]);
    const std::string& name = file.databases[database];
    listed.push_back(fmt::format("\"{}\" for {}", k + 1, name.empty() ? "the one without a name" : name));
    const bool is_number = !given.empty() && given.find_first_not_of("0123456789") == std::string::npos;
    if (is_number ? given == std::to_string(k + 1) : lower_case(name).find(given) != std::string::npos)
      fitting.push_back(database);
  }
  // "Biagi" is a part of "Biagi-v7.1" too. A whole first word takes precedence.
  const auto differs = [&](int database) {
    return split(lower_case(file.databases[database]), ' ').front() != given;
  };
  if (!given.empty() && !std::all_of(fitting.begin(), fitting.end(), differs))
    std::erase_if(fitting, differs);
  if (fitting.size() != 1) {
    section.fail(section.has("database") ? "database" : "cross_sections",
                 fmt::format("the file holds {} set{} for {}. Choose one with 'database', by a part of its "
                             "name or its number: {}.",
                             numbers.size(), numbers.size() > 1 ? "s" : "", contents_of(blocks.front()),
                             alternatives(listed)));
  }
  std::erase_if(blocks,
                [&](const Block& block) { return fitting.size() != 1 || block.database != fitting.front(); });
}

LxcatFile read_file_of_set(const Section& section, std::string& source) {
  if (is_builtin(section)) {
    if (lower_case(section["cross_sections"].text()) == "builtin:argon")
      return builtin_argon(read_max_energy(section));
    section.fail("cross_sections",
                 "the one built-in set is \"builtin:argon\". For another gas, name a file from LXCat.");
  } else if (const NamedFile* file = section.file("cross_sections")) {
    source = file->source.string();
    try {
      return parse_lxcat(file->text);
    } catch (const ValueError& fault) {
      section.fail("cross_sections", fmt::format("{}:{}", source, fault.what()));
    }
  }
  return {};
}

}  // namespace

bool is_builtin(const Section& section) {
  return section.has("cross_sections") && section.is_valid("cross_sections") &&
         lower_case(section["cross_sections"].text()).starts_with("builtin:");
}

double read_max_energy(const Section& section) {
  const Entry entry = section["max_energy"];
  const double energy = entry.real() / kElementaryCharge;
  return entry.is_valid() ? energy : 1000;
}

CrossSectionSet read_cross_section_set(const Section& section, const Problem& problem,
                                       Collisions& collisions) {
  std::string source;
  const LxcatFile file = read_file_of_set(section, source);
  if (file.blocks.empty()) return {};
  for (const std::string& warning : file.warnings)
    section.warn("cross_sections", fmt::format("{}:{}", source, warning));
  const Species& species = problem.species[collisions.species];
  const Gas& gas = problem.gases[collisions.gas];
  std::vector<std::string> contents = names_of(file.blocks, contents_of);
  const std::string holds = fmt::format("The file holds {}", fmt::join(contents, ", "));
  Blocks blocks = file.blocks;
  std::erase_if(blocks, [&](const Block& block) { return block.ion.empty() != collisions.of_electrons; });
  if (blocks.empty()) {
    section.fail("cross_sections",
                 fmt::format("there is no set for {}. {}. Name another file, or give each [{}.process.NAME] "
                             "a 'table' or a 'formula'.",
                             collisions.of_electrons ? "electrons" : "ions", holds, section.path()));
  }
  Choice{"target", "gas", &Block::target, &Block::target_mass, gas.name, gas.mass}.narrow(section, blocks,
                                                                                          holds);
  if (!collisions.of_electrons)
    Choice{"projectile", "species", &Block::ion, &Block::ion_mass, species.name, species.mass}.narrow(
        section, blocks, holds);
  choose_database(section, file, blocks);
  if (!blocks.empty()) review_gas_name(section, gas, blocks.front().target);
  if (blocks.empty() || is_builtin(section)) return {.blocks = blocks, .source = source};
  if (const std::string& name = file.databases[blocks.front().database]; !name.empty())
    collisions.notes.push_back("from " + name);
  for (const Block& block : blocks) std::erase(contents, contents_of(block));
  if (!contents.empty())
    collisions.notes.push_back(fmt::format("not taken here: {}", fmt::join(contents, ", ")));
  collisions.notes.insert(collisions.notes.end(), file.notes.begin(), file.notes.end());
  return {.blocks = blocks, .source = source};
}

}  // namespace tonks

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

void keep_named(Blocks& blocks, const Naming& name, const std::string& wanted) {
  std::erase_if(blocks, [&](const Block& block) { return lower_case(name(block)) != lower_case(wanted); });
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
    const std::string given = section.has(key) ? section[key].text() : own_name;
    for (const std::string& one : names) {
      if (lower_case(one) == lower_case(given)) return one;
    }
    const std::vector<std::string> near = within(blocks, names.size() == 1 ? 0.1 : 0.02);
    const bool weighed =
        std::any_of(blocks.begin(), blocks.end(), [&](const Block& block) { return block.*mass > 0; });
    if (section.has(key)) {
      section.fail(
          key, fmt::format("there is no set for '{}'. {}. Choose {}.", given, holds, alternatives(names)));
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
    keep_named(blocks, std::mem_fn(name), pick(section, blocks, holds));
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

LxcatFile read_file_of_set(const Section& section) {
  if (is_builtin(section)) {
    if (lower_case(section["cross_sections"].text()) == "builtin:argon")
      return builtin_argon(read_max_energy(section));
    section.fail("cross_sections",
                 "the one built-in set is \"builtin:argon\". For another gas, name a file from LXCat.");
  } else if (const NamedFile* file = section.file("cross_sections")) {
    try {
      return parse_lxcat(file->text);
    } catch (const ValueError& fault) {
      section.fail("cross_sections", fmt::format("{}:{}", file->source.string(), fault.what()));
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

std::vector<Block> read_cross_section_set(const Section& section, const Problem& problem,
                                          Collisions& collisions) {
  const LxcatFile file = read_file_of_set(section);
  if (file.blocks.empty()) return {};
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
  if (blocks.empty() || is_builtin(section)) return blocks;
  if (const std::string& name = file.databases[blocks.front().database]; !name.empty())
    collisions.notes.push_back("from " + name);
  std::erase(contents, contents_of(blocks.front()));
  if (!contents.empty())
    collisions.notes.push_back(fmt::format("not taken here: {}", fmt::join(contents, ", ")));
  return blocks;
}

}  // namespace tonks

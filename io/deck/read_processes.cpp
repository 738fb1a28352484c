// Reads the processes of one [collisions.NAME] table. They come from its file of cross sections and from its
// process tables. A process table either modifies a process of the file or defines a new process.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/problem/cross_sections.hpp"
#include "io/data/three_body.hpp"
#include "io/deck/process_defaults.hpp"
#include "io/deck/process_draft.hpp"
#include "io/deck/read_curve.hpp"

namespace tonks {
namespace {

/// The limit of the number of energies times the number of processes.
constexpr std::size_t kMaxTableEntries = 1 << 24;

/// σ = k/g, for a rate coefficient k.
Curve read_rate_curve(const Section& own, const Problem& problem, const Collisions& collisions,
                      double threshold, double highest) {
  const double mass = energy_mass_of(problem.species[collisions.species].mass,
                                     problem.gases[collisions.gas].mass, collisions);
  const double rate = own["rate"].real();
  if (rate > 1e-11)
    own.fail("rate", fmt::format("that is faster than any process. Did you mean \"{:.3g} cm^3/s\"?", rate));
  return tabulate([&](double energy) { return rate / std::sqrt(2 * kElementaryCharge * energy / mass); },
                  threshold < kLowestTabulated ? 0 : threshold, highest);
}

/// Derives a superelastic process from the excitation that feeds the gas, by the relation of Klein and
/// Rosseland:
///   σ(E) = σ_excitation(E + ε)·(E + ε)/(degeneracy·E).
void invert_excitation(const Section& own, const Problem& problem, const Collisions& collisions,
                       Block& block) {
  own.forbid({"threshold"}, "the excitation that feeds this gas gives the energy");
  std::vector<const Process*> found;
  for (const Collisions& other : problem.collisions) {
    for (const Process& process : other.processes) {
      if (other.species == collisions.species && process.kind == CollisionKind::excitation &&
          process.loss > 0 && std::ranges::count(process.feeds, Substance{true, collisions.gas}) > 0)
        found.push_back(&process);
    }
  }
  if (found.size() != 1 || found[0]->cross_section.energies.back() <= found[0]->loss)
    return own.fail(
        "degeneracy",
        fmt::format("this needs one excitation that feeds '{}', in a [collisions.NAME] table above "
                    "this one, but there are {}. Otherwise give 'threshold' and 'table'.",
                    problem.gases[collisions.gas].name, found.size()));
  const Process& up = *found[0];
  const double factor = up.feed_fraction / own["degeneracy"].real();
  block.loss = -up.loss;
  block.curve = tabulate(
      [&](double energy) {
        return factor * up.cross_section.at(energy + up.loss) * (energy + up.loss) / energy;
      },
      0, up.cross_section.energies.back() - up.loss);
}

Block read_own(const Section& section, const Section& own, const Problem& problem,
               const Collisions& collisions) {
  const std::string kind = own["kind"].choice();
  const bool superelastic = kind == "superelastic";
  Block block{.kind = kind == "effective" ? CollisionKind::elastic
                      : superelastic      ? CollisionKind::excitation
                                          : value_in(kCollisionKindNames, kind),
              .effective = kind == "effective",
              .label = own.name()};
  if (!own.is_valid("kind")) return block;
  if (!is_possible(*block.kind, collisions.of_electrons)) {
    own.fail("kind", collisions.of_electrons
                         ? "that is for ions. Electrons have elastic, effective, excitation, superelastic, "
                           "ionization and attachment."
                         : "that is for electrons. Ions have isotropic, backward, charge_exchange, "
                           "detachment, excitation, superelastic and ionization.");
  }
  if (!superelastic) own.forbid({"degeneracy"}, "the process is not superelastic");
  const std::string key = cross_section_key(own, {"table", "formula", "rate", "degeneracy"});
  if (key == "degeneracy" && superelastic) invert_excitation(own, problem, collisions, block);
  if (key == "degeneracy") return block;
  if (!has_threshold(*block.kind)) {
    own.forbid({"threshold"}, "only excitation, ionization and detachment have one");
  } else if (block.kind != CollisionKind::detachment || own.has("threshold")) {
    block.loss = (superelastic ? -1 : 1) * own["threshold"].real() / kElementaryCharge;
  }
  if (key == "table") block.curve = read_table_curve(own, block.loss);
  if (key == "formula" && own.is_valid("threshold"))
    block.curve = read_formula_curve(own, block.loss, read_max_energy(section));
  if (key == "rate" && own.is_valid("threshold"))
    block.curve = read_rate_curve(own, problem, collisions, block.loss, read_max_energy(section));
  return block;
}

void subtract_inelastic(const Section& section, Collisions& collisions, Process& effective) {
  std::vector<double> negative;
  effective.cross_section = elastic_part(effective.cross_section, collisions.processes, negative);
  collisions.notes.emplace_back("the elastic cross section is the effective one less all the others");
  if (negative.empty()) return;
  section.warn("", fmt::format("from {:.4g} to {:.4g} eV the inelastic cross sections can add up to more "
                               "than the effective one. The elastic one is 0 there.",
                               negative.front(), negative.back()));
}

/// The factor n/n₀ of a three-body process, or 1.
double three_body_factor(const Section& section, const Gas& gas, const Draft& draft, Collisions& collisions) {
  const Block& block = draft.block;
  const bool scaled = draft.own && draft.own->has("scale");
  if (block.may_be_three_body && !scaled) {
    section.warn(
        "cross_sections",
        fmt::format("by its comments, {} may take three bodies, but it is read as a two-body process. If "
                    "its table holds for the gas density n₀, add a [{}.process.NAME] of line = {} and "
                    "scale = n/n₀. Otherwise give scale = 1 there.",
                    name_of(block), section.path(), block.line));
  }
  if (block.reference_density == 0) return 1;
  // Only the comments name such a density. A deck that gives a scale may well have put n/n₀ into it.
  if (scaled && block.reference_density > 1e6) {
    draft.own->warn("scale",
                    fmt::format("{} takes three bodies, and its table holds for n₀ = {:.4g} m^-3. The scale "
                                "must include n/n₀. Without a scale, Tonks applies this factor itself.",
                                name_of(block), block.reference_density));
    return 1;
  }
  if (!gas.is_uniform())
    section.fail("cross_sections",
                 fmt::format("{} takes three bodies, and so a uniform gas. Leave it out with {}.",
                             name_of(block), disabling_table(section, block)));
  const double per_cm3 = 1e-6 * block.reference_density;
  const std::string note =
      fmt::format("{} takes three bodies, so it is multiplied by the density in {}cm^-3", name_of(block),
                  block.reference_density == 1e6 ? "" : fmt::format("units of {:.4g} ", per_cm3));
  collisions.notes.push_back(note);
  return (1 / block.reference_density) * gas.density({});
}

/// Warns if the size of a table suggests another unit, which the file does not state.
void review_size(const Section& table, const Block& block) {
  constexpr double kLargestAbove1eV = 2e-17;  // in m². A typical cross section in cm² is a larger number
  double largest = 0;
  for (std::size_t row = 0; row < block.curve.values.size(); ++row) {
    if (block.curve.energies[row] >= 1) largest = std::max(largest, block.curve.values[row]);
  }
  const double peak = std::ranges::max(block.curve.values);
  if (largest > kLargestAbove1eV) {
    table.warn("",
               fmt::format("{} reaches {:.3g} m² above 1 eV, which is far larger than an atom. If its values "
                           "are in cm², give the process scale = 1e-4. Otherwise give it scale = 1.",
                           name_of(block), largest));
  } else if (block.line == 0 && block.kind == CollisionKind::attachment && peak > 0 &&
             peak < kSmallestTwoBodyPeak) {
    table.warn("",
               fmt::format("{} reaches only {:.3g} m². If it takes three bodies, give the gas density in the "
                           "unit of the table as 'scale'.",
                           name_of(block), peak));
  }
}

void review_block(const Section& section, const Gas& gas, Draft& draft, Collisions& collisions) {
  Block& block = draft.block;
  const bool scaled = draft.own && draft.own->has("scale");
  const double scale =
      (scaled ? (*draft.own)["scale"].real() : 1) * three_body_factor(section, gas, draft, collisions);
  if (block.reversible)
    collisions.notes.push_back(fmt::format(
        "{} goes forward only: its reverse needs a superelastic process of its own", name_of(block)));
  if (block.guesses_loss)
    collisions.notes.push_back(
        fmt::format("{} gives no energy, so it loses the {:.4g} eV at which its table starts", name_of(block),
                    block.loss));
  if (block.loss != 0 && block.stated_loss &&
      std::abs(*block.stated_loss - block.loss) > 0.01 * std::abs(block.loss)) {
    section.warn(
        "cross_sections",
        fmt::format("{} loses {} eV by its third line, and {} eV by its PARAM line. The third line counts.",
                    name_of(block), block.loss, *block.stated_loss));
  }
  for (double& value : block.curve.values) value *= scale;
  const double largest = *std::max_element(block.curve.values.begin(), block.curve.values.end());
  if (!(largest < 1e-12) || block.curve.energies.back() > 1e12) {
    draft.own.value_or(section).fail("", fmt::format("{} reaches {:.3g} m² and {:.3g} eV. Check the order of "
                                                     "the columns, and give a 'scale' for other units.",
                                                     name_of(block), largest, block.curve.energies.back()));
  } else if (!scaled && block.reference_density == 0 &&
             (block.line > 0 || (draft.own && draft.own->has("table")))) {
    review_size(draft.own.value_or(section), block);
  }
}

std::vector<Draft> read_drafts(const Section& section, const Problem& problem, Collisions& collisions) {
  std::vector<Draft> drafts;
  CrossSectionSet set;
  if (section.has("cross_sections") || !section.has("process"))
    set = read_cross_section_set(section, problem, collisions);
  drafts.reserve(set.blocks.size());
  for (Block& block : set.blocks) drafts.push_back({std::move(block)});
  const bool complete = section.is_valid();
  bool formulas = is_builtin(section);
  for (const Section& own : section.tables_in("process")) {
    if (!selects_blocks(own)) drafts.push_back({read_own(section, own, problem, collisions), own});
    if (selects_blocks(own) && complete) select_blocks(own, drafts);
    formulas = formulas || own.has("formula") || own.has("rate");
  }
  if (!formulas && section.is_valid()) section.forbid({"max_energy"}, "no cross section here is a formula");
  if (section.has("sort_rows") && section["sort_rows"].boolean() && is_builtin(section))
    section.forbid({"sort_rows"}, "the built-in set has no file");
  keep_usable(section, set.source, drafts, collisions);
  return drafts;
}

}  // namespace

void read_processes(const Section& section, const Section& top, const Problem& problem,
                    Collisions& collisions) {
  std::vector<Draft> drafts = read_drafts(section, problem, collisions);
  if (!section.is_valid()) return;
  for (Draft& draft : drafts) review_block(section, problem.gases[collisions.gas], draft, collisions);
  review_duplicates(section, drafts, collisions);
  if (drafts.empty())
    section.fail("", "there is no process. Give 'cross_sections', or a [collisions.NAME.process.NAME].");
  if (!section.is_valid()) return;

  ProcessDefaults defaults(section, top, problem, collisions.of_electrons);
  for (const Draft& draft : drafts) {
    Process& process = collisions.processes.emplace_back(
        defaults.process_of(draft.block, draft.own ? &*draft.own : nullptr));
    const auto shares_table = [&](const Draft& other) {
      return other.own && other.own->path() == draft.own->path();
    };
    if (draft.own && std::ranges::count_if(drafts, shares_table) == 1) process.name = draft.own->name();
  }
  defaults.forbid_unread(section);
  for (const Draft& draft : drafts) {
    if (draft.own) defaults.forbid_unread(*draft.own);
  }
  if (const std::size_t rows = CrossSectionTable::edges_of(collisions.processes).size();
      rows * drafts.size() > kMaxTableEntries) {
    return section.fail("", fmt::format("{} processes with {} different energies are too many: their product "
                                        "is {} at most. Thin the tables.",
                                        drafts.size(), rows, kMaxTableEntries));
  }
  for (std::size_t i = 0; i < drafts.size(); ++i) {
    if (drafts[i].block.effective) subtract_inelastic(section, collisions, collisions.processes[i]);
  }
}

}  // namespace tonks

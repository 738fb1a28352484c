// Reads the processes of one [collisions.NAME] table. They come from its file of cross sections and from its
// process tables. A process table either modifies a process of the file or defines a new process.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/problem/cross_sections.hpp"
#include "io/data/curve_file.hpp"
#include "io/deck/cross_section_set.hpp"
#include "io/deck/process_defaults.hpp"
#include "io/text/strings.hpp"

namespace tonks {
namespace {

/// The limit of the number of energies times the number of processes.
constexpr std::size_t kMaxTableEntries = 1 << 24;

struct Draft {
  Block block;
  std::optional<Section> own{};  ///< the process table that defines or modifies the block
};

/// The kind of a block, as a value of the key `kind`. Empty for a kind that Tonks does not support.
std::string kind_of(const Block& block) {
  return block.effective ? "effective" : block.kind ? name_in(kCollisionKindNames, *block.kind) : "";
}

std::string name_of(const Block& block) {
  return block.line > 0 ? fmt::format("'{}' of line {}", block.label, block.line)
                        : fmt::format("'{}'", block.label);
}

std::string disabling_table(const Section& section, const Block& block) {
  return fmt::format("a [{}.process.NAME] of reaction = \"{}\" and enabled = false", section.path(),
                     block.label);
}

std::string without_blanks(std::string text) {
  std::erase(text, ' ');
  return text;
}

void match_reaction(const Section& own, std::vector<Draft>& drafts) {
  own.forbid({"table", "formula", "threshold"}, "'reaction' names a process of 'cross_sections'");
  const std::string wanted = own["reaction"].text();
  const std::string kind = own.has("kind") ? own["kind"].choice() : "";
  std::vector<std::string> labels;
  std::set<std::string> kinds;
  for (Draft& draft : drafts) {
    if (draft.block.target.empty() || (!kind.empty() && kind != kind_of(draft.block))) continue;
    labels.push_back(draft.block.label);
    if (without_blanks(draft.block.label) != without_blanks(wanted)) continue;
    if (draft.own) own.fail("reaction", fmt::format("[{}] names it too. Keep one.", draft.own->path()));
    draft.own = own;
    kinds.insert(kind_of(draft.block));
    if (!draft.block.kind) own.forbid({"scale"}, "Tonks lacks that kind of process");
  }
  if (kinds.size() > 1)
    own.fail("reaction", "processes of different kinds have that name. Say which one with 'kind'.");
  if (!kinds.empty() || !own.is_valid()) return;
  const auto longer = std::find_if(labels.begin(), labels.end(), [&](const std::string& label) {
    return without_blanks(label).starts_with(without_blanks(wanted));
  });
  const std::string meant = longer != labels.end() ? *longer : nearest(wanted, labels);
  own.fail("reaction",
           fmt::format("'cross_sections' has no such process{}.{}", !kind.empty() ? " of that kind" : "",
                       labels.empty() ? "" : fmt::format(" Did you mean '{}'?", meant)));
}

void review_onset(const Section& own, const Curve& curve, double threshold) {
  const auto first =
      std::find_if(curve.values.begin(), curve.values.end(), [](double value) { return value > 0; });
  if (first == curve.values.end()) return own.warn("table", "all its cross sections are 0.");
  const auto row = first - curve.values.begin();
  const double last_zero = curve.energies[std::max<i64>(row - 1, 0)];
  if (threshold > 0 && (curve.energies[row] < 0.95 * threshold || last_zero > 1.5 * threshold)) {
    own.warn(
        "threshold",
        fmt::format("it is {:.4g} eV, and the table starts at {:.4g} eV. Check that the two belong together.",
                    threshold, last_zero));
  }
}

Curve read_table(const Section& own, double threshold) {
  const NamedFile* file = own.file("table");
  if (file == nullptr) return {};
  try {
    const CurveFile found = parse_curve_file(file->text);
    if (!found.other_area_unit.empty() && !own.has("scale")) {
      own.fail("table",
               fmt::format(
                   "its header speaks of {}. Give the factor that makes its values m², such as scale = 1e-4.",
                   found.other_area_unit));
    }
    if (own.is_valid()) review_onset(own, found.curve, threshold);
    return found.curve;
  } catch (const ValueError& fault) {
    own.fail("table", fmt::format("{}:{}", file->source.string(), fault.what()));
  }
  return {};
}

Curve read_formula(const Section& own, double threshold, double highest) {
  const Formula formula = own["formula"].formula();
  if (threshold >= highest) own.fail("threshold", "it is not below 'max_energy'. Raise that.");
  Curve curve = tabulate([&](double energy) { return formula({0, 0, 0, energy}); }, threshold, highest);
  // At the threshold, a rounding error may make energy − threshold slightly negative.
  if (threshold > 0 && !(curve.values[0] >= 0) && formula({0, 0, 0, threshold * (1 + 1e-12)}) >= 0)
    curve.values[0] = 0;
  const auto bad = std::find_if(curve.values.begin(), curve.values.end(),
                                [](double value) { return !std::isfinite(value) || value < 0; });
  if (bad != curve.values.end()) {
    own.fail("formula",
             fmt::format("it is {} at {:.4g} eV. Cut it off with max(0, …), or guard it with a ? b : c.",
                         *bad < 0 ? "negative" : "not a finite number",
                         std::max(curve.energies[bad - curve.values.begin()], 1e-4)));
  }
  return curve;
}

Block read_own(const Section& section, const Section& own, const Collisions& collisions) {
  const std::string kind = own["kind"].choice();
  Block block{.kind = kind == "effective" ? CollisionKind::elastic : value_in(kCollisionKindNames, kind),
              .effective = kind == "effective",
              .label = own.name()};
  if (!own.is_valid("kind")) return block;
  if (is_of_electrons(*block.kind) != collisions.of_electrons) {
    own.fail(
        "kind",
        collisions.of_electrons
            ? "that is for ions. Electrons have elastic, effective, excitation, ionization and attachment."
            : "that is for electrons. Ions have isotropic, backward and charge_exchange.");
  }
  if (block.kind == CollisionKind::excitation || block.kind == CollisionKind::ionization) {
    block.loss = own["threshold"].real() / kElementaryCharge;
  } else {
    own.forbid({"threshold"}, "only excitation and ionization have one");
  }
  const std::string key = own.either("table", "formula");
  if (key == "table") block.curve = read_table(own, block.loss);
  if (key == "formula" && own.is_valid("threshold"))
    block.curve = read_formula(own, block.loss, read_max_energy(section));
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

void review_block(const Section& section, const Gas& gas, Draft& draft, Collisions& collisions) {
  Block& block = draft.block;
  double scale = draft.own && draft.own->has("scale") ? (*draft.own)["scale"].real() : 1;

  if (block.three_body) {
    if (!gas.density.is_constant())
      section.fail("cross_sections",
                   fmt::format("{} takes three bodies, and so a uniform gas. Leave it out with {}.",
                               name_of(block), disabling_table(section, block)));
    scale *= 1e-6 * gas.density({});
    collisions.notes.push_back(
        fmt::format("{} takes three bodies, so it is multiplied by the density in cm^-3", name_of(block)));
  }
  if (block.reversible)
    collisions.notes.push_back(
        fmt::format("{} goes forward only: excited states are not followed", name_of(block)));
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
  }
}

std::vector<Draft> read_drafts(const Section& section, const Problem& problem, Collisions& collisions) {
  std::vector<Draft> drafts;
  if (section.has("cross_sections") || !section.has("process")) {
    for (Block& block : read_cross_section_set(section, problem, collisions))
      drafts.push_back({std::move(block)});
  }
  const bool complete = section.is_valid();
  bool formulas = is_builtin(section);
  for (const Section& own : section.tables_in("process")) {
    if (!own.has("reaction")) drafts.push_back({read_own(section, own, collisions), own});
    if (own.has("reaction") && complete) match_reaction(own, drafts);
    formulas = formulas || own.has("formula");
  }
  if (!formulas && section.is_valid()) section.forbid({"max_energy"}, "no cross section here is a formula");
  std::erase_if(drafts, [&](const Draft& draft) {
    const bool enabled = !draft.own || !draft.own->has("enabled") || (*draft.own)["enabled"].boolean();
    if (enabled && draft.block.kind) return false;
    if (enabled) {
      section.warn("cross_sections",
                   fmt::format("{} is of a kind that Tonks lacks, and is not taken. If you can do without "
                               "it, this warning goes with {}.",
                               name_of(draft.block), disabling_table(section, draft.block)));
    }
    collisions.notes.push_back("left out: " + name_of(draft.block));
    return true;
  });
  return drafts;
}

}  // namespace

void read_processes(const Section& section, const Section& top, const Problem& problem,
                    Collisions& collisions) {
  std::vector<Draft> drafts = read_drafts(section, problem, collisions);
  if (!section.is_valid()) return;
  std::vector<std::string> elastic;
  for (Draft& draft : drafts) {
    review_block(section, problem.gases[collisions.gas], draft, collisions);
    if (draft.block.kind == CollisionKind::elastic)
      elastic.push_back((draft.block.effective ? "the effective " : "the elastic ") + name_of(draft.block));
  }
  if (elastic.size() > 1) {
    section.fail(
        "", fmt::format(
                "there are {} sets for one gas, or a cross section that would count twice: {}. Keep one, "
                "with a [{}.process.NAME] of 'reaction', 'kind' and enabled = false, or by cutting the file.",
                elastic.size(), fmt::join(elastic, ", "), section.path()));
  }
  if (elastic.empty() && !drafts.empty() && collisions.of_electrons && section.has("cross_sections"))
    section.warn("",
                 "there is no elastic process, so the electrons are hardly scattered. Take a complete set.");
  if (drafts.empty())
    section.fail("", "there is no process. Give 'cross_sections', or a [collisions.NAME.process.NAME].");
  if (!section.is_valid()) return;

  ProcessDefaults defaults(section, top, problem);
  for (const Draft& draft : drafts)
    collisions.processes.push_back(defaults.process_of(draft.block, draft.own ? &*draft.own : nullptr));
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

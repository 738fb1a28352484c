// Reads the processes of one [collisions.NAME] table. They come from its file of cross sections and from its
// process tables. A process table either modifies a process of the file or defines a new process.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/problem/cross_sections.hpp"
#include "core/problem/table_faults.hpp"
#include "io/data/curve_file.hpp"
#include "io/data/three_body.hpp"
#include "io/deck/process_defaults.hpp"
#include "io/deck/process_draft.hpp"

namespace tonks {
namespace {

/// The limit of the number of energies times the number of processes.
constexpr std::size_t kMaxTableEntries = 1 << 24;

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

void review_table_units(const Section& own, const std::string& source, const CurveFile& file) {
  const CurveUnits& units = file.units;
  const auto doubt = [&](const StatedUnit& unit) {
    own.warn("table", fmt::format("{}:{}: this line mentions {}, but Tonks reads eV and m². If that is "
                                  "right, say so in a header: Energy (eV), Cross section (m2).",
                                  source, unit.line, unit.other));
  };
  if (units.energy.is_doubtful()) doubt(units.energy);
  if (!file.remarks.energy.other.empty() && !units.energy.has_expected) doubt(file.remarks.energy);
  if (!file.remarks.area.other.empty() && !units.area.has_expected && !own.has("scale"))
    doubt(file.remarks.area);
  if (!units.area.declared && !units.area.is_doubtful()) return;
  const std::string message = fmt::format(
      "{}:{}: its header speaks of {}. Give the factor that makes its values m², such as scale = 1e-4.",
      source, units.area.line, units.area.other);
  if (!own.has("scale")) return own.fail("table", message);
  // Every other unit of area is 10⁻⁴ m² or less. So a much larger scale does not include the unit.
  if (const double scale = own["scale"].real(); units.area.declared && scale > 1e-2 && own.is_valid("scale"))
    own.warn("scale", fmt::format("{} is too large to convert the unit. {}", scale, message));
}

Curve read_table(const Section& own, double threshold) {
  const NamedFile* file = own.file("table");
  if (file == nullptr) return {};
  try {
    const CurveFile found = parse_curve_file(file->text);
    review_table_units(own, file->source.string(), found);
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
    const std::string fault = table_fault(formula, {0, 0, 0, curve.energies[bad - curve.values.begin()]});
    own.fail(
        "formula",
        !fault.empty()
            ? fault
            : fmt::format("it is {} at {:.4g} eV. Cut it off with max(0, …), or guard it with a ? b : c.",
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
  if (!gas.density.is_constant())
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
    if (!selects_blocks(own)) drafts.push_back({read_own(section, own, collisions), own});
    if (selects_blocks(own) && complete) select_blocks(own, drafts);
    formulas = formulas || own.has("formula");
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

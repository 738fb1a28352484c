#include "io/deck/read_curve.hpp"

#include <fmt/format.h>

#include "core/problem/cross_sections.hpp"
#include "core/problem/table_faults.hpp"
#include "io/data/curve_file.hpp"
#include "io/text/value_error.hpp"

namespace tonks {
namespace {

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

}  // namespace

std::string cross_section_key(const Section& own, const std::vector<std::string>& keys) {
  for (const std::string& key : keys) {
    for (const std::string& other : keys) own.drop_if_overridden(key, other);
  }
  std::vector<std::string> given;
  std::ranges::copy_if(keys, std::back_inserter(given), [&](const std::string& key) { return own.has(key); });
  if (given.size() == 1) return given[0];
  return given.empty() ? own.either(keys[0], keys[1]) : own.either(given[0], given[1]);
}

Curve read_table_curve(const Section& own, double threshold) {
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

Curve read_formula_curve(const Section& own, double threshold, double highest) {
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
                          std::max(curve.energies[bad - curve.values.begin()], kLowestTabulated)));
  }
  return curve;
}

}  // namespace tonks

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "core/geometry.hpp"
#include "core/lattice.hpp"
#include "core/survey.hpp"
#include "io/deck/parts.hpp"
#include "io/deck/places.hpp"

namespace tonks {
namespace {

ExternalField read_external(const Section& top, const std::string& key, const Problem& problem) {
  const Section fields = top.table("fields");
  ExternalField field{fields[key].vector_formula()};
  if (!fields.is_sound(key) || !top.is_sound("grid") || field.is_zero()) return field;
  const auto feels = [](const Species& species) { return species.mobile && species.charge != 0; };
  if (std::none_of(problem.species.begin(), problem.species.end(), feels) && top.is_sound("species")) {
    fields.fail(key, "this has no effect, because no charged species moves. Remove it.");
  }
  if (top.is_sound("time")) field.peak = review_formulas(fields, key, problem, field);
  return field;
}

void read_background(const Section& top, Problem& problem) {
  const Section fields = top.table("fields");
  const bool neutralizing = fields["background"].choice() == 1;
  double net = 0;
  double largest = 0;
  for (const Species& species : problem.species) {
    const double charge = species.charge * species.weight * static_cast<double>(species.count);
    net += charge;
    largest = std::max(largest, std::abs(charge));
  }
  if (neutralizing) {
    problem.fields.background_charge_density = -net / open_volume(problem.grid, problem.geometry.get());
  } else if (problem.fields.self_consistent && problem.surfaces.empty() && top.is_sound("boundary") &&
             std::abs(net) > 1e-3 * largest && fields.is_sound() && top.is_sound("species") &&
             top.is_sound("grid")) {
    fields.fail(
        "background",
        fmt::format("the periodic box has a net charge of {:.3g} C/m³, for which no field exists. Set "
                    "fields.background = \"neutralizing\", or add a species that cancels it.",
                    net / problem.grid.volume()));
  }
}

}  // namespace

double review_formulas(const Section& section, const std::string& key, const Problem& problem,
                       const ExternalField& field) {
  const FieldSurvey survey = survey_field(problem, field);
  if (survey.fault) {
    std::vector<std::string> place;
    if (field.uses(0) || field.uses(1) || field.uses(2))
      place.push_back(place_text(problem.grid, *survey.fault));
    if (field.uses(kTime)) place.push_back(fmt::format("t = {:.4g} s", (*survey.fault)[kTime]));
    section.fail(key, fmt::format("the formula is not a finite number at {}. Guard it with a ? b : c.",
                                  fmt::join(place, ", ")));
  } else if (survey.roughness > 0.02) {
    const Extent lattice = field_lattice(problem.grid, field);
    section.warn(key, fmt::format("it varies too finely for its lattice of {} points, and is {:.0f} % off "
                                  "between them. Use more cells than that.",
                                  fmt::join(lattice.points.begin(),
                                            lattice.points.begin() + problem.grid.dimensions, " × "),
                                  100 * survey.roughness));
  } else if (survey.jitter > 0.05) {
    section.warn(key, fmt::format("it varies too fast for the time step, and is {:.0f} % off between steps. "
                                  "Take 20 steps or more to a period.",
                                  100 * survey.jitter));
  }
  return survey.peak;
}

void read_fields(const Section& top, Problem& problem) {
  const Section numerics = top.table("numerics");

  if (problem.fields.self_consistent) {
    problem.numerics.scheme = static_cast<Scheme>(numerics["scheme"].choice());
    problem.numerics.smoothing = static_cast<int>(numerics["smoothing"].integer());
  } else {
    top.exclude("fields.self_consistent", {"numerics.scheme", "numerics.smoothing"},
                "fields.self_consistent is false");
  }
  read_background(top, problem);
  problem.fields.electric = read_external(top, "external_E", problem);
  problem.fields.magnetic = read_external(top, "external_B", problem);
}

}  // namespace tonks

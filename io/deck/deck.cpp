#include "io/deck/deck.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/base/error.hpp"
#include "core/problem/prepare.hpp"
#include "io/deck/parts.hpp"
#include "io/deck/tables.hpp"
#include "io/text/encoding.hpp"
#include "io/text/files.hpp"
#include "io/text/strings.hpp"

namespace tonks {
namespace {

constexpr std::size_t kLargestDeck = 1000000;

std::string with_plain_line_ends(std::string text) {
  if (text.find('\n') == std::string::npos) std::replace(text.begin(), text.end(), '\r', '\n');
  return text;
}

Grid read_grid(const Section& section, Reading& reading) {
  Grid grid;
  grid.geometry = section["geometry"].choice(kGeometryNames);
  reading.round = grid.is_round();
  if (reading.round) reading.scope.use_round_grid();
  const Entry cells = section["cells"];
  const std::vector<Entry> counts = cells.items();
  if (counts.empty() || counts.size() > 3) {
    if (cells.is_valid()) cells.fail(fmt::format("give one, two or three entries, not {}.", counts.size()));
  } else if (grid.is_round() && counts.size() > (grid.geometry == Geometry::spherical ? 1U : 2U)) {
    cells.fail(grid.geometry == Geometry::spherical
                   ? "a spherical grid has only r. Give one entry."
                   : "a cylindrical grid has no cells along θ. Give r, or r and z.");
  } else {
    reading.axes = static_cast<int>(counts.size());
    for (int axis = 0; axis < reading.axes; ++axis)
      grid.cells[axis] = static_cast<int>(counts[axis].integer());
  }
  if (grid.is_round()) reading.axes = std::min(reading.axes, grid.geometry == Geometry::spherical ? 1 : 2);
  grid.dimensions = reading.axes;

  const std::vector<Entry> size = section["size"].per_axis();
  const std::vector<Entry> lower =
      section.value_or("lower", fmt::format("[{}]", fmt::join(std::vector<int>(grid.dimensions), ", ")))
          .per_axis();
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    grid.size[axis] = size[axis].real();
    grid.lower[axis] = lower[axis].real();
  }
  if (grid.is_round() && grid.lower[0] < 0) {
    section.fail("lower",
                 "a radius cannot be negative. Use 0 to include the axis: the grid covers the whole device.");
    grid.lower[0] = 0;
  }
  return grid;
}

void read_time(const Section& section, Problem& problem) {
  problem.time_step = section["step"].real();
  if (section.has("until")) {
    const Section until = section.table("until");
    problem.until = {until["steady"].real(), until["over"].integer(), until["then"].integer()};
  }
  const std::string length = section.either("steps", "end");
  if (length == "steps") problem.steps = section["steps"].integer();
  if (length == "end") {
    // If the end is a multiple of dt, a rounding error must not add a step.
    const double steps = std::ceil(section["end"].real() / problem.time_step * (1 - 1e-12));
    if (steps <= find_key("time.steps")->range.high) {
      problem.steps = static_cast<i64>(steps);
    } else if (section.is_valid()) {
      section.fail("end", fmt::format("this takes {:.3g} steps. Check its unit, and time.step.", steps));
    }
  }
}

void read_numerics(const Section& section, Numerics& numerics) {
  numerics.seed = section["seed"].integer();
  numerics.precision = section["precision"].choice(kPrecisionNames);
  numerics.shape = static_cast<int>(section["shape"].integer());
  numerics.relativistic = section["relativistic"].boolean();
  numerics.allow_unstable = section["allow_unstable"].boolean();
}

void read_fields(const Section& top, Problem& problem) {
  const Section fields = top.table("fields");
  const Entry self_consistent = fields["self_consistent"];
  problem.fields.self_consistent = self_consistent.boolean() || !self_consistent.is_valid();
  if (problem.fields.self_consistent) {
    const Section numerics = top.table("numerics");
    problem.numerics.scheme = numerics["scheme"].choice(kSchemeNames);
    problem.numerics.smoothing = static_cast<int>(numerics["smoothing"].integer());
  } else {
    top.exclude("fields.self_consistent", {"numerics.scheme", "numerics.smoothing"},
                "fields.self_consistent is false");
  }
  problem.fields.neutralizing_background = fields["background"].choice() == "neutralizing";
  problem.fields.electric.formulas = fields["external_E"].vector_formula();
  problem.fields.magnetic.formulas = fields["external_B"].vector_formula();
}

Problem parse(const Section& top, Reading& reading, const StartReader& read_folder) {
  Problem problem;
  Tables tables(top);
  reading.scope.evaluate_constants(
      [&](const std::string& name) -> const TableColumn& { return tables.column(name); });
  problem.grid = read_grid(top.table("grid"), reading);
  read_time(top.table("time"), problem);
  read_numerics(top.table("numerics"), problem.numerics);
  read_start(top, problem, read_folder);
  read_fields(top, problem);
  read_surfaces(top, problem);
  read_species(top, problem);
  read_sources(top, problem);
  read_particle_boundaries(top, problem);
  read_gases(top, problem);
  read_collisions(top, problem);
  read_reactions(top, problem);
  read_output(top, problem);
  read_controls(top, problem);
  problem.tables = tables.summaries();
  reading.scope.report_idle_overrides();
  return problem;
}

}  // namespace

Deck parse_deck(const std::string& text, const std::filesystem::path& file,
                const std::vector<std::string>& overrides, const SizeCheck& check_size,
                const StartReader& read_folder, const std::vector<std::string>& steered) {
  Document document(with_plain_line_ends(as_utf8(text)), file, overrides);
  Scope scope(document, steered);
  Reading reading{document, scope};
  const Section top(reading);

  // Each stage runs even after errors in the earlier stages, so that the user sees all errors at once.
  Problem problem = parse(top, reading, read_folder);
  Findings findings = document.invalid_keys();
  prepare(problem, findings, check_size);
  validate(problem, findings);
  document.add_findings(findings);
  document.raise_errors();

  record_prepared_defaults(top, problem);
  const std::string resolved = write_resolved(document);
  if (resolved.size() > kLargestDeck || std::count(resolved.begin(), resolved.end(), '\n') > i64{kMaxKeys})
    throw UsageError(printable(
        fmt::format("{}: with its defaults, a deck has {} keys and 1 MB at most.", file.string(), kMaxKeys)));
  return {std::move(problem),
          document.warnings(),
          std::move(reading.files),
          resolved,
          list_meanings(reading),
          scope.constants(),
          text};
}

Deck read_deck(const std::filesystem::path& file, const std::vector<std::string>& overrides,
               const SizeCheck& check_size, const StartReader& read_folder) {
  std::string text;
  try {
    text = read_file(file, kLargestDeck);
  } catch (const std::runtime_error& fault) {
    throw UsageError(fault.what());
  }
  return parse_deck(text, file, overrides, check_size, read_folder);
}

}  // namespace tonks

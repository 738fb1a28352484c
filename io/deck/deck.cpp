#include "io/deck/deck.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "io/deck/parts.hpp"
#include "io/encoding.hpp"
#include "io/files.hpp"
#include "io/text.hpp"

namespace tonks {
namespace {

constexpr std::size_t kLargestDeck = 1000000;

std::string with_plain_line_ends(std::string text) {
  if (text.find('\n') == std::string::npos) std::replace(text.begin(), text.end(), '\r', '\n');
  return text;
}

Grid read_grid(const Section& section, Reading& reading) {
  Grid grid;
  const Entry cells = section["cells"];
  const std::vector<Entry> counts = cells.items();
  if (counts.empty() || counts.size() > 3) {
    if (cells.is_sound()) cells.fail(fmt::format("give one, two or three entries, not {}.", counts.size()));
  } else {
    reading.axes = static_cast<int>(counts.size());
    for (int axis = 0; axis < reading.axes; ++axis)
      grid.cells[axis] = static_cast<int>(counts[axis].integer());
  }
  grid.dimensions = reading.axes;
  // Nodes are indexed by an int, also in a spectrum whose rows are padded to 8.
  const Index3 nodes = grid.closed_nodes().points;
  if (std::max(nodes[0], 8) * static_cast<double>(nodes[1]) * nodes[2] >= 0x1p31) {
    cells.fail("a grid has fewer than 2³¹ nodes. Use fewer cells.");
    grid.cells = {1, 1, 1};
  }

  const std::vector<Entry> size = section["size"].per_axis();
  const std::vector<Entry> lower =
      section.value_or("lower", fmt::format("[{}]", fmt::join(std::vector<int>(grid.dimensions), ", ")))
          .per_axis();
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    grid.size[axis] = size[axis].real();
    grid.lower[axis] = lower[axis].real();
    if (section.is_sound() && std::abs(grid.lower[axis]) > 1e12 * grid.spacing(axis)) {
      lower[axis].fail("the box is too far from the origin for its cells to be told apart. Move it closer.");
    }
  }
  return grid;
}

void read_time(const Section& section, Problem& problem) {
  problem.time_step = section["step"].real();
  const std::string length = section.either("steps", "end");
  if (length == "steps") problem.steps = section["steps"].integer();
  if (length == "end") {
    // Rounding must not add a step to an end that is a multiple of the step.
    const double steps = std::ceil(section["end"].real() / problem.time_step * (1 - 1e-12));
    if (steps <= find_key("time.steps")->range.high) {
      problem.steps = static_cast<i64>(steps);
    } else if (section.is_sound()) {
      section.fail("end", fmt::format("this takes {:.3g} steps. Check its unit, and time.step.", steps));
    }
  }
}

void read_numerics(const Section& section, Numerics& numerics) {
  numerics.seed = section["seed"].integer();
  numerics.precision = static_cast<Precision>(section["precision"].choice());
  numerics.shape = static_cast<int>(section["shape"].integer());
  numerics.relativistic = section["relativistic"].boolean();
  numerics.allow_unstable = section["allow_unstable"].boolean();
}

}  // namespace

Deck parse_deck(const std::string& text, const std::filesystem::path& file,
                const std::vector<std::string>& overrides) {
  Document document(with_plain_line_ends(as_utf8(text)), file, overrides);
  Scope scope(document);
  Reading reading{document, scope};
  const Section top(reading);

  Problem problem;
  problem.grid = read_grid(top.table("grid"), reading);
  read_time(top.table("time"), problem);
  read_numerics(top.table("numerics"), problem.numerics);
  const Entry self_consistent = top.table("fields")["self_consistent"];
  problem.fields.self_consistent = self_consistent.boolean() || !self_consistent.is_sound();
  read_surfaces(top, problem);
  read_species(top, problem);
  read_sources(top, problem);
  read_contacts(top, problem);
  read_collisions(top, problem);
  read_fields(top, problem);
  read_output(top, problem);
  review_physics(top, problem);
  scope.report_idle_overrides();
  document.raise_errors();
  const std::string resolved = write_resolved(document);
  if (resolved.size() > kLargestDeck || std::count(resolved.begin(), resolved.end(), '\n') > i64{kMostKeys})
    throw UsageError(printable(fmt::format("{}: with its defaults, a deck has {} keys and 1 MB at most.",
                                           file.string(), kMostKeys)));
  return {std::move(problem), document.warnings(), std::move(reading.files), resolved,
          list_meanings(reading)};
}

Deck read_deck(const std::filesystem::path& file, const std::vector<std::string>& overrides) {
  std::string text;
  try {
    text = read_file(file, kLargestDeck);
  } catch (const std::runtime_error& fault) {
    throw UsageError(fault.what());
  }
  return parse_deck(text, file, overrides);
}

}  // namespace tonks

// libFuzzer's way into the parsers. PARSER names one of the functions; tools/fuzz builds and runs each.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>

#include "io/data/curve_file.hpp"
#include "io/data/lxcat.hpp"
#include "io/data/particle_file.hpp"
#include "io/data/tables/text_table.hpp"
#include "io/deck/quantity.hpp"
#include "io/deck/spelling.hpp"

namespace tonks {

void require(bool condition) {
  if (!condition) std::abort();
}

void require_usable(const Curve& curve) {
  require(!curve.energies.empty() && std::is_sorted(curve.energies.begin(), curve.energies.end()));
  for (const double value : curve.values) require(std::isfinite(value) && value >= 0);
}

void quantities(std::string_view text) {
  advice_on_line(std::string(text));
  const QuantityText parts = split_quantity(text);
  const auto meaning = [](const std::string& name) {
    return name == "x" ? Formula(std::vector<Instruction>{{Operation::variable, 0, 1}}) : Formula(2);
  };
  static_cast<void>(compile_formula(parts, meaning, {}, parse_unit(parts.unit).factor)({0.5, 0, 0, 0}));
}

void tables(std::string_view text) {
  if (text.size() % 3 == 1) {
    const TextTable table = parse_text_table(text, 0);
    return require(table.columns.front().size() == table.columns.back().size());
  }
  if (text.size() % 3 == 0) return require_usable(parse_curve_file(text).curve);
  Grid grid;
  grid.dimensions = 2;
  for (const PhasePoint& particle : parse_particle_file(text, grid, false).particles)
    require(std::all_of(particle.begin(), particle.end(), [](double value) { return std::isfinite(value); }));
}

void lxcat(std::string_view text) {
  for (const Block& block : parse_lxcat(text).blocks) {
    if (block.kind && block.fault.empty()) require_usable(block.curve);
  }
}

}  // namespace tonks

#ifndef PARSER
#define PARSER quantities
#endif

// NOLINTNEXTLINE(readability-identifier-naming): the name is libFuzzer's
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    tonks::PARSER({reinterpret_cast<const char*>(data), size});
  } catch (const tonks::ValueError&) {  // a refusal is a right answer
  }
  return 0;
}

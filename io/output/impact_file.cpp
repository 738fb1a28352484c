#include "io/output/impact_file.hpp"

#include <fmt/format.h>

#include <cmath>

namespace tonks {
namespace {

std::vector<Coordinate> impact_coordinates(const Grid& grid) {
  std::vector<Coordinate> coordinates(grid.dimensions + 3);
  for (int k = 0; k < std::ssize(coordinates); ++k)
    coordinates[k] =
        static_cast<Coordinate>(k < grid.dimensions ? k : 3 + grid.file_component(k - grid.dimensions));
  return coordinates;
}

std::string impact_header(const Grid& grid) {
  std::string header = "step,time";
  for (const Coordinate coordinate : impact_coordinates(grid))
    header.append(",") += coordinate_name(grid, coordinate);
  return header + ",weight";
}

}  // namespace

ImpactFile::ImpactFile(const std::filesystem::path& folder, const Problem& problem,
                       const ImpactOutput& output, std::optional<i64> resumed)
    : problem_(problem),
      output_(output),
      coordinates_(impact_coordinates(problem.grid)),
      table_(folder / name(output), impact_header(problem.grid), resumed) {}

std::string ImpactFile::name(const ImpactOutput& output) {
  return fmt::format("{}/{}.csv", kImpactFolder, output.name);
}

void ImpactFile::add(int species, std::span<const ImpactRecord> records) {
  if (species != output_.species) return;
  const Species& own = problem_.species[species];
  for (const ImpactRecord& record : records) {
    if (record.surface != output_.surface) continue;
    std::string row = fmt::format(
        "{},{}", record.step, problem_.time_at(record.step + 1) - record.left * problem_.push_interval(own));
    for (const Coordinate coordinate : coordinates_)
      fmt::format_to(std::back_inserter(row), ",{}", record.phase[static_cast<int>(coordinate)] + 0);
    const double relative =
        own.weighted ? std::ldexp(static_cast<double>(record.weight), -own.weight_bits) : 1;
    table_.add(fmt::format("{},{}", row, own.weight * relative));
  }
}

}  // namespace tonks

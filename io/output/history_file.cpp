#include "io/output/history_file.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/names.hpp"

namespace tonks {

namespace {

std::string history_header(const Problem& problem) {
  std::string header;
  for (const OutputName& column : history_columns(problem))
    header.append(header.empty() ? "" : ",") += column.name;
  return header;
}

}  // namespace

HistoryFile::HistoryFile(std::filesystem::path file, const Problem& problem, std::optional<i64> resumed)
    : problem_(problem), table_(std::move(file), history_header(problem), resumed) {}

void HistoryFile::add(const HistoryRow& row) {
  std::string line = std::to_string(row.step);
  const auto put = [&](auto... values) {
    (fmt::format_to(std::back_inserter(line), ",{}", values + 0), ...);  // adding 0 turns −0 into 0
  };
  double kinetic_energy = 0;
  for (const auto& species : row.species) kinetic_energy += species.kinetic_energy;
  put(row.time, row.field_energy, kinetic_energy, row.field_energy + kinetic_energy);
  for (const auto& one : row.species)
    put(one.count, one.kinetic_energy, one.momentum[0], one.momentum[1], one.momentum[2]);
  for (const auto& mode : row.modes) put(mode.real(), mode.imag());
  for (const auto& probe : row.probes) put(probe.potential, probe.field[0], probe.field[1], probe.field[2]);
  for (std::size_t i = 0; i < row.species.size(); ++i) {
    if (problem_.species[i].gains) put(row.species[i].created);
    for (std::size_t k = 0; k < problem_.surfaces.size(); ++k) {
      const HistoryRow::Taken& taken = row.species[i].taken[k];
      if (problem_.emits(static_cast<int>(k), static_cast<int>(i))) put(taken.emitted);
      if (problem_.surfaces[k].takes()) put(taken.particles, taken.charge, taken.energy);
    }
  }
  for (const auto& electrode : row.electrodes) put(electrode.potential, electrode.current, electrode.charge);
  for (std::size_t i = 0; i < row.collisions.size(); ++i) {
    const Collisions& collisions = problem_.collisions[i];
    for (std::size_t kind = 0; kind < kReactionNames.size(); ++kind) {
      if (is_of_electrons(static_cast<Reaction>(kind)) == collisions.of_electrons)
        put(problem_.species[collisions.species].weight *
            static_cast<double>(row.collisions[i].events[kind]));
    }
  }
  table_.add(line);
}

}  // namespace tonks

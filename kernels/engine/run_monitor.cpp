#include "kernels/engine/run_monitor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <sstream>
#include <stdexcept>

namespace tonks {
namespace {

/// Whether the total energy should be conserved: the system is closed, and nothing drives it.
bool conserves_energy(const Problem& problem) {
  const auto is_passive = [](const Surface& one) {
    return !one.absorbs_or_thermalizes() && one.drive.is_zero() && one.material != Material::open;
  };
  return problem.fields.self_consistent && problem.sources.empty() && problem.collisions.empty() &&
         problem.fields.electric.is_zero() &&
         std::all_of(problem.surfaces.begin(), problem.surfaces.end(), is_passive);
}

double all_events(const CollisionCounts& counts) {
  return static_cast<double>(std::accumulate(counts.events.begin(), counts.events.end(), u64{0}));
}

}  // namespace

void RunMonitor::warn_once(const std::string& key, int cause, i64 step, const std::string& finding) {
  std::string warning = fmt::format("{}: by step {} {}", key, step, finding);
  std::replace(warning.begin(), warning.end(), '\n', ' ');  // a checkpoint has one line for each warning
  const auto [entry, fresh] = warnings_.try_emplace(key + std::to_string(cause), warning);
  if (fresh) warn_(entry->second);
}

void RunMonitor::serialize(Archive& archive, i64 /*step*/) {
  archive.serialize("watch/first_energy", first_energy_);
  std::string text;
  for (const auto& [cause, warning] : warnings_) text += fmt::format("{}\n{}\n", cause, warning);
  archive.serialize_list("watch/warnings", text);
  std::istringstream lines(text);
  for (std::string cause, warning; std::getline(lines, cause) && std::getline(lines, warning);) {
    if (warnings_.try_emplace(cause, warning).second) warn_(warning);
  }
}

void RunMonitor::require_valid(const HistoryRow& row) const {
  for (std::size_t i = 0; i < row.species.size(); ++i) {
    if (!row.species[i].runaway) continue;
    throw std::runtime_error(fmt::format(
        "at step {} a particle of '{}' has a runaway speed, of over a thousand cells a step or NaN. "
        "Use a smaller time.step, and check the formulas of fields and potentials.",
        row.step, run_.problem.species[i].name));
  }
}

void RunMonitor::check_row(const HistoryRow& row) {
  for (int i = 0; i < std::ssize(row.collisions); ++i) check_collisions(row, i);
  check_energy(row);
  last_ = row;
}

void RunMonitor::check_energy(const HistoryRow& row) {
  double energy = row.field_energy;
  for (const HistoryRow::OfSpecies& species : row.species) energy += species.kinetic_energy;
  if (!std::isfinite(energy))
    throw std::runtime_error(fmt::format(
        "at step {} the field is not a finite number. Check the formulas of the potentials and currents.",
        row.step));
  if (first_energy_ < 0) first_energy_ = energy;
  if (first_energy_ <= 0 || energy < 1.05 * first_energy_ || !conserves_energy(run_.problem)) return;
  warn_once("grid.cells", 0, row.step,
            fmt::format("the energy has risen by {:.0f} %, though nothing drives the plasma: the grid heats "
                        "it. Use smaller cells, more particles, "
                        "numerics.shape = 2, or the energy-conserving scheme.",
                        100 * (energy / first_energy_ - 1)));
}

void RunMonitor::check_stability(i64 step, const std::vector<Population>& populations,
                                 const ParticleBoundaries& boundaries) {
  const std::vector<StabilityCounts> all = count_stability(run_, populations, scratch_);
  for (int i = 0; i < std::ssize(all); ++i) {
    const StabilityCounts& stability = all[i];
    const Species& species = run_.problem.species[i];
    const auto fail = [&](const std::string& finding) {
      throw std::runtime_error(fmt::format("by step {} {}", step, finding));
    };
    if (stability.broken + stability.runaway > 0) {
      fail(fmt::format(
          "a particle of '{}' has a runaway speed, {}. Use a smaller time.step, and check the formulas of "
          "fields and potentials.",
          species.name, stability.broken > 0 ? "which is NaN" : "of over a thousand cells a step"));
    }
    if (stability.near_light > 0)
      warn_once("species." + species.name, 0, step,
                "some particles are faster than 0.5 c. Set numerics.relativistic = true.");
    // A few dense nodes, for example at a cathode, are harmless.
    const auto many = [&](u64 count) {
      return count >= 16 && 10 * static_cast<i64>(count) >= boundaries.counts(i).alive;
    };
    const auto finding = [&](int phase) {
      return fmt::format(
          "'{}' have become so dense that ωp·dt{} is over {} for a tenth of them or more{}. Use a smaller "
          "time.step.",
          species.name, species.subcycle > 1 ? "·subcycle" : "", phase,
          phase == 2 ? ", where the scheme is unstable" : "");
    };
    if (many(stability.unstable) && !run_.problem.numerics.allow_unstable) fail(finding(2));
    if (many(stability.unresolved)) warn_once("species." + species.name, 1, step, finding(1));
  }
}

void RunMonitor::check_collisions(const HistoryRow& row, int index) {
  const Collisions& collisions = run_.problem.collisions[index];
  const Species& species = run_.problem.species[collisions.species];
  const CollisionCounts& counts = row.collisions[index];
  const std::string key = "collisions." + collisions.name;
  if (counts.past_table > 0) {
    const Process& process = *collisions.shortest();
    warn_once(key, 0, row.step,
              fmt::format("some '{}' have passed the end of the table of '{}' at {:.4g} eV, whose last value "
                          "stands for all above. "
                          "Extend the table, or raise 'max_energy' for a formula.",
                          species.name, process.label, process.cross_section.energies.back()));
  } else if (counts.capped > 0 && collisions.shortest() != nullptr &&
             !run_.problem.gases[collisions.gas].density.is_constant()) {
    warn_once(key, 1, row.step,
              "the gas was denser than any of the samples of its formula, so too few particles collide "
              "there. Make its peak wider than a cell.");
  }
  if (last_.collisions.empty()) return;
  const auto count = static_cast<double>(
      std::max(row.species[collisions.species].count, last_.species[collisions.species].count));
  const double pushes = count * static_cast<double>(divide_up(row.step - last_.step, species.subcycle));
  const double events = all_events(counts) - all_events(last_.collisions[index]);
  if (events - 5 * std::sqrt(events) > kHighCollisionProbability * pushes && pushes > 0) {
    warn_once(key, 2, row.step,
              fmt::format("{:.0f} % of '{}' collide in each push, and none can collide twice, so they "
                          "collide too seldom. Use a smaller time.step{}.",
                          100 * events / pushes, species.name, species.subcycle > 1 ? " or subcycle" : ""));
  }
}

}  // namespace tonks

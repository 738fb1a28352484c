#include "kernels/engine/run_monitor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>
#include <sstream>
#include <utility>

#include "core/base/error.hpp"
#include "core/problem/estimates.hpp"
#include "core/problem/scales.hpp"
#include "kernels/fields/poisson/poisson.hpp"

namespace tonks {
namespace {

/// The causes of the warnings about a species. Checkpoints store these numbers.
enum SpeciesCause { kNearLight, kDense, kFast, kCoarse, kFewParticles, kLight };

/// A sample of the particles costs about as much as ten steps of a small run. It is taken at every check of
/// the first steps. Later it is taken seldom, or if the number of particles has changed.
constexpr i64 kFirstSteps = 16 * RunMonitor::kCheckEvery;
constexpr i64 kSampleEvery = 4 * kFirstSteps;

/// Whether the total energy cannot rise: nothing drives the plasma, and no surface, circuit or gas gives it
/// energy.
bool is_undriven(const Problem& problem) {
  const auto is_passive = [](const Surface& one) {
    return std::ranges::count(one.particle_boundaries, ParticleBoundary::thermal) == 0 &&
           one.drive.is_zero() && one.circuit.drive_type != DriveType::sensed &&
           one.circuit.capacitor_voltage == 0 && one.circuit.inductance * one.circuit.current == 0 &&
           one.material != Material::open && one.material != Material::ambient;
  };
  return problem.fields.self_consistent && problem.fluids.empty() && problem.sources.empty() &&
         problem.emissions.empty() && problem.collisions.empty() && problem.reactions.empty() &&
         problem.fields.electric.is_zero() && std::ranges::all_of(problem.surfaces, is_passive);
}

/// Whether positive charge or a magnetic field can hold the electrons. Otherwise they are a beam, which
/// passes through the box before the grid can heat it.
bool can_hold_electrons(const Problem& problem) {
  return problem.fields.background_charge_density > 0 || !problem.fields.magnetic.is_zero() ||
         std::ranges::any_of(problem.species, [](const Species& one) { return one.charge > 0; });
}

/// Whether a species gets a thermal spread from its start, a source, a surface or a gas. A cold species has
/// no Debye length.
bool is_warm(const Problem& problem, int index) {
  const auto is_warm_product = [&](const Source::Product& product) {
    return product.species == index &&
           (product.distribution.formula || !std::ranges::all_of(product.temperature, &Formula::is_zero));
  };
  return problem.species[index].estimates.debye_length > 0 ||
         std::ranges::count(problem.collisions, index, &Collisions::species) > 0 ||
         std::ranges::count(problem.emissions, index, &Emission::emits) > 0 ||
         std::ranges::any_of(problem.sources, [&](const Source& source) {
           return std::ranges::any_of(source.products, is_warm_product);
         });
}

std::string dense_text(const Species& species, int phase) {
  return fmt::format(
      "'{}' have become so dense that ωp·dt{} is over {} for a tenth of them or more{}. Use a smaller "
      "time.step.",
      species.name, species.subcycle > 1 ? "·subcycle" : "", phase,
      phase == 2 ? ", where the scheme is unstable" : "");
}

SharedFailure runaway(const char* when, i64 step, const Species& species, const char* speed) {
  return SharedFailure(
      fmt::format("{} step {} a particle of '{}' has a runaway speed, {}. Use a smaller time.step, and check "
                  "the formulas of fields and potentials.",
                  when, step, species.name, speed));
}

}  // namespace

RunMonitor::RunMonitor(const RunContext& run, const std::vector<Population>& populations,
                       const ParticleBoundaries& boundaries, const MonteCarloCollisions& collisions,
                       const GasDensities& gases, const PairCollisions& pairs, const Sources& sources,
                       std::function<void(const std::string&)> warn)
    : run_(run),
      populations_(populations),
      boundaries_(boundaries),
      collisions_(collisions),
      gases_(gases),
      pairs_(pairs),
      sources_(sources),
      warn_(std::move(warn)),
      stability_(run, populations, boundaries),
      undriven_(is_undriven(run.problem)),
      species_(populations.size()) {}

bool RunMonitor::has_warned(const std::string& key, int cause) const {
  return warnings_.contains(key + std::to_string(cause));
}

void RunMonitor::warn_once(const std::string& key, int cause, i64 step, const std::string& finding) {
  std::string warning = fmt::format("{}: by step {} {}", key, step, finding);
  std::replace(warning.begin(), warning.end(), '\n', ' ');  // a checkpoint has one line for each warning
  const auto [entry, fresh] = warnings_.try_emplace(key + std::to_string(cause), warning);
  if (fresh) warn_(entry->second);
}

void RunMonitor::serialize(Archive& archive, i64 /*step*/) {
  archive.serialize("watch/first_energy", first_energy_);
  archive.serialize("watch/omega_p_dt", worst_.plasma_phase, false);
  archive.serialize("watch/cell_over_debye_length", worst_.cell_per_debye, false);
  archive.serialize("watch/cells_per_step", worst_.cells_per_push, false);
  archive.serialize("watch/collision_probability", worst_.collision_probability, false);
  for (std::size_t i = 0; i < species_.size(); ++i) {
    const std::string group = populations_[i].species.key() + "/watch/";
    OfSpecies& own = species_[i];
    if (!archive.serialize(group + "alive", own.alive, false))
      own.alive = boundaries_.counts(static_cast<int>(i)).alive;
    archive.serialize(group + "created", own.created, false);
    archive.serialize(group + "injected", own.injected, false);
    archive.serialize(group + "sampled", own.sampled, false);
    archive.serialize(group + "events", own.events, false);
    archive.serialize(group + "pushed", own.pushed, false);
    tonks::serialize(archive, group + "unstable", run_.device, populations_[i].unstable, false);
  }
  std::string text;
  for (const auto& [cause, warning] : warnings_) text += fmt::format("{}\n{}\n", cause, warning);
  archive.serialize_list("watch/warnings", text);
  std::istringstream lines(text);
  for (std::string cause, warning; std::getline(lines, cause) && std::getline(lines, warning);) {
    if (warnings_.try_emplace(cause, warning).second) warn_(warning);
  }
}

bool RunMonitor::needs_row(i64 step) const {
  return undriven_ && (step % kCheckEvery == 0 || step == run_.problem.steps);
}

void RunMonitor::check_row(const HistoryRow& row) {
  for (std::size_t i = 0; i < row.species.size(); ++i) {
    if (row.species[i].runaway)
      throw runaway("at", row.step, populations_[i].species, "of over a thousand cells a step or NaN");
  }
  const double energy = row.field_energy + row.kinetic_energy();
  if (!std::isfinite(energy)) throw SharedFailure(fmt::format("at step {} {}", row.step, kFieldNotFinite));
  if (first_energy_ < 0) first_energy_ = energy;
  if (!needs_row(row.step) || first_energy_ <= 0 || energy < 1.05 * first_energy_) return;
  warn_once("grid.cells", 0, row.step,
            fmt::format("the energy has risen by {:.0f} %, though nothing drives the plasma: the grid heats "
                        "it. Use smaller cells, more particles, "
                        "numerics.shape = 2, or the energy-conserving scheme.",
                        100 * (energy / first_energy_ - 1)));
}

void RunMonitor::start() {
  const std::vector<StabilityCounts> all = stability_.count(StabilityDiagnostic::Part::speeds);
  for (int i = 0; i < std::ssize(species_); ++i) {
    worst_.include({.cells_per_push = std::bit_cast<double>(all[i].fastest.cells)});
    species_[i].alive = populations_[i].species.count;
    sample(i);
  }
}

bool RunMonitor::is_many(int index, u64 count) const {
  // A few dense nodes, for example at a cathode, are harmless.
  return count >= 16 && 10 * static_cast<i64>(count) >= species_[index].alive;
}

std::vector<StabilityCounts> RunMonitor::count(StabilityDiagnostic::Part part) {
  std::vector<StabilityCounts> all = stability_.count(part);
  for (int i = 0; i < std::ssize(all); ++i) {
    // The past steps are judged against the particles of the last count, so it does not matter when a run
    // ends.
    if (is_many(i, all[i].most_unstable)) unstable_species_ = i;
    species_[i].injected = populations_[i].injected;
    species_[i].created = populations_[i].created;
    species_[i].alive = populations_[i].entered() - static_cast<i64>(all[i].absorbed);
  }
  return all;
}

// A source or a surface can raise the density within a few steps. So the particles and their density are also
// counted whenever a tenth of a species is new. That needs only the grid.
bool RunMonitor::is_renewed(i64 step) const {
  const Problem& problem = run_.problem;
  if (!problem.fields.self_consistent || (problem.sources.empty() && problem.emissions.empty())) return false;
  for (int i = 0; i < std::ssize(species_); ++i) {
    if (is_many(i, step % kCountEvery == 0 ? populations_[i].created - species_[i].created
                                           : populations_[i].injected - species_[i].injected))
      return true;
  }
  return false;
}

bool RunMonitor::is_due(i64 step) {
  const Problem& problem = run_.problem;
  if (step % kCheckEvery == 0) return true;
  if (!is_renewed(step)) return false;
  const std::vector<StabilityCounts> all = count(StabilityDiagnostic::Part::density);
  bool alarming = unstable_species_ >= 0;
  for (int i = 0; i < std::ssize(species_); ++i) {
    alarming = alarming || (is_many(i, all[i].unstable) && !problem.numerics.allow_unstable) ||
               (is_many(i, all[i].unresolved) && !has_warned(populations_[i].species.key(), kDense));
  }
  return alarming;
}

void RunMonitor::check(i64 step) {
  const std::vector<StabilityCounts> all = count(StabilityDiagnostic::Part::both);
  const bool irregular = step % kCheckEvery != 0 || step == run_.problem.steps;
  // Each download waits for the device, which a small run notices.
  const bool reads_collisions = step <= kFirstSteps || step % kFirstSteps == 0 || irregular;
  const auto collisions = reads_collisions ? collisions_.counts() : std::vector<CollisionCounts>();
  for (int set = 0; set < std::ssize(collisions); ++set) check_tables(step, set, collisions[set]);
  if (reads_collisions) check_chemistry(step);
  for (int i = 0; i < std::ssize(species_); ++i) {
    const OfSpecies& own = species_[i];
    check_speed(step, i, all[i].fastest);
    if (const Population& one = populations_[i];
        one.species.min_count > 0 &&
        one.mean_weight * static_cast<double>(one.dynamics.unit) < kLightestSplit)
      warn_once(one.species.key(), kLight, step,
                "the particles have become too light to be split, so their count can fall below min_count.");
    if (!collisions.empty()) check_collisions(step, i, collisions, boundaries_.counts(i).pushed);
    const i64 growth = own.alive - own.sampled;
    if (step <= kFirstSteps || step % kSampleEvery == 0 || irregular || 4 * std::abs(growth) > own.alive ||
        is_many(i, all[i].unresolved))
      check_cells(step, i, sample(i), 10 * growth > own.alive || step % kCheckEvery != 0 || step == 0);
  }
  for (int i = 0; i < std::ssize(run_.problem.sources); ++i) check_backlog(step, i);
  for (int i = 0; i < std::ssize(species_); ++i) check_density(step, i, all[i]);
}

void RunMonitor::check_backlog(i64 step, int index) {
  const Source& source = run_.problem.sources[index];
  const auto backlog = static_cast<double>(sources_.backlog(index));
  // The limit may bind for a few steps, as when sub-cycled ions arrive together.
  if (backlog < 100 * std::max(source.mean_rate * run_.problem.time_step, 1.0)) return;
  warn_once(source.rate_key(), 0, step,
            fmt::format("this limit has held back {:.0f} macro-particles, so the source does not balance its "
                        "surfaces. Raise it.",
                        backlog));
}

void RunMonitor::require_valid(i64 step) {
  const std::vector<StabilityCounts> all = stability_.count(StabilityDiagnostic::Part::speeds);
  for (int i = 0; i < std::ssize(all); ++i) {
    require_valid(step, i, all[i].fastest);
    if (is_many(i, all[i].most_unstable)) fail_as_unstable(step, i);
  }
}

bool RunMonitor::has_doubled() {
  i64 entered = 0;
  for (const Population& population : populations_) entered += population.entered();
  if (entered < 2 * doubled_from_) return false;
  return std::exchange(doubled_from_, std::max<i64>(entered, 1000)) > 0;
}

void RunMonitor::require_valid(i64 step, int index, const SpeedExtremes& fastest) const {
  const Population& population = populations_[index];
  const auto square = std::bit_cast<double>(fastest.square);
  if (square < population.sum_range.largest_square) return;
  throw runaway("by", step, population.species,
                std::isfinite(square) ? "of over a thousand cells a step" : "which is NaN");
}

void RunMonitor::check_speed(i64 step, int index, const SpeedExtremes& fastest) {
  const Problem& problem = run_.problem;
  const Species& species = problem.species[index];
  const auto cells = std::bit_cast<double>(fastest.cells);
  worst_.include({.cells_per_push = cells});
  require_valid(step, index, fastest);
  const double speed = std::sqrt(std::bit_cast<double>(fastest.square)) * scales_of(problem).velocity;
  if (speed >= 0.5 * kSpeedOfLight && !problem.numerics.relativistic)
    warn_once(species.key(), kNearLight, step,
              "some particles are faster than 0.5 c. Set numerics.relativistic = true.");
  // If the thermal speed is one cell per push, the fastest of 10⁹ particles crosses 6 cells.
  if (cells >= 10 * std::max(cells_per_push(problem, species), 1.0) && problem.fields.self_consistent &&
      species.charge != 0)
    warn_once(
        species.key(), kFast, step,
        fmt::format("some '{}' have crossed {:.3g} cells in one push, and so skip over the field. Use a "
                    "smaller time.step.",
                    species.name, cells));
}

void RunMonitor::fail_as_unstable(i64 step, int index) {
  worst_.include({.plasma_phase = 2});
  throw SharedFailure(fmt::format("by step {} {}", step, dense_text(populations_[index].species, 2)));
}

void RunMonitor::check_density(i64 step, int index, const StabilityCounts& counts) {
  const Species& species = populations_[index].species;
  const bool only_last = step == run_.problem.steps && step % kCheckEvery != 0;
  if (unstable_species_ == index ||
      (!only_last && is_many(index, counts.unstable) && !run_.problem.numerics.allow_unstable))
    fail_as_unstable(step, index);
  if (is_many(index, counts.unresolved)) warn_once(species.key(), kDense, step, dense_text(species, 1));
}

LocalPlasma RunMonitor::sample(int index) {
  const Species& species = populations_[index].species;
  OfSpecies& own = species_[index];
  own.sampled = own.alive;
  if (!run_.problem.fields.self_consistent || !species.mobile || species.charge == 0 || own.alive == 0)
    return {};
  LocalPlasma plasma = stability_.local_plasma(index, own.alive);
  if (!is_electron_like(species) || !is_warm(run_.problem, index))
    plasma = {.plasma_phase = plasma.plasma_phase};
  plasma.plasma_phase = std::min(
      plasma.plasma_phase, screened_frequency_limit(run_.problem) * run_.problem.push_interval(species));
  worst_.include({.plasma_phase = plasma.plasma_phase, .cell_per_debye = plasma.cell_per_debye});
  return plasma;
}

void RunMonitor::check_cells(i64 step, int index, const LocalPlasma& plasma, bool may_grow) {
  const Problem& problem = run_.problem;
  const Species& species = problem.species[index];
  if (!can_hold_electrons(problem)) return;
  // `validate` has judged the start. A fast beam is stable on any grid. The energy-conserving scheme is
  // unstable only if the drift exceeds the thermal speed.
  const double first_debye = species.estimates.debye_length;
  const bool known = first_debye > 0 && problem.grid.largest_spacing() >= 3 * first_debye;
  const bool stable = problem.numerics.scheme == Scheme::energy_conserving &&
                      plasma.cell_per_debye < std::numbers::sqrt2 * plasma.cell_per_travel;
  if (plasma.cell_per_travel >= kPi && !known && !stable)
    warn_once(
        species.key(), kCoarse, step,
        fmt::format("a cell has become {:.3g} Debye lengths of '{}' wide, for a tenth of them or more, so "
                    "the grid heats the plasma. Use more cells.",
                    plasma.cell_per_debye, species.name));
  // Noise matters only in a plasma, which is many Debye lengths long.
  const double debye_lengths = plasma.cell_per_travel * std::ranges::max(problem.grid.cells);
  if (species.gains && !may_grow && debye_lengths > 10 && plasma.per_cell < 10)
    warn_once(species.key(), kFewParticles, step,
              fmt::format("'{}' have only {:.2g} particles per cell where they are densest, so the field is "
                          "mostly noise. Use a smaller weight.",
                          species.name, plasma.per_cell));
}

}  // namespace tonks

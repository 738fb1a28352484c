// What a deck asks for, checked and in SI units. Temperatures are energies, in joules.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/collisions.hpp"
#include "core/constants.hpp"
#include "core/formula.hpp"
#include "core/grid.hpp"
#include "core/surfaces.hpp"

namespace tonks {

enum class Precision { float32, float64 };

constexpr int bytes_of(Precision precision) { return precision == Precision::float32 ? 4 : 8; }

enum class Loading { random, quiet };
enum class Scheme { momentum_conserving, energy_conserving };

/// x, y, z, vx, vy, vz.
using Phase = std::array<double, 6>;

/// The extremes of a species at t = 0.
struct Survey {
  double real_particles = 0;
  double peak_density = 0;
  double debye_length = 0;                ///< the shortest; 0 for a cold species
  std::array<double, 3> drift{};          ///< the largest magnitude of each component
  double fastest_drift = 0;               ///< the largest magnitude of the whole vector
  std::array<double, 3> thermal_speed{};  ///< the largest √(T/m) of each component

  /// The speed along an axis of a particle that is `sigmas` thermal speeds into the tail.
  [[nodiscard]] double speed(int axis, double sigmas) const {
    return drift[axis] + sigmas * thermal_speed[axis];
  }
  [[nodiscard]] double top_speed(double sigmas) const {
    return std::max({speed(0, sigmas), speed(1, sigmas), speed(2, sigmas)});
  }
};

struct Species {
  std::string name;
  double charge = 0;
  double mass = 0;
  Formula density;
  VectorFormula temperature;
  VectorFormula drift;
  Loading loading = Loading::random;
  std::vector<Phase> listed;  ///< from a file, in place of the formulas
  i64 count = 0;              ///< macro-particles at the start
  double weight = 0;          ///< real particles per macro-particle
  bool gains = false;         ///< whether particles are born into it
  bool loses = false;         ///< whether collisions take particles out of it
  bool has_ids = false;       ///< whether chance decides what happens to its particles
  bool mobile = true;
  int subcycle = 1;          ///< steps to a move
  std::vector<i64> tracked;  ///< the numbers, in the order of loading, of the particles that have tracks
  Survey survey;
};

struct Numerics {
  u64 seed = 0;
  Precision precision = Precision::float32;
  int shape = 1;
  Scheme scheme = Scheme::momentum_conserving;
  int smoothing = 0;
  bool relativistic = false;
  bool allow_unstable = false;
  CollisionRule collision_rule = CollisionRule::null_collision;

  /// 1/c², or 0 for Newton's mechanics.
  [[nodiscard]] double inverse_light_square() const {
    return relativistic ? 1 / (kSpeedOfLight * kSpeedOfLight) : 0;
  }
};

/// An electric or a magnetic field that the deck imposes.
struct ExternalField {
  VectorFormula formulas;
  double peak = 0;  ///< the largest magnitude in the run

  [[nodiscard]] bool uses(int variable) const {
    return std::any_of(formulas.begin(), formulas.end(),
                       [=](const Formula& one) { return one.uses(variable); });
  }
  [[nodiscard]] bool is_zero() const {
    return std::all_of(formulas.begin(), formulas.end(), [](const Formula& one) { return one.is_zero(); });
  }
};

struct Fields {
  bool self_consistent = true;
  double background_charge_density = 0;
  ExternalField electric;
  ExternalField magnetic;
};

/// Step 0, every `every`th step after it, and the last step.
struct Schedule {
  i64 every = 1;
  i64 last = 0;
  bool skips_start = false;

  [[nodiscard]] bool due(i64 step) const { return next(step) == step; }
  /// The first step from `step` on that is due.
  [[nodiscard]] i64 next(i64 step) const {
    return std::min(round_up(step == 0 && skips_start ? 1 : step, every), last);
  }
  [[nodiscard]] i64 count() const { return divide_up(last, every) + (next(0) == 0 ? 1 : 0); }
};

/// Files that each hold a mean over the steps that end at their own.
struct Averaged {
  Schedule schedule;
  i64 average = 1;
  i64 stride = 1;  ///< only the multiples of this among those steps count

  /// The first step from `step` on that is part of a file, or one past the last step.
  [[nodiscard]] i64 next_counted(i64 step) const {
    const i64 first = round_up(std::max(step, schedule.next(step) - average + 1), stride);
    if (first > schedule.last) return schedule.last + 1;
    return schedule.next(first) - first < average ? first : next_counted(first);
  }
  [[nodiscard]] bool counts(i64 step) const { return next_counted(step) == step; }
};

struct Probe {
  std::string name;
  std::array<double, 3> position{};
};

struct HistoryOutput {
  Schedule schedule;
  std::vector<Index3> modes;
  std::vector<Probe> probes;
};

enum class Moment {
  velocity,
  temperature,
  directional_temperature,
  current_density,
  power_density,
  ionization_rate
};

/// A line of nodes against the phase of a period.
struct Cycle {
  int axis = 0;
  Index3 start{};
  i64 period = 1;  ///< in steps
  int phases = 1;
};

/// The field files or, with a cycle, a map.
struct FieldOutput : Averaged {
  std::string name = "fields";
  std::vector<Moment> moments{};
  std::optional<Cycle> cycle{};

  /// Of its table in the deck.
  [[nodiscard]] std::string key() const { return (cycle ? "output.maps." : "output.") + name; }
  [[nodiscard]] bool has(Moment moment) const {
    return std::count(moments.begin(), moments.end(), moment) > 0;
  }
};

struct ParticleOutput {
  Schedule schedule;
  std::optional<i64> sample;
};

enum class Coordinate { x, y, z, vx, vy, vz, energy, angle };
inline constexpr std::array<const char*, 8> kCoordinateNames{"x",  "y",  "z",      "vx",
                                                             "vy", "vz", "energy", "angle"};

struct HistogramAxis {
  Coordinate coordinate = Coordinate::x;
  int bins = 1;
  double low = 0;
  double high = 1;
};

struct HistogramOutput : Averaged {
  std::string name;
  std::vector<int> species;  ///< indices into Problem::species
  std::vector<HistogramAxis> axes;
  int surface = -1;     ///< if it is one of impacts
  Formula region{1.0};  ///< not 0 where particles count

  [[nodiscard]] Extent bins() const {
    Extent extent;
    for (std::size_t i = 0; i < axes.size(); ++i) extent.points[i] = axes[i].bins;
    return extent;
  }
};

struct CheckpointOutput {
  std::optional<Schedule> schedule;
  double seconds = 1800;  ///< of the wall clock, between two
};

struct Output {
  bool vtk = true;  ///< for the fields and the particles. All else is VTK anyway
  bool openpmd = false;
  HistoryOutput history;
  CheckpointOutput checkpoint;
  std::vector<FieldOutput> fields;
  std::optional<ParticleOutput> particles;
  std::vector<HistogramOutput> histograms;
  std::optional<Schedule> tracks;

  /// Whether a step writes a file of a series.
  [[nodiscard]] bool files_due(i64 step) const {
    const auto due = [step](const auto& output) { return output.schedule.due(step); };
    return std::any_of(fields.begin(), fields.end(), due) || (particles && due(*particles)) ||
           std::any_of(histograms.begin(), histograms.end(), due);
  }

  /// Whether a step is part of such a file.
  [[nodiscard]] bool counts(i64 step) const {
    const auto counted = [step](const Averaged& output) { return output.counts(step); };
    return files_due(step) || std::any_of(fields.begin(), fields.end(), counted) ||
           std::any_of(histograms.begin(), histograms.end(), counted);
  }

  [[nodiscard]] bool has(Moment moment) const {
    return std::any_of(fields.begin(), fields.end(), [=](const FieldOutput& one) { return one.has(moment); });
  }
};

struct Geometry;

struct Problem {
  Grid grid;
  double time_step = 0;
  i64 steps = 0;
  Numerics numerics;
  Fields fields;
  std::vector<Species> species;
  std::vector<Surface> surfaces;             ///< the walls in the order of their sides, and then the objects
  std::shared_ptr<const Geometry> geometry;  ///< null without objects
  std::vector<Emission> emissions;
  std::vector<Source> sources;
  std::vector<Gas> gases;
  std::vector<Collisions> collisions;
  Output output;

  [[nodiscard]] Extent mesh() const { return grid.mesh(numerics.shape); }

  [[nodiscard]] bool has(Material material) const {
    return std::any_of(surfaces.begin(), surfaces.end(),
                       [=](const Surface& one) { return one.material == material; });
  }

  [[nodiscard]] bool emits(int surface, int which) const {
    const auto is_it = [=](const Source::Product& product) { return product.species == which; };
    const auto feeds = [&](const Source& source) {
      return source.surface == surface && std::any_of(source.products.begin(), source.products.end(), is_it);
    };
    const auto yields = [=](const Emission& emission) {
      return emission.emits == which &&
             std::count(emission.surfaces.begin(), emission.surfaces.end(), surface) > 0;
    };
    return std::any_of(sources.begin(), sources.end(), feeds) ||
           std::any_of(emissions.begin(), emissions.end(), yields);
  }

  /// The conditions for a place to be in each of the objects.
  [[nodiscard]] std::vector<Formula> insides() const {
    std::vector<Formula> conditions;
    for (const Surface& surface : surfaces) {
      if (surface.is_object()) conditions.push_back(surface.inside);
    }
    return conditions;
  }

  /// ν_max·dt of a species' move, in all its gases together.
  [[nodiscard]] double peak_collisions_per_move(int which) const {
    double frequency = 0;
    for (const Collisions& one : collisions) frequency += one.species == which ? one.peak_frequency : 0;
    return frequency * time_of_move(species[which]);
  }

  /// The species that a species' collisions feed, and before them its own.
  [[nodiscard]] std::vector<int> products_of(int which) const {
    std::vector<int> products{which};
    for (const Collisions& one : collisions) {
      for (const Process& process : one.processes) {
        if (one.species == which && process.product >= 0 &&
            std::count(products.begin(), products.end(), process.product) == 0)
          products.push_back(process.product);
      }
    }
    return products;
  }

  [[nodiscard]] double time_at(i64 step) const { return static_cast<double>(step) * time_step; }
  [[nodiscard]] double time_of_move(const Species& one) const { return time_at(one.subcycle); }
};

/// Of a species on one rank, whose sort addresses them with 32 bits.
inline constexpr i64 kMostParticles = (i64{1} << 32) - 1024;
/// On all ranks, so that their charge fits 63 bits.
inline constexpr i64 kMostSharedParticles = i64{1} << 40;

}  // namespace tonks

// What a run writes, and at which steps.
#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "core/base/enum_names.hpp"
#include "core/base/formula.hpp"
#include "core/grid/axis_names.hpp"

namespace tonks {

/// The steps that are due: step 0 (unless `skips_start`), every multiple of `every`, and the last step.
struct Schedule {
  i64 every = 1;
  i64 last = 0;  ///< set by `prepare`
  bool skips_start = false;

  [[nodiscard]] bool due(i64 step) const { return next(step) == step; }
  /// The first step ≥ `step` that is due.
  [[nodiscard]] i64 next(i64 step) const {
    return std::min(round_up(step == 0 && skips_start ? 1 : step, every), last);
  }
  [[nodiscard]] i64 count() const { return divide_up(last, every) + (next(0) == 0 ? 1 : 0); }
};

/// A series of files. Each file holds the time average of the `average` steps that end at the file's step.
struct TimeAverage {
  Schedule schedule;
  i64 average = 1;
  i64 stride = 1;           ///< only the steps that are multiples of `stride` enter the average
  bool is_settled = false;  ///< see Problem::average_between

  /// The name in a checkpoint of the sums for the file of a step. A resumed run may move the end of a settled
  /// average.
  [[nodiscard]] std::string sums_name(i64 file) const {
    return is_settled ? "settled" : std::to_string(file);
  }
  /// The first step ≥ `step` that enters a time average. Returns `schedule.last` + 1 if there is no such
  /// step.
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

  [[nodiscard]] std::string key() const { return "output.history.probes." + name; }
};

/// The moments of a species as a beam along an axis of the grid.
struct BeamOutput {
  int species = 0;
  int axis = 0;
};

struct HistoryOutput {
  Schedule schedule;
  std::vector<Index3> modes;
  std::vector<Probe> probes;
  std::vector<BeamOutput> beams{};
  bool processes = false;  ///< whether each process has columns for its events and its loss of energy
};

enum class Moment {
  velocity,
  temperature,
  directional_temperature,
  current_density,
  power_density,
  ionization_rate
};
inline constexpr auto kMomentNames =
    std::to_array<Named<Moment>>({{Moment::velocity, "velocity"},
                                  {Moment::temperature, "temperature"},
                                  {Moment::directional_temperature, "directional_temperature"},
                                  {Moment::current_density, "current_density"},
                                  {Moment::power_density, "power_density"},
                                  {Moment::ionization_rate, "ionization_rate"}});

/// An x–t map: one line of nodes against the phase of a period.
struct PhaseMap {
  int axis = 0;
  Index3 start{};
  i64 period = 1;  ///< in steps
  int phases = 1;
};

/// The field files, or an x–t map.
struct FieldOutput : TimeAverage {
  std::string name = "fields";
  std::vector<Moment> moments{};
  std::optional<PhaseMap> map{};
  std::vector<std::string>
      rates{};  ///< the processes and reactions whose rates are written; see RateChannel::name

  [[nodiscard]] std::string key() const { return (map ? "output.maps." : "output.") + name; }
  [[nodiscard]] bool has(Moment moment) const {
    return std::find(moments.begin(), moments.end(), moment) != moments.end();
  }
  [[nodiscard]] bool has_rates() const { return has(Moment::ionization_rate) || !rates.empty(); }
  /// Whether a file needs the events of a step from `first` to `end` − 1. Events are counted in every step of
  /// an averaging window, whatever the stride.
  [[nodiscard]] bool counts_events(i64 first, i64 end) const {
    return has_rates() && schedule.next(first) - average + 1 < end;
  }
};

/// Events that are counted on the grid: all ionisations of a Collisions, one process, or one reaction.
struct RateChannel {
  std::string name;   ///< the array is called NAME_rate
  std::string owner;  ///< the key of the Collisions or of the Reaction
  /// The events are counted in the weights of this species. It is −1 for a reaction between gases, whose
  /// counts are real events, as doubles.
  int species = 0;
  i64 interval = 1;       ///< the steps between two passes that count
  int process = -1;       ///< an index into Collisions::processes, or −1
  bool is_total = false;  ///< whether it counts all ionisations, for Moment::ionization_rate

  [[nodiscard]] bool is_in(const FieldOutput& output) const {
    return is_total ? output.has(Moment::ionization_rate) : std::ranges::count(output.rates, name) > 0;
  }
};

struct ParticleOutput {
  Schedule schedule;
  std::optional<i64> sample;
};

/// The position and the velocity come first, in the order of a PhasePoint.
enum class Coordinate { x, y, z, vx, vy, vz, energy, angle };
inline constexpr int kCoordinates = static_cast<int>(Coordinate::angle) + 1;

/// On a round grid, Coordinate::x is r, and so on; see Geometry.
inline std::string coordinate_name(const Grid& grid, Coordinate coordinate) {
  const int index = static_cast<int>(coordinate);
  if (coordinate < Coordinate::energy) return std::string(index < 3 ? "" : "v") + axis_name(grid, index % 3);
  return coordinate == Coordinate::energy ? "energy" : "angle";
}

struct HistogramAxis {
  Coordinate coordinate = Coordinate::x;
  int bins = 1;
  /// The range, in SI units. If it is not given, `prepare` chooses it.
  double low = std::numeric_limits<double>::quiet_NaN();
  double high = std::numeric_limits<double>::quiet_NaN();
};

struct HistogramOutput : TimeAverage {
  std::string name;
  std::vector<int> species;  ///< indices into Problem::species
  std::vector<HistogramAxis> axes;
  int surface = -1;      ///< for a histogram of impacts, an index into Problem::surfaces
  Formula region{1.0};   ///< a particle counts where this formula is neither 0 nor NaN
  bool is_beam = false;  ///< whether each bin of its only axis also gets the moments of a beam

  [[nodiscard]] std::string key() const { return "output.histograms." + name; }
  [[nodiscard]] Extent bins() const {
    Extent extent;
    for (std::size_t i = 0; i < axes.size(); ++i) extent.points[i] = axes[i].bins;
    return extent;
  }
};

/// A list of the particles of one species that one surface absorbs.
struct ImpactOutput {
  std::string name;
  int species = 0;
  int surface = 0;

  [[nodiscard]] std::string key() const { return "output.impacts." + name; }
};

/// From these keys `prepare` sets Species::tracked.
struct TrackOutput {
  Schedule schedule;
  std::vector<int> species{};    ///< if empty, every species that has mobile particles
  i64 count = 16;                ///< the largest number of tracks for each species
  std::vector<i64> particles{};  ///< the numbers of the tracked particles. If given, `count` is not used
};

struct CheckpointOutput {
  std::optional<Schedule> schedule;
  double seconds = 1800;  ///< the longest wall-clock time between two checkpoints
};

struct Output {
  bool vtk = true;  ///< for the fields and the particles. Maps, histograms and tracks are always VTK
  bool openpmd = false;
  HistoryOutput history;
  i64 cycle = 0;  ///< the steps of one row of cycles.csv, or 0 without this file
  CheckpointOutput checkpoint;
  std::vector<FieldOutput> fields;  ///< the field files, if any, and then the maps
  std::optional<ParticleOutput> particles;
  std::vector<HistogramOutput> histograms;
  std::optional<TrackOutput> tracks;
  std::vector<ImpactOutput> impacts;
  std::vector<RateChannel> rate_channels;  ///< set by `prepare`

  /// Sets the last step of all schedules.
  void end_at(i64 last);
  [[nodiscard]] bool ends_cycle(i64 step) const { return cycle > 0 && step % cycle == 0; }
  /// Whether a field file, a map, a particle file or a histogram is written at this step.
  [[nodiscard]] bool files_due(i64 step) const;
  /// Whether `files_due` is true at this step, or the step enters a time average.
  [[nodiscard]] bool counts(i64 step) const;
  /// See FieldOutput::counts_events.
  [[nodiscard]] bool counts_events(i64 first, i64 end) const;
};

}  // namespace tonks

// Sets the last step of the schedules, the tracked particles, the default ranges of histograms, and the
// events that are counted on the grid.
#include <fmt/format.h>

#include <set>

#include "core/physics/position.hpp"
#include "core/physics/relativity.hpp"
#include "core/problem/estimates.hpp"
#include "core/problem/steps.hpp"

namespace tonks {
namespace {

/// Chooses particle numbers from the multiples of the golden ratio, modulo 1. These are spread evenly, and
/// are not periodic with the cells of a quiet start.
std::set<i64> spread_evenly(i64 wanted, i64 count) {
  std::set<i64> chosen;
  for (u64 fraction = 0; std::ssize(chosen) < std::min(wanted, count); fraction += 0x9e3779b97f4a7c15U)
    chosen.insert(static_cast<i64>(multiply_high(static_cast<u64>(count), fraction)));
  return chosen;
}

/// An estimate of how many particles get a number: the loaded particles, and then the particles from sources.
i64 numbered_particles(const Problem& problem, int species) {
  if (!problem.species[species].mobile) return 0;
  double born = 0;
  for (const Source& source : problem.sources) {
    if (!source.balances.empty()) continue;
    for (const Source::Product& product : source.products)
      born += product.species == species ? source.mean_rate * problem.time_at(problem.steps) : 0;
  }
  return problem.species[species].count + std::llround(std::ceil(std::min(born, 1e18)));
}

/// Whether a species has a density or a source, which may be 0 in one run of a parameter sweep.
bool can_have_tracks(const Problem& problem, int index) {
  const Species& species = problem.species[index];
  const auto injects = [=](const Source& source) { return source.balances.empty() && source.makes(index); };
  return species.mobile && (species.count > 0 || species.per_cell > 0 || !species.density.is_zero() ||
                            std::ranges::any_of(problem.sources, injects));
}

void choose_tracked(Problem& problem, TrackOutput& tracks, Findings& findings) {
  constexpr const char* kNumbered = "moves and was loaded, or comes from a source without 'balances'";
  if (!findings.are_valid({"output.tracks", "species", "grid"})) return;
  if (tracks.species.empty()) {
    for (int i = 0; i < std::ssize(problem.species); ++i) {
      if (numbered_particles(problem, i) > 0) tracks.species.push_back(i);
    }
    for (int i = 0; i < std::ssize(problem.species) && tracks.species.empty(); ++i) {
      if (can_have_tracks(problem, i)) tracks.species.push_back(i);
    }
    findings.require(
        !tracks.species.empty(), "output.tracks",
        fmt::format("there is no particle that {}. Remove the table.",
                    std::ranges::any_of(problem.species, &Species::gains) ? kNumbered : "moves"));
  }
  for (const int index : tracks.species) {
    Species& species = problem.species[index];
    const i64 count = numbered_particles(problem, index);
    if (count == 0 && can_have_tracks(problem, index)) {
      findings.warn("output.tracks",
                    fmt::format("'{}' gets no particle, so it has no tracks.", species.name));
      continue;
    }
    if (count == 0) {
      findings.error("output.tracks.species",
                     fmt::format("'{}' has no particle that {}. Take it off the list.", species.name,
                                 species.mobile && species.gains ? kNumbered : "moves"));
      continue;
    }
    for (const i64 number : tracks.particles) {
      findings.require(number >= 0 && number < count, "output.tracks.particles",
                       fmt::format("'{}' has no particle {}. Use 0 to {}.", species.name, number, count - 1));
    }
    const std::set<i64> chosen = tracks.particles.empty()
                                     ? spread_evenly(tracks.count, count)
                                     : std::set(tracks.particles.begin(), tracks.particles.end());
    species.tracked.assign(chosen.begin(), chosen.end());
  }
}

/// The default upper limit of a histogram axis: twice the drift plus five thermal speeds, as a velocity or as
/// an energy. It is 0 for particles at rest.
double default_limit(const Problem& problem, const Species& species, Coordinate coordinate) {
  InitialEstimates estimates = species.estimates;
  // A species with a density of 0 gets the range that it would have with particles.
  if (species.count == 0 && estimates.top_speed(1) == 0) {
    estimates = estimate_species(problem.grid, {.mass = species.mass,
                                                .density = Formula(1),
                                                .temperature = species.temperature,
                                                .drift = species.drift,
                                                .distribution = species.distribution})
                    .estimates;
  }
  const auto speed = [&](int axis) { return estimates.drift[axis] + estimates.speed(axis, 5); };
  const bool energy = coordinate == Coordinate::energy;
  const double newtonian =
      energy ? std::max({speed(0), speed(1), speed(2)}) : speed(static_cast<int>(coordinate) - 3);
  // In a relativistic run the same estimate holds for γv.
  const double inverse = problem.numerics.inverse_c_squared();
  const double square = std::pow(estimates.fastest_drift, 2) * inverse;
  const Vec3<double> u{{newtonian / (square < 1 ? std::sqrt(1 - square) : 1), 0, 0}};
  if (energy) return 0.5 * species.mass * energy_square(u, inverse);
  return inverse > 0 ? std::min(u[0], 3e8) : u[0];
}

double to_three_digits(double value) { return std::strtod(fmt::format("{:.2e}", value).c_str(), nullptr); }

std::optional<std::pair<double, double>> default_range(const Problem& problem,
                                                       const HistogramOutput& histogram,
                                                       Coordinate coordinate) {
  const int axis = static_cast<int>(coordinate);
  if (coordinate < Coordinate::vx)
    return std::pair{problem.grid.coordinate(axis, 0), problem.grid.coordinate(axis, 1)};
  if (coordinate == Coordinate::angle) return std::pair{0.0, kPi / 2};
  double high = 0;
  for (const int species : histogram.species)
    high = std::max(high, default_limit(problem, problem.species[species], coordinate));
  if (histogram.surface >= 0 || high == 0) return std::nullopt;
  if (coordinate == Coordinate::energy)
    return std::pair{0.0, to_three_digits(high / kElementaryCharge) * kElementaryCharge};
  return std::pair{-to_three_digits(high), to_three_digits(high)};
}

void choose_ranges(const Problem& problem, HistogramOutput& histogram, Findings& findings) {
  for (HistogramAxis& axis : histogram.axes) {
    if (!std::isnan(axis.low)) continue;
    if (const auto range = default_range(problem, histogram, axis.coordinate)) {
      std::tie(axis.low, axis.high) = *range;
    } else if (findings.are_valid({"species", "grid", histogram.key() + ".species"})) {
      return findings.error(
          histogram.key() + ".range",
          fmt::format("missing key. {}, so give [low, high] for each axis.",
                      histogram.surface >= 0 ? "The speeds of impacts are not known in advance"
                                             : "The particles start at rest"));
    }
  }
}

std::vector<RateChannel> rate_channels_of(const Problem& problem) {
  std::vector<RateChannel> channels;
  for (const Collisions& one : problem.collisions) {
    const int interval = problem.species[one.species].subcycle;
    if (one.has(CollisionKind::ionization))
      channels.push_back({one.name + "_ionization", one.key(), one.species, interval, -1, true});
    for (int k = 0; k < std::ssize(one.processes); ++k)
      channels.push_back({one.stem(one.processes[k]), one.key(), one.species, interval, k});
  }
  for (const Reaction& one : problem.reactions)
    channels.push_back({one.name, one.key(), one.is_of_gases() ? -1 : one.reactants[0].index, one.every});
  return channels;
}

void choose_rate_channels(Problem& problem, Findings& findings) {
  Output& output = problem.output;
  output.rate_channels = rate_channels_of(problem);
  for (const FieldOutput& fields : output.fields) {
    for (const std::string& name : fields.rates) {
      const auto fits = [&](const RateChannel& one) { return !one.is_total && one.name == name; };
      findings.require(std::ranges::any_of(output.rate_channels, fits) ||
                           !findings.are_valid({"collisions", "reaction", "gas", "species", "grid"}),
                       fields.key() + ".rates",
                       fmt::format("there is no process or reaction with the name '{}'. Without this "
                                   "key, `tonks check` lists the names.",
                                   name));
    }
  }
  std::erase_if(output.rate_channels, [&](const RateChannel& channel) {
    return std::ranges::none_of(output.fields, [&](const FieldOutput& one) { return channel.is_in(one); });
  });
}

}  // namespace

void prepare_output(Problem& problem, Findings& findings) {
  Output& output = problem.output;
  output.end_at(problem.steps);
  choose_rate_channels(problem, findings);
  for (HistogramOutput& histogram : output.histograms) choose_ranges(problem, histogram, findings);
  if (output.tracks) choose_tracked(problem, *output.tracks, findings);
}

}  // namespace tonks

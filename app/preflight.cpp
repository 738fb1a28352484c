#include "app/preflight.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <iostream>

#include "app/recorder.hpp"
#include "core/error.hpp"
#include "core/geometry.hpp"
#include "core/names.hpp"
#include "core/survey.hpp"
#include "io/text.hpp"
#include "kernels/devices.hpp"
#include "kernels/load.hpp"

namespace tonks {
namespace {

i64 fewest_ranks(const Species& species) { return divide_up(species.count, kMostParticles); }

std::string describe_species(const Problem& problem, const Species& species) {
  if (species.count == 0) return "empty at the start";
  const Grid& grid = problem.grid;
  std::string text =
      fmt::format("{} particle{}, {:.4g} per cell", count_text(species.count), species.count == 1 ? "" : "s",
                  static_cast<double>(species.count) / static_cast<double>(grid.cell_count()));
  if (species.count > kMostParticles) text += fmt::format(", for {} ranks or more", fewest_ranks(species));
  if (!species.mobile) return text + "; immobile";
  text += fmt::format("; {:.3g} cells crossed per {}", cells_per_move(problem, species),
                      species.subcycle == 1 ? "step" : fmt::format("move of {} steps", species.subcycle));
  if (const double angle = gyration_per_move(problem, species); angle > 0)
    text += fmt::format("; ωc·dt = {:.3g}", angle);
  if (!is_electron_like(species) || !problem.fields.self_consistent) return text;
  const double debye_length = species.survey.debye_length;
  return text + (debye_length == 0
                     ? "; cold, so no Debye length"
                     : fmt::format("; {:.3g} cells per Debye length", debye_length / grid.largest_spacing()));
}

std::string describe_surface(const Problem& problem, const Surface& surface) {
  constexpr std::array<const char*, 4> kMaterials{"conductor", "symmetry plane", "open", "dielectric"};
  constexpr std::array<const char*, 3> kContacts{"absorbs", "reflects", "re-emits"};
  std::string text = kMaterials.at(static_cast<int>(surface.material));
  if (surface.circuit.feed == Feed::series) {
    text += " on a circuit";
  } else if (surface.circuit.feed == Feed::current) {
    text += surface.drive.is_zero() ? ", floating" : " on a current source";
  } else if (surface.is_conductor()) {
    text += surface.drive.is_constant() ? fmt::format(" at {:.4g} V", surface.drive({})) : ", driven";
  }
  if (surface.is_object()) {
    const auto& owner = problem.geometry->owner;
    text += fmt::format(", on {} nodes", count_text(std::count(owner.begin(), owner.end(),
                                                               &surface - problem.surfaces.data() + 1)));
  }
  for (std::size_t i = 0; i < problem.species.size(); ++i) {
    const bool same = i > 0 && surface.contacts[i] == surface.contacts[i - 1];
    text += fmt::format("{} {}",
                        same ? "," : fmt::format("; {}", kContacts.at(static_cast<int>(surface.contacts[i]))),
                        problem.species[i].name);
  }
  return text;
}

std::string describe_collisions(const Problem& problem, const Collisions& collisions) {
  const Species& species = problem.species[collisions.species];
  const Gas& gas = problem.gases[collisions.gas];
  std::string text = fmt::format("{} in {} of {}{:.4g} m^-3; collision probability per {} up to {:.3g}",
                                 species.name, gas.name, gas.density.is_constant() ? "" : "up to ",
                                 gas.peak_density, species.subcycle == 1 ? "step" : "move",
                                 -std::expm1(-collisions.peak_frequency * problem.time_of_move(species)));
  for (const Process& process : collisions.processes) {
    const bool inelastic =
        process.reaction == Reaction::excitation || process.reaction == Reaction::ionization;
    text += fmt::format("\n{:16}{:15} {:>9}  {}{}", "", kReactionNames.at(static_cast<int>(process.reaction)),
                        inelastic ? fmt::format("{:.6g} eV", process.loss) : "", printable(process.label),
                        process.product >= 0 ? ", feeds " + problem.species[process.product].name : "");
  }
  for (const std::string& note : collisions.notes) text += fmt::format("\n{:16}{}", "", printable(note));
  return text;
}

std::string describe_numerics(const Problem& problem) {
  constexpr std::array<const char*, 3> kShapes{"linear", "quadratic", "cubic"};
  const Numerics& numerics = problem.numerics;
  std::string text = fmt::format("{} shapes, {} precision, {}", kShapes.at(numerics.shape - 1),
                                 numerics.precision == Precision::float32 ? "single" : "double",
                                 !problem.fields.self_consistent                ? "test particles"
                                 : numerics.scheme == Scheme::energy_conserving ? "energy-conserving"
                                                                                : "momentum-conserving");
  if (numerics.smoothing > 0) text += fmt::format(", smoothing {}", numerics.smoothing);
  return numerics.relativistic ? text + ", relativistic" : text;
}

/// The ranks that share a device share its memory.
void require_memory(Ranks& ranks, const Device& device, double own, const char* advice) {
  struct Claim {
    u64 serial;
    double bytes;
  };
  double need = 0;
  int sharing = 0;
  for (const Claim& claim : ranks.on_node(Claim{device.serial(), own})) {
    if (claim.serial != device.serial()) continue;
    need += claim.bytes;
    ++sharing;
  }
  const auto require = [&](const std::string& who, double bytes, std::size_t room) {
    if (bytes <= static_cast<double>(room)) return;
    throw UsageError(fmt::format("{} about {} of memory, and {} has {} free. {}.", who, size_text(bytes),
                                 device.name(), size_text(static_cast<double>(room)), advice));
  };
  if (sharing > 1)
    require(fmt::format("{} ranks on one device need", sharing), need, device.free_shared_bytes());
  require(ranks.size() > 1 ? "a rank needs" : "the run needs", own, device.free_bytes());
}

}  // namespace

void require_room(const Device& device, const Problem& problem) {
  Ranks& ranks = device.ranks();
  for (const Species& species : problem.species) {
    if (ranks.size() >= fewest_ranks(species)) continue;
    throw UsageError(
        fmt::format("'{}' has {:.3g} macro-particles, and a rank holds {:.3g} of a species at most. Use "
                    "fewer, or {} ranks or more.",
                    species.name, static_cast<double>(species.count), static_cast<double>(kMostParticles),
                    fewest_ranks(species)));
  }
  const double arrays = memory_bytes(device, problem);
  require_memory(ranks, device, arrays, "Use fewer particles or cells");
  require_memory(ranks, *open_cpu(1), Recorder::host_bytes(ranks, problem) + (device.is_gpu() ? 0 : arrays),
                 "Set output.particles.sample, or follow fewer tracks");
}

double memory_bytes(const Device& device, const Problem& problem) {
  i64 bytes = FieldSolver::bytes(problem) + Recorder::bytes(device, problem) + load_bytes(device, problem) +
              Gases::bytes(problem);
  for (const Species& species : problem.species) {
    bytes += Population::bytes(device, problem, species) + TrackMeter::bytes(species);
  }
  return static_cast<double>(bytes);
}

double output_bytes(const Problem& problem) {
  constexpr i64 kNumber = 20;  // characters in the history
  constexpr i64 kHeader = 1200;
  const Output& output = problem.output;
  const auto series = [](const Schedule& schedule, i64 bytes) {
    return static_cast<double>(schedule.count()) * static_cast<double>(bytes);
  };
  double bytes = series(output.history.schedule, kNumber * std::ssize(history_columns(problem)));
  for (const FieldOutput& fields : output.fields)
    bytes += series(fields.schedule, kHeader + FieldExporter::file_bytes(problem, fields));
  for (const HistogramOutput& histogram : output.histograms)
    bytes += series(histogram.schedule, kHeader + 8 * histogram.bins().count());
  for (const Species& species : problem.species) {
    constexpr i64 kPoint = 8 * kNumber + 64;  // in the table and in the lines
    if (output.tracks) bytes += series(*output.tracks, kPoint * std::ssize(species.tracked));
  }
  if (!output.particles) return bytes;
  for (const Species& species : problem.species) {
    const i64 each =
        3 * 8 + 3 * bytes_of(problem.numerics.precision) + 2 * 4;  // position, velocity and vertex
    const i64 count = std::min(species.count, output.particles->sample.value_or(species.count));
    bytes += series(output.particles->schedule, kHeader + count * each);
  }
  return bytes;
}

std::string describe_problem(const Device& device, const Problem& problem) {
  std::string text;
  const auto line = [&](std::string_view label, const std::string& value) {
    text += fmt::format("  {:11} {}\n", label, value);
  };
  const Grid& grid = problem.grid;
  const auto axes = [&](const auto& values) {
    return fmt::join(values.begin(), values.begin() + grid.dimensions, " × ");
  };
  line("grid", fmt::format("{} cells over {:.4g} m{}", axes(grid.cells), axes(grid.size),
                           grid.is_periodic() ? ", periodic" : ""));
  for (const Surface& surface : problem.surfaces) line(surface.name, describe_surface(problem, surface));
  const double phase = peak_plasma_frequency(grid, problem.species) * problem.time_step;
  line(
      "time",
      fmt::format("{} steps of {:.4g} s{}", count_text(problem.steps), problem.time_step,
                  problem.fields.self_consistent && phase > 0 ? fmt::format("; ωp·dt = {:.3g}", phase) : ""));
  line("numerics", describe_numerics(problem));
  for (const Species& species : problem.species) line(species.name, describe_species(problem, species));
  for (const Source& source : problem.sources) {
    line(source.name,
         fmt::format("a source of {:.3g} particles per step",
                     source.mean_rate * problem.time_step * static_cast<double>(source.products.size())));
  }
  for (const Collisions& collisions : problem.collisions)
    line(collisions.name, describe_collisions(problem, collisions));
  const bool grows =
      std::any_of(problem.species.begin(), problem.species.end(), std::mem_fn(&Species::gains));
  const double files = Recorder::host_bytes(device.ranks(), problem);
  line("memory", fmt::format("about {}{}{}{}", size_text(memory_bytes(device, problem)),
                             device.ranks().size() > 1 ? " a rank" : "", grows ? " at the start" : "",
                             files > 1e6 ? ", and " + size_text(files) + " on the host for files" : ""));
  line("output", "about " + size_text(output_bytes(problem)));
  return text;
}

void add_size_warnings(Deck& deck, const std::filesystem::path& folder) {
  const double bytes = output_bytes(deck.problem);
  std::error_code unknown;
  const auto room = static_cast<double>(std::filesystem::space(folder, unknown).available);
  if (bytes < std::min(room, 1e11)) return;
  deck.warnings.push_back(
      fmt::format("the output will take about {}{}. Raise 'every' in the [output] tables, or set "
                  "output.particles.sample.",
                  size_text(bytes), bytes < room ? "" : ", and the disk has " + size_text(room) + " free"));
}

void print_warnings(const Deck& deck) {
  for (const std::string& warning : deck.warnings) std::cerr << "warning: " << warning << '\n';
}

}  // namespace tonks

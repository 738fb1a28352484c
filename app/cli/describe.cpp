#include "app/cli/describe.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/cli/describe_collisions.hpp"
#include "app/run/recorder.hpp"
#include "app/run/room.hpp"
#include "core/grid/embedded_boundary.hpp"
#include "core/problem/estimates.hpp"
#include "io/text/strings.hpp"
#include "kernels/engine/simulation.hpp"

namespace tonks {
namespace {

std::string describe_weights(const Species& species) {
  if (!species.weighted) return "";
  std::string text = species.weighting == Weighting::radial    ? "; weights grow with r"
                     : species.weighting == Weighting::density ? "; weights follow the density"
                                                               : "; each has its own weight";
  if (species.min_count > 0) text += "; split below " + count_text(species.min_count);
  if (species.max_count > 0) text += "; merged above " + count_text(species.max_count);
  return text;
}

std::string describe_species(const Problem& problem, const Species& species) {
  if (species.count == 0) return "empty at the start" + describe_weights(species);
  const Grid& grid = problem.grid;
  std::string text =
      fmt::format("{} particle{}, {:.4g} per cell", count_text(species.count), species.count == 1 ? "" : "s",
                  static_cast<double>(species.count) / static_cast<double>(grid.cell_count()));
  if (species.is_carried) text += ", from start.from";
  if (species.count > kMaxParticles) text += fmt::format(", for {} ranks or more", fewest_ranks(species));
  text += describe_weights(species);
  if (!species.mobile) return text + "; immobile";
  text += fmt::format("; {:.3g} cells crossed per {}", cells_per_push(problem, species),
                      species.subcycle == 1 ? "step" : fmt::format("push of {} steps", species.subcycle));
  if (const double angle = gyration_per_push(problem, species); angle > 0)
    text += fmt::format("; ωc·dt = {:.3g}", angle);
  if (!is_electron_like(species) || !problem.fields.self_consistent) return text;
  const double debye_length = species.estimates.debye_length;
  return text + (debye_length == 0
                     ? "; cold, so no Debye length"
                     : fmt::format("; {:.3g} cells per Debye length", debye_length / grid.largest_spacing()));
}

std::string describe_surface(const Problem& problem, const Surface& surface) {
  constexpr auto kMaterials = std::to_array<Named<Material>>({{Material::conductor, "conductor"},
                                                              {Material::symmetry, "symmetry plane"},
                                                              {Material::open, "open"},
                                                              {Material::ambient, "ambient field"},
                                                              {Material::dielectric, "dielectric"}});
  constexpr auto kVerbs =
      std::to_array<Named<ParticleBoundary>>({{ParticleBoundary::absorb, "absorbs"},
                                              {ParticleBoundary::reflect, "reflects"},
                                              {ParticleBoundary::thermal, "re-emits"},
                                              {ParticleBoundary::ambient, "lets in and out"}});
  std::string text = name_in(kMaterials, surface.material);
  if (surface.circuit.drive_type == DriveType::series) {
    text += " on a circuit";
  } else if (surface.circuit.drive_type == DriveType::current) {
    text += surface.drive.is_zero() ? ", floating" : " on a current source";
  } else if (surface.circuit.drive_type == DriveType::sensed) {
    text += fmt::format(" that sets the potential at {} = {:.4g} m",
                        axis_name(problem.grid, surface.side / 2), surface.sensed_at);
  } else if (surface.is_conductor()) {
    text += surface.drive.is_constant() ? fmt::format(" at {:.4g} V", surface.drive({})) : ", driven";
  }
  if (surface.is_object()) {
    const auto& owner = problem.embedded_boundary->owner;
    text += fmt::format(", on {} nodes", count_text(std::count(owner.begin(), owner.end(),
                                                               &surface - problem.surfaces.data() + 1)));
  }
  for (std::size_t i = 0; i < problem.species.size(); ++i) {
    const bool same = i > 0 && surface.particle_boundaries[i] == surface.particle_boundaries[i - 1];
    text += fmt::format("{} {}",
                        same ? "," : fmt::format("; {}", name_in(kVerbs, surface.particle_boundaries[i])),
                        problem.species[i].name);
  }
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

}  // namespace

std::string describe_problem(const RunContext& run) {
  const Problem& problem = run.problem;
  std::string text;
  const auto line = [&](std::string_view label, const std::string& value) {
    text += fmt::format("  {:11} {}\n", label, value);
  };
  const Grid& grid = problem.grid;
  const auto axes = [&](const auto& values) {
    return fmt::join(values.begin(), values.begin() + grid.dimensions, " × ");
  };
  line("grid", fmt::format("{} cells over {:.4g} m{}", axes(grid.cells), axes(grid.size),
                           grid.is_round()      ? fmt::format(", {}", name_in(kGeometryNames, grid.geometry))
                           : grid.is_periodic() ? ", periodic"
                                                : ""));
  for (const Surface& surface : problem.surfaces) {
    if (surface.side != 0 || !grid.has_axis()) line(surface.name, describe_surface(problem, surface));
  }
  const double phase =
      std::min(peak_plasma_frequency(grid, problem.species), screened_frequency_limit(problem)) *
      problem.time_step;
  line(
      "time",
      fmt::format("{} steps of {:.4g} s{}", count_text(problem.steps), problem.time_step,
                  problem.fields.self_consistent && phase > 0 ? fmt::format("; ωp·dt = {:.3g}", phase) : ""));
  if (problem.until)
    line("", fmt::format("that is the limit; the run stops {} periods after a steady state",
                         problem.until->then));
  if (problem.time_origin != 0)
    line("", fmt::format("in the formulas, t begins at {:.6g} s", problem.time_origin));
  if (problem.output.cycle > 0)
    line("cycles", fmt::format("{} periods of {} steps", count_text(problem.steps / problem.output.cycle),
                               count_text(problem.output.cycle)));
  for (const Control& control : problem.controls)
    line(control.name,
         fmt::format("holds {} at {:.6g}; {} begins at {:.6g}, and stays within {:.6g} to {:.6g}",
                     control.hold, control.target, control.constant, control.first, control.low,
                     control.high));
  line("numerics", describe_numerics(problem));
  for (const Species& species : problem.species) line(species.name, describe_species(problem, species));
  for (const Fluid& fluid : problem.fluids)
    line(fluid.name, fmt::format("a Boltzmann fluid; {:.3g} cells per Debye length",
                                 1 / (std::sqrt(fluid.screening()) * grid.largest_spacing())));
  for (const TableSummary& table : problem.tables) {
    for (const std::string& one : table.lines)
      line(&one == table.lines.data() ? table.name : "", printable(one));
  }
  for (const Source& source : problem.sources) {
    if (source.is_ambient()) {
      line(problem.surfaces[source.surface].name,
           fmt::format("lets in {:.3g} particles of {} per step", source.mean_rate * problem.time_step,
                       source.name));
      continue;
    }
    if (!source.listed.empty()) {
      line(source.name, fmt::format("a source of {} listed particles, from {:.4g} s to {:.4g} s",
                                    count_text(std::ssize(source.listed)), source.listed.front().time,
                                    source.listed.back().time));
      continue;
    }
    line(source.name,
         fmt::format("a source of {}{:.3g} particles per step", source.balances.empty() ? "" : "up to ",
                     source.mean_rate * problem.time_step * static_cast<double>(source.products.size())));
  }
  for (const auto& [label, value] : describe_collisions(problem)) line(label, value);
  const bool grows =
      std::any_of(problem.species.begin(), problem.species.end(), std::mem_fn(&Species::gains));
  const double files = Recorder::host_bytes(run);
  line("memory", fmt::format("about {}{}{}{}", size_text(static_cast<double>(memory_bytes(run))),
                             run.ranks.size() > 1 ? " a rank" : "", grows ? " at the start" : "",
                             files > 1e6 ? ", and " + size_text(files) + " on the host for files" : ""));
  line("output", "about " + size_text(output_bytes(problem)));
  return text;
}

std::string describe_gpu_steps(const RunContext& run) {
  if (const std::optional<std::string> obstacle = persistent_obstacle(run))
    return fmt::format("  GPU steps   one at a time; no persistent kernel, because {}\n", *obstacle);
  i64 bytes = 0;
  for (const Species& species : run.problem.species)
    bytes += species.count * layout_of(run.problem, species).bytes();
  return fmt::format(
      "  GPU steps   in the persistent kernel, up to {} at a time, while the particles ({}) fit the GPU's "
      "shared memory\n",
      PersistentStepper::longest_launch(run.problem), size_text(static_cast<double>(bytes)));
}

}  // namespace tonks

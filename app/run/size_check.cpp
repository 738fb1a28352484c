#include "app/run/size_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "app/run/room.hpp"
#include "core/base/hash.hpp"
#include "core/grid/embedded_boundary.hpp"
#include "core/grid/lattice.hpp"
#include "core/grid/metric.hpp"
#include "io/text/strings.hpp"
#include "kernels/backend/devices.hpp"
#include "kernels/engine/simulation.hpp"

namespace tonks {
namespace {

/// A grid of fewer cells is prepared in a fraction of a second, so it needs no early check.
constexpr i64 kLargeGrid = i64{1} << 16;

/// A lower bound of the number of real particles: a Monte Carlo integral of the density, minus five standard
/// errors.
double fewest_real_particles(const Problem& problem, const Species& species) {
  constexpr int kSamples = 1 << 14;
  const Formula density = species.density.masked_by(problem.object_conditions());
  const Extent lattice = density_lattice(problem.grid, density);
  const Metric metric(problem.grid);
  double mean = 0;
  double mean_square = 0;
  for (u64 sample = 0; sample < kSamples; ++sample) {
    const auto part = static_cast<int>(mix(sample) % lattice.count());
    const double value = density(midpoint(problem.grid, lattice, part)) *
                         (species.weighting == Weighting::radial
                              ? metric.mean_jacobian()
                              : metric.part_jacobian(part % lattice.points[0], lattice.points[0]));
    mean += value / kSamples;
    mean_square += value * value / kSamples;
  }
  const double least = mean - 5 * std::sqrt(std::max(mean_square - mean * mean, 0.0) / kSamples);
  return least > 0 ? least * metric.reference_volume() : 0;
}

i64 fewest_macro_particles(const Problem& problem, const Species& species) {
  if (!species.listed.empty()) return std::ssize(species.listed);
  if (species.loading == Loading::empty) return 0;
  if (species.weighting == Weighting::density) return 0;  // the density may fill only a few cells
  const double count = species.per_cell > 0
                           ? species.per_cell * static_cast<double>(problem.grid.cell_count())
                       : species.density.is_zero() ? 0
                                                   : fewest_real_particles(problem, species) / species.weight;
  return static_cast<i64>(std::min(count, static_cast<double>(kMaxSharedParticles)));
}

/// The parts of a problem that take most of its memory, with those derived values that the estimate of the
/// memory reads. If the deck has errors, only the grid and the surfaces are included.
Problem outline_of(const Problem& problem, const Findings& findings) {
  Problem outline{.grid = problem.grid, .surfaces = problem.surfaces};
  if (!problem.object_conditions().empty()) outline.embedded_boundary = std::make_shared<EmbeddedBoundary>();
  if (findings.has_errors()) return outline;
  outline.time_step = problem.time_step;
  outline.steps = problem.steps;
  outline.numerics = problem.numerics;
  outline.fields = problem.fields;
  outline.fluids = problem.fluids;
  outline.output.fields = problem.output.fields;
  outline.output.particles = problem.output.particles;
  for (const Species& species : problem.species) {
    Species& one = outline.species.emplace_back(species);
    one.count = fewest_macro_particles(problem, species);
    one.listed = std::vector<PhasePoint>();
  }
  for (Surface& surface : outline.surfaces)
    surface.particle_boundaries.resize(outline.species.size(), surface.default_particle_boundary());
  return outline;
}

/// The host memory of the EmbeddedBoundary. A node has two owners, a level set, a flag and two numbers per
/// edge.
double boundary_bytes(const Problem& problem) {
  if (problem.object_conditions().empty()) return 0;
  return (9 + 8.0 * problem.grid.dimensions) * static_cast<double>(problem.grid.nodes().count());
}

/// The host memory that `prepare` takes: the EmbeddedBoundary, and the table of one volume source at a time.
double preparation_bytes(const Problem& problem) {
  i64 table = 0;
  for (const Source& source : problem.sources) {
    if (source.surface < 0) table = std::max(table, refine(problem.grid, {&source.rate}, 0).count());
  }
  return boundary_bytes(problem) + 8 * static_cast<double>(table);
}

}  // namespace

double least_memory_bytes(const RunContext& run, const Findings& findings) {
  const Problem outline = outline_of(run.problem, findings);
  return static_cast<double>(memory_bytes({outline, run.device, run.ranks}));
}

SizeCheck run_size_check(Device& device, Communicator& ranks) {
  const DeviceRoom room(device, ranks);
  const DeviceRoom host(*open_cpu(1), ranks);
  return [&device, &ranks, room, host](const Problem& problem,
                                       const Findings& findings) -> std::optional<std::string> {
    if (problem.grid.cell_count() < kLargeGrid) return std::nullopt;
    const double arrays = least_memory_bytes({problem, device, ranks}, findings);
    if (auto reason = room.shortage(arrays + (device.is_gpu() ? 0 : boundary_bytes(problem)),
                                    "Use fewer particles or cells"))
      return reason;
    return host.shortage(preparation_bytes(problem), "Use fewer cells");
  };
}

SizeCheck preparation_size_check(Device& cpu, Communicator& ranks) {
  return [&cpu, &ranks](const Problem& problem, const Findings& findings) -> std::optional<std::string> {
    const double need = preparation_bytes(problem);
    const auto room = static_cast<double>(cpu.free_bytes());
    if (need <= room) return std::nullopt;
    return fmt::format(
        "the check needs about {} of memory, and {} has {} free. {} {} or more. Use fewer cells, or check "
        "the deck on a larger machine.",
        size_text(need), cpu.name(), size_text(room), ranks.size() > 1 ? "A rank needs" : "The run needs",
        size_text(least_memory_bytes({problem, cpu, ranks}, findings)));
  };
}

}  // namespace tonks

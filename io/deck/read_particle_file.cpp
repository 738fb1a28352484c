// Applies the key `file` of a species or of a source.
#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "io/data/openpmd_input.hpp"
#include "io/data/openpmd_particles.hpp"
#include "io/deck/parts.hpp"

namespace tonks {
namespace {

void review_text_file(const Section& section, const NamedFile& file, const ParticleFile& found,
                      const Grid& grid, int ignored_axis) {
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    if (found.has[axis] || axis == ignored_axis) continue;
    section.warn(
        "file",
        fmt::format("there is no column '{0}', so every particle starts at {0} = 0. Add it to say so.",
                    axis_name(grid, axis)));
  }
  if (!found.unit.is_doubtful()) return;
  section.warn("file",
               fmt::format("{}:{}: this line mentions {}, but Tonks reads the values in m and m/s. If "
                           "that is right, say so in the header, as in x (m).",
                           file.source.string(), found.unit.line, found.unit.other));
}

}  // namespace

std::optional<ParticleFile> read_particle_file(const Section& section, const Section& top,
                                               const Problem& problem, const Species& species, bool timed,
                                               int ignored_axis) {
  OpenPmdChoice choice;
  if (section.has("iteration")) choice.iteration = section["iteration"].integer();
  if (section.has("file_species")) choice.species = section["file_species"].text();
  const NamedFile* file = section.file("file");
  if (file == nullptr || !top.is_valid("grid")) return std::nullopt;
  const bool hdf5 = is_hdf5(file->text);
  try {
    if (hdf5) {
      const Section own = top.table("species").table(species.name);
      if (!own.is_valid("particle") || !own.is_valid("charge") || !own.is_valid("mass")) return std::nullopt;
      ParticleFile found = read_openpmd_particles(file->source, choice, problem, species);
      if (!found.warning.empty()) section.warn("file", found.warning);
      return found;
    }
    section.forbid({"iteration", "file_species"}, "the file is not openPMD");
    ParticleFile found = parse_particle_file(file->text, problem.grid, problem.numerics.relativistic, timed);
    review_text_file(section, *file, found, problem.grid, ignored_axis);
    return found;
  } catch (const std::runtime_error& fault) {
    section.fail("file", fmt::format("{}:{}{}", file->source.string(), hdf5 ? " " : "", fault.what()));
  }
  return std::nullopt;
}

double reference_weight(const std::vector<double>& weights) {
  if (std::ranges::count(weights, weights.front()) == std::ssize(weights)) return weights.front();
  return std::accumulate(weights.begin(), weights.end(), 0.0) / static_cast<double>(weights.size());
}

}  // namespace tonks

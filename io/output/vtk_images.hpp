// Writes fields, maps and histograms as VTK image data, and reads their arrays back, with the VTK library.
#pragma once

#include <filesystem>
#include <vector>

#include "core/problem/beam_moments.hpp"
#include "core/problem/problem.hpp"
#include "core/problem/snapshot.hpp"

namespace tonks {

/// Reads a point array, or else a cell array, from a file that `write_fields` or `write_histogram` has
/// written.
std::vector<double> read_image_array(const std::filesystem::path& file, const std::string& name);

/// Writes point data on the grid. With a `map`, the axes are the position along a line and the phase, in
/// periods.
void write_fields(const std::filesystem::path& file, double time, const Grid& grid,
                  const std::optional<PhaseMap>& map, const std::vector<FieldArray>& arrays);

/// Writes cell data on an image that has the axes of the histogram.
void write_histogram(const std::filesystem::path& file, double time, const Problem& problem,
                     const HistogramOutput& histogram, const std::vector<double>& counts,
                     const std::vector<BeamSums>& beam);

/// A histogram axis in the units of the file: energies in eV, angles in degrees, and all other values in SI
/// units.
HistogramAxis as_written(HistogramAxis axis);

}  // namespace tonks

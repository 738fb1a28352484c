// Fields, maps and histograms as images, through VTK's own writers.
#pragma once

#include <filesystem>
#include <vector>

#include "core/problem/problem.hpp"
#include "core/problem/snapshot.hpp"

namespace tonks {

/// A point array, or else a cell array, of an image that one of these has written.
std::vector<double> read_image_array(const std::filesystem::path& file, const std::string& name);

/// Point data on an image of the grid or, with a cycle, of a line against the phase in periods.
void write_fields(const std::filesystem::path& file, double time, const Grid& grid,
                  const std::optional<PhaseMap>& map, const std::vector<FieldArray>& arrays);

/// Cell data on an image whose axes are the histogram's.
void write_histogram(const std::filesystem::path& file, double time, const HistogramOutput& histogram,
                     const std::vector<double>& counts);

/// A histogram's axis as its file has it: in SI, but an energy in eV and an angle in degrees.
HistogramAxis as_written(HistogramAxis axis);

}  // namespace tonks

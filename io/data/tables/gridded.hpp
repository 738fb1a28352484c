// Tables on a rectilinear grid, in the units of their file.
#pragma once

#include <filesystem>
#include <limits>
#include <optional>
#include <vector>

#include "core/base/portable.hpp"
#include "io/data/tables/column_label.hpp"

namespace tonks {

struct LabelledArray {
  ColumnLabel label;
  std::vector<double> numbers;
};

/// Each column has its own axes, because the components of a staggered field lie at different points.
struct GriddedColumn {
  std::vector<LabelledArray> axes;  ///< the first varies fastest
  LabelledArray values;
};

struct GriddedTable {
  std::vector<GriddedColumn> columns;
  std::string method{};  ///< how scattered points were resampled
  double misfit = 0;  ///< the largest error of that at the given points, divided by the range of the column
};

/// Arranges rows, which may be in any order. Points that form no grid are resampled, and so are all points if
/// `lattice` gives the number of points along each axis. Throws a ValueError.
GriddedTable arrange_rows(const std::vector<LabelledArray>& arguments, std::vector<LabelledArray> values,
                          const std::vector<int>& lattice);

/// See `arrange_rows`.
GriddedTable resample_rows(const std::vector<LabelledArray>& arguments, std::vector<LabelledArray> values,
                           std::vector<int> lattice);

/// Replaces each NaN by the value of the nearest valid point, if that is at most `layers` points away.
void spread_into_nan(GriddedColumn& column, int layers = std::numeric_limits<int>::max());

/// The point arrays of a VTK image. They have no units. Throws a ValueError.
GriddedTable read_vtk_image(const std::filesystem::path& file);

/// The meshes of an iteration of an openPMD file; by default, of its last iteration. Throws a ValueError.
GriddedTable read_openpmd_meshes(const std::filesystem::path& file, std::optional<i64> iteration);

}  // namespace tonks

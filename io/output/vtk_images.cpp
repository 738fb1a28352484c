#include "io/output/vtk_images.hpp"

#include <vtkCellData.h>
#include <vtkImageData.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkStringArray.h>
#include <vtkXMLImageDataReader.h>
#include <vtkXMLImageDataWriter.h>

#include <numeric>

#include "core/base/constants.hpp"
#include "io/output/vtk_writing.hpp"
#include "io/text/files.hpp"

namespace tonks {
namespace {

/// A VTK array that refers to the memory of the caller, without a copy.
vtkSmartPointer<vtkDataArray> borrow_array(const char* name, int components, RealView values, i64 tuples) {
  auto array = make_array(name, components, values.precision);
  array->SetVoidArray(values.data, tuples * components, 1);
  return array;
}

void name_axes(vtkImageData* image, const std::vector<std::string>& axes) {
  const vtkNew<vtkStringArray> names;
  names->SetName("axes");
  for (const std::string& axis : axes) names->InsertNextValue(axis);
  image->GetFieldData()->AddArray(names);
}

void name_geometry(vtkImageData* image, const Grid& grid) {
  const vtkNew<vtkStringArray> name;
  name->SetName("geometry");
  name->InsertNextValue(name_in(kGeometryNames, grid.geometry));
  image->GetFieldData()->AddArray(name);
}

/// The energy probability function (EEPF), in eV^(−3/2). In bin k, fₖ = (Nₖ/ΣN) / ∫√E dE, where the integral
/// covers the bin. So ∫f·√E dE = 1 over all bins.
std::vector<double> probability_function(const HistogramAxis& axis, const std::vector<double>& counts) {
  const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
  const auto integral = [&](int edge) {
    return std::pow(std::max(axis.low + (axis.high - axis.low) * edge / axis.bins, 0.0), 1.5) / 1.5;
  };
  std::vector<double> values(counts.size());
  for (int bin = 0; bin < axis.bins; ++bin) {
    if (counts[bin] > 0) values[bin] = counts[bin] / total / (integral(bin + 1) - integral(bin));
  }
  return values;
}

/// The probability density: (Nₖ/ΣN)/bin_size.
std::vector<double> distribution(std::vector<double> counts, double bin_size) {
  const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
  for (double& count : counts) count = count > 0 ? count / total / bin_size : 0;
  return counts;
}

void write_image(const std::filesystem::path& file, double time, vtkImageData* image) {
  stamp(image, time);
  const vtkNew<CheckedWriter<vtkXMLImageDataWriter>> writer;
  writer->SetInputData(image);
  writer->write(file);
}

}  // namespace

std::vector<double> read_image_array(const std::filesystem::path& file, const std::string& name) {
  if (!std::filesystem::is_regular_file(file)) throw_file_error("read", file);
  const vtkNew<vtkXMLImageDataReader> reader;
  reader->SetFileName(file.c_str());
  reader->Update();
  vtkDataArray* array = reader->GetOutput()->GetPointData()->GetArray(name.c_str());
  if (array == nullptr) array = reader->GetOutput()->GetCellData()->GetArray(name.c_str());
  if (array == nullptr) throw std::runtime_error(file.string() + " has no array " + name);
  std::vector<double> values(array->GetNumberOfValues());
  for (vtkIdType i = 0; i < array->GetNumberOfTuples(); ++i)
    array->GetTuple(i, &values[i * array->GetNumberOfComponents()]);
  return values;
}

void write_fields(const std::filesystem::path& file, double time, const Grid& grid,
                  const std::optional<PhaseMap>& map, const std::vector<FieldArray>& arrays) {
  Extent nodes = grid.closed_nodes();
  const auto spacing = [&](int axis) { return grid.spacing(axis < grid.dimensions ? axis : 0); };
  const vtkNew<vtkImageData> image;
  if (map) {
    nodes = {{nodes.points[map->axis], map->phases, 1}};
    // Each phase interval is placed at the mean time of its steps.
    image->SetOrigin(grid.lower[map->axis], 0.5 / map->phases - 0.5 / static_cast<double>(map->period), 0);
    image->SetSpacing(spacing(map->axis), 1.0 / map->phases, 1);
    name_axes(image, {axis_name(grid, map->axis), "phase"});
  } else if (grid.is_round()) {
    // The image lies in the x–z plane, so that it can be revolved about z.
    nodes = {{nodes.points[0], 1, nodes.points[1]}};
    image->SetOrigin(grid.lower[0], 0, grid.lower[1]);
    image->SetSpacing(spacing(0), spacing(0), spacing(1));
  } else {
    image->SetOrigin(grid.lower.data());
    image->SetSpacing(spacing(0), spacing(1), spacing(2));
  }
  if (grid.is_round()) name_geometry(image, grid);
  image->SetDimensions(nodes.points.data());
  for (const FieldArray& array : arrays) {
    image->GetPointData()->AddArray(
        borrow_array(array.name.c_str(), array.components, array.values, nodes.count()));
  }
  image->GetPointData()->SetActiveScalars("potential");
  image->GetPointData()->SetActiveVectors("E");
  write_image(file, time, image);
}

HistogramAxis as_written(HistogramAxis axis) {
  const double unit = axis.coordinate == Coordinate::energy  ? kElementaryCharge
                      : axis.coordinate == Coordinate::angle ? kPi / 180
                                                             : 1;
  return {axis.coordinate, axis.bins, axis.low / unit, axis.high / unit};
}

void write_histogram(const std::filesystem::path& file, double time, const Problem& problem,
                     const HistogramOutput& histogram, const std::vector<double>& counts,
                     const std::vector<BeamSums>& beam) {
  const Grid& grid = problem.grid;
  Index3 edges{1, 1, 1};
  std::array<double, 3> origin{0, 0, 0};
  std::array<double, 3> spacing{1, 1, 1};
  std::vector<std::string> names;
  for (std::size_t i = 0; i < histogram.axes.size(); ++i) {
    const HistogramAxis axis = as_written(histogram.axes[i]);
    edges[i] = axis.bins + 1;
    origin[i] = axis.low;
    spacing[i] = (axis.high - axis.low) / axis.bins;
    names.push_back(coordinate_name(grid, axis.coordinate));
  }
  const vtkNew<vtkImageData> image;
  image->SetDimensions(edges.data());
  image->SetOrigin(origin.data());
  image->SetSpacing(spacing.data());
  name_axes(image, names);
  const auto borrow = [](const char* name, const std::vector<double>& values) {
    return borrow_array(name, 1, {const_cast<double*>(values.data()), Precision::float64},
                        std::ssize(values));  // VTK only reads it
  };
  image->GetCellData()->SetScalars(borrow("particles", counts));
  std::vector<double> shape;
  std::vector<double> function;
  if (histogram.axes.size() == 1) {
    shape = distribution(counts, spacing[0]);
    image->GetCellData()->AddArray(borrow("distribution", shape));
  }
  if (histogram.axes.size() == 1 && histogram.axes[0].coordinate == Coordinate::energy &&
      histogram.surface < 0) {
    function = probability_function(as_written(histogram.axes[0]), counts);
    image->GetCellData()->AddArray(borrow("probability_function", function));
  }
  std::vector<BeamQuantity> quantities;
  if (histogram.is_beam) {
    quantities = beam_quantities(grid, static_cast<int>(histogram.axes[0].coordinate));
    const double per_velocity = problem.species[histogram.species[0]].charge / spacing[0];
    quantities.push_back({"current", [=](const BeamSums& sums) { return per_velocity * sums.velocity; }});
  }
  std::vector<std::vector<double>> profiles(quantities.size(), std::vector<double>(beam.size()));
  for (std::size_t k = 0; k < quantities.size(); ++k) {
    std::ranges::transform(beam, profiles[k].begin(), quantities[k].value);
    image->GetCellData()->AddArray(borrow(quantities[k].name.c_str(), profiles[k]));
  }
  write_image(file, time, image);
}

}  // namespace tonks

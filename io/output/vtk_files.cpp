#include "io/output/vtk_files.hpp"

#include <vtkCallbackCommand.h>
#include <vtkCellArray.h>
#include <vtkCellData.h>
#include <vtkDoubleArray.h>
#include <vtkErrorCode.h>
#include <vtkExecutive.h>
#include <vtkFloatArray.h>
#include <vtkImageData.h>
#include <vtkInformation.h>
#include <vtkInformationVector.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkPolyDataAlgorithm.h>
#include <vtkSmartPointer.h>
#include <vtkStreamingDemandDrivenPipeline.h>
#include <vtkStringArray.h>
#include <vtkXMLImageDataReader.h>
#include <vtkXMLImageDataWriter.h>
#include <vtkXMLPolyDataWriter.h>

#include <cstdlib>
#include <exception>
#include <numeric>

#include "core/constants.hpp"
#include "io/files.hpp"

namespace tonks {
namespace {

// VTK would start a thread on each core, only to find the arrays' ranges. Its header for that is no valid
// C++20.
[[maybe_unused]] const int kOneThread = setenv("VTK_SMP_MAX_THREADS", "1", 0);

vtkSmartPointer<vtkDataArray> make_array(const char* name, int components, Precision precision) {
  auto array = vtk::TakeSmartPointer(
      vtkDataArray::CreateDataArray(precision == Precision::float32 ? VTK_FLOAT : VTK_DOUBLE));
  array->SetName(name);
  array->SetNumberOfComponents(components);
  return array;
}

/// An array that reads the caller's memory.
vtkSmartPointer<vtkDataArray> borrow_array(const char* name, int components, RealView values, i64 tuples) {
  auto array = make_array(name, components, values.precision);
  array->SetVoidArray(values.data, tuples * components, 1);
  return array;
}

vtkSmartPointer<vtkDataArray> copy_vectors(const char* name, Precision precision,
                                           const std::vector<ParticleRecord>& particles,
                                           std::array<double, 3> ParticleRecord::*member) {
  auto array = make_array(name, 3, precision);
  array->SetNumberOfTuples(std::ssize(particles));
  const RealView values{array->GetVoidPointer(0), precision};
  for (i64 i = 0; i < std::ssize(particles); ++i) {
    for (int axis = 0; axis < 3; ++axis) values.set(3 * i + axis, (particles[i].*member)[axis]);
  }
  return array;
}

void name_axes(vtkImageData* image, const std::vector<const char*>& axes) {
  const vtkNew<vtkStringArray> names;
  names->SetName("axes");
  for (const char* axis : axes) names->InsertNextValue(axis);
  image->GetFieldData()->AddArray(names);
}

/// f of an energy histogram, such that f·√E integrates to 1 over its bins.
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

/// The counts over their sum and over the size of a bin.
std::vector<double> distribution(std::vector<double> counts, double bin_size) {
  const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
  for (double& count : counts) count = count > 0 ? count / total / bin_size : 0;
  return counts;
}

void stamp(vtkDataSet* data, double time) {
  const auto when = make_array("TimeValue", 1, Precision::float64);
  when->InsertNextTuple1(time);
  data->GetFieldData()->AddArray(when);
}

void fill_cloud(vtkPolyData* cloud, Precision precision, const std::vector<ParticleRecord>& particles) {
  // Positions are always doubles: a float cannot tell them apart in a box far from the origin.
  const vtkNew<vtkPoints> points;
  points->SetData(copy_vectors("position", Precision::float64, particles, &ParticleRecord::position));
  const vtkNew<vtkCellArray> vertices;
  vertices->Use32BitStorage();
  vertices->AllocateExact(std::ssize(particles), std::ssize(particles));
  for (vtkIdType i = 0; i < std::ssize(particles); ++i) vertices->InsertNextCell(1, &i);
  cloud->SetPoints(points);
  cloud->SetVerts(vertices);
  cloud->GetPointData()->SetVectors(
      copy_vectors("velocity", precision, particles, &ParticleRecord::velocity));
}

/// Makes each piece when a writer asks for it.
class PieceSource final : public vtkPolyDataAlgorithm {
 public:
  static PieceSource* New() {
    auto* source = new PieceSource;
    source->InitializeObjectBase();
    source->SetNumberOfInputPorts(0);
    return source;
  }

  std::function<void(vtkPolyData*, int piece)> fill;
  std::exception_ptr fault;  ///< VTK lets none pass

 private:
  int RequestInformation(vtkInformation* /*request*/, vtkInformationVector** /*inputs*/,
                         vtkInformationVector* outputs) override {
    outputs->GetInformationObject(0)->Set(CAN_HANDLE_PIECE_REQUEST(), 1);
    return 1;
  }

  int RequestData(vtkInformation* /*request*/, vtkInformationVector** /*inputs*/,
                  vtkInformationVector* outputs) override try {
    if (fault) return 0;
    fill(vtkPolyData::GetData(outputs),
         outputs->GetInformationObject(0)->Get(vtkStreamingDemandDrivenPipeline::UPDATE_PIECE_NUMBER()));
    return 1;
  } catch (const std::exception&) {
    fault = std::current_exception();
    return 0;
  }
};

/// With an observer VTK prints nothing of an error, which its caller reports once.
void silence(vtkAlgorithm* algorithm) {
  const vtkNew<vtkCallbackCommand> nothing;
  algorithm->AddObserver(vtkCommand::ErrorEvent, nothing);
  algorithm->GetExecutive()->AddObserver(vtkCommand::ErrorEvent, nothing);
}

/// Returns whether it has worked.
bool run_writer(const std::filesystem::path& file, vtkXMLWriter* writer) {
  writer->SetFileName(file.c_str());
  // Raw bytes are many times faster than the default, compressed Base64; 64-bit headers pass 4 GB.
  writer->SetDataModeToAppended();
  writer->EncodeAppendedDataOff();
  writer->SetCompressorTypeToNone();
  writer->SetHeaderTypeToUInt64();
  silence(writer);
  const bool written = writer->Write() != 0 && writer->GetErrorCode() == vtkErrorCode::NoError;
  if (writer->GetErrorCode() == vtkErrorCode::OutOfDiskSpaceError) errno = ENOSPC;
  return written;
}

template <class Writer>
void write(const std::filesystem::path& file, std::optional<double> time, vtkDataSet* data) {
  if (time) stamp(data, *time);
  const vtkNew<Writer> writer;
  writer->SetInputData(data);
  if (!run_writer(file, writer)) throw_file_error("write", file);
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
                  const std::optional<Cycle>& cycle, const std::vector<FieldArray>& arrays) {
  Extent nodes = grid.closed_nodes();
  const auto spacing = [&](int axis) { return grid.spacing(axis < grid.dimensions ? axis : 0); };
  const vtkNew<vtkImageData> image;
  if (cycle) {
    nodes = {{nodes.points[cycle->axis], cycle->phases, 1}};
    // A phase is at the mean time of its steps.
    image->SetOrigin(grid.lower[cycle->axis], 0.5 / cycle->phases - 0.5 / static_cast<double>(cycle->period),
                     0);
    image->SetSpacing(spacing(cycle->axis), 1.0 / cycle->phases, 1);
    name_axes(image, {kAxisNames[cycle->axis], "phase"});
  } else {
    image->SetOrigin(grid.lower.data());
    image->SetSpacing(spacing(0), spacing(1), spacing(2));
  }
  image->SetDimensions(nodes.points.data());
  for (const FieldArray& array : arrays) {
    image->GetPointData()->AddArray(
        borrow_array(array.name.c_str(), array.components, array.values, nodes.count()));
  }
  image->GetPointData()->SetActiveScalars("potential");
  image->GetPointData()->SetActiveVectors("E");
  write<vtkXMLImageDataWriter>(file, time, image);
}

void write_particles(const std::filesystem::path& file, double time, Precision precision,
                     const ParticleSample& sample) {
  const vtkNew<PieceSource> source;
  source->fill = [&](vtkPolyData* cloud, int piece) {
    fill_cloud(cloud, precision, sample.piece(piece));
    stamp(cloud, time);
  };
  silence(source);
  const vtkNew<vtkXMLPolyDataWriter> writer;
  writer->SetInputConnection(source->GetOutputPort());
  writer->SetNumberOfPieces(static_cast<int>(sample.pieces));
  const bool written = run_writer(file, writer);
  if (source->fault) std::rethrow_exception(source->fault);
  if (!written) throw_file_error("write", file);
}

void write_tracks(const std::filesystem::path& file, const std::vector<std::vector<TrackLine>>& tracks) {
  const auto positions = make_array("position", 3, Precision::float64);
  const auto velocities = make_array("velocity", 3, Precision::float64);
  const auto times = make_array("time", 1, Precision::float64);
  const auto particles = make_array("particle", 1, Precision::float64);
  const vtkNew<vtkCellArray> lines;
  for (const std::vector<TrackLine>& pieces : tracks) {
    for (const TrackLine& piece : pieces) {
      // A line has two points or more, so a lone one is there twice.
      const int count = std::max(static_cast<int>(piece.points.size()), 2);
      lines->InsertNextCell(count);
      particles->InsertNextTuple1(static_cast<double>(piece.particle));
      for (std::size_t i = 0; i < piece.points.size(); ++i) {
        lines->InsertCellPoint(positions->InsertNextTuple(piece.points[i].position.data()));
        velocities->InsertNextTuple(piece.points[i].velocity.data());
        times->InsertNextTuple1(piece.times[i]);
      }
      if (piece.points.size() == 1) lines->InsertCellPoint(positions->GetNumberOfTuples() - 1);
    }
  }
  const vtkNew<vtkPoints> points;
  points->SetData(positions);
  const vtkNew<vtkPolyData> data;
  data->SetPoints(points);
  data->SetLines(lines);
  data->GetPointData()->SetScalars(times);
  data->GetPointData()->SetVectors(velocities);
  data->GetCellData()->AddArray(particles);
  write<vtkXMLPolyDataWriter>(file, std::nullopt, data);
}

HistogramAxis as_written(HistogramAxis axis) {
  const double unit = axis.coordinate == Coordinate::energy  ? kElementaryCharge
                      : axis.coordinate == Coordinate::angle ? kPi / 180
                                                             : 1;
  return {axis.coordinate, axis.bins, axis.low / unit, axis.high / unit};
}

void write_histogram(const std::filesystem::path& file, double time, const HistogramOutput& histogram,
                     const std::vector<double>& counts) {
  Index3 edges{1, 1, 1};
  std::array<double, 3> origin{0, 0, 0};
  std::array<double, 3> spacing{1, 1, 1};
  std::vector<const char*> names;
  for (std::size_t i = 0; i < histogram.axes.size(); ++i) {
    const HistogramAxis axis = as_written(histogram.axes[i]);
    edges[i] = axis.bins + 1;
    origin[i] = axis.low;
    spacing[i] = (axis.high - axis.low) / axis.bins;
    names.push_back(kCoordinateNames[static_cast<int>(axis.coordinate)]);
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
  write<vtkXMLImageDataWriter>(file, time, image);
}

}  // namespace tonks

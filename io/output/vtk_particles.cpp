#include "io/output/vtk_particles.hpp"

#include <vtkCellArray.h>
#include <vtkCellData.h>
#include <vtkInformation.h>
#include <vtkInformationVector.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkPolyDataAlgorithm.h>
#include <vtkStreamingDemandDrivenPipeline.h>
#include <vtkXMLPolyDataWriter.h>

#include <exception>

#include "io/output/vtk_writing.hpp"

namespace tonks {
namespace {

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

void fill_cloud(vtkPolyData* cloud, Precision precision, const std::vector<ParticleRecord>& particles) {
  // Positions are always doubles, because a float cannot resolve them in a box far from the origin.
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

void add_weights(vtkPolyData* cloud, double reference, const std::vector<ParticleRecord>& particles) {
  const auto weights = make_array("weight", 1, Precision::float64);
  for (const ParticleRecord& one : particles) weights->InsertNextTuple1(reference * one.weight);
  cloud->GetPointData()->AddArray(weights);
}

/// Produces each piece of the particles when the writer requests it.
class PieceSource final : public vtkPolyDataAlgorithm {
 public:
  static PieceSource* New() {
    auto* source = new PieceSource;
    source->InitializeObjectBase();
    source->SetNumberOfInputPorts(0);
    return source;
  }

  std::function<void(vtkPolyData*, int piece)> fill;
  std::exception_ptr fault;  ///< stored, because an exception must not pass through VTK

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

}  // namespace

void write_particles(const std::filesystem::path& file, double time, Precision precision,
                     const Species& species, const ParticleSample& sample) {
  const vtkNew<PieceSource> source;
  source->fill = [&](vtkPolyData* cloud, int piece) {
    const std::vector<ParticleRecord> particles = sample.piece(piece);
    fill_cloud(cloud, precision, particles);
    if (species.weighted) add_weights(cloud, species.weight, particles);
    stamp(cloud, time);
  };
  silence(source);
  const vtkNew<CheckedWriter<vtkXMLPolyDataWriter>> writer;
  writer->SetInputConnection(source->GetOutputPort());
  writer->SetNumberOfPieces(static_cast<int>(sample.pieces));
  try {
    writer->write(file);
  } catch (const std::runtime_error&) {
    if (!source->fault) throw;
  }
  if (source->fault) std::rethrow_exception(source->fault);
}

void write_tracks(const std::filesystem::path& file, const std::vector<std::vector<TrackLine>>& tracks) {
  const auto positions = make_array("position", 3, Precision::float64);
  const auto velocities = make_array("velocity", 3, Precision::float64);
  const auto times = make_array("time", 1, Precision::float64);
  const auto particles = make_array("particle", 1, Precision::float64);
  const vtkNew<vtkCellArray> lines;
  for (const std::vector<TrackLine>& pieces : tracks) {
    for (const TrackLine& piece : pieces) {
      // A polyline needs at least two points, so a single point is listed twice.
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
  const vtkNew<CheckedWriter<vtkXMLPolyDataWriter>> writer;
  writer->SetInputData(data);
  writer->write(file);
}

}  // namespace tonks

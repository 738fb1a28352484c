#include "io/data/meshes/mesh_library.hpp"

#include <vtkDelaunay2D.h>
#include <vtkDelaunay3D.h>
#include <vtkDoubleArray.h>
#include <vtkImageData.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkProbeFilter.h>
#include <vtkUnstructuredGrid.h>

#include <cmath>

#include "core/base/hash.hpp"
#include "io/data/meshes/stl_surface.hpp"

namespace tonks {
namespace {

/// The points of a structured mesh lie on common circles, on which VTK's triangulation fails. So each point
/// is moved by a tiny pseudo-random distance.
vtkSmartPointer<vtkPolyData> point_cloud(const std::vector<MeshPoint>& points, const MeshPoint& size) {
  const vtkNew<vtkPoints> own;
  own->SetDataTypeToDouble();
  u64 word = 0;
  for (MeshPoint point : points) {
    for (int axis = 0; axis < 3; ++axis)
      point[axis] += 1e-7 * size[axis] * (static_cast<double>(word = mix(word)) * 0x1p-64 - 0.5);
    own->InsertNextPoint(point.data());
  }
  auto cloud = vtkSmartPointer<vtkPolyData>::New();
  cloud->SetPoints(own);
  return cloud;
}

template <class Delaunay>
vtkSmartPointer<vtkDataSet> triangulate(vtkPolyData* cloud) {
  const vtkNew<Delaunay> filter;
  filter->SetInputData(cloud);
  filter->SetTolerance(1e-9);
  filter->SetOffset(100);  // the distance of the starting simplex; a small one cuts notches into the hull
  filter->Update();
  return filter->GetOutput();
}

class VtkMeshLibrary final : public MeshLibrary {
 public:
  [[nodiscard]] std::shared_ptr<ClosedSurface> read_stl(const std::filesystem::path& file) const override {
    return read_stl_surface(file);
  }

  [[nodiscard]] std::vector<std::vector<double>> resample(const std::vector<MeshPoint>& points,
                                                          const std::vector<std::vector<double>>& columns,
                                                          const std::array<int, 3>& counts,
                                                          const MeshPoint& size) const override {
    const vtkSmartPointer<vtkPolyData> cloud = point_cloud(points, size);
    const vtkNew<vtkDoubleArray> given;
    given->SetName("values");
    given->SetNumberOfComponents(static_cast<int>(columns.size()));
    given->SetNumberOfTuples(cloud->GetNumberOfPoints());
    for (int k = 0; k < std::ssize(columns); ++k) {
      for (vtkIdType i = 0; i < cloud->GetNumberOfPoints(); ++i)
        given->SetTypedComponent(i, k, columns[k][i]);
    }
    cloud->GetPointData()->AddArray(given);

    const vtkNew<vtkImageData> lattice;
    lattice->SetDimensions(counts.data());
    lattice->SetSpacing(size[0] / (counts[0] - 1), size[1] / (counts[1] - 1),
                        counts[2] > 1 ? size[2] / (counts[2] - 1) : 1);
    const vtkNew<vtkProbeFilter> probe;
    probe->SetInputData(lattice);
    probe->SetSourceData(counts[2] > 1 ? triangulate<vtkDelaunay3D>(cloud)
                                       : triangulate<vtkDelaunay2D>(cloud));
    probe->Update();

    vtkDataArray* values = probe->GetOutput()->GetPointData()->GetArray("values");
    vtkDataArray* valid = probe->GetOutput()->GetPointData()->GetArray(probe->GetValidPointMaskArrayName());
    std::vector<std::vector<double>> results(columns.size(),
                                             std::vector<double>(lattice->GetNumberOfPoints(), NAN));
    for (vtkIdType i = 0; values != nullptr && valid != nullptr && i < lattice->GetNumberOfPoints(); ++i) {
      for (int k = 0; k < std::ssize(columns) && valid->GetComponent(i, 0) != 0; ++k)
        results[k][i] = values->GetComponent(i, k);
    }
    return results;
  }
};

}  // namespace
}  // namespace tonks

const tonks::MeshLibrary* tonks_mesh_library() {
  vtkObject::GlobalWarningDisplayOff();
  static const tonks::VtkMeshLibrary kLibrary;
  return &kLibrary;
}

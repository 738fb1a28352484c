#include "io/data/meshes/mesh_library.hpp"

#include <vtkDelaunay2D.h>
#include <vtkDelaunay3D.h>
#include <vtkIdList.h>
#include <vtkNew.h>
#include <vtkPolyData.h>
#include <vtkUnstructuredGrid.h>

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
std::vector<i64> corners_of(vtkPolyData* cloud) {
  const vtkNew<Delaunay> filter;
  filter->SetInputData(cloud);
  filter->SetTolerance(1e-9);
  filter->SetOffset(100);  // the distance of the starting simplex; a small one cuts notches into the hull
  filter->Update();
  std::vector<i64> corners;
  const vtkNew<vtkIdList> cell;
  for (vtkIdType i = 0; i < filter->GetOutput()->GetNumberOfCells(); ++i) {
    filter->GetOutput()->GetCellPoints(i, cell);
    corners.insert(corners.end(), cell->begin(), cell->end());
  }
  return corners;
}

class VtkMeshLibrary final : public MeshLibrary {
 public:
  [[nodiscard]] std::shared_ptr<ClosedSurface> read_stl(const std::filesystem::path& file) const override {
    return read_stl_surface(file);
  }

  [[nodiscard]] std::vector<i64> triangulate(const std::vector<MeshPoint>& points,
                                             const MeshPoint& size) const override {
    const vtkSmartPointer<vtkPolyData> cloud = point_cloud(points, size);
    return size[2] > 0 ? corners_of<vtkDelaunay3D>(cloud) : corners_of<vtkDelaunay2D>(cloud);
  }
};

}  // namespace
}  // namespace tonks

const tonks::MeshLibrary* tonks_mesh_library() {
  vtkObject::GlobalWarningDisplayOff();
  static const tonks::VtkMeshLibrary kLibrary;
  return &kLibrary;
}

#include "io/data/meshes/stl_surface.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <vtkBoundingBox.h>
#include <vtkCellArray.h>
#include <vtkImplicitPolyDataDistance.h>
#include <vtkMath.h>
#include <vtkNew.h>
#include <vtkPolyData.h>
#include <vtkPolyDataNormals.h>
#include <vtkSTLReader.h>
#include <vtkStaticCleanPolyData.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <unordered_map>

#include "io/text/value_error.hpp"

namespace tonks {
namespace {

using Triangle = std::array<vtkIdType, 3>;

MeshPoint vertex(vtkPoints* points, vtkIdType index) {
  MeshPoint point;
  points->GetPoint(index, point.data());
  return point;
}

/// Leaves out the triangles that have one vertex twice.
std::vector<Triangle> triangles_of(vtkPolyData* mesh) {
  std::vector<Triangle> triangles;
  vtkIdType count = 0;
  const vtkIdType* ids = nullptr;
  vtkCellArray* cells = mesh->GetPolys();
  for (cells->InitTraversal(); cells->GetNextCell(count, ids) != 0;) {
    if (count == 3 && ids[0] != ids[1] && ids[1] != ids[2] && ids[2] != ids[0])
      triangles.push_back({ids[0], ids[1], ids[2]});
  }
  return triangles;
}

/// Each edge of a closed surface belongs to two triangles.
void require_closed(vtkPoints* points, const std::vector<Triangle>& triangles) {
  std::vector<std::pair<vtkIdType, vtkIdType>> edges;
  edges.reserve(3 * triangles.size());
  for (const Triangle& triangle : triangles) {
    for (int k = 0; k < 3; ++k) edges.emplace_back(std::minmax(triangle[k], triangle[(k + 1) % 3]));
  }
  std::sort(edges.begin(), edges.end());
  for (auto edge = edges.begin(); edge != edges.end(); edge += 2) {
    const auto shared =
        std::find_if(edge, edges.end(), [&](const auto& other) { return other != *edge; }) - edge;
    if (shared == 2) continue;
    const std::string place = fmt::format(
        "the edge from ({:.6g}) to ({:.6g}), in the coordinates of the file",
        fmt::join(vertex(points, edge->first), ", "), fmt::join(vertex(points, edge->second), ", "));
    throw ValueError(
        shared == 1
            ? fmt::format(
                  "the surface is not closed. It has a hole at {}. Repair the mesh, or export a solid body.",
                  place)
            : fmt::format("{} triangles share {}, so the inside is ambiguous. Unite the bodies that touch "
                          "there, or remove the repeated triangles.",
                          shared, place));
  }
}

/// The connected parts, by union-find.
std::map<vtkIdType, std::vector<Triangle>> shells_of(vtkIdType vertices,
                                                     const std::vector<Triangle>& triangles) {
  std::vector<vtkIdType> parent(vertices);
  std::iota(parent.begin(), parent.end(), 0);
  const auto root = [&](vtkIdType index) {
    while (parent[index] != index) index = parent[index] = parent[parent[index]];
    return index;
  };
  for (const Triangle& triangle : triangles) {
    for (const vtkIdType other : triangle) parent[root(other)] = root(triangle[0]);
  }
  std::map<vtkIdType, std::vector<Triangle>> shells;
  for (const Triangle& triangle : triangles) shells[root(triangle[0])].push_back(triangle);
  return shells;
}

/// Six times the enclosed volume. It is negative if the normals point inwards.
double signed_volume(vtkPoints* points, const std::vector<Triangle>& triangles) {
  const MeshPoint origin = vertex(points, triangles.front()[0]);
  double sum = 0;
  for (const Triangle& triangle : triangles) {
    std::array<MeshPoint, 3> sides;
    for (int k = 0; k < 3; ++k)
      vtkMath::Subtract(vertex(points, triangle[k]).data(), origin.data(), sides[k].data());
    sum += vtkMath::Determinant3x3(sides[0].data(), sides[1].data(), sides[2].data());
  }
  return sum;
}

/// One connected closed surface.
struct Shell {
  vtkNew<vtkImplicitPolyDataDistance> distance;
  vtkBoundingBox box;
  double volume;  ///< with the orientation of the file, which makes it negative for a cavity
  double sign;    ///< makes `distance` negative within the shell

  Shell(vtkPoints* all, const std::vector<Triangle>& triangles) : volume(signed_volume(all, triangles)) {
    const vtkNew<vtkPoints> points;
    const vtkNew<vtkCellArray> cells;
    std::unordered_map<vtkIdType, vtkIdType> own;
    for (Triangle triangle : triangles) {
      for (vtkIdType& index : triangle) {
        const auto [entry, fresh] = own.try_emplace(index, points->GetNumberOfPoints());
        if (fresh) points->InsertNextPoint(vertex(all, index).data());
        index = entry->second;
      }
      cells->InsertNextCell(3, triangle.data());
    }
    const vtkNew<vtkPolyData> mesh;
    mesh->SetPoints(points);
    mesh->SetPolys(cells);
    box.SetBounds(mesh->GetBounds());
    const vtkNew<vtkPolyDataNormals> oriented;  // gives all triangles the orientation of the first
    oriented->SetInputData(mesh);
    oriented->SplittingOff();
    oriented->ComputeCellNormalsOn();
    oriented->ComputePointNormalsOff();
    oriented->Update();
    sign = signed_volume(points, triangles_of(oriented->GetOutput())) < 0 ? -1 : 1;
    distance->SetTolerance(1e-7);
    distance->SetInput(oriented->GetOutput());
  }

  [[nodiscard]] double signed_distance(MeshPoint point) const {
    double outside = 0;
    for (int axis = 0; axis < 3; ++axis)
      outside =
          std::max({outside, box.GetMinPoint()[axis] - point[axis], point[axis] - box.GetMaxPoint()[axis]});
    return outside > 1e-5 * box.GetMaxLength() ? outside : sign * distance->EvaluateFunction(point.data());
  }
};

/// A point is inside if more bodies than cavities enclose it. So the bodies of an assembly may overlap.
class StlSurface final : public ClosedSurface {
 public:
  StlSurface(vtkPoints* points, const std::vector<Triangle>& triangles) {
    vtkBoundingBox box;
    for (const auto& entry : shells_of(points->GetNumberOfPoints(), triangles)) {
      const Shell& shell = *shells_.emplace_back(std::make_unique<Shell>(points, entry.second));
      if (std::abs(shell.volume) > std::abs(largest_volume_)) largest_volume_ = shell.volume;
      box.AddBox(shell.box);
    }
    box.GetMinPoint(low.data());
    box.GetMaxPoint(high.data());
  }

  double signed_distance(const MeshPoint& point) override {
    double nearest = std::numeric_limits<double>::infinity();
    int bodies = 0;
    for (const auto& shell : shells_) {
      const double distance = shell->signed_distance(point);
      nearest = std::min(nearest, std::abs(distance));
      if (distance < 0) bodies += (shell->volume < 0) == (largest_volume_ < 0) ? 1 : -1;
    }
    return bodies != 0 ? -nearest : nearest;
  }

 private:
  std::vector<std::unique_ptr<Shell>> shells_;
  double largest_volume_ = 0;  ///< this shell is a body, even if the whole file is inside out
};

}  // namespace

std::shared_ptr<ClosedSurface> read_stl_surface(const std::filesystem::path& file) {
  const vtkNew<vtkSTLReader> reader;
  reader->SetFileName(file.c_str());
  reader->MergingOff();
  reader->Update();
  vtkPolyData* raw = reader->GetOutput();
  const auto is_finite = [&](vtkIdType i) {
    const MeshPoint point = vertex(raw->GetPoints(), i);
    return std::isfinite(point[0] + point[1] + point[2]);
  };
  vtkIdType finite = 0;
  while (finite < raw->GetNumberOfPoints() && is_finite(finite)) ++finite;
  std::vector<Triangle> triangles;
  // STL repeats each vertex for each triangle, and the copies may differ by a rounding error.
  const vtkNew<vtkStaticCleanPolyData> merged;
  if (finite > 0 && finite == raw->GetNumberOfPoints()) {
    merged->SetInputData(raw);
    merged->SetTolerance(1e-9);
    merged->Update();
    triangles = triangles_of(merged->GetOutput());
  }
  if (triangles.empty())
    throw ValueError(
        "this is not an STL file, or it is damaged. Export the part as STL, in binary or as plain ASCII "
        "text.");
  require_closed(merged->GetOutput()->GetPoints(), triangles);
  return std::make_shared<StlSurface>(merged->GetOutput()->GetPoints(), triangles);
}

}  // namespace tonks

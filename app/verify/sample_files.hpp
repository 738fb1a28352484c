// Data files in the forms that other programs export, for the cases and the tests that read them.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

namespace tonks {

using Vertex = std::array<double, 3>;
using Triangles = std::vector<std::array<Vertex, 3>>;

/// A sphere with its vertices on `bands` + 1 circles of latitude. The normals point outwards.
Triangles sphere_triangles(double radius, int bands);
Triangles box_triangles(const Vertex& low, const Vertex& high);

std::string binary_stl(const Triangles& triangles);
std::string ascii_stl(const Triangles& triangles);

/// A map of an axisymmetric field, as COMSOL exports it. The points are in mm, and so are the arguments of
/// `field`, which returns Br and Bz in T.
std::string comsol_map(const std::vector<std::array<double, 2>>& points,
                       const std::function<std::array<double, 2>(double r, double z)>& field);

}  // namespace tonks

#include "app/verify/sample_files.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "core/base/constants.hpp"
#include "core/base/portable.hpp"

namespace tonks {

Triangles sphere_triangles(double radius, int bands) {
  const auto at = [&](int band, int sector) -> Vertex {
    const double polar = kPi * band / bands;
    const double azimuth = kPi * sector / bands;
    return {radius * std::sin(polar) * std::cos(azimuth), radius * std::sin(polar) * std::sin(azimuth),
            radius * std::cos(polar)};
  };
  Triangles triangles;
  for (int band = 0; band < bands; ++band) {
    for (int sector = 0; sector < 2 * bands; ++sector) {
      if (band + 1 < bands)
        triangles.push_back({at(band, sector), at(band + 1, sector), at(band + 1, sector + 1)});
      if (band > 0) triangles.push_back({at(band, sector), at(band + 1, sector + 1), at(band, sector + 1)});
    }
  }
  return triangles;
}

Triangles box_triangles(const Vertex& low, const Vertex& high) {
  Triangles triangles;
  for (int face = 0; face < 6; ++face) {
    const auto corner = [&](bool first, bool second) {
      Vertex point = low;
      const int axis = face / 2;
      if (face % 2 == 0) std::swap(first, second);
      if (face % 2 == 1) point[axis] = high[axis];
      if (first) point[(axis + 1) % 3] = high[(axis + 1) % 3];
      if (second) point[(axis + 2) % 3] = high[(axis + 2) % 3];
      return point;
    };
    triangles.push_back({corner(false, false), corner(true, false), corner(true, true)});
    triangles.push_back({corner(false, false), corner(true, true), corner(false, true)});
  }
  return triangles;
}

std::string binary_stl(const Triangles& triangles) {
  std::string bytes = fmt::format("{:80}", "solid part");
  const auto append = [&](auto value) { bytes.append(reinterpret_cast<const char*>(&value), sizeof value); };
  append(static_cast<u32>(triangles.size()));
  for (const auto& triangle : triangles) {
    bytes.append(12, '\0');
    for (int k = 0; k < 9; ++k) append(static_cast<float>(triangle[k / 3][k % 3]));
    bytes.append(2, '\0');
  }
  return bytes;
}

std::string ascii_stl(const Triangles& triangles) {
  std::string text = "solid part\n";
  for (const auto& triangle : triangles) {
    text += "facet normal 0 0 0\nouter loop\n";
    for (const Vertex& corner : triangle) text += fmt::format("vertex {}\n", fmt::join(corner, " "));
    text += "endloop\nendfacet\n";
  }
  return text + "endsolid part\n";
}

std::string comsol_map(const std::vector<std::array<double, 2>>& points,
                       const std::function<std::array<double, 2>(double, double)>& field) {
  std::string text = fmt::format(
      "% Dimension:          2\n% Nodes:              {}\n% Expressions:        2\n"
      "% Length unit:        mm\n% r                       z                        mf.Br (T)                "
      "mf.Bz (T)\n",
      points.size());
  for (const auto& [r, z] : points)
    text += fmt::format("{:<25} {:<24} {:<24}\n", r, z, fmt::join(field(r, z), " "));
  return text;
}

}  // namespace tonks

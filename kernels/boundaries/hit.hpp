// Finds where the straight path of a particle first meets a wall or an object. Positions are in cells.
#pragma once

#include "core/grid/level_set.hpp"
#include "core/physics/radial_drift.hpp"

namespace tonks {

struct Hit {
  int surface = -1;
  Point point{};
  Vec3<double> normal{};
};

/// Finds the first object on the first `most` of a path, and writes it to `hit`. Returns the fraction of the
/// path before the hit, or `most` if there is no hit.
TONKS_HOST_DEVICE double first_object(const LevelSetView& shapes, const Point& point,
                                      const Vec3<double>& path, double most, Hit& hit) {
  const double part = shapes.level_set != nullptr ? shapes.free_fraction(point, path, most) : 2;
  if (part > most) return most;
  // A point just inside the object identifies the object.
  const Point at = multiply_add(part, path, point);
  hit = {shapes.surface_at(multiply_add(1e-6, path, at)), at, shapes.normal(at)};
  const Vec3<double> way = make_vec<3>([&](int axis) { return path[axis] * shapes.grid.spacing(axis); });
  if (dot(hit.normal, way) >= 0) hit.normal = (-1 / std::sqrt(dot(way, way))) * way;
  return part;
}

/// Finds the first surface on a path in a Cartesian grid, and writes it to `hit`. Returns the fraction of the
/// path before the hit, or 1 if there is no hit. `walls` has the surface index of each side.
TONKS_HOST_DEVICE double first_hit(const LevelSetView& shapes, const std::array<int, 6>& walls,
                                   const Point& point, const Vec3<double>& path, Hit& hit) {
  const Grid& grid = shapes.grid;
  double first = 1;
  for_axes(grid.dimensions, [&](int axis) {
    if (!grid.bounded[axis] || path[axis] == 0) return;
    const int high = path[axis] > 0 ? 1 : 0;
    const double part = (high * grid.cells[axis] - point[axis]) / path[axis];
    if (part >= first) return;
    first = part;
    hit = {walls[2 * axis + high]};
    hit.normal[axis] = 1 - 2 * high;
  });
  return first_object(shapes, point, path, first, hit);
}

/// A flight on a round grid, up to the first surface.
struct RoundFlight {
  Hit hit;          ///< its point is the end of the flight, also if there is no surface
  Vec3<double> u;   ///< in the directions of that point
  double part = 0;  ///< of the path
};

/// A straight line in space is a hyperbola in the r–z plane:
///   r(s)² = r² + 2·r·d·s + (d² + t²)·s²,
/// with the radial part d and the tangential part t of the path. Its crossings with the walls are exact. For
/// the objects, the hyperbola is replaced by chords, which stay within about 0.01 cells of it.
class RoundPath {
 public:
  /// The path is `per_u` times u, in radial cells.
  TONKS_HOST_DEVICE RoundPath(const LevelSetView& shapes, const std::array<int, 6>& walls, double per_u)
      : shapes_(shapes),
        walls_(walls),
        per_u_(per_u),
        inner_(shapes.grid.lower[0] / shapes.grid.spacing(0)),
        spherical_(shapes.grid.geometry == Geometry::spherical ? 1 : 0),
        z_per_r_(shapes.grid.dimensions > 1 ? shapes.grid.spacing(0) / shapes.grid.spacing(1) : 0) {}

  [[nodiscard]] TONKS_OUT_OF_LINE RoundFlight fly(Point point, Vec3<double> u) const {
    RoundFlight flight{{-1, point, {{0, 0, 0}}}, u, 0};
    while (flight.hit.surface < 0 && flight.part < 1) fly_chord(flight);
    return flight;
  }

 private:
  static constexpr double kShortestChord = 1.0 / 64;

  TONKS_HOST_DEVICE void fly_chord(RoundFlight& flight) const {
    const Point start = flight.hit.point;
    const double r = inner_ + start[0];
    const Vec3<double> path = per_u_ * flight.u;
    const double across = spherical_ * path[1] * path[1] + path[2] * path[2];
    const double square = path[0] * path[0] + across;
    double length = 1 - flight.part;
    if (shapes_.level_set != nullptr) {
      // A chord ends where the path is closest to the axis, so that r is monotonic along it.
      if (const double closest = -r * path[0] / square; closest > 1e-9) length = std::min(length, closest);
      if (across > 0)
        length = std::min(length, std::max(std::sqrt(0.08 * r / across), double{kShortestChord}));
    }
    Hit hit;
    length = first_wall(start, path, square, length, hit);
    const Vec3<double> chord{
        {RadialDrift<double>(r, length * path, spherical_).shift, length * path[1] * z_per_r_, 0}};
    const double before = first_object(shapes_, start, chord, 1, hit);
    length *= before;
    hit.point = into_box(shapes_.grid, multiply_add(before, chord, start));
    flight.u = RadialDrift<double>(r, length * path, spherical_).rotated(flight.u);
    // A chord can touch an object that the true path leaves.
    if (before < 1 && dot(hit.normal, flight.u) >= 0)
      hit.normal = (-1 / std::sqrt(dot(flight.u, flight.u))) * flight.u;
    flight.part = length == 1 - flight.part ? 1 : flight.part + length;
    flight.hit = hit;
  }

  /// Returns the fraction of the path before the first wall, or `most` if it is larger.
  TONKS_HOST_DEVICE double first_wall(const Point& start, const Vec3<double>& path, double square,
                                      double most, Hit& hit) const {
    const Grid& grid = shapes_.grid;
    const auto meets = [&](int axis, int high, double part) {
      if (!(part < most)) return;
      most = std::max(part, 0.0);
      const double normal = 1 - 2 * high;
      hit = {walls_[2 * axis + high], {{0, 0, 0}}, {{axis == 0 ? normal : 0, axis == 1 ? normal : 0, 0}}};
    };
    const double r = inner_ + start[0];
    const double half = r * path[0];
    // r² − R² for the inner and the outer wall.
    const double above = start[0] * (r + inner_);
    const double below = (start[0] - grid.cells[0]) * (r + inner_ + grid.cells[0]);
    if (!grid.has_axis() && half < 0 && half * half > square * above)
      meets(0, 0, above / (std::sqrt(half * half - square * above) - half));
    if (square > 0) meets(0, 1, (std::sqrt(half * half - square * below) - half) / square);
    if (grid.bounded[1] && path[1] != 0) {
      const int high = path[1] > 0 ? 1 : 0;
      meets(1, high, (high * grid.cells[1] - start[1]) / (path[1] * z_per_r_));
    }
    return most;
  }

  const LevelSetView& shapes_;
  const std::array<int, 6>& walls_;
  double per_u_;
  double inner_;  ///< the radius of the lower side, in cells
  double spherical_;
  double z_per_r_;
};

}  // namespace tonks

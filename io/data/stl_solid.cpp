#include "io/data/stl_solid.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <unordered_map>

#include "core/base/hash.hpp"
#include "core/grid/axis_names.hpp"
#include "core/problem/sample_search.hpp"

namespace tonks {
namespace {

/// The surface of the file, after its scale and its shift. Lengths are in m.
struct PlacedSurface {
  std::shared_ptr<ClosedSurface> surface;
  double scale;
  MeshPoint shift;

  [[nodiscard]] double low(int axis) const { return scale * surface->low[axis] + shift[axis]; }
  [[nodiscard]] double high(int axis) const { return scale * surface->high[axis] + shift[axis]; }
  [[nodiscard]] double distance(MeshPoint point) const {
    for (int axis = 0; axis < 3; ++axis) point[axis] = (point[axis] - shift[axis]) / scale;
    return scale * surface->signed_distance(point);
  }
};

/// Decides whether a point is inside, with few evaluations of the signed distance, which is slow. A point is
/// on the same side as a nearby point of a coarse lattice, if the surface is farther from that point.
class InsideTest {
 public:
  InsideTest(PlacedSurface part, const Grid& grid) : part_(std::move(part)), grid_(grid) {
    // STL has single precision. A face that is meant to lie on a node or on a wall must include it.
    for (int axis = 0; axis < 3; ++axis)
      tolerance_ = std::max({tolerance_, 0x1p-22 * part_.scale * std::abs(part_.surface->low[axis]),
                             0x1p-22 * part_.scale * std::abs(part_.surface->high[axis])});
    tolerance_ = std::min(tolerance_, 1e-3 * grid.smallest_spacing());
  }

  bool operator()(const SpacetimePoint& where) {
    for (int level = kFineBits + 6;; level = level > kFineBits ? level - 2 : 0) {
      Site site{};
      double square = 0;
      for (int axis = 0; axis < grid_.dimensions; ++axis) {
        const double fine = std::ldexp(grid_.in_cells(axis, where[axis]), kFineBits);
        site[axis] = std::llround(std::ldexp(fine, -level)) * (i64{1} << level);
        square += std::pow(coordinate(site, axis) - where[axis], 2);
      }
      const double distance = distance_at(site);
      if (level == 0 || distance * distance > square) return distance <= 0;
    }
  }

 private:
  /// The surface is located to 2^−kFineBits cells.
  static constexpr int kFineBits = 14;
  using Site = std::array<i64, 3>;
  struct SiteHash {
    std::size_t operator()(const Site& site) const { return mix(mix(mix(site[0]) + site[1]) + site[2]); }
  };

  [[nodiscard]] double coordinate(const Site& site, int axis) const {
    return grid_.lower[axis] + std::ldexp(static_cast<double>(site[axis]), -kFineBits) * grid_.spacing(axis);
  }

  double distance_at(const Site& site) {
    const auto [entry, fresh] = distances_.try_emplace(site);
    if (!fresh) return entry->second;
    MeshPoint point{};
    for (int axis = 0; axis < grid_.dimensions; ++axis)
      point[grid_.file_component(axis)] = coordinate(site, axis);
    return entry->second = part_.distance(point) - tolerance_;
  }

  PlacedSurface part_;
  Grid grid_;
  double tolerance_ = 0;
  std::unordered_map<Site, double, SiteHash> distances_;
};

std::string hint_of(const PlacedSurface& placed, const Grid& grid) {
  std::string part;
  std::string box;
  for (int axis = 0; axis < 3; ++axis) {
    const int own = grid.file_component(axis);
    part +=
        fmt::format("{} = {:.4g} to {:.4g} m, ", kCartesianAxes[axis], placed.low(axis), placed.high(axis));
    box += fmt::format("{}{} = {:.4g}", axis > 0 ? ", " : "", kCartesianAxes[axis], grid.coordinate(own, 0));
    if (own < grid.dimensions) box += fmt::format(" to {:.4g} m", grid.coordinate(own, 1));
  }
  return fmt::format(
      "The part has {}and the box has {}. STL has no unit: if the file is in millimetres, set scale = \"1 "
      "mm\". Also check 'shift'.",
      part, box);
}

/// A place where the part differs from its section, if that is revolved about z. Differences of less than
/// half a cell do not count.
std::optional<MeshPoint> find_asymmetry(const PlacedSurface& part, const Grid& grid) {
  const double low = std::max(part.low(2), grid.coordinate(1, 0));
  const double high = std::min(part.high(2), grid.coordinate(1, 1));
  for (int sample = 1; sample <= 300 && low < high; ++sample) {
    const double r = grid.coordinate(0, kronecker_fraction(sample, 0));
    const double z = std::lerp(low, high, kronecker_fraction(sample, 1));
    const double angle = 2 * kPi * kronecker_fraction(sample, 2);
    const MeshPoint turned{r * std::cos(angle), r * std::sin(angle), z};
    const double own = part.distance({r, 0, z});
    const double other = part.distance(turned);
    if ((own > 0) != (other > 0) && std::abs(own - other) > grid.spacing(0) / 2) return turned;
  }
  return std::nullopt;
}

std::string warning_of(const PlacedSurface& part, const Grid& grid) {
  double smallest = std::numeric_limits<double>::infinity();
  for (int axis = 0; axis < 3; ++axis) smallest = std::min(smallest, part.high(axis) - part.low(axis));
  if (smallest > 20 * grid.longest_side())
    return "the part is far larger than the box. " + hint_of(part, grid);
  const auto place = grid.is_round() && grid.dimensions == 2 ? find_asymmetry(part, grid) : std::nullopt;
  if (!place) return "";
  return fmt::format(
      "the part is not round about the z axis, for example at ({:.4g}) m. Tonks revolves its section at y = "
      "0, x > 0. Check 'shift', and export the part with its axis along z.",
      fmt::join(*place, ", "));
}

}  // namespace

Solid read_solid(const std::filesystem::path& file, const Grid& grid, double scale, const MeshPoint& shift) {
  const PlacedSurface part{mesh_library().read_stl(file), scale, shift};
  const auto test = std::make_shared<InsideTest>(part, grid);
  return {[test](const SpacetimePoint& where) { return (*test)(where); }, hint_of(part, grid),
          warning_of(part, grid)};
}

}  // namespace tonks

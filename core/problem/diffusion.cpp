#include "core/problem/diffusion.hpp"

#include "core/grid/embedded_boundary.hpp"
#include "core/grid/metric.hpp"
#include "core/grid/object_shapes.hpp"

namespace tonks {
namespace {

/// The largest product of a decay rate and a step. The error of the rate is at most half of this product.
constexpr double kLargestDecay = 0.008;
/// An update is divided into at most this many steps for the sake of accuracy.
constexpr int kMostSteps = 32;

/// The control volumes of the nodes outside the objects. They extend to the surfaces.
class OpenVolumes {
 public:
  OpenVolumes(const Problem& problem, const Gas& gas) : problem_(problem), gas_(gas), grid_(problem.grid) {
    grid_.shape = 1;
  }

  [[nodiscard]] bool is_open(const Index3& node) const {
    return !problem_.embedded_boundary || problem_.embedded_boundary->owner[index(node)] == 0;
  }

  [[nodiscard]] double volume(const Index3& node) const {
    return metric().cell_volume() * metric().volume_fraction(node) * stretch(node, -1);
  }

  /// The area of the face between two open nodes, divided by their distance.
  [[nodiscard]] double area_per_length(const Index3& node, const Index3& upper, int axis) const {
    return face_area(node, axis) * (stretch(node, axis) + stretch(upper, axis)) / (2 * grid_.spacing(axis));
  }

  /// The conductance from an open node through the surface that is next to it in one direction, or 0.
  [[nodiscard]] double surface_conductance(const Index3& node, int axis, int way) const {
    const std::optional<Index3> next = shifted(grid_, node, axis, way);
    if (next && is_open(*next)) return 0;
    const double gap = next ? gap_to(node, *next) : 0;
    Point place = point_of(node);
    place[axis] += way * gap;
    const double area =
        metric().reference_area(node, axis) * (axis == 0          ? metric().jacobian(place[0])
                                               : grid_.is_round() ? metric().node_jacobian(node[0])
                                                                  : 1);
    int surface = 0;
    double cosine = 1;
    if (next) {
      const EmbeddedBoundary& objects = *problem_.embedded_boundary;
      surface = (objects.skin[index(*next)] != 0 ? objects.skin : objects.owner)[index(*next)] - 1;
      cosine =
          std::abs(objects.view(grid_).normal(multiply_add(-1e-6, point_of(node), (1 + 1e-6) * place))[axis]);
    } else {
      while (problem_.surfaces[surface].side != 2 * axis + (way + 1) / 2) ++surface;
    }
    const double loss = gas_.evolution->wall_loss[surface];
    const double temperature = std::max(gas_.temperature(spacetime_point(grid_, place, 0)), 0.0);
    const double speed = cosine * std::sqrt(2 * temperature / (kPi * gas_.mass)) * loss / (2 - loss);
    return area * speed / (1 + speed * gap * grid_.spacing(axis) / gas_.evolution->diffusion);
  }

 private:
  [[nodiscard]] Metric metric() const { return Metric(grid_); }
  [[nodiscard]] int index(const Index3& node) const { return grid_.nodes().index(node); }
  [[nodiscard]] double face_area(const Index3& node, int axis) const {
    return metric().area_fraction(node, axis) * metric().cell_volume() / grid_.spacing(axis);
  }

  /// The distance in cells from an open node to the surface, on the edge to a node inside an object.
  [[nodiscard]] double gap_to(const Index3& node, const Index3& inside) const {
    const std::vector<float>& level_set = problem_.embedded_boundary->level_set;
    const double height = std::max<double>(level_set[index(node)], 1e-9);
    return height / (height - std::min<double>(level_set[index(inside)], 0));
  }

  /// The factor by which the objects change the size of a control volume, along all axes except `ignored`.
  [[nodiscard]] double stretch(const Index3& node, int ignored) const {
    double product = 1;
    for (int axis = 0; axis < grid_.dimensions && problem_.embedded_boundary; ++axis) {
      double usual = 0;
      double length = 0;
      for (const int way : {-1, 1}) {
        const std::optional<Index3> next = shifted(grid_, node, axis, way);
        usual += next ? 0.5 : 0;
        length += !next ? 0 : is_open(*next) ? 0.5 : gap_to(node, *next);
      }
      if (axis != ignored) product *= std::max(length / usual, 0.25);
    }
    return product;
  }

  const Problem& problem_;
  const Gas& gas_;
  Grid grid_;
};

/// An estimate of the rate at which a smooth profile decays, without the acceleration, in 1/s.
double relaxation_rate(const Problem& problem, int gas) {
  const GasEvolution& evolution = *problem.gases[gas].evolution;
  double rate = evolution.lifetime > 0 ? 1 / evolution.lifetime : 0;
  for (int axis = 0; axis < problem.grid.dimensions; ++axis)
    rate += evolution.diffusion * std::pow(2 * kPi / problem.grid.size[axis], 2);
  return rate;
}

/// The rate at which the reactions with other gases consume an atom, without the acceleration, in 1/s.
double consumption_rate(const Problem& problem, int gas, const std::vector<double>& peaks) {
  double rate = 0;
  for (const Reaction& reaction : problem.reactions) {
    for (const int k : {0, 1}) {
      if (reaction.reactants[k] == Substance{true, gas} && reaction.reactants[1 - k].is_gas)
        rate += reaction.rate * peaks[reaction.reactants[1 - k].index];
    }
  }
  return rate;
}

}  // namespace

DiffusionOperator::DiffusionOperator(const Problem& problem, const Gas& gas)
    : volume(problem.grid.nodes().count()),
      inverse_capacity(volume.size()),
      loss(volume.size()),
      conductance(problem.grid.dimensions * volume.size()) {
  const Grid& grid = problem.grid;
  const Extent nodes = grid.nodes();
  const double diffusion = gas.evolution->diffusion;
  const double decay = gas.evolution->lifetime > 0 ? 1 / gas.evolution->lifetime : 0;
  const OpenVolumes volumes(problem, gas);
  double interior = 0;
  for (int axis = 0; axis < grid.dimensions; ++axis)
    interior += 4 * diffusion / std::pow(grid.spacing(axis), 2);
  for (int i = 0; i < nodes.count(); ++i) {
    const Index3 node = nodes.point(i);
    if (!volumes.is_open(node)) continue;
    double edges = 0;
    for (int side = 0; side < 2 * grid.dimensions && diffusion > 0; ++side) {
      const int axis = side / 2;
      const int way = side % 2 * 2 - 1;
      loss[i] += volumes.surface_conductance(node, axis, way);
      const std::optional<Index3> next = shifted(grid, node, axis, way);
      if (!next || !volumes.is_open(*next)) continue;
      const double own = diffusion * (way > 0 ? volumes.area_per_length(node, *next, axis)
                                              : volumes.area_per_length(*next, node, axis));
      if (way > 0) conductance[axis * nodes.count() + i] = own;
      edges += own;
    }
    volume[i] = volumes.volume(node);
    inverse_capacity[i] = 1 / std::max(volume[i], loss[i] > 0 ? loss[i] / interior : 0);
    loss[i] += decay * volume[i];
    fastest_decay =
        std::max(fastest_decay, (2 * edges + loss[i]) * inverse_capacity[i]);  // Gershgorin's bound
  }
}

double reaction_parts(const Problem& problem, const std::vector<double>& peaks) {
  double decay = 0;
  for (int i = 0; i < std::ssize(problem.gases); ++i) {
    if (const std::optional<GasEvolution>& evolution = problem.gases[i].evolution)
      decay = std::max(decay, evolution->acceleration * consumption_rate(problem, i, peaks) *
                                  problem.time_at(problem.gas_interval));
  }
  return std::ceil(std::max(std::clamp<double>(decay / kLargestDecay, 1, kMostSteps), 4 * decay));
}

DiffusionSteps diffusion_steps(const Problem& problem, int gas, double fastest_decay, int parts) {
  const double duration =
      problem.gases[gas].evolution->acceleration * problem.time_at(problem.gas_interval) / parts;
  const double count = std::clamp<double>(std::ceil(relaxation_rate(problem, gas) * duration / kLargestDecay),
                                          1, std::max(kMostSteps / parts, 1));
  // s stages are stable if the step times the eigenvalue is at most s·(s + 1). The margin damps the shortest
  // waves. Fast reactions add up to 0.5.
  const double needed = std::min(1.2 * fastest_decay * duration / count + (parts > 1 ? 0.5 : 0), 1e30);
  return {static_cast<int>(count), std::max<i64>(std::llround(std::ceil(std::sqrt(0.25 + needed) - 0.5)), 1),
          duration / count};
}

i64 gas_interval_of(const Problem& problem) {
  // The peak of a formula of the time depends on the length of the run, and the interval must not.
  std::vector<double> peaks;
  for (const Gas& gas : problem.gases) peaks.push_back(gas.density.uses(kTime) ? 0 : gas.peak_density);
  auto steps = static_cast<double>(kLongestGasInterval);
  for (int i = 0; i < std::ssize(problem.gases); ++i) {
    const std::optional<GasEvolution>& evolution = problem.gases[i].evolution;
    if (!evolution) continue;
    // The transient of an accelerated gas is not physical, so it need not be as accurate.
    const double rate = (relaxation_rate(problem, i) + consumption_rate(problem, i, peaks)) *
                        std::max(evolution->acceleration / kMostSteps, 1.0);
    steps = std::min(steps, kLargestDecay / (rate * problem.time_step));
  }
  return std::max<i64>(static_cast<i64>(steps), 1);
}

}  // namespace tonks

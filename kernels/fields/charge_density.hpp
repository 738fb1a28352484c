#pragma once

#include <limits>
#include <vector>

#include "core/grid/metric.hpp"
#include "core/physics/poisson.hpp"
#include "kernels/boundaries/particle_boundaries.hpp"

namespace tonks {

/// The contribution of one species to the charge density.
struct ChargeSource {
  u64* charges;         ///< the fixed-point charge on Grid::mesh
  u64* surface_charge;  ///< signed, on the distinct nodes of dielectrics; may be null
  double per_count;
  u64* unstable = nullptr;                              ///< Population::unstable
  i64 unstable_from = std::numeric_limits<i64>::max();  ///< the fixed-point charge at which ωp·dt = 2
  int unit_bits = 0;  ///< a particle of Species::weight has the charge 2^unit_bits

  TONKS_HOST_DEVICE void count_unstable(i64 node, int row) const {
    if (static_cast<i64>(charges[node]) >= unstable_from)
      atomic_add(unstable[row], charges[node] >> unit_bits);
  }
  /// For a node of a round grid, which has the fraction `volume` of the reference cell.
  TONKS_HOST_DEVICE void count_unstable(i64 node, int row, double volume) const {
    if (unstable_from < std::numeric_limits<i64>::max() &&
        static_cast<double>(static_cast<i64>(charges[node])) >= volume * static_cast<double>(unstable_from))
      atomic_add(unstable[row], charges[node] >> unit_bits);
  }
};

/// The member `surface_charge` of the result is null.
ChargeSource charge_source_of(const Population& population);

/// The net charge density. The contributions of the species nearly cancel, so they are added in double
/// precision.
struct ChargeView {
  Grid grid;
  Extent mesh;
  const ChargeSource* sources;
  int count;
  double background;
  const float* level_set;  ///< null without objects
  /// The surface charge of t = 0, and that which does not fit the integers of the species; null without
  /// dielectrics.
  const double* carried = nullptr;
  /// The index in ChargeSource::unstable at which the dense nodes are counted, or −1.
  int unstable_row = -1;

  TONKS_HOST_DEVICE double operator()(const Index3& node, i64 index, i64 frame = 0) const {
    const i64 at = mesh.index(node) + frame * mesh.count();
    double charge = carried != nullptr ? carried[index] : 0;
    for (int i = 0; i < count; ++i) {
      const ChargeSource& source = sources[i];
      if (unstable_row >= 0)
        grid.is_round() ? source.count_unstable(at, unstable_row, Metric(grid).node_jacobian(node[0]))
                        : source.count_unstable(at, unstable_row);
      charge +=
          source.per_count *
          static_cast<double>(static_cast<i64>(
              source.charges[at] + (source.surface_charge != nullptr ? source.surface_charge[index] : 0)));
    }
    return charge * Metric(grid).inverse_volume_fraction(node) +
           background * (level_set != nullptr ? open_fraction(level_set[index]) : 1);
  }
};

/// Turns the fixed-point charges of the species into the source ρ of Poisson's equation.
class ChargeDensity {
 public:
  ChargeDensity(Device& device, const Problem& problem, const PotentialView& view);

  /// The number of arrays of the size of the potential that this class holds.
  static int arrays(const Problem& problem);

  void connect(const std::vector<Population>& populations, const ParticleBoundaries& boundaries);
  /// Moves the charge of the ghost nodes into the box, and keeps the surface charge from overflowing.
  void fold(i64 step);
  /// Writes ρ to PotentialView::source. In a box with surfaces or fluids, it is smoothed here. The periodic
  /// solver smooths its spectrum instead.
  void take(i64 step);

  [[nodiscard]] ChargeView view() const;
  /// The view that also counts the unstable nodes of a step.
  [[nodiscard]] ChargeView counting_view(i64 step) const;
  void serialize(Archive& archive);

 private:
  [[nodiscard]] int emitters(int species) const { return (*populations_)[species].dynamics.emitters; }
  void take(const ChargeView& charge, int walls, RealView result);

  Device& device_;
  const Problem& problem_;
  PotentialView view_;
  const std::vector<Population>* populations_ = nullptr;
  Buffer<ChargeSource> sources_;
  Buffer<double> carried_;  ///< see ChargeView
  RealBuffer smoothed_;     ///< empty unless `take` smooths the charge
  RealBuffer part_;         ///< the smoothed charge of some species; only for smoothing with a surface source
};

}  // namespace tonks

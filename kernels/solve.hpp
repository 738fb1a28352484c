#pragma once

#include <memory>
#include <vector>

#include "kernels/fields/electrodes.hpp"
#include "kernels/fields/poisson.hpp"
#include "kernels/population.hpp"

namespace tonks {

/// One species' part of the charge density.
struct ChargeSource {
  u64* shares;       ///< on Grid::mesh
  const u64* stuck;  ///< on the distinct nodes, with a sign: what dielectrics have kept. May be null
  double per_share;
};

double charge_per_share(const Problem& problem, const Population& population);

/// Whether the grid is one that a Sprinter solves.
bool is_short_line(const Problem& problem);

/// The net charge density. The species' parts nearly cancel, so they are combined in double precision.
struct ChargeView {
  Grid grid;
  Extent mesh;
  const ChargeSource* sources;
  int count;
  double background;
  const float* level;  ///< null without objects

  TONKS_HOST_DEVICE double operator()(const Index3& node, i64 index, i64 frame = 0) const {
    const i64 at = mesh.index(node) + frame * mesh.count();
    double charge = 0;
    for (int i = 0; i < count; ++i) {
      const ChargeSource& source = sources[i];
      charge +=
          source.per_share * static_cast<double>(static_cast<i64>(
                                 source.shares[at] + (source.stuck != nullptr ? source.stuck[index] : 0)));
    }
    return charge * grid.inverse_share(node) + background * (level != nullptr ? open_part(level[index]) : 1);
  }
};

/// From the species' charge to the potential and to the field that they feel, in the units of Scales.
class FieldSolver {
 public:
  FieldSolver(Device& device, const Problem& problem, const MaterialView& materials);

  static i64 bytes(const Problem& problem);

  /// Names the species whose charge `solve` reads.
  void connect(const std::vector<Population>& populations);

  /// φ(n) and E(n) from ρ(n), once for each step. Test particles add nothing to them. For `watched`
  /// see Electrodes::settle.
  void solve(i64 step, bool watched = true);

  void keep(Archive& archive);

  [[nodiscard]] ChargeView charge() const;
  [[nodiscard]] const PotentialView& potential() const { return view_; }
  [[nodiscard]] const Electrodes& electrodes() const { return electrodes_; }
  /// E as Dynamics::field wants it.
  [[nodiscard]] const void* field() const { return field_.data(); }

 private:
  void take_charge();
  void solve_potential(const Electrodes::Setting& setting);

  Device& device_;
  const Problem& problem_;
  Buffer<ChargeSource> sources_;
  RealBuffer potential_;
  RealBuffer source_;    ///< a periodic box does without
  RealBuffer smoothed_;  ///< likewise
  RealBuffer field_;
  PotentialView view_;
  Electrodes electrodes_;
  std::unique_ptr<Poisson> poisson_;  ///< null if nothing makes a field
  bool steady_;                       ///< whether the field of step 0 holds for good
  i64 solved_ = -1;
};

}  // namespace tonks

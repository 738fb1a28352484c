#pragma once

#include <memory>
#include <vector>

#include "core/grid/metric.hpp"
#include "kernels/fields/electrodes.hpp"
#include "kernels/fields/materials.hpp"
#include "kernels/fields/poisson/poisson.hpp"

namespace tonks {

/// One species' part of the charge density.
struct ChargeSource {
  u64* charges;               ///< on Grid::mesh
  const u64* surface_charge;  ///< on the distinct nodes, with a sign: what dielectrics have kept. May be null
  double per_count;
};

double charge_per_count(const Problem& problem, const Population& population);

/// The net charge density. The species' parts nearly cancel, so they are combined in double precision.
struct ChargeView {
  Grid grid;
  Extent mesh;
  const ChargeSource* sources;
  int count;
  double background;
  const float* level_set;  ///< null without objects

  TONKS_HOST_DEVICE double operator()(const Index3& node, i64 index, i64 frame = 0) const {
    const i64 at = mesh.index(node) + frame * mesh.count();
    double charge = 0;
    for (int i = 0; i < count; ++i) {
      const ChargeSource& source = sources[i];
      charge +=
          source.per_count *
          static_cast<double>(static_cast<i64>(
              source.charges[at] + (source.surface_charge != nullptr ? source.surface_charge[index] : 0)));
    }
    return charge * Metric(grid).inverse_volume_fraction(node) +
           background * (level_set != nullptr ? open_fraction(level_set[index]) : 1);
  }
};

/// From the species' charge to the potential and to the field that they feel, in the units of Scales.
class FieldSolver {
 public:
  explicit FieldSolver(const RunContext& run);

  /// Names the species whose charge `solve` reads.
  void connect(const std::vector<Population>& populations, const ParticleBoundaries& boundaries);

  /// φ(n) and E(n) from ρ(n), once for each step. Test particles add nothing to them. For `watched`
  /// see Electrodes::settle.
  void solve(i64 step, bool watched = true);

  /// The last step that was solved.
  [[nodiscard]] i64 solved_step() const { return solved_; }

  [[nodiscard]] ChargeView charge() const;
  [[nodiscard]] const PotentialView& potential() const { return view_; }
  [[nodiscard]] const Electrodes& electrodes() const { return electrodes_; }
  /// E as Dynamics::field wants it.
  [[nodiscard]] const void* field() const { return field_.data(); }

  // As a Stage.
  static constexpr const char* kName = "the field solve";
  static bool is_active(const Problem& /*problem*/) { return true; }
  static i64 bytes(const RunContext& run);
  static std::optional<std::string> persistent_obstacle(const Problem& problem);
  void serialize(Archive& archive, i64 step);
  /// Every rank solves the whole grid.
  void add_rank_sums(RankReduction& /*reduction*/, i64 /*step*/) {}
  void record_history(i64 row) { history_.store(row, electrodes_.readings()); }
  void read_history(std::span<HistoryRow> rows);

 private:
  void take_charge();
  void solve_potential(const Electrodes::Voltages& voltages);

  Device& device_;
  const Problem& problem_;
  DeviceMaterials materials_;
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
  RowBuffer<HistoryRow::OfElectrode> history_;
};

}  // namespace tonks

#pragma once

#include <memory>
#include <vector>

#include "core/grid/metric.hpp"
#include "kernels/fields/electrodes.hpp"
#include "kernels/fields/materials.hpp"
#include "kernels/fields/poisson/poisson.hpp"
#include "kernels/fields/surface_layer.hpp"

namespace tonks {

/// The contribution of one species to the charge density.
struct ChargeSource {
  u64* charges;         ///< the fixed-point charge on Grid::mesh
  u64* surface_charge;  ///< signed, on the distinct nodes of dielectrics; may be null
  double per_count;
};

double charge_per_count(const Problem& problem, const Population& population);

/// The net charge density. The contributions of the species nearly cancel, so they are added in double
/// precision.
struct ChargeView {
  Grid grid;
  Extent mesh;
  const ChargeSource* sources;
  int count;
  double background;
  const float* level_set;  ///< null without objects
  /// The surface charge that does not fit the integers of the species; null without dielectrics.
  double* carried;

  TONKS_HOST_DEVICE double operator()(const Index3& node, i64 index, i64 frame = 0) const {
    const i64 at = mesh.index(node) + frame * mesh.count();
    double charge = carried != nullptr ? carried[index] : 0;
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

/// The stage that solves Poisson's equation, ∇·(εr·∇φ) = −ρ, and computes E = −∇φ. All quantities are in the
/// units of Scales, in which ε₀ = 1.
class FieldSolver {
 public:
  explicit FieldSolver(const RunContext& run);

  /// Connects the charge arrays that `solve` reads.
  void connect(const std::vector<Population>& populations, const ParticleBoundaries& boundaries);

  /// Computes φ(n) and E(n) from ρ(n). A second call for the same step does nothing. Test particles do not
  /// contribute to ρ. For `measure_currents`, see Electrodes::solve_circuits.
  void solve(i64 step, bool measure_currents = true);

  /// The last step that was solved.
  [[nodiscard]] i64 solved_step() const { return solved_; }

  [[nodiscard]] ChargeView charge() const;
  [[nodiscard]] const PotentialView& potential() const { return view_; }
  [[nodiscard]] const Electrodes& electrodes() const { return electrodes_; }
  /// E(n), in the layout of Dynamics::field.
  [[nodiscard]] const void* field() const { return field_.data(); }
  /// The E(n) that each species gathers. It differs from `field` only next to a surface that emits the
  /// species.
  [[nodiscard]] std::vector<const void*> fields() const;

  // The members of the concept Stage.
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
  void fold_charge();
  void take_charge();
  void take_fields();
  void solve_potential(const Electrodes::Voltages& voltages);

  Device& device_;
  const Problem& problem_;
  DeviceMaterials materials_;
  Buffer<ChargeSource> sources_;
  RealBuffer potential_;
  RealBuffer source_;    ///< empty without surfaces: the periodic solver works in place
  RealBuffer smoothed_;  ///< empty without surfaces or without smoothing
  RealBuffer field_;
  std::vector<RealBuffer> emitted_fields_;  ///< for each species; empty if it gathers `field_`
  Buffer<double> carried_;                  ///< see ChargeView
  PotentialView view_;
  SurfaceLayer layer_;
  const std::vector<Population>* populations_ = nullptr;
  Electrodes electrodes_;
  std::unique_ptr<Poisson> poisson_;  ///< null if nothing creates a field
  bool steady_;                       ///< whether the field of step 0 is valid for the whole run
  i64 solved_ = -1;
  RowBuffer<HistoryRow::OfElectrode> history_;
};

}  // namespace tonks

#pragma once

#include <memory>
#include <vector>

#include "kernels/fields/boltzmann/boltzmann_poisson.hpp"
#include "kernels/fields/charge_density.hpp"
#include "kernels/fields/electrodes.hpp"
#include "kernels/fields/gradient.hpp"
#include "kernels/fields/materials.hpp"
#include "kernels/fields/poisson/poisson.hpp"
#include "kernels/fields/surface_layer.hpp"

namespace tonks {

/// The stage that solves Poisson's equation, ∇·(εr·∇φ) = −ρ, and computes E = −∇φ. All quantities are in the
/// units of Scales, in which ε₀ = 1.
class FieldSolver {
 public:
  explicit FieldSolver(const RunContext& run);

  /// Connects the charge arrays that `solve` reads.
  void connect(const std::vector<Population>& populations, const ParticleBoundaries& boundaries);

  /// Completes the charges of the species for a step, after which only the push changes them. `solve` calls
  /// this too.
  void fold_charge(i64 step);
  /// Completes the charges again, after a species has been deposited anew.
  void refold_charge() { charge_.fold(folded_); }
  /// Computes φ(n) and E(n) from ρ(n). A second call for the same step does nothing. Test particles do not
  /// contribute to ρ. For `measure_currents`, see Electrodes::advance.
  void solve(i64 step, bool measure_currents = true);

  /// The number of times that the potential has changed.
  [[nodiscard]] i64 solves() const { return solves_; }
  /// The last step that was solved.
  [[nodiscard]] i64 solved_step() const { return solved_; }

  [[nodiscard]] ChargeView charge() const { return charge_.view(); }
  [[nodiscard]] const PotentialView& potential() const { return view_; }
  [[nodiscard]] const Electrodes& electrodes() const { return electrodes_; }
  /// Null without a Fluid.
  [[nodiscard]] const Fluids* fluids() const { return fluids_ ? &*fluids_ : nullptr; }
  /// The E(n) that each species gathers. It differs from the common field only next to a surface that emits
  /// the species.
  [[nodiscard]] std::vector<const void*> fields() const;

  /// Records the rows of the history from `row` on, after the persistent kernel; see
  /// Electrodes::advance_frames.
  void record_frames(i64 row, i64 first, i64 steps, const PotentialView& frames,
                     const std::vector<SurfaceTally>& tallies) {
    history_.upload(row, electrodes_.advance_frames(first, steps, frames, tallies));
  }

  // The members of the concept Stage.
  static constexpr const char* kName = "the field solve";
  static bool is_active(const Problem& /*problem*/) { return true; }
  static i64 bytes(const RunContext& run);
  static std::optional<std::string> persistent_obstacle(const Problem& problem);
  void serialize(Archive& archive, i64 step);
  /// Every rank solves the whole grid.
  void add_rank_sums(RankReduction& /*reduction*/, i64 /*step*/) {}
  void record_history(i64 row);
  void read_history(std::span<HistoryRow> rows);

 private:
  bool solve_in_one_kernel(i64 step, bool measure_currents);
  void solve_with_fluids(i64 step);
  void take_fields();
  void solve_potential(const Electrodes::Voltages& voltages);

  Device& device_;
  const Problem& problem_;
  DeviceMaterials materials_;
  RealBuffer potential_;
  RealBuffer source_;  ///< empty without surfaces and fluids: the periodic solver works in place
  RealBuffer field_;
  std::vector<RealBuffer> emitted_fields_;  ///< for each species; empty if it gathers `field_`
  PotentialView view_;
  ChargeDensity charge_;
  Gradient gradient_;
  SurfaceLayer layer_;
  const std::vector<Population>* populations_ = nullptr;
  Electrodes electrodes_;
  std::unique_ptr<Poisson> poisson_;  ///< null if nothing creates a field, or with a Fluid
  std::optional<Fluids> fluids_;
  std::optional<BoltzmannPoisson> boltzmann_;
  i64 solved_ = -1;
  i64 folded_ = -1;
  i64 solves_ = 0;
  RowBuffer<HistoryRow::OfElectrode> history_;
};

}  // namespace tonks

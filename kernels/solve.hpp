#pragma once

#include <memory>
#include <vector>

#include "core/physics/poisson.hpp"
#include "kernels/buffer.hpp"
#include "kernels/population.hpp"

namespace tonks {

/// One species' part of the charge density.
struct ChargeSource {
  const u64* shares;
  double per_share;
};

/// The net charge density. The species' parts nearly cancel, so they are combined in double precision.
struct ChargeView {
  const ChargeSource* sources;
  int count;
  double background;

  TONKS_HOST_DEVICE double operator[](i64 node) const {
    double density = 0;
    for (int i = 0; i < count; ++i)
      density += sources[i].per_share * static_cast<double>(sources[i].shares[node]);
    return density + background;
  }
};

/// Solves the three-point Poisson equation on the periodic grid by Fourier transform, in the units
/// of Scales. The mean of the potential and of the field is zero.
class FieldSolver {
 public:
  FieldSolver(Device& device, const Problem& problem);

  static i64 bytes(const Problem& problem);

  /// Names the species whose charge `solve` reads.
  void connect(const std::vector<Population>& populations);

  /// φ(n) and E(n) from ρ(n). For test particles both stay 0.
  void solve();

  [[nodiscard]] ChargeView charge() const;
  [[nodiscard]] PotentialView potential() const;
  /// E as Dynamics::field wants it.
  [[nodiscard]] const void* field() const { return field_.data(); }

  /// What a wave along one axis is multiplied by.
  struct ModeFactors {
    double eigenvalue;
    double filter;
  };

 private:
  Device& device_;
  const Problem& problem_;
  Buffer<ChargeSource> sources_;
  RealBuffer potential_;
  RealBuffer field_;
  std::unique_ptr<Fourier> fourier_;
  std::array<Buffer<ModeFactors>, 3> factors_;
};

}  // namespace tonks

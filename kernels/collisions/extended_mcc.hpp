#pragma once

#include "kernels/collisions/extended_mcc_kernel.hpp"
#include "kernels/collisions/gases/gas_densities.hpp"

namespace tonks {

/// The feature for which a set of collisions needs ExtendedMccKernel, or null if MccKernel serves it.
const char* extended_feature_of(const Problem& problem, const Collisions& collisions);

/// Owns the data of ExtendedMccKernel for one species, and launches it.
class ExtendedMcc {
 public:
  /// `tallies` has one tally for each process of the problem, or none.
  ExtendedMcc(const std::vector<Population>& populations, int species, const GasDensities& gases,
              const EventGrid& events, const ProcessTallies& tallies);

  void collide(const MccPass& pass) const;
  /// See MccKernel::count_products.
  void count_products(const MccPass& pass) const;

 private:
  [[nodiscard]] ExtendedMccKernel kernel_of(const MccPass& pass) const;

  const Population* population_;
  DeviceFormulas formulas_;
  std::vector<Buffer<ExtendedProcess>> processes_;
  Buffer<ExtendedGas> gases_;
};

}  // namespace tonks

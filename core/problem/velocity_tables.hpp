// The tables from which a VelocitySampler draws.
#pragma once

#include "core/physics/velocity_distribution.hpp"
#include "core/problem/findings.hpp"
#include "core/problem/problem.hpp"

namespace tonks {

struct VelocityTables {
  std::vector<double> values;  ///< those of the ScaleTable or of the VelocityMaps
  VelocitySampler outline;     ///< without its pointers
  /// For a formula: the largest mean and standard deviation of each component at any place, in m/s.
  std::array<double, 3> mean{};
  std::array<double, 3> deviation{};

  /// `data` is a copy of `values` in the memory of the device that uses the sampler.
  [[nodiscard]] VelocitySampler sampler(const double* data) const {
    VelocitySampler own = outline;
    (outline.maps.width == std::array<double, 3>{} ? own.scales.values : own.maps.tables) = data;
    return own;
  }
};

/// κ = 0 stands for the Maxwell–Jüttner distribution.
VelocityTables tabulate_scales(double kappa);

/// Sets Distribution::tables. `table` is the key of the species or of the source. The distribution matters
/// only where `matters` is above 0.
void prepare_distribution(const Problem& problem, const std::string& table, const VectorFormula& temperature,
                          const Formula& matters, Distribution& distribution, Findings& findings);

/// The mean of max(v·n, 0) in m/s, for the particles of a source at a point. n is the inward normal of a
/// side.
double mean_inward_speed(const Problem& problem, const Source::Product& product, int side,
                         const SpacetimePoint& where);

}  // namespace tonks

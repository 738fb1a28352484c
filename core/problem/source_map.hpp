// The spatial distribution and the total rate of a source.
#pragma once

#include "core/grid/embedded_boundary.hpp"
#include "core/problem/problem.hpp"

namespace tonks {

/// If the source is on a wall, replaces the coordinate normal to the wall by the position of the wall.
Formula on_wall_of(const Problem& problem, const Source& source, const Formula& formula);
Source::Product on_wall_of(const Problem& problem, const Source& source, Source::Product product);

/// Whether a prepared source has a rate of 0, everywhere and at all times.
inline bool is_off(const Source& source) { return source.mean_rate == 0 && !source.rate.uses(kTime); }

/// Whether the weights of a source's particles grow with r. A source that balances a charge counts whole
/// particles, so they all have the reference weight.
inline bool has_radial_weights(const Problem& problem, const Source& source) {
  return problem.species[source.products.front().species].weighting == Weighting::radial &&
         source.balances.empty();
}

class SourceMap {
 public:
  SourceMap(const Problem& problem, const Source& source);

  /// Computes `rate` and `tables` at a time. Returns whether the tables have changed. Throws a runtime_error
  /// if the formula of the source is negative or not finite anywhere.
  bool set_time(double time);

  /// In macro-particles of each product per second.
  [[nodiscard]] double rate() const { return rate_; }

  /// The lattice of a DensityMap. For a source on an object, the first axis is the index of the facet.
  [[nodiscard]] const Extent& lattice() const { return lattice_; }
  [[nodiscard]] const std::array<std::vector<double>, 3>& tables() const { return tables_; }
  [[nodiscard]] const std::vector<Facet>& facets() const { return facets_; }

 private:
  /// The macro-particles of a part of the lattice are proportional to its rate times this factor.
  [[nodiscard]] double factor_of(int part) const;

  const Problem& problem_;
  int side_;  ///< −1 unless the source is on a wall
  bool radial_weights_;
  Formula formula_;
  double measure_;  ///< the area or volume of one part of the lattice, divided by the weight of the products
  std::vector<Facet> facets_;
  Extent lattice_;
  std::array<std::vector<double>, 3> tables_;
  double rate_ = 0;
};

}  // namespace tonks

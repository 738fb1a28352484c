// Where, and how fast, a source makes its particles.
#pragma once

#include "core/grid/embedded_boundary.hpp"
#include "core/problem/problem.hpp"

namespace tonks {

/// A product of a source. If the source is on a wall, the formulas have that wall's coordinate as a constant.
Source::Product on_wall_of(const Problem& problem, const Source& source, Source::Product product);

class SourceMap {
 public:
  SourceMap(const Problem& problem, const Source& source);

  /// Works out `rate` and `tables` for a time. Returns whether the tables have changed. Throws a
  /// runtime_error if the source's formula is negative or no number anywhere.
  bool set_time(double time);

  /// In macro-particles of each product per second.
  [[nodiscard]] double rate() const { return rate_; }

  /// For a DensityMap. On an object its first axis runs through the facets.
  [[nodiscard]] const Extent& lattice() const { return lattice_; }
  [[nodiscard]] const std::array<std::vector<double>, 3>& tables() const { return tables_; }
  [[nodiscard]] const std::vector<Facet>& facets() const { return facets_; }

 private:
  const Problem& problem_;
  Formula formula_;
  double measure_;  ///< the area or volume of one part of the lattice, over the products' weight
  std::vector<Facet> facets_;
  Extent lattice_;
  std::array<std::vector<double>, 3> tables_;
  double rate_ = 0;
};

}  // namespace tonks

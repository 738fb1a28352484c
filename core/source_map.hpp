// Where, and how fast, a source makes its particles.
#pragma once

#include "core/geometry.hpp"
#include "core/problem.hpp"

namespace tonks {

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

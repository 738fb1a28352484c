// The list of the variants (precision, dimensions, shape) for which the particle kernels are compiled.
#pragma once

#include "core/base/precision.hpp"
#include "core/physics/shape.hpp"

namespace tonks {

/// Which compiled variant of the particle kernels a run needs.
struct KernelVariant {
  Precision precision = Precision::float32;
  int dimensions = 1;
  int shape = 1;
  bool general = false;  ///< whether the grid is round, or the particles have their own weights
};

template <class Real, int Dimensions, class Use>
void with_shape(const KernelVariant& variant, const Use& use) {
  if (variant.shape == 1) return use(Variant<Real, Dimensions, 1>{});
  if (variant.shape == 2) return use(Variant<Real, Dimensions, 2>{});
  return use(Variant<Real, Dimensions, 3>{});
}

/// `with_variant` for one precision, so that a back end can compile the two precisions in parallel.
template <class Real, class Use>
void with_variant_of(const KernelVariant& variant, const Use& use) {
  if (variant.dimensions == 1) return with_shape<Real, 1>(variant, use);
  if (variant.dimensions == 2) return with_shape<Real, 2>(variant, use);
  return with_shape<Real, 3>(variant, use);
}

/// Calls `use(V{})`, where V is the Variant type that corresponds to `variant`.
template <class Use>
void with_variant(const KernelVariant& variant, const Use& use) {
  if (variant.precision == Precision::float32) return with_variant_of<float>(variant, use);
  return with_variant_of<double>(variant, use);
}

}  // namespace tonks

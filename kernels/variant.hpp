// The one list of the variants that the particle kernels are compiled in.
#pragma once

#include "core/physics/shape.hpp"
#include "kernels/device.hpp"

namespace tonks {

template <class Real, int Dimensions, class Use>
void with_shape(const Method& method, const Use& use) {
  if (method.shape == 1) return use(Variant<Real, Dimensions, 1>{});
  if (method.shape == 2) return use(Variant<Real, Dimensions, 2>{});
  return use(Variant<Real, Dimensions, 3>{});
}

/// `with_variant` for one precision, so that a back end can compile the two side by side.
template <class Real, class Use>
void with_variant_of(const Method& method, const Use& use) {
  if (method.dimensions == 1) return with_shape<Real, 1>(method, use);
  if (method.dimensions == 2) return with_shape<Real, 2>(method, use);
  return with_shape<Real, 3>(method, use);
}

/// Calls `use(V{})` with the Variant that a method names.
template <class Use>
void with_variant(const Method& method, const Use& use) {
  if (method.precision == Precision::float32) return with_variant_of<float>(method, use);
  return with_variant_of<double>(method, use);
}

}  // namespace tonks

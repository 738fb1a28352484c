// The one list of the variants that the particle kernels are compiled in.
#pragma once

#include "core/physics/shape.hpp"
#include "kernels/device.hpp"

namespace tonks {

/// Calls `use(V{})` with the Variant that a method names.
template <class Use>
void with_variant(const Method& method, const Use& use) {
  if (method.dimensions == 1) return use(Variant<float, 1, 1>{});
  if (method.dimensions == 2) return use(Variant<float, 2, 1>{});
  return use(Variant<float, 3, 1>{});
}

}  // namespace tonks

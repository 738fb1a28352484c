#pragma once

#include "core/physics/poisson.hpp"
#include "core/problem/problem.hpp"
#include "kernels/backend/device.hpp"

namespace tonks {

/// Computes E(n) = −∇φ(n) for the gather, in the layout of Dynamics::field and in the units of Scales.
///
/// The momentum-conserving scheme uses central differences on the nodes:
///   E(j) = (φ(j − 1) − φ(j + 1))/(2·dx).
/// The energy-conserving scheme uses the staggered field on the edges, which is stored at index j:
///   E(j + ½) = (φ(j) − φ(j + 1))/dx.
void take_gradient(Device& device, const Problem& problem, const PotentialView& potential, RealView field);

}  // namespace tonks

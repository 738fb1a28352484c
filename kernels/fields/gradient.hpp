#pragma once

#include "core/physics/poisson.hpp"
#include "core/problem/problem.hpp"
#include "kernels/backend/device.hpp"

namespace tonks {

/// Writes E as particles feel it, for Dynamics::field.
void take_gradient(Device& device, const Problem& problem, const PotentialView& potential, RealView field);

}  // namespace tonks

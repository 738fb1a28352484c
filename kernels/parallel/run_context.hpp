#pragma once

#include "kernels/backend/device.hpp"
#include "kernels/parallel/communicator.hpp"

namespace tonks {

struct Problem;

/// What is simulated, on which device, and together with which other ranks. All three must outlive their
/// users.
struct RunContext {
  const Problem& problem;
  Device& device;
  Communicator& ranks = Communicator::serial();
};

}  // namespace tonks

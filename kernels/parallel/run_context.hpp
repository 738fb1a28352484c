#pragma once

#include "kernels/backend/device.hpp"
#include "kernels/parallel/communicator.hpp"

namespace tonks {

struct Problem;

/// The problem, the device and the ranks of a run. All three must outlive every object that uses the context.
struct RunContext {
  const Problem& problem;
  Device& device;
  Communicator& ranks = Communicator::serial();
};

}  // namespace tonks

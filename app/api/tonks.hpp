// The engine as a library. A program includes this header and links the CMake target `Tonks::engine`.
//
//   1. Fill in a tonks::Problem, in SI units.
//   2. Call tonks::prepare_and_validate.
//   3. Open a device with tonks::open_cpu or tonks::open_gpu, and construct a tonks::Simulation.
//   4. Call its `advance` and `field`. A tonks::Observer receives the history and the other output.
//
// docs/library.md has a complete example.
#pragma once

#include "core/base/constants.hpp"
#include "core/base/error.hpp"
#include "core/problem/prepare.hpp"
#include "kernels/backend/devices.hpp"
#include "kernels/engine/simulation.hpp"

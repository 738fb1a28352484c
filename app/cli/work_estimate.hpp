#pragma once

#include "core/problem/problem.hpp"

namespace tonks {

/// An estimate of the work of the steps before `step`. A step without a time average counts as 1.
/// `persistent` means that such steps run in the persistent kernel.
double work_before(const Problem& problem, bool persistent, i64 step);

}  // namespace tonks

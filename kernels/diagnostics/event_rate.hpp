#pragma once

#include "core/problem/output.hpp"
#include "kernels/backend/buffer.hpp"
#include "kernels/parallel/run_context.hpp"

namespace tonks {

/// The events that led to consecutive steps. Each step has one array; see EventGrid.
struct EventCounts {
  const u64* counts;  ///< in device memory
  i64 first;          ///< the step of the first array
  i64 end;
};

/// Adds the rate of Output::rate_channels[index], in m⁻³ s⁻¹, to the points of an output. It adds
/// one term for each step from `from` on, to the phase of that step.
void add_event_rate(const RunContext& run, const FieldOutput& output, int index, const EventCounts& events,
                    i64 from, RealView sums);

}  // namespace tonks

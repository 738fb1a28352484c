#pragma once

#include "core/problem/output.hpp"
#include "kernels/backend/buffer.hpp"
#include "kernels/parallel/run_context.hpp"

namespace tonks {

/// The ionisations that led to consecutive steps. Each step has one array; see IonizationLayout.
struct IonizationCounts {
  const u64* counts;  ///< in device memory
  i64 first;          ///< the step of the first array
  i64 end;
};

/// Adds the ionisation rate of Problem::collisions[index], in m⁻³ s⁻¹, to the points of an output. It adds
/// one term for each step from `from` on, to the phase of that step.
void add_ionization_rate(const RunContext& run, const FieldOutput& output, int index,
                         const IonizationCounts& ionizations, i64 from, RealView sums);

}  // namespace tonks

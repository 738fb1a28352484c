#pragma once

#include <optional>
#include <vector>

#include "core/problem/field_names.hpp"
#include "core/problem/snapshot.hpp"
#include "kernels/diagnostics/event_rate.hpp"
#include "kernels/diagnostics/moments.hpp"
#include "kernels/diagnostics/state_view.hpp"

namespace tonks {

/// The output samples a step in three parts, so that the first and the last can run beside other work.
enum class SampledPart {
  charges,    ///< before the push; it needs no field
  particles,  ///< between the field solve and the push
  potential   ///< before the next field solve
};
inline constexpr std::array kSampledParts{SampledPart::charges, SampledPart::particles,
                                          SampledPart::potential};

/// Computes the arrays of the field files or of a map on the device, and copies them to the host.
class FieldDiagnostic {
 public:
  FieldDiagnostic(const RunContext& run, const FieldOutput& output);

  /// The bytes of the arrays of one file.
  static i64 file_bytes(const Problem& problem, const FieldOutput& output);
  static i64 bytes(const RunContext& run, const FieldOutput& output);

  /// Adds one part of a step to the time averages. Call it with each part in
  /// turn, for each step that the output samples, before `take`.
  void add(i64 step, const StateView& state, SampledPart part);

  /// Adds the events of some steps to the time averages. Call it for every step of an averaging window,
  /// before `take`. Only the last of the steps may have a file.
  void add_events(const EventCounts& events);

  /// Returns the arrays of the file that is due. They are valid until the next call. Waits for the device.
  std::vector<FieldArray> take(i64 step, const StateView& state);

  /// What a checkpoint holds of the incomplete time averages.
  struct Restored {
    bool has_start = true;
    bool has_all_ionizations = true;
  };
  /// Saves or restores the time averages that are incomplete before `step`.
  Restored serialize(Archive& archive, i64 step);

  /// An array that is computed from the potential, the charge, a gas or a fluid.
  struct Target {
    FieldQuantity quantity;
    int species;
    double per_count;
    RealView values;
    const double* array;  ///< the density of a gas or a fluid, or the charge density of the fluids
  };

 private:
  /// The sums over the steps of one file.
  struct Sums {
    std::vector<double> steps;        ///< the number of sampled steps in each phase
    std::vector<double> event_steps;  ///< the number of steps in each phase whose events count
    std::vector<RealBuffer> arrays;   ///< for each entry except the moments; empty without a time average
    std::array<Buffer<Target>, 2>
        targets;                  ///< the arrays that are summed from the charges, and from the potential
    Buffer<NodeMoments> moments;  ///< one species after another
  };

  void clear(Sums& sums) const;
  const Buffer<Target>& targets_of(Sums& sums, const StateView& state, bool of_potential) const;
  [[nodiscard]] static Target target_of(const FieldEntry& entry, const StateView& state, RealView values);
  /// Adds to `targets` in device memory, or sets the `single` target.
  void form(const Buffer<Target>* targets, const Target& single, i64 step, i64 first_frame,
            const StateView& state);
  void form_moment(const FieldEntry& entry, const double* steps, RealView values);

  RunContext run_;
  const FieldOutput& output_;
  OutputPoints output_points_;
  std::vector<FieldEntry> entries_;
  std::vector<Sums> sums_;  ///< for the next files, in the order of the files
  Buffer<double> steps_;    ///< Sums::steps, and then Sums::event_steps
  std::optional<MomentDiagnostic> moments_;
  std::vector<RealBuffer> on_host_;
  RealBuffer on_gpu_;
};

}  // namespace tonks

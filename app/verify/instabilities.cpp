// Instabilities. The expected values are roots of the continuum dispersion relations, in units of ωp.
#include "app/verify/case.hpp"

namespace tonks {
namespace {

/// The fit window starts when the growing root dominates the other roots, and ends before saturation. `start`
/// and `end` are in units of 1/ωp.
Case growth(const std::string& name, const std::string& description, double rate, double start, double end) {
  return {name, description, [=](CaseRunner& runner) -> Measurements {
            const Signal signal = mode_signal(runner.run(name), "phi_1", electron_plasma_frequency(1e15));
            return {{"growth / ωp", fit_growth(signal.between(start, end)).rate, rate, 0.03}};
          }};
}

}  // namespace

std::vector<Case> instability_cases() {
  return {
      growth("two_stream", "two cold beams, at the fastest wave number", 0.353553, 13, 22),
      growth("two_stream_warm", "two warm beams", 0.28451, 14, 24),
      growth("bump_on_tail", "a weak beam on the tail of a Maxwellian", 0.198098, 15, 28),
      growth("buneman", "cold electrons that drift through cold ions", 0.135398, 45, 75),
  };
}

}  // namespace tonks

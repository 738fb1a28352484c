// Instabilities. Expected values are roots of the continuum's dispersion relations, in units of ωp.
#include "app/verify/case.hpp"

namespace tonks {
namespace {

/// The window opens when the growing root has left the others behind, and closes before saturation.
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

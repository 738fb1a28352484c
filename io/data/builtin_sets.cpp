#include "io/data/builtin_sets.hpp"

#include <cmath>

#include "core/physics/argon.hpp"
#include "core/problem/cross_sections.hpp"

namespace tonks {

LxcatFile builtin_argon(double highest) {
  LxcatFile file;
  const auto add = [&](CollisionKind kind, const char* label, double (*fit)(double), double loss) {
    file.blocks.push_back({.kind = kind,
                           .ion = is_of_electrons(kind) ? "" : "Ar^+",
                           .target = "Ar",
                           .label = label,
                           .loss = loss,
                           .target_mass = argon::kMass,
                           .ion_mass = argon::kMass,
                           .curve = tabulate(fit, loss, highest)});
  };
  add(CollisionKind::elastic, "Ar", argon::elastic, 0);
  add(CollisionKind::excitation, "Ar -> Ar*", argon::excitation, argon::kExcitationEnergy);
  add(CollisionKind::ionization, "Ar -> Ar^+", argon::ionization, argon::kIonizationEnergy);
  add(CollisionKind::isotropic, "Ar^+ / Ar, isotropic", argon::ion_isotropic, 0);
  add(CollisionKind::backward, "Ar^+ / Ar, backscat", argon::ion_backward, 0);
  return file;
}

}  // namespace tonks

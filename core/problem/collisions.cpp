#include "core/problem/collisions.hpp"

#include <algorithm>

namespace tonks {
namespace {

/// Linear interpolation between the rows `next` − 1 and `next`.
double between_rows(const Curve& curve, std::size_t next, double energy) {
  if (next == 0) return 0;
  if (next == curve.energies.size()) return curve.values.back();
  const double part = (energy - curve.energies[next - 1]) / (curve.energies[next] - curve.energies[next - 1]);
  return (1 - part) * curve.values[next - 1] + part * curve.values[next];
}

}  // namespace

double Curve::at(double energy) const {
  return between_rows(*this, std::upper_bound(energies.begin(), energies.end(), energy) - energies.begin(),
                      energy);
}

double Curve::before(double energy) const {
  return between_rows(*this, std::lower_bound(energies.begin(), energies.end(), energy) - energies.begin(),
                      energy);
}

void Curve::add(double energy, double value) {
  energies.push_back(energy);
  values.push_back(value);
}

std::vector<int> Process::created() const {
  std::vector<int> species;
  for (const int one : {product, electrons}) {
    if (one >= 0) species.push_back(one);
  }
  for (const Substance& one : feeds) {
    if (!one.is_gas) species.push_back(one.index);
  }
  return species;
}

bool Collisions::has(CollisionKind kind) const {
  return std::any_of(processes.begin(), processes.end(),
                     [=](const Process& one) { return one.kind == kind; });
}

const Process* Collisions::shortest() const {
  const Process* found = nullptr;
  for (const Process& process : processes) {
    const Curve& curve = process.cross_section;
    if (curve.values.back() > 0 &&
        (found == nullptr || curve.energies.back() < found->cross_section.energies.back()))
      found = &process;
  }
  return found;
}

}  // namespace tonks

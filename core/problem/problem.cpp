#include "core/problem/problem.hpp"

#include <algorithm>

namespace tonks {

bool ExternalField::uses(int variable) const {
  return std::ranges::any_of(formulas, [=](const Formula& one) { return one.uses(variable); });
}

bool ExternalField::is_zero() const { return std::ranges::all_of(formulas, &Formula::is_zero); }

double Problem::reduced_mass(int first, int second) const {
  const auto inverse = [&](int index) { return species[index].mobile ? 1 / species[index].mass : 0; };
  return 1 / (inverse(first) + inverse(second));
}

bool Problem::has(Material material) const {
  return std::ranges::any_of(surfaces, [=](const Surface& one) { return one.material == material; });
}

bool Problem::has(CollisionKind kind) const {
  return std::ranges::any_of(collisions, [=](const Collisions& one) { return one.has(kind); });
}

bool Problem::emits(int surface, int which) const {
  const auto injects = [&](const Source& source) { return source.surface == surface && source.makes(which); };
  const auto yields = [=](const Emission& emission) {
    return emission.emits == which && std::ranges::count(emission.surfaces, surface) > 0;
  };
  return std::ranges::any_of(sources, injects) || std::ranges::any_of(emissions, yields);
}

std::vector<Formula> Problem::object_conditions() const {
  std::vector<Formula> conditions;
  for (const Surface& surface : surfaces) {
    if (surface.is_object()) conditions.push_back(surface.inside);
  }
  return conditions;
}

double Problem::peak_collisions_per_push(int which) const {
  double frequency = 0;
  for (const Collisions& one : collisions) frequency += one.species == which ? one.peak_frequency : 0;
  return frequency * push_interval(species[which]);
}

void Problem::average_between(i64 settled, i64 end) {
  steps = end;
  output.end_at(end);
  const auto average = [&](TimeAverage& series) {
    series.schedule = {end, end, true};
    series.average = end - settled;
    series.is_settled = true;
  };
  std::ranges::for_each(output.fields, average);
  for (HistogramOutput& histogram : output.histograms) {
    average(histogram);
    if (histogram.surface >= 0) histogram.average = 1;
  }
}

std::vector<int> Problem::products_of(int which) const {
  std::vector<int> products{which};
  for (const Collisions& one : collisions) {
    for (const Process& process : one.processes) {
      for (const int created : process.created()) {
        if (one.species == which && std::ranges::count(products, created) == 0) products.push_back(created);
      }
    }
  }
  return products;
}

}  // namespace tonks

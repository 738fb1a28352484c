#include "kernels/collisions/product_room.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/push/population.hpp"

namespace tonks {

ProductBounds::ProductBounds(const Problem& problem, int species)
    : probability_(-std::expm1(-problem.peak_collisions_per_push(species))),
      products_(problem.products_of(species)),
      per_collision_(products_.size()) {
  for (const Collisions& collisions : problem.collisions) {
    if (collisions.species != species) continue;
    for (const Process& process : collisions.processes) {
      std::vector<int> counts(products_.size());
      counts[0] = collisions.of_electrons && process.kind == CollisionKind::ionization ? 1 : 0;
      for (const int created : process.created()) {
        counts[std::ranges::find(products_, created) - products_.begin()] +=
            static_cast<int>(std::ceil(problem.species[species].weight / problem.species[created].weight));
      }
      for (std::size_t k = 0; k < counts.size(); ++k)
        per_collision_[k] = std::max(per_collision_[k], counts[k]);
    }
  }
}

i64 ProductBounds::most_candidates(i64 count) const {
  const double mean = probability_ * static_cast<double>(count);
  return std::min(count, static_cast<i64>(mean + 16 * std::sqrt(mean) + 64));
}

bool ProductBounds::is_wasteful(i64 count) const {
  // Counting repeats the tests of all candidates. It is not worth the time for a few megabytes, or for less
  // memory than the projectiles take.
  constexpr i64 kHarmless = 1 << 18;
  return most_candidates(count) * std::ranges::max(per_collision_) > std::max(count, kHarmless);
}

i64 product_room_bytes(const RunContext& run) {
  const Problem& problem = run.problem;
  std::vector<i64> room(problem.species.size());
  for (int i = 0; i < std::ssize(room); ++i) {
    const ProductBounds bounds(problem, i);
    const i64 count = run.ranks.largest_partition(problem.species[i].count);
    if (bounds.is_wasteful(count)) continue;
    for (std::size_t k = 0; k < bounds.products().size(); ++k)
      room[bounds.products()[k]] += bounds.most_candidates(count) * bounds.per_collision(k);
  }
  i64 total = 0;
  for (std::size_t i = 0; i < room.size(); ++i) {
    const Species& species = problem.species[i];
    const i64 count = run.ranks.largest_partition(species.count);
    // The sort needs a 32-bit destination and a spare column.
    const i64 each = layout_of(problem, species).bytes() + 4 + bytes_of(problem.numerics.precision);
    total += each * (Particles::grown_capacity(count + room[i]) - Particles::grown_capacity(count));
  }
  return total;
}

}  // namespace tonks

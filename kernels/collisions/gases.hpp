#pragma once

#include <vector>

#include "kernels/collisions/collider.hpp"
#include "kernels/formulas.hpp"
#include "kernels/population.hpp"

namespace tonks {

/// For the births that pass the room that Collider::most_candidates has made.
[[noreturn]] void refuse_excess_births(i64 step);

/// What the gases do with particles: they scatter them, and make and take some.
class Gases {
 public:
  Gases(Device& device, const Problem& problem);

  static i64 bytes(const Problem& problem);

  /// After the moves of a step, for the species that have moved. The newborn add their charge, and those that
  /// are gone take theirs back. Where there can be either, this waits once for the device, to count them.
  void collide(std::vector<Population>& populations, i64 step);

  void keep(Archive& archive);

  /// In device memory, for each Collisions: this rank's part.
  [[nodiscard]] const Buffer<CollisionCounts>& counts() const { return counts_; }
  /// Those of a Collisions in its species' last move; see Target.
  [[nodiscard]] const Buffer<u64>& ionizations(int collisions) const {
    return tables_[collisions].ionizations;
  }

  /// Makes them those of all ranks.
  void sum_ionizations();
  void forget_ionizations(int collisions) const;

  struct OfSpecies {
    int species;
    Buffer<Target> targets;
    Collider collider;
    std::vector<int> products;     ///< the species of each nursery
    std::vector<int> most_births;  ///< into each, from one collision
  };
  /// Those that collide.
  [[nodiscard]] const std::vector<OfSpecies>& species() const { return species_; }

 private:
  struct Tables {
    Buffer<double> edges;
    Buffer<CrossSectionView::Line> lines;
    Buffer<int> guide;
    Buffer<double> ceilings;
    Buffer<Channel> channels;
    Buffer<u64> ionizations;
    bool summed = true;  ///< those, over the ranks
  };

  void add_species(int species);
  Target target_of(int index, OfSpecies& own);
  /// Returns the most particles that each species can gain.
  std::vector<i64> make_room(std::vector<Population>& populations,
                             const std::vector<const OfSpecies*>& due) const;
  void launch(const OfSpecies& own, const std::vector<Population>& populations, const std::vector<i64>& room,
              i64 step);

  Device& device_;
  const Problem& problem_;
  DeviceFormulas formulas_;
  Buffer<CollisionCounts> counts_;
  Buffer<u64> changes_;  ///< the particles that each species has gained in this step, and has lost
  std::vector<Tables> tables_;
  std::vector<OfSpecies> species_;
};

}  // namespace tonks

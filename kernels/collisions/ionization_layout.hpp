#pragma once

#include <algorithm>

#include "core/problem/problem.hpp"

namespace tonks {

/// The layout of the array that counts the ionisations of one push. The array has one block for each
/// Collisions that ionises, and a block has one word for each distinct node. One event adds kEventUnit. The
/// array is empty if no output needs the ionisations.
class IonizationLayout {
 public:
  explicit IonizationLayout(const Problem& problem)
      : problem_(problem),
        nodes_(problem.output.has(Moment::ionization_rate) ? problem.grid.nodes().count() : 0) {}

  /// The start of the block of Problem::collisions[index].
  [[nodiscard]] i64 offset(i64 index) const {
    const auto ionizes = [](const Collisions& one) { return one.has(CollisionKind::ionization); };
    return nodes_ * std::count_if(problem_.collisions.begin(), problem_.collisions.begin() + index, ionizes);
  }
  /// The number of words in the block of Problem::collisions[index].
  [[nodiscard]] i64 size(i64 index) const { return offset(index + 1) - offset(index); }
  [[nodiscard]] i64 size() const { return offset(std::ssize(problem_.collisions)); }

 private:
  const Problem& problem_;
  i64 nodes_;
};

}  // namespace tonks

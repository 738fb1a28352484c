#include "kernels/collisions/pairs/cell_list.hpp"

#include "kernels/collisions/pairs/order_bins.hpp"

namespace tonks {
namespace {

/// A record has the hash and the index of a particle.
struct IndexRecords {
  ParticleView particles;
  u64* records;

  [[nodiscard]] TONKS_HOST_DEVICE u32 hash(u32 slot) const { return static_cast<u32>(records[slot] >> 32); }

  TONKS_HOST_DEVICE void place(u32* entries, u32 slot, const BinRank& rank) const {
    const auto own = static_cast<u32>(records[slot]);
    u32 at = rank.start + rank.smaller;
    for (u32 j = rank.start; rank.equal > 1 && j < rank.start + rank.count; ++j)
      at += hash(j) == hash(slot) && precedes(static_cast<u32>(records[j]), own) ? 1 : 0;
    entries[at] = own;
  }

  /// For two particles with the same hash.
  [[nodiscard]] TONKS_HOST_DEVICE bool precedes(u32 one, u32 other) const {
    if (particles.id(one) != particles.id(other)) return particles.id(one) < particles.id(other);
    return particles.hash(one) != particles.hash(other) ? particles.hash(one) < particles.hash(other)
                                                        : one < other;
  }
};

struct WriteIndexRecords : IndexRecords {
  SlotFinder slot_of;

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    if (const u32 slot = slot_of(i); slot != kNoSlot)
      records[slot] = u64{shuffle_hash(static_cast<u32>(particles.word(Attribute::id, i)), slot_of.key)}
                          << 32 |
                      static_cast<u64>(i);
  }
};

}  // namespace

void CellList::build(i64 step, CellListSpace& space) {
  Device& device = particles_->population().run.device;
  const ParticleView particles = particles_->view();
  const IndexRecords records{particles, grown(device, space.records, particles.count)};
  for_each_vectorized(device, particles.count,
                      WriteIndexRecords{records, sort_.find_slots(step, space.bins)});
  order_bins(device, sort_, records);
}

}  // namespace tonks

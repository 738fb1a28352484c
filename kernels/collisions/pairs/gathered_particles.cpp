#include "kernels/collisions/pairs/gathered_particles.hpp"

#include <numeric>

#include "core/base/error.hpp"
#include "kernels/backend/for_each.hpp"
#include "kernels/collisions/pairs/cell_order.hpp"
#include "kernels/parallel/reduction.hpp"

namespace tonks {
namespace {

struct SelectPart {
  ParticleView particles;
  const u64* slots;
  Index3 cells;
  CellOrder order;
  int part;
  int parts;
  u32* selected;
  u64* count;

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    if (i < static_cast<i64>(*slots) && particles.alive(i) &&
        order.index(particles.cell(cells, i)) / CellOrder::kGroup % parts == part)
      selected[atomic_add(*count, 1)] = static_cast<u32>(i);
  }
};

struct CopySelected {
  ParticleView own;
  ParticleView gathered;
  const u32* selected;
  bool returns;

  TONKS_HOST_DEVICE void operator()(i64 k) const {
    returns ? own.copy_from(selected[k], gathered, k) : gathered.copy_from(k, own, selected[k]);
  }
};

}  // namespace

void GatheredParticles::gather(int part) {
  const RunContext& run = population_->run;
  if (run.ranks.size() == 1) return;
  const Grid& grid = run.problem.grid;
  const ParticleView own = view();
  zeros(run.device, counter_, 1);
  for_each(run.device, own.count,
           SelectPart{own, slots(), grid.cells, CellOrder(grid), part, run.ranks.size(),
                      grown(run.device, origins_, own.count), counter_.data()});
  own_count_ = static_cast<i64>(counter_.download()[0]);
  const std::vector<i64> counts = run.ranks.all(own_count_);
  first_own_ = std::accumulate(counts.begin(), counts.begin() + run.ranks.rank(), i64{0});
  const i64 total = std::accumulate(counts.begin(), counts.end(), i64{0});
  if (total > kMaxParticles)
    throw SharedFailure("'" + population_->species.name +
                        "' have too many particles in too few cells to find their partners. Use more cells.");
  Particles& copy = copy_.emplace(run.device, population_->particles.layout(), total);
  for_each(run.device, own_count_,
           CopySelected{own, copy.view().part(first_own_, own_count_), origins_.data(), false});
  // Each word is 0 on all ranks but one.
  for (const RealBuffer& column : copy.columns())
    sum_over_ranks(run, static_cast<u64*>(column.data()), static_cast<i64>(column.bytes() / 8));
}

void GatheredParticles::write_back() {
  population_->note_alteration();
  if (!copy_) return;
  for_each(population_->run.device, own_count_,
           CopySelected{population_->bounded_view(), copy_->view().part(first_own_, own_count_),
                        origins_.data(), true});
  copy_.reset();
}

}  // namespace tonks

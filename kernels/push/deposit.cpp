#include "kernels/push/deposit.hpp"

#include "kernels/backend/for_each.hpp"
#include "kernels/parallel/reduction.hpp"
#include "kernels/particles/variant.hpp"

namespace tonks {
namespace {

/// The particles to deposit.
struct Chosen {
  ParticleView particles;
  const u32* list;  ///< the indices; if null, the particles from `first` on
  i64 first;
  const std::uint8_t* cell_flags;
  Extent cells;
  u64 sign;  ///< 1 to add the charge, or −1 to subtract the charge of removed particles

  [[nodiscard]] TONKS_HOST_DEVICE bool counts(i64 i) const { return sign != 1 || particles.alive(i); }

  TONKS_HOST_DEVICE i64 operator[](i64 k) const { return list != nullptr ? list[k] : first + k; }

  [[nodiscard]] TONKS_HOST_DEVICE bool in_cut_cell(i64 i) const {
    return cell_flags != nullptr && cell_flags[cells.index(particles.cell(cells.points, i))] == kCutCell;
  }
};

template <class V>
struct Deposit {
  TypedDynamics<V> dynamics;
  Columns<V> particles;
  Chosen chosen;

  TONKS_HOST_DEVICE void operator()(i64 k) const {
    const i64 i = chosen[k];
    if (chosen.counts(i) && !chosen.in_cut_cell(i))
      dynamics.deposit(dynamics.place(particles.position(i)), chosen.sign);
  }
};

/// The deposit in a cell that the surface of an object cuts. In the field solver, the charge of a node inside
/// the object lies on the surface. The weights here agree with the solver: a particle on the surface gives no
/// charge to the free nodes. Otherwise, slow particles on a cathode would screen the cathode as if they were
/// half a cell away from it. The mover treats every particle near an object as a boundary candidate, so only
/// this file deposits such particles.
struct DepositInCutCell {
  Chosen chosen;
  LevelSetView shapes;
  Extent mesh;
  u64 unit;
  u64* charge;

  TONKS_HOST_DEVICE void operator()(i64 k) const {
    const i64 i = chosen[k];
    if (!chosen.counts(i) || !chosen.in_cut_cell(i)) return;
    const Corners corners(shapes.grid, point_of(chosen.particles, shapes.grid, i));
    const auto level_set = [&](int corner) {
      return double{shapes.level_set[shapes.grid.nodes().index(corners.node(corner))]};
    };
    double free = 0;
    double height = 0;
    double depth = 0;
    double on_skin = 0;
    const auto skin_weight = [&](int corner) {
      return shapes.skin[shapes.grid.nodes().index(corners.node(corner))] != 0
                 ? corners.weight(corner) + 1e-12
                 : 0;
    };
    for (int corner = 0; corner < corners.count(); ++corner) {
      (level_set(corner) > 0 ? height : depth) += corners.weight(corner) * std::abs(level_set(corner));
      free += level_set(corner) > 0 ? corners.weight(corner) : 0;
      on_skin += skin_weight(corner);
    }
    const double kept = height > depth ? 1 - depth / height : 0;
    const auto weight = [&](int corner) {
      return level_set(corner) > 0 ? kept * corners.weight(corner)
                                   : std::max(1 - kept * free, 0.0) * skin_weight(corner) / on_skin;
    };
    scatter_to_corners(corners, unit, weight, [&](const Index3& node, u64 charge_part) {
      atomic_add(charge[mesh.index(node)], chosen.sign * charge_part);
    });
  }
};

/// If `counted` is not null, it points to the length of the list in device memory, and `count` is only an
/// upper bound.
void deposit_some(Population& population, const u32* list, i64 first, i64 count, const u64* counted,
                  int sign) {
  const Dynamics& dynamics = population.dynamics;
  const Chosen chosen{population.particles.view(), list, first, dynamics.cell_flags, {dynamics.cells},
                      static_cast<u64>(sign)};
  const auto run = [&](const auto& body) {
    if (counted != nullptr) return for_each_counted(population.run.device, counted, count, body);
    for_each(population.run.device, count, body);
  };
  with_variant(dynamics.variant, [&]<class V>(V) {
    run(Deposit<V>{TypedDynamics<V>(dynamics), Columns<V>(chosen.particles), chosen});
  });
  if (dynamics.cell_flags != nullptr)
    run(DepositInCutCell{chosen, population.shapes, {dynamics.period}, dynamics.unit, dynamics.charge});
}

}  // namespace

void deposit(Population& population) {
  population.charge.fill(0);
  deposit_from(population, 0);
  sum_over_ranks(population.run, population.charge);
}

void deposit_from(Population& population, i64 first) {
  deposit_some(population, nullptr, first, population.particles.count() - first, nullptr, 1);
}

void deposit_boundary_candidates(Population& population) {
  deposit_some(population, population.order.scratch(), 0, population.particles.count(),
               population.boundary_candidate_count.data(), 1);
}

void withdraw(Population& population, i64 count) {
  if (count == 0) return;
  deposit_some(population, population.order.scratch(), 0, count, nullptr, -1);
  population.lost += count;
}

}  // namespace tonks

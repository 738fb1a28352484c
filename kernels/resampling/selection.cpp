#include "kernels/resampling/selection.hpp"

#include "kernels/backend/for_each_chosen.hpp"

namespace tonks {
namespace {

template <class Real>
struct IsBeyondLimit {
  const Fraction<Real>* radii;
  const Real* weights;
  WeightProfile limit;
  Real sign;

  TONKS_HOST_DEVICE bool operator()(i64 i) const {
    const auto fraction =
        static_cast<Real>(static_cast<int>(radii[i] >> (8 * sizeof(Real) - 31))) * Real{0x1p-31};
    return sign * (weights[i] - limit.at(fraction)) > 0;
  }
};

struct SelectByChance {
  ParticleView particles;
  SelectionList list;
  bool heavier;
  double probability;
  PassRandoms randoms;

  void prefetch(i64 i) const { __builtin_prefetch(particles.velocity(0).from(i).data); }

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    if (!SelectionList::admits(particles, i)) return;
    const double weight = particles.real(Attribute::weight)[i];
    if (heavier ? weight < kLightestSplit : weight >= static_cast<double>(u64{1} << kMergedWeightBits))
      return;
    if (probability >= 1 || randoms.uniform(particles.id(i), 0) < probability) list.add(i);
  }
};

}  // namespace

WeightProfile WeightProfile::of(const Population& population, double level, double offset) {
  const Grid& grid = population.run.problem.grid;
  const double scale = level * static_cast<double>(population.dynamics.unit);
  if (population.species.weighting != Weighting::radial) return {scale};
  const double outer = grid.coordinate(0, 1);
  return {scale / Metric(grid).mean_jacobian(), (grid.lower[0] + offset * grid.spacing(0)) / outer,
          grid.size[0] / outer, grid.geometry == Geometry::spherical};
}

SelectionList Selection::begin(const Population& population) {
  device_.fill(counters_.data(), 1, static_cast<u64>(population.particles.count()));
  counters_.clear(1);
  indices_ = population.order.scratch();
  return {indices_, counters_.data() + 1};
}

void Selection::select(const Population& population, Side side, const WeightProfile& limit,
                       double probability, PassRandoms randoms) {
  const ParticleView particles = population.particles.view();
  const SelectByChance body{particles, begin(population), side == Side::heavier, probability, randoms};
  const auto in = [&]<class Real>(Real sign) {
    for_each_chosen(device_, counters_.data(), particles.count,
                    IsBeyondLimit<Real>{static_cast<const Fraction<Real>*>(particles.column(Attribute::x)),
                                        static_cast<const Real*>(particles.column(Attribute::weight)), limit,
                                        body.heavier ? sign : -sign},
                    body);
  };
  if (particles.count > 0) particles.precision == Precision::float32 ? in(1.0F) : in(1.0);
  end();
}

}  // namespace tonks

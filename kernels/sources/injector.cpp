#include "kernels/sources/injector.hpp"

#include <stdexcept>
#include <utility>

#include "core/base/error.hpp"
#include "core/grid/density_map.hpp"
#include "core/problem/scales.hpp"
#include "kernels/backend/for_each.hpp"
#include "kernels/sources/injection_kernels.hpp"

namespace tonks {
namespace {

/// The energy of a charge that a conductor or a dielectric emits is a part of the field's energy already.
EnergyMeter charge_meter_of(const Population& population, const Source& source) {
  const Problem& problem = population.run.problem;
  EnergyMeter meter = population.meter(kChargeFlow);
  if (!meter.is_on() ||
      (source.surface >= 0 && problem.surfaces[source.surface].material != Material::symmetry))
    return {};
  meter.quanta_per_square *= square_per_potential(problem, population.species);
  return meter;
}

}  // namespace

int emitter_bit(const Problem& problem, const Source& source) {
  if (source.surface < 0 || source.is_ambient() || !problem.fields.self_consistent) return 0;
  const Surface& surface = problem.surfaces[source.surface];
  if (surface.is_object()) return kObjectsBit;
  return surface.material != Material::symmetry ? 1 << surface.side : 0;
}

Injector::Injector(const RunContext& run, const Source& source, const LevelSetView& shapes,
                   const ParticleBoundaries& boundaries, RealView potential)
    : run_(run),
      source_(source),
      steps_(source.surface >= 0 || !source.listed.empty()
                 ? run.problem.species[source.products.front().species].subcycle
                 : 1),
      map_(run.problem, source),
      facets_(run.device, map_.facets()),
      listed_(run.device, listed_newborns(run, source)),
      formulas_(run.device),
      shapes_(shapes),
      potential_(potential),
      draws_ahead_(defers_counts(run) && !source.rate.uses(kTime) && source.balances.empty() &&
                   source.listed.empty()) {
  if (!source.balances.empty()) balance_.emplace(run, source, boundaries);
  for (const Source::Product& product : source.products) {
    // The number of a tracked particle depends on the other sources, and a parameter may change.
    draws_ahead_ = draws_ahead_ && run.problem.species[product.species].tracked.empty() &&
                   std::ranges::none_of(product.temperature, &Formula::has_parameter) &&
                   std::ranges::none_of(product.drift, &Formula::has_parameter);
    const std::vector<i64>& tracked = run.problem.species[product.species].tracked;
    products_.push_back({formulas_.add(product.temperature),
                         formulas_.add(product.drift),
                         {run.device, balance_ ? std::vector<i64>() : tracked},
                         {run.device, product.distribution}});
  }
}

i64 Injector::bytes(const Problem& problem, const Source& source) {
  const SourceMap map(problem, source);
  i64 tables = 0;
  for (const Source::Product& product : source.products)
    tables += source.is_ambient() ? 0 : DeviceSampler::bytes(product.distribution);
  return tables + density_map_bytes(map.lattice()) + std::ssize(map.facets()) * i64{sizeof(Facet)} +
         std::ssize(source.listed) * i64{sizeof(Newborn)};
}

void Injector::serialize(Archive& archive) {
  archive.serialize(source_.key() + "/born", born_);
  archive.serialize(source_.key() + "/owed", owed_);
  if (balance_) balance_->serialize(archive, source_.key());
}

void Injector::set_time(double time) {
  try {
    if (!map_.set_time(time)) return;
  } catch (const std::runtime_error& fault) {
    throw SharedFailure("the formula of " + source_.key() + " " + fault.what() +
                        ". Cut it off with max(0, …).");
  }
  for (int axis = 0; axis < 3; ++axis) {
    const std::vector<double>& table = map_.tables()[axis];
    if (tables_[axis].size() == 0) tables_[axis] = Buffer<double>(run_.device, std::ssize(table));
    run_.device.transfer(tables_[axis].data(), table.data(), table.size() * sizeof(double));
  }
}

Injector::Births Injector::count_births(i64 step) {
  const double start = run_.problem.time_at(step + 1 - steps_);
  if (!source_.listed.empty()) {
    const i64 count = born_within(run_.problem, source_, (step + 1) / steps_) - born_;
    return {count, born_, owed_, static_cast<double>(count), start};
  }
  double expected = 0;
  double last_active_time = 0;  // the last time at which the rate was positive
  for (int part = 0; part < steps_; ++part) {
    const double time = start + (part + 0.5) * run_.problem.time_step;
    set_time(time);
    expected += map_.rate() * run_.problem.time_step;
    if (map_.rate() > 0) last_active_time = time;
  }
  if (expected > 0 && map_.rate() == 0) set_time(last_active_time);
  return {static_cast<i64>(std::min(owed_ + expected, 1e18)), born_, owed_, expected, start};
}

Injection Injector::injection_of(const Births& births) const {
  return {births.count,
          births.before,
          births.owed,
          births.expected,
          balance_ ? balance_->state().data() : nullptr,
          run_.ranks.rank(),
          run_.ranks.size()};
}

void Injector::begin_step(i64 step) {
  births_ = {};
  if ((step + 1) % steps_ != 0) return;
  births_ = count_births(step);
  owed_ = births_.owed + births_.expected - static_cast<double>(births_.count);
  born_ += births_.count;
  if (!balance_) return;
  balance_->decide(births_.count);
  if (defers_counts(run_) && births_.count <= kLargestUnreadLimit) return;
  const ChargeBalance::State decision = balance_->state().download()[0];
  births_.count = decision.count;
  births_.before = decision.before;
}

void Injector::draw(const Births& births, int product, i64 numbered, i64 first, Buffer<Newborn>& drawn) {
  const Problem& problem = run_.problem;
  const Species& species = problem.species[source_.products[product].species];
  const Product& own = products_[product];
  const i64 count = std::min(run_.ranks.partition(births.count, births.before).count - first, kBatch);
  if (count > drawn.size()) drawn = Buffer<Newborn>(run_.device, std::min(2 * count, kBatch));
  const double velocity_unit = scales_of(problem).velocity;
  const Birthplace birthplace{
      shapes_,         {map_.lattice(), {tables_[0].data(), tables_[1].data(), tables_[2].data()}},
      source_.surface, source_.surface >= 0 ? problem.surfaces[source_.surface].side : -1,
      facets_.data(),  has_radial_weights(problem, source_)};
  // A step without particles has the same launches as the others, so it needs no graph of its own.
  for_each(run_.device, std::max<i64>(count, 1),
           Draw{injection_of(births),
                velocity_unit,
                species.mass,
                scaled_inverse_c_squared(problem),
                birthplace,
                {problem.numerics.seed, source_.key(), Purpose::birth},
                {problem.numerics.seed, source_.key() + "." + species.name, Purpose::birth},
                own.temperature,
                own.drift,
                first,
                drawn.data(),
                numbered,
                own.tracked.data(),
                own.tracked.size(),
                births.start,
                problem.time_at(steps_),
                birthplace.radial_weights
                    ? std::ldexp(1, species.weight_bits) / Metric(problem.grid).mean_jacobian()
                    : 0,
                listed_.data(),
                own.sampler.view()});
}

void Injector::inject(std::vector<Population>& populations, const ParticleBoundaries& boundaries, i64 step,
                      std::vector<i64>& numbered) {
  const Births& births = births_;
  if (births.expected == 0) return;
  const i64 count = run_.ranks.partition(births.count, births.before).count;
  Branches branches(run_.device);
  for (int i = 0; i < std::ssize(products_); ++i, branches.next()) {
    const int species = source_.products[i].species;
    auto& [drawn, next] = products_[i].drawn;
    Population& population = populations[species];
    const BirthSlots slots = population.make_room(count);
    BoundaryPush boundary_push = boundaries.boundary_push(species, step);
    boundary_push.particles = slots.particles;
    for (i64 first = 0; first < std::max<i64>(count, 1); first += kBatch) {
      if (first > 0 || !has_drawn_) draw(births, i, numbered[species], first, drawn);
      const i64 size = std::min(count - first, kBatch);
      for_each(run_.device, std::max<i64>(size, 1),
               Inject{boundary_push, population.depositor(), drawn.data(), injection_of(births), first,
                      slots.next, charge_meter_of(population, source_), potential_, source_.is_ambient()});
    }
    numbered[species] += balance_ ? 0 : births.count;
    population.injected += balance_ ? 0 : births.count;
    if (balance_ || births.count > 0) population.dynamics.emitters |= emitter_bit(run_.problem, source_);
    if (!draws_ahead_) continue;
    branches.next();
    draw(count_births(step + steps_), i, 0, 0, next);
    std::swap(drawn, next);
  }
  has_drawn_ = draws_ahead_;
}

}  // namespace tonks

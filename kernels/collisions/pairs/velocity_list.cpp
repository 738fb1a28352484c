#include "kernels/collisions/pairs/velocity_list.hpp"

#include "kernels/collisions/pairs/order_bins.hpp"

#ifdef __CUDACC__
#include "kernels/collisions/pairs/cuda/scatter_records.cuh"
#endif

namespace tonks {
namespace {

template <class Real>
std::array<Real*, 3> velocity_columns(const ParticleView& particles) {
  const auto column = [&](int axis) {
    return static_cast<Real*>(particles.column(velocity_attribute(axis)));
  };
  return {column(0), column(1), column(2)};
}

template <class Real>
struct WriteVelocityRecords {
  std::array<Real*, 3> velocities;
  const Fraction<Real>* ids;
  const Real* weights;
  SlotFinder slot_of;
  VelocityListView<Real> list;
  u32* slots;

  [[nodiscard]] TONKS_HOST_DEVICE VelocityRecord<Real> record_of(i64 i) const {
    return {make_vec<3>([&](int axis) { return velocities[axis][i]; }),
            shuffle_hash(static_cast<u32>(ids[i]), slot_of.key)};
  }

  TONKS_HOST_DEVICE void note(i64 i, u32 slot) const {
    slots[i] = slot;
    if (weights != nullptr && slot != kNoSlot) list.weights[slot] = weights[i];
  }

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    const VelocityRecord<Real> record = record_of(i);
    const u32 slot = slot_of(i);
    note(i, slot);
    if (slot != kNoSlot) list.records[slot] = record;
  }
};

template <class Real>
void write_all(Device& device, i64 count, const WriteVelocityRecords<Real>& write) {
#ifdef __CUDACC__
  if constexpr (std::is_same_v<Real, float>) {
    if (device.is_gpu() && cuda::can_scatter_records<VelocityRecord<Real>>(device))
      return cuda::scatter_records(device, count, write, write.list.records);
  }
#endif
  for_each_vectorized(device, count, write);
}

template <class Real>
struct VelocityRecords {
  const VelocityRecord<Real>* records;

  [[nodiscard]] TONKS_HOST_DEVICE u32 hash(u32 slot) const { return records[slot].hash; }

  TONKS_HOST_DEVICE static void place(u32* entries, u32 slot, const BinRank& rank) {
    u32* own = entries + rank.start + rank.smaller;
    if (rank.equal == 1) *own = slot;
    const u32 ties = rank.equal > 1 ? rank.equal : 0;
    TONKS_NO_UNROLL
    for (u32 k = 0; k < ties; ++k) own[k] = kNoSlot;
  }
};

template <class Real>
struct ReturnVelocities {
  std::array<Real*, 3> velocities;
  const VelocityRecord<Real>* records;
  const u32* slots;

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    const u32 slot = slots[i];
    if (slot == kNoSlot) return;
    const VelocityRecord<Real> record = records[slot];
    TONKS_UNROLL
    for (int axis = 0; axis < 3; ++axis) velocities[axis][i] = record.velocity[axis];
  }
};

/// Adds the energy that some particles are about to lose. Neighbouring threads of a GPU read neighbouring
/// particles.
template <class Real>
struct MeasureLoss {
  static constexpr int kLanes = 32;
  static constexpr int kEach = 16;

  ReturnVelocities<Real> change;
  ParticleView particles;
  i64 first;
  i64 end;
  EnergyMeter meter;

  TONKS_HOST_DEVICE void operator()(i64 k) const {
    i64 sum = 0;
    const i64 start = first + k / kLanes * kLanes * kEach + k % kLanes;
    for (i64 i = start; i < std::min(start + i64{kLanes} * kEach, end); i += kLanes) {
      if (change.slots[i] == kNoSlot) continue;
      double loss = 0;
      for (int axis = 0; axis < 3; ++axis) {
        const double before = change.velocities[axis][i];
        const double after = change.records[change.slots[i]].velocity[axis];
        loss += (before - after) * (before + after);
      }
      sum += meter.quanta(loss, particles.weight_or_zero(i));
    }
    meter.add_quanta(sum);
  }
};

}  // namespace

template <class Real>
void VelocityList::write_records(const SlotFinder& slot_of) {
  Device& device = particles_->population().run.device;
  const ParticleView particles = particles_->view();
  constexpr i64 kWords = sizeof(Real) / 4;
  count_ = particles.count;
  grown(device, records_, 4 * kWords * count_);
  if (particles.has_weights()) grown(device, weights_, kWords * count_);
  write_all(device, count_,
            WriteVelocityRecords<Real>{velocity_columns<Real>(particles),
                                       static_cast<const Fraction<Real>*>(particles.column(Attribute::id)),
                                       static_cast<const Real*>(particles.column(Attribute::weight)), slot_of,
                                       view<Real>(), grown(device, slots_, count_)});
  order_bins(device, sort_, VelocityRecords<Real>{view<Real>().records});
}

void VelocityList::build(i64 step, Buffer<u32>& space) {
  const SlotFinder slot_of = sort_.find_slots(step, space);
  particles_->view().precision == Precision::float32 ? write_records<float>(slot_of)
                                                     : write_records<double>(slot_of);
}

template <class Real>
void VelocityList::return_velocities() const {
  const Population& population = particles_->population();
  const Problem& problem = population.run.problem;
  const ParticleView particles = particles_->view();
  const ReturnVelocities<Real> change{velocity_columns<Real>(particles), view<Real>().records, slots_.data()};
  const EnergyMeter meter = population.meter(kCoulombFlow);
  if (meter.is_on() &&
      exchanges_coulomb_energy(problem, static_cast<int>(&population.species - problem.species.data()))) {
    using Measure = MeasureLoss<Real>;
    const Measure measure{change, particles, particles_->first_own(), std::min(particles_->end_own(), count_),
                          meter};
    for_each(population.run.device,
             divide_up(measure.end - measure.first, Measure::kLanes * Measure::kEach) * Measure::kLanes,
             measure);
  }
  for_each_vectorized(population.run.device, count_, change);
}

void VelocityList::write_back() const {
  if (!particles_->population().species.mobile) return;
  particles_->view().precision == Precision::float32 ? return_velocities<float>()
                                                     : return_velocities<double>();
}

}  // namespace tonks

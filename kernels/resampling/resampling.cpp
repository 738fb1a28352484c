#include "kernels/resampling/resampling.hpp"

#include <algorithm>
#include <utility>

#include "core/base/error.hpp"
#include "core/base/random.hpp"
#include "kernels/backend/reduce.hpp"
#include "kernels/resampling/splitting.hpp"

namespace tonks {
namespace {

/// The steps between two sums of the weights, if no limit of a count acts.
constexpr i64 kWeighEvery = 20 * kResampleEvery;
/// A pass changes the count by a factor of about 2 at most.
constexpr int kMostPasses = 48;

struct WeightTerm {
  ParticleView particles;
  const u64* slots;  ///< null if the count of `particles` is exact

  TONKS_HOST_DEVICE WeightSum operator()(int /*row*/, i64 i) const {
    const bool counts =
        i < particles.count && (slots == nullptr || i < static_cast<i64>(*slots)) && particles.alive(i);
    return WeightSum::of(counts ? particles.weight(i) : 0);
  }
};

struct RelativeWeightTerm {
  ParticleView particles;
  WeightProfile profile;

  TONKS_HOST_DEVICE WeightSum operator()(int /*row*/, i64 i) const {
    if (!particles.alive(i)) return {0, 0};
    const double relative = particles.real(Attribute::weight)[i] / profile.at(particles.fraction(0, i));
    return WeightSum::of(static_cast<i64>(std::min(relative, 0x1p56)));
  }
};

/// The counts at which the limits act, and the counts to which they lead.
struct CountRange {
  double upper_goal;
  double lower_goal;
  double upper;
  double lower;
  double margin;

  explicit CountRange(const Species& species) {
    const auto least = static_cast<double>(species.min_count);
    const double most = species.max_count > 0 ? static_cast<double>(species.max_count) : 1e30;
    upper_goal = std::max(0.8 * most, (least + most) / 2);
    lower_goal = std::min(1.25 * least, (least + most) / 2);
    // The margin is for the random change of the count until the next look.
    upper = most - 0.2 * (most - upper_goal);
    lower = least + 0.2 * (lower_goal - least);
    margin = species.min_count > 0 ? lower - least : most - upper;
  }
};

}  // namespace

Resampling::Resampling(const RunContext& run, std::vector<Population>& populations,
                       const ParticleBoundaries& boundaries)
    : run_(run), populations_(populations), boundaries_(boundaries) {
  for (int i = 0; i < std::ssize(populations); ++i) {
    if (populations[i].species.weighted) species_.push_back({i, {run.device, 2}});
  }
  if (species_.empty()) return;
  selection_.emplace(run.device);
  total_ = Buffer<WeightSum>(run.device, 1);
}

i64 Resampling::bytes(const RunContext& run) {
  i64 total = 0;
  i64 merging = 0;
  for (const Species& species : run.problem.species) {
    total += species.weighted ? RowBuffer<WeightSum>::bytes(2) : 0;
    if (species.is_resampled())
      merging = std::max(merging, Merger::bytes(run.problem.grid, species.count / 4));
  }
  return total + merging;
}

void Resampling::resample(i64 step) {
  bool limited = false;
  for (OfSpecies& own : species_) limited = resample(own, step) || limited;
  for (const OfSpecies& own : species_) {
    if (limited || step % kWeighEvery == 0) update_mean_weight(own.index);
  }
}

bool Resampling::resample(OfSpecies& own, i64 step) {
  Population& population = populations_[own.index];
  const Species& species = population.species;
  if (!species.is_resampled()) return false;
  const RandomStream random(run_.problem.numerics.seed, species.name, Purpose::resample);
  const CountRange range(species);
  Look look{population, own, boundaries_.counts(own.index).alive, std::llround(range.margin),
            random.word_of_step(step)};
  // The limits act early enough if the count goes on changing at its present rate.
  const double growth =
      own.previous > 0
          ? std::clamp(static_cast<double>(look.alive) / static_cast<double>(own.previous), 0.5, 2.0)
          : 1;
  const double rise = std::pow(std::max(growth, 1.0), 1.5);
  const double fall = std::pow(std::min(growth, 1.0), 1.5);
  const auto is_high = [&] { return static_cast<double>(look.alive) * rise > range.upper; };
  const auto is_low = [&] { return look.alive > 0 && static_cast<double>(look.alive) * fall < range.lower; };
  own.previous = look.alive;
  const bool follows =
      species.weighting == Weighting::radial && step % (kResampleEvery * species.subcycle) == 0;
  if (!follows && !is_high() && !is_low()) return false;

  // Each rank corrects the charge for its own particles.
  if (!run_.ranks.is_first()) population.charge.fill(0);
  if (follows) {
    // The profile returns to the deck's weight as far as the limits allow.
    const auto alive = static_cast<double>(look.alive);
    if (own.scale < 1) own.scale = std::min(own.scale * std::max(alive / (2 * range.lower_goal), 1.0), 1.0);
    if (own.scale > 1) own.scale = std::max(own.scale * std::min(2 * alive / range.upper_goal, 1.0), 1.0);
    follow_profile(look);
  }
  const bool merges = is_high();
  if (merges) merge_down(look, std::llround(std::max(range.upper_goal / rise, range.lower)));
  const bool splits = is_low();
  if (splits) split_up(look, std::llround(std::min(range.lower_goal / fall, range.upper)));
  sum_over_ranks(run_, population.charge);
  own.previous = look.alive;
  population.note_alteration();
  if (merges || splits) population.sort();
  return merges || splits;
}

/// A particle is merged below half of its profile, and split above twice its profile. The upper limit is
/// taken one cell further out, so that it is not 0 on the axis.
void Resampling::follow_profile(Look& look) {
  Population& population = look.population;
  const double scale = look.own.scale;
  const PassRandoms randoms = look.next_randoms();
  selection_->select(population, Selection::Side::lighter, WeightProfile::of(population, scale / 2, 0), 1,
                     randoms);
  look.count_merged(merger_.merge(population, *selection_, 0, randoms));
  look.count_split(split_particles(population, *selection_, WeightProfile::of(population, 2 * scale, 1),
                                   WeightProfile::of(population, scale, 1), 1, look.next_randoms()));
}

void Resampling::merge_down(Look& look, i64 goal) {
  Population& population = look.population;
  const bool radial = population.species.weighting == Weighting::radial;
  if (radial)
    look.own.scale =
        total_weight(population, WeightProfile::of(population, 1, 1)) / static_cast<double>(goal);
  // Where the cells hold too few particles, the bins become larger than a cell.
  const int coarsest = std::bit_width(static_cast<u32>(std::ranges::max(run_.problem.grid.cells) - 1));
  for (int pass = 0, level = 0; pass < kMostPasses && look.alive > goal + look.tolerance; ++pass) {
    const PassRandoms randoms = look.next_randoms();
    const i64 excess = look.alive - goal;
    const double probability =
        static_cast<double>(excess) / (Merger::kRemoved * static_cast<double>(look.alive));
    if (radial)
      selection_->select(population, Selection::Side::lighter,
                         WeightProfile::of(population, look.own.scale, 1), probability, randoms);
    const bool selects =
        radial || merger_.select_crowded(population, level, look.alive, excess, randoms, *selection_);
    const i64 removed = selects ? merger_.merge(population, *selection_, level, randoms) : 0;
    if (8 * removed < std::min(excess, look.alive / 2)) level = std::min(level + 1, coarsest);
    look.count_merged(removed);
  }
}

/// Halves the particles that are heavier than the weight with which the species would have `goal` particles.
void Resampling::split_up(Look& look, i64 goal) {
  Population& population = look.population;
  const double scale =
      total_weight(population, WeightProfile::of(population, 1, 1)) / static_cast<double>(goal);
  look.own.scale = scale;
  const WeightProfile heaviest = WeightProfile::of(population, 1e30, 1);
  for (int pass = 0; pass < kMostPasses && look.alive < goal - look.tolerance; ++pass) {
    const PassRandoms randoms = look.next_randoms();
    const WeightProfile limit = WeightProfile::of(population, scale, 1);
    selection_->select(population, Selection::Side::heavier, limit, 1, randoms);
    const i64 heavy = run_.ranks.total(selection_->size());
    if (heavy == 0) return;
    look.count_split(split_particles(population, *selection_, limit, heaviest,
                                     static_cast<double>(goal - look.alive) / static_cast<double>(heavy),
                                     randoms));
  }
}

double Resampling::total_weight(const Population& population, const WeightProfile& profile) const {
  // The terms keep the resolution of the stored weights.
  const auto unit = static_cast<double>(population.dynamics.unit);
  WeightProfile relative = profile;
  relative.scale /= unit;
  Summation<WeightSum>(run_.device, population.particles.count())(
      RelativeWeightTerm{population.particles.view(), relative}, total_.data());
  std::vector<WeightSum> sum = total_.download();
  run_.ranks.sum(sum);
  return sum[0].value() / unit;
}

void Resampling::update_mean_weight(int species) {
  Population& population = populations_[species];
  const auto alive = static_cast<double>(boundaries_.counts(species).alive);
  if (alive == 0) return;
  const auto unit = static_cast<double>(population.dynamics.unit);
  const double total = total_weight(population, {unit});
  population.mean_weight = total / alive;
  if (total * unit < std::ldexp(1, kTotalWeightBits) &&
      population.mean_weight * unit < std::ldexp(0.5, kMergedWeightBits))
    return;
  throw SharedFailure(
      "'" + population.species.name +
      "' have grown beyond the range of their weights. Start with fewer or heavier macro-particles: change " +
      population.species.count_key() + ".");
}

void Resampling::serialize(Archive& archive, i64 /*step*/) {
  for (OfSpecies& own : species_) {
    const std::string group = run_.problem.species[own.index].key() + "/resampling/";
    archive.serialize(group + "scale", own.scale);
    archive.serialize(group + "previous", own.previous);
    archive.serialize(group + "merged", own.changes[0]);
    archive.serialize(group + "split", own.changes[1]);
  }
}

void Resampling::record_history(i64 row) {
  Branches branches(run_.device);
  for (OfSpecies& own : species_) {
    const Population& population = populations_[own.index];
    const i64 capacity = population.particles.capacity();
    if (std::exchange(own.summed_slots, capacity) != capacity)
      own.sum = Summation<WeightSum>(run_.device, capacity);
    const SlotCounter& counter = population.slot_counter;
    own.sum(
        WeightTerm{population.bounded_view(), counter.is_synchronized() ? nullptr : &counter.counts()->slots},
        own.history.row(row));
    run_.device.copy(own.history.row(row) + 1, population.created_weight.data(), sizeof(WeightSum));
    own.recorded_changes.push_back(own.changes);
    branches.next();
  }
}

void Resampling::read_history(std::span<HistoryRow> rows) {
  for (OfSpecies& own : species_) {
    const auto changes = std::exchange(own.recorded_changes, {});
    std::vector<WeightSum> sums = own.history.download(std::ssize(rows));
    run_.ranks.sum(sums);
    for (std::size_t k = 0; k < rows.size(); ++k) {
      rows[k].species[own.index].merged = changes[k][0];
      rows[k].species[own.index].split = changes[k][1];
      rows[k].species[own.index].number = populations_[own.index].real_particles(sums[2 * k]);
      rows[k].species[own.index].created = populations_[own.index].real_particles(sums[2 * k + 1]);
    }
  }
}

}  // namespace tonks

// What each stage keeps in a checkpoint, in one place, since together this is the format. Whatever follows
// from the deck or from the particles is not kept. A change here needs a new kCheckpointVersion.
#include "kernels/keep.hpp"

#include <cmath>
#include <cstring>

#include "kernels/deposit.hpp"
#include "kernels/export_fields.hpp"
#include "kernels/histogram.hpp"
#include "kernels/ranks/pool.hpp"
#include "kernels/surfaces/injector.hpp"

namespace tonks {
namespace {

/// For counts of which each rank has a part. Their sum is kept, and is the first rank's part from then on.
void keep_sum(Archive& archive, const std::string& name, Device& device, u64* words, i64 count, bool needed) {
  if (!archive.restores()) sum_over_ranks(device, words, count);
  keep(archive, name, device, Element::bits64, words, count, needed);
  if (!device.ranks().is_first() && count > 0) device.fill(words, count, u64{0});
}

/// The ranks' particles take turns in the file, so that it needs no record of who held them.
void save_column(Archive& archive, Device& device, int width, const char* column, i64 own, i64 all) {
  Ranks& ranks = device.ranks();
  const i64 turn = ranks.largest_share(kArchivePart);
  for (i64 first = 0, saved = 0; saved < all; first += turn) {
    const i64 size = std::clamp<i64>(own - first, 0, turn);
    std::vector<char> part(size * width);
    if (size > 0) device.transfer(part.data(), column + first * width, part.size());
    if (ranks.size() > 1) part = ranks.gather<char>(part);
    const i64 count = ranks.total(size);
    archive.pass(saved, count, part.data());
    saved += count;
  }
}

void restore_column(Archive& archive, Device& device, int width, char* column, i64 all) {
  std::vector<char> part(std::min(all, kArchivePart) * width);
  for (i64 first = 0; first < all; first += kArchivePart) {
    const i64 size = std::min(kArchivePart, all - first);
    archive.pass(first, size, part.data());
    const Share share = device.ranks().share(size, first);
    for (i64 k = 0; share.stride > 1 && k < share.count; ++k)
      std::memmove(&part[k * width], &part[share[k] * width], width);
    if (share.count > 0) device.transfer(column, part.data(), share.count * width);
    column += share.count * width;
  }
}

}  // namespace

void Population::keep(Archive& archive, const Problem& problem, i64 step) {
  const std::string group = "species." + species.name + "/";
  // What is kept counts in these, which a later release may work out in another way.
  const std::array own{static_cast<double>(dynamics.unit), tally_range.largest_square, species.weight};
  std::array units = own;
  archive.keep(group + "units", units.data(), units.size());
  if (!std::equal(own.begin(), own.end(), units.begin(),
                  [](double a, double b) { return std::abs(a - b) <= 1e-9 * a; }))
    throw std::runtime_error("the checkpoint has '" + species.name + "' in other units");
  i64 count = device.ranks().total(particles.count());
  archive.keep(group + "count", count);
  if (count < 0) throw std::runtime_error("the checkpoint's count of '" + species.name + "' is negative");
  if (archive.restores()) {
    const i64 more = device.ranks().share(count).count - particles.count();
    reserve(more);
    particles.extend(more);
  }
  const ParticleView view = particles.view();
  const Element real = real_element(view.precision);
  const Element bits = real == Element::real32 ? Element::bits32 : Element::bits64;
  const auto column = [&](const std::string& name, Element element, void* data) {
    if (!archive.open_exactly(group + name, element, count)) return;
    if (archive.restores())
      return restore_column(archive, device, bytes_of(element), static_cast<char*>(data), count);
    save_column(archive, device, bytes_of(element), static_cast<char*>(data), view.count, count);
  };
  for (int axis = 0; axis < 3; ++axis) {
    if (axis < view.dimensions) column(kCoordinateNames[axis], bits, view.positions[axis]);
    column(kCoordinateNames[3 + axis], real, view.velocities[axis]);
  }
  if (species.has_ids) column("id", bits, view.ids[0]);
  if (species.has_ids && bits == Element::bits32) column("id_high", bits, view.ids[1]);
  if (!species.tracked.empty()) column("track", real, view.marks);

  archive.keep(group + "created", created);
  archive.keep(group + "lost", lost);
  archive.keep(group + "moves", moves);
  archive.keep(group + "entered_moves", entered_moves);
  static_assert(sizeof(Account) == 9 * 8);
  tonks::keep(archive, group + "accounts", device, accounts);
  tonks::keep(archive, group + "surface_charge", device, stuck);
  tonks::keep(archive, group + "field_sum", device, fields.sum());
  tonks::keep(archive, group + "field_mean", device, fields.mean());
  for (std::size_t i = 0; i < impacts.size(); ++i)
    keep_sum(archive, "output.histograms." + problem.output.histograms[i].name + "/impacts/" + species.name,
             device, impacts[i].data(), impacts[i].size(), false);
  if (!archive.restores()) return;
  order.sort(particles);
  deposit(*this);
  if (species.mobile) fields.arrive_at(step - step % species.subcycle);
}

void Electrodes::keep(Archive& archive) {
  std::vector<Wire> wires = state_.download();
  for (Wire& wire : wires) {
    std::array state{wire.potential,     wire.ordered,      wire.charge.last,
                     wire.charge.before, wire.current.last, wire.current.before};
    archive.keep(problem_.surfaces[wire.surface].key() + "/circuit", state.data(), state.size());
    wire = {wire.surface, wire.circuit, wire.drive,           wire.nodes,
            state[0],     state[1],     {state[2], state[3]}, {state[4], state[5]}};
  }
  if (!wires.empty()) device_.transfer(state_.data(), wires.data(), wires.size() * sizeof(Wire));
}

void FieldSolver::keep(Archive& archive) {
  electrodes_.keep(archive);
  // The iteration among objects starts from the last potential.
  if (problem_.geometry) tonks::keep(archive, "fields/potential", device_, potential_);
}

void Injector::keep(Archive& archive) {
  archive.keep("source." + source_.name + "/born", born_);
  archive.keep("source." + source_.name + "/owed", owed_);
}

void Gases::keep(Archive& archive) {
  sum_ionizations();
  for (std::size_t i = 0; i < tables_.size(); ++i) {
    const std::string group = "collisions." + problem_.collisions[i].name + "/";
    static_assert(sizeof(CollisionCounts) == 9 * 8);
    keep_sum(archive, group + "counts", device_, reinterpret_cast<u64*>(counts_.data() + i), 9, true);
    tonks::keep(archive, group + "ionizations", device_, tables_[i].ionizations, false);
  }
}

bool FieldExporter::keep(Archive& archive, i64 step) {
  const Schedule& schedule = output_.schedule;
  bool whole = true;
  auto sums = sums_.begin();
  for (i64 from = step; from <= schedule.last && schedule.next(from) - output_.average + 1 < step;
       from = schedule.next(from) + 1, ++sums) {
    const std::string group = output_.key() + "/" + std::to_string(schedule.next(from)) + "/";
    if (!archive.keep(group + "steps", sums->steps.data(), std::ssize(sums->steps), false)) {
      whole = false;
      continue;
    }
    for (std::size_t i = 0; i < entries_.size(); ++i)
      tonks::keep(archive, group + "arrays/" + entries_[i].name, device_, sums->arrays[i]);
    static_assert(sizeof(NodeMoments) == 8 * 8);
    tonks::keep(archive, group + "moments", device_, Element::real64, sums->moments.data(),
                8 * sums->moments.size());
  }
  return whole || step == 0;
}

bool HistogramMeter::keep(Archive& archive, Device& device, i64 step) {
  const HistogramOutput& histogram = problem_.output.histograms[index_];
  // The populations keep the impacts themselves.
  if (histogram.surface >= 0)
    return archive.keep("output.histograms." + histogram.name + "/counting", steps_, false) || step == 0;
  const i64 file = histogram.schedule.next(step);
  if (file - histogram.average + 1 >= step) return true;
  const std::string group = "output.histograms." + histogram.name + "/" + std::to_string(file) + "/";
  if (!archive.keep(group + "steps", steps_, false)) return step == 0;
  for (std::size_t k = 0; k < counts_.size(); ++k)
    keep_sum(archive, group + "counts/" + problem_.species[histogram.species[k]].name, device,
             counts_[k].data(), counts_[k].size(), true);
  return true;
}

}  // namespace tonks

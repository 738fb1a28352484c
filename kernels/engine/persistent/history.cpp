#include "kernels/engine/persistent/history.hpp"

#include <algorithm>

namespace tonks {

i64 PersistentHistory::latest_end(i64 step, i64 rows) const {
  const Schedule& schedule = run_.problem.output.history.schedule;
  return std::min(schedule.next(step) + rows * std::min(schedule.every, kMaxStepsPerLaunch), schedule.last);
}

HistoryFrames PersistentHistory::begin(i64 first, i64 end) {
  const Problem& problem = run_.problem;
  const Schedule& schedule = problem.output.history.schedule;
  if (schedule.next(first) - Electrodes::kLookBack >= end && problem.output.cycle == 0) return frames_ = {};
  if (records_.size() == 0) {
    records_ = Buffer<StepRecord>(run_.device, kMaxStepsPerLaunch * std::ssize(problem.species));
    host_records_ = Buffer<StepRecord>(run_.device, records_.size(), Memory::staging);
    events_ = Buffer<CollisionCounts>(run_.device, kMaxStepsPerLaunch * std::ssize(problem.collisions));
  }
  records_.clear();
  events_.clear();
  first_ = first;
  created_.clear();
  for (const Population& population : push_.populations()) created_.push_back(population.created);
  return frames_ = {records_.data(), events_.data(), static_cast<int>(problem.collisions.size()),
                    static_cast<int>(std::min(schedule.next(first) - first, kMaxStepsPerLaunch)),
                    static_cast<int>(std::min(schedule.every, kMaxStepsPerLaunch))};
}

std::vector<SurfaceTally> PersistentHistory::sum_tallies(std::span<const StepRecord> records) {
  const std::size_t species = created_.size();
  std::vector<SurfaceTally> before(2 * records.size());
  for (std::size_t s = 0; s < species; ++s) {
    std::array<SurfaceTally, 2> total{};
    run_.device.transfer(total.data(), boundaries_.tallies(static_cast<int>(s)), sizeof total);
    for (std::size_t k = s; k < records.size(); k += species) {
      for (std::size_t side = 0; side < 2; ++side) {
        before[2 * k + side] = total[side];
        if (!records[k].tallies[side].is_empty()) total[side].add(records[k].tallies[side]);
      }
    }
    run_.device.upload(boundaries_.tallies(static_cast<int>(s)), total.data(), sizeof total);
  }
  return before;
}

void PersistentHistory::record_collisions(i64 steps, i64 row) {
  std::vector<CollisionCounts> totals = collisions_.counts();
  const std::vector<CollisionCounts> events = events_.download(steps * frames_.sets);
  std::vector<CollisionCounts> rows;
  for (i64 frame = 0; frame < steps; ++frame) {
    if (has_row(frame)) rows.insert(rows.end(), totals.begin(), totals.end());
    for (int set = 0; set < frames_.sets; ++set) totals[set] += events[frame * frames_.sets + set];
  }
  collisions_.record_rows(row, rows, totals);
}

std::vector<i64> PersistentHistory::finish(i64 end, const PotentialView& frames, i64 row) {
  if (frames_.records == nullptr) return {};
  const i64 steps = end - first_;
  const i64 species = std::ssize(created_);
  run_.device.transfer(host_records_.data(), records_.data(), steps * species * sizeof(StepRecord));
  const std::span<const StepRecord> records(host_records_.data(), steps * species);
  const std::vector<SurfaceTally> tallies = sum_tallies(records);
  std::vector<i64> row_steps;
  std::vector<VelocitySums> sums;
  std::vector<i64> created;
  std::vector<SurfaceTally> row_tallies;
  for (i64 frame = 0; frame < steps; ++frame) {
    if (!has_row(frame)) continue;
    row_steps.push_back(first_ + frame);
    for (i64 s = 0, k = frame * species; s < species; ++s, ++k) {
      sums.push_back(records[k].sums);
      created.push_back(created_[s] + static_cast<i64>(records[k].born));
      row_tallies.insert(row_tallies.end(), {tallies[2 * k], tallies[2 * k + 1]});
    }
  }
  push_.record_rows(row, sums, created);
  boundaries_.record_rows(row, row_tallies);
  record_collisions(steps, row);
  solver_.record_frames(row, first_, steps, frames, tallies);
  if (!row_steps.empty())
    fields_.record_frames(row, static_cast<int>(row_steps.size()), frames.frame(frames_.first_row),
                          frames_.every);
  return row_steps;
}

}  // namespace tonks

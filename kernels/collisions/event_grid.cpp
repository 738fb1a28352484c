#include "kernels/collisions/event_grid.hpp"

namespace tonks {

EventGrid::EventGrid(const RunContext& run)
    : run_(run),
      channels_(run.problem.output.rate_channels),
      nodes_(run.problem.grid.nodes().count()),
      counts_(run.device, std::ssize(channels_) * nodes_),
      summed_(channels_.size(), true) {
  counts_.clear();
}

u64* EventGrid::block(const std::string& owner, int process) const {
  const auto found = std::ranges::find_if(
      channels_, [&](const RateChannel& one) { return one.owner == owner && one.process == process; });
  return found == channels_.end() ? nullptr : counts_.data() + (found - channels_.begin()) * nodes_;
}

void EventGrid::begin_step(i64 step) {
  for (i64 k = 0; k < std::ssize(channels_); ++k) {
    if ((step + 1) % channels_[k].interval != 0) continue;
    run_.device.fill(counts_.data() + k * nodes_, nodes_, u64{0});
    summed_[k] = false;
  }
}

void EventGrid::sum() {
  for (i64 k = 0; k < std::ssize(channels_); ++k) {
    if (!summed_[k]) sum_over_ranks(run_, counts_.data() + k * nodes_, nodes_);
    summed_[k] = true;
  }
}

void EventGrid::serialize(Archive& archive, i64 /*step*/) {
  sum();
  for (i64 k = 0; k < std::ssize(channels_); ++k) {
    const RateChannel& channel = channels_[k];
    tonks::serialize(archive, channel.owner + (channel.is_total ? "/ionizations" : "/rates/" + channel.name),
                     run_.device, Element::bits64, counts_.data() + k * nodes_, nodes_, false);
  }
}

}  // namespace tonks

#include "core/problem/steady_watch.hpp"

#include <bit>

#include "core/base/statistics.hpp"

namespace tonks {

SteadyWatch::SteadyWatch(const Problem& problem)
    : problem_(problem), columns_(cycle_columns(problem)), window_(columns_.size()) {}

void SteadyWatch::add(const std::vector<double>& row, const std::vector<Controller>& controllers) {
  const i64 over = problem_.until->over;
  for (std::size_t k = 0; k < row.size(); ++k) {
    window_[k].push_back(row[k]);
    while (std::ssize(window_[k]) > kLongestWindow * over) window_[k].pop_front();
  }
  if (settled_ > 0) return;  // a resumed run may need the window for another criterion
  const auto is_measuring = [](const Controller& one) { return one.status().is_measuring; };
  if (std::ranges::any_of(controllers, is_measuring)) window_.assign(columns_.size(), {});
  if (std::ranges::any_of(window_, [&](const auto& values) { return std::ssize(values) < over; })) return;
  for (const CycleColumn& column : columns_) {
    if (!column.scale.empty() && !has_settled(column)) return;
  }
  for (std::size_t k = 0; k < controllers.size(); ++k) {
    if (!is_on_target(problem_.controls[k], controllers[k].status())) return;
  }
  settled_ = static_cast<i64>(row[0]);
}

std::vector<double> SteadyWatch::recent(const std::string& name, i64 windows) const {
  const std::deque<double>& values = window_[find_column(columns_, name)];
  return {values.end() - std::min(windows * problem_.until->over, std::ssize(values)), values.end()};
}

/// A number of particles wanders like a random walk, which one window cannot tell from a drift. A drift grows
/// in proportion to the time, and a random walk grows more slowly. So the mean change of several windows
/// counts too.
bool SteadyWatch::has_settled(const CycleColumn& column) const {
  const SteadyStop& until = *problem_.until;
  for (i64 windows = 1; windows <= kLongestWindow; windows *= 2) {
    const std::vector<double> values = recent(column.name, windows);
    if (std::ssize(values) < windows * until.over) break;
    if (!Drift(values).exceeds(static_cast<double>(windows) * until.tolerance *
                               mean_of(recent(column.scale))))
      return true;
  }
  return false;
}

/// A control that cannot reach its target must not keep the run from its end.
bool SteadyWatch::is_on_target(const Control& control, const StudyStatus::OfControl& status) const {
  const std::vector<double> held = recent(control.hold);
  return status.has_given_up || status.is_at_limit ||
         std::abs(mean_of(held) - control.target) <=
             std::max(problem_.until->tolerance * std::abs(control.target), Drift(held).noise / 4);
}

void SteadyWatch::serialize(Archive& archive) {
  archive.serialize("time.until/settled", settled_, false);
  for (std::size_t k = 0; k < columns_.size(); ++k) {
    std::vector<u64> words(window_[k].size());
    std::ranges::transform(window_[k], words.begin(), [](double value) { return std::bit_cast<u64>(value); });
    archive.serialize_list("output.cycles/window/" + columns_[k].name, words);
    window_[k].resize(words.size());
    std::ranges::transform(words, window_[k].begin(), [](u64 word) { return std::bit_cast<double>(word); });
  }
}

}  // namespace tonks

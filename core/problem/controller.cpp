#include "core/problem/controller.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/base/statistics.hpp"

namespace tonks {
namespace {

/// The periods before the measurement. The first periods of a run are far from any trend.
constexpr i64 kQuietPeriods = 8;
constexpr i64 kPerturbedBlocks = 16;
constexpr i64 kLongestBlock = 32;
constexpr double kLargestChange = 0.1;
constexpr i64 kBlocksAtLimit = 20;

}  // namespace

Controller::Controller(const Control& control)
    : control_(&control),
      lowest_(std::min(position_of(control.low), position_of(control.high))),
      highest_(std::max(position_of(control.low), position_of(control.high))),
      position_(position_of(control.first)),
      response_(control.response),
      periods_(response_.slope == 0 ? -kQuietPeriods : 0) {}

double Controller::position_of(double value) const {
  return control_->is_logarithmic() ? std::log(std::abs(value))
                                    : 2 * value / (control_->high - control_->low);
}

double Controller::value_at(double position) const {
  if (position == position_of(control_->first)) return control_->first;
  const double value = control_->is_logarithmic() ? std::copysign(std::exp(position), control_->low)
                                                  : position * (control_->high - control_->low) / 2;
  return std::clamp(value, control_->low, control_->high);
}

StudyStatus::OfControl Controller::status() const {
  const bool has_given_up = response_.block > kLongestBlock;
  return {response_.slope == 0 && !has_given_up, has_given_up, blocks_at_limit_ >= kBlocksAtLimit};
}

double Controller::perturbation() const {
  const double size = std::min(kLargestChange, (highest_ - lowest_) / 2);
  return std::popcount(static_cast<u64>(periods_ / response_.block)) % 2 == 0 ? size : -size;
}

double Controller::value() const {
  if (!status().is_measuring || periods_ < 0) return centre();
  const double size = std::abs(perturbation());
  return value_at(std::min(std::max(position_, lowest_ + size), highest_ - size) + perturbation());
}

void Controller::add(double held) {
  if (status().is_measuring) return measure(held);
  if (status().has_given_up) return;
  sum_ += held;
  if (++periods_ < response_.block) return;
  correct(sum_ / static_cast<double>(periods_));
  sum_ = 0;
  periods_ = 0;
}

/// Only the second half of a block counts. In the mean of a whole block, a slow response would cancel.
void Controller::measure(double held) {
  const i64 block = response_.block;
  if (periods_ >= 0 && 2 * (periods_ % block) >= block) {
    slopes_.at(periods_ / (4 * block)) += held / (2 * static_cast<double>(block) * perturbation());
    sum_ += held;
    opposite_ += held * control_->target > 0 ? 0 : 1;
  }
  if (++periods_ == kPerturbedBlocks * block) judge_slopes();
}

void Controller::judge_slopes() {
  const double level = 2 * sum_ / static_cast<double>(periods_);
  const double slope = mean_of(slopes_);
  double variance = 0;  // of `slope`
  for (const double one : slopes_) variance += (one - slope) * (one - slope) / 12;
  // Noise alone passes this t-test in 1.5 % of the measurements.
  if (std::abs(slope) > std::max(5 * std::sqrt(variance), 1e-4 * std::abs(level))) {
    response_.is_relative = control_->is_logarithmic() && opposite_ == 0 ? 1 : 0;
    response_.slope = response_.is_relative != 0 ? slope / level : slope;
  } else {
    response_.block *= 2;
  }
  periods_ = opposite_ = 0;
  sum_ = 0;
  slopes_ = {};
}

void Controller::correct(double held) {
  const double target = control_->target;
  const double error =
      std::clamp((target - held) / (response_.slope * (response_.is_relative != 0 ? target : 1)), -0.5, 0.5);
  gain_ = std::clamp(gain_ * (error * last_error_ < 0 ? 0.8 : 1.1), 0.35, 1.0);
  const double change = gain_ * (0.3 * (error - last_error_) + 0.15 * gain_ * error);
  // The slope has grown since it was measured, so that the loop oscillates between the largest changes.
  if (change * last_change_ < 0 && std::min(std::abs(change), std::abs(last_change_)) >= kLargestChange)
    response_.slope *= 2;
  last_change_ = change;
  position_ = std::clamp(position_ + std::clamp(change, -kLargestChange, kLargestChange), lowest_, highest_);
  last_error_ = error;
  // The proportional part moves the position a little away from a limit.
  const bool is_blocked = std::abs((error > 0 ? highest_ : lowest_) - position_) < 0.3 * std::abs(error);
  blocks_at_limit_ = is_blocked ? blocks_at_limit_ + 1 : 0;
}

void Controller::serialize(Archive& archive) {
  const std::string group = control_->key() + "/";
  archive.serialize(group + "position", position_);
  archive.serialize(group + "slope", response_.slope);
  archive.serialize(group + "is_relative", response_.is_relative);
  archive.serialize(group + "block", response_.block);
  archive.serialize(group + "periods", periods_);
  archive.serialize(group + "sum", sum_);
  archive.serialize(group + "slopes", slopes_.data(), std::ssize(slopes_));
  archive.serialize(group + "opposite", opposite_);
  archive.serialize(group + "gain", gain_);
  archive.serialize(group + "last_error", last_error_);
  archive.serialize(group + "last_change", last_change_);
  archive.serialize(group + "blocks_at_limit", blocks_at_limit_);
}

}  // namespace tonks

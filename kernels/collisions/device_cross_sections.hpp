#pragma once

#include "core/problem/cross_sections.hpp"
#include "kernels/backend/buffer.hpp"

namespace tonks {

/// A copy of a CrossSectionTable in device memory.
class DeviceCrossSections {
 public:
  DeviceCrossSections() = default;
  DeviceCrossSections(Device& device, const CrossSectionTable& table)
      : edges_(device, table.edges),
        lines_(device, table.lines),
        guide_(device, table.guide),
        upper_bounds_(device, table.upper_bounds),
        processes_(table.processes) {}

  [[nodiscard]] CrossSectionView view() const {
    return {edges_.data(), lines_.data(), guide_.data(), upper_bounds_.data(), processes_};
  }

 private:
  Buffer<double> edges_;
  Buffer<CrossSectionView::Line> lines_;
  Buffer<int> guide_;
  Buffer<double> upper_bounds_;
  int processes_ = 0;
};

}  // namespace tonks

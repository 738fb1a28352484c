// The Thomas algorithm for the radial lines of a round grid; see LineSystem. Each sweep is a recurrence
//   y(j) = a(j) + b(j)·y(j ∓ 1).
// To give a GPU enough parallel work, a line of N nodes is divided into about √N segments. A first kernel
// composes the recurrence over each segment. A second kernel joins the segments before its own, and then
// repeats the recurrence with the right starting value. Both devices use the segments on a 1D grid. In r-z, a
// CPU takes each line whole.
#include "kernels/backend/for_each.hpp"
#include "kernels/fields/poisson/lines.hpp"

namespace tonks {
namespace {

/// The map y → value + factor·y.
struct Affine {
  double value;
  double factor;
};

struct RadialSweep {
  int nodes;
  int length;  ///< of a segment
  bool outward;
  const double* pivots;
  const double* areas;
  const double* sources;  ///< V·dx²
  Affine* composed;
  RealView from;
  RealView to;
  bool composes = false;

  /// `at` has the number of a segment in the order of the sweep, and the number of a line.
  TONKS_HOST_DEVICE void operator()(const Index3& at, i64 index) const {
    Affine map{0, 1};
    for (i64 k = index - at[0]; !composes && k < index; ++k)
      map.value = composed[k].value + composed[k].factor * map.value;
    const i64 start = i64{at[1]} * nodes;
    for (int k = at[0] * length, end = std::min(k + length, nodes); k < end; ++k) {
      const int j = outward ? k : nodes - 1 - k;
      const double pivot = pivots[start + j];
      const double factor = pivot * areas[outward ? j : j + 1];
      map.value = (outward ? pivot * sources[j] : 1) * from[start + j] + factor * map.value;
      if (composes) {
        map.factor *= factor;
      } else {
        to.set(start + j, map.value);
      }
    }
    if (composes) composed[index] = map;
  }
};

class RadialLines final : public LineSolver {
 public:
  RadialLines(Device& device, const BoxOperator& box)
      : device_(device),
        nodes_(box.lines.last + 1),
        segments_{{device.is_gpu() || box.transforms.empty() ? static_cast<int>(std::sqrt(nodes_)) : 1,
                   static_cast<int>(box.eigenvalues.size()), 1}},
        areas_(device, box.lines.areas),
        composed_(device, segments_.count()) {
    std::vector<double> values = box.lines.volumes;
    for (double& volume : values) volume *= box.lines.spacing_square;
    sources_ = Buffer<double>(device, values);
    values.clear();
    for (const double eigenvalue : box.eigenvalues) {
      const std::vector<double> own = box.lines.inverse_pivots(eigenvalue);
      values.insert(values.end(), own.begin(), own.end());
    }
    pivots_ = Buffer<double>(device, values);
  }

  void solve(RealView from, RealView to) const override {
    const int segments = segments_.points[0];
    for (const bool outward : {true, false}) {
      RadialSweep sweep{nodes_,
                        static_cast<int>(divide_up(nodes_, segments)),
                        outward,
                        pivots_.data(),
                        areas_.data(),
                        sources_.data(),
                        composed_.data(),
                        outward ? from : to,
                        to,
                        true};
      if (segments > 1) for_each_point(device_, segments_, sweep);
      sweep.composes = false;
      for_each_point(device_, segments_, sweep);
    }
  }

 private:
  Device& device_;
  int nodes_;
  Extent segments_;
  Buffer<double> areas_;
  Buffer<Affine> composed_;
  Buffer<double> sources_;
  Buffer<double> pivots_;
};

}  // namespace

std::unique_ptr<LineSolver> radial_lines(Device& device, const BoxOperator& box) {
  return std::make_unique<RadialLines>(device, box);
}

}  // namespace tonks

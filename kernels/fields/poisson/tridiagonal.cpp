#include "kernels/backend/for_each.hpp"
#include "kernels/fields/poisson/lines.hpp"

namespace tonks {
namespace {

using Separator = PartitionedLines::Separator;

/// The equation of node j is −φ(j − 1) + diagonal·φ(j) − φ(j + 1) = dx²·ρ(j), with diagonal = 2 + λ·dx².
struct Lines {
  int count;
  int cells;
  int stride;
  int segments;
  int longest;
  double spacing_square;
  const int* starts;
  const double* pivots;
  Separator* separators;
  RealView from;

  [[nodiscard]] TONKS_HOST_DEVICE int edge(int separator) const {
    return static_cast<int>(i64{separator} * cells / segments);
  }
  [[nodiscard]] TONKS_HOST_DEVICE Separator& separator(int line, int which) const {
    return separators[i64{which} * count + line];
  }
  [[nodiscard]] TONKS_HOST_DEVICE const double* pivots_of(int line) const {
    return pivots + i64{line} * longest;
  }
};

struct Segment {
  int line;
  int number;
  int start;
  int length;

  /// The points are ordered so that consecutive points are close in memory.
  TONKS_HOST_DEVICE Segment(const Lines& lines, const Index3& at)
      : line(at[lines.stride == 1 ? 1 : 0]),
        number(at[lines.stride == 1 ? 0 : 1]),
        start(lines.starts[line] + lines.edge(number) * lines.stride),
        length(lines.edge(number + 1) - lines.edge(number)) {}
};

struct EliminateSegment {
  Lines lines;

  TONKS_HOST_DEVICE void operator()(const Index3& at, i64 /*index*/) const {
    const Segment segment(lines, at);
    const double* pivots = lines.pivots_of(segment.line);
    Separator separator{.far = 1};
    for (int j = 1; j < segment.length; ++j) {
      separator.near = pivots[j];
      separator.far *= separator.near;
      separator.last = separator.near *
                       (lines.spacing_square * lines.from[segment.start + j * lines.stride] + separator.last);
      separator.first =
          separator.near *
          (lines.spacing_square * lines.from[segment.start + (segment.length - j) * lines.stride] +
           separator.first);
    }
    lines.separator(segment.line, segment.number) = separator;
  }
};

struct SolveSeparators {
  Lines lines;
  std::array<LineSystem::End, 2> ends;

  TONKS_HOST_DEVICE void operator()(const Index3& at, i64 /*index*/) const {
    const int line = at[0];
    const double full = lines.pivots_of(line)[0];
    Separator before{};
    for (int m = 0; m <= lines.segments; ++m) {
      // An end has only one adjacent segment.
      LineSystem::End end;
      if (m == 0 || m == lines.segments) end = ends[m == 0 ? 0 : 1];
      Separator own = m < lines.segments ? lines.separator(line, m) : Separator{};
      const double source =
          end.volume * lines.spacing_square * lines.from[lines.starts[line] + lines.edge(m) * lines.stride];
      const double pivot =
          end.grounded
              ? 0
              : 1 / (end.volume * full + end.leak - before.near - own.near - before.far * before.ratio);
      own.ratio = pivot * own.far;
      own.value = pivot * (source + before.last + own.first + before.far * before.value);
      lines.separator(line, m) = before = own;
    }
    for (int m = lines.segments - 1; m >= 0; --m) {
      Separator& own = lines.separator(line, m);
      before.value = own.value += own.ratio * before.value;
    }
  }
};

struct FillSegment {
  Lines lines;
  RealView to;

  TONKS_HOST_DEVICE void operator()(const Index3& at, i64 /*index*/) const {
    const Segment segment(lines, at);
    const double* pivots = lines.pivots_of(segment.line);
    const auto node = [&](int j) { return segment.start + j * lines.stride; };
    double value = lines.separator(segment.line, segment.number).value;
    to.set(node(0), value);
    for (int j = 1; j < segment.length; ++j) {
      value = pivots[j] * (lines.spacing_square * lines.from[node(j)] + value);
      to.set(node(j), value);
    }
    value = lines.separator(segment.line, segment.number + 1).value;
    if (segment.number + 1 == lines.segments) to.set(node(segment.length), value);
    for (int j = segment.length - 1; j > 0; --j) {
      value = to[node(j)] + pivots[j] * value;
      to.set(node(j), value);
    }
  }
};

}  // namespace

PartitionedLines::PartitionedLines(Device& device, const PotentialView& view, const BoxOperator& box)
    : device_(device),
      cells_(box.lines.last),
      stride_(view.nodes.stride(box.lines.axis)),
      segments_(static_cast<int>(std::sqrt(cells_))),
      longest_(static_cast<int>(divide_up(cells_, segments_))),
      spacing_square_(box.lines.spacing_square),
      ends_(box.lines.ends),
      starts_(device, line_starts(view.nodes, box.lines.axis)),
      separators_(device, starts_.size() * (segments_ + 1)) {
  std::vector<double> pivots;
  pivots.reserve(box.eigenvalues.size() * longest_);
  for (const double eigenvalue : box.eigenvalues) {
    const double diagonal = 2 + eigenvalue * spacing_square_;
    pivots.push_back(diagonal);
    for (int j = 1; j < longest_; ++j) pivots.push_back(1 / (diagonal - (j > 1 ? pivots.back() : 0)));
  }
  pivots_ = Buffer<double>(device, pivots);
}

void PartitionedLines::solve(RealView from, RealView to) const {
  const auto count = static_cast<int>(starts_.size());
  const Lines lines{count,           cells_,         stride_,        segments_,          longest_,
                    spacing_square_, starts_.data(), pivots_.data(), separators_.data(), from};
  const Extent segments = stride_ == 1 ? Extent{{segments_, count, 1}} : Extent{{count, segments_, 1}};
  for_each_point(device_, segments, EliminateSegment{lines});
  for_each_point(device_, Extent{{count, 1, 1}}, SolveSeparators{lines, ends_});
  for_each_point(device_, segments, FillSegment{lines, to});
}

}  // namespace tonks

#include "kernels/diagnostics/field_history.hpp"

#include <utility>

#include "core/grid/metric.hpp"
#include "core/problem/scales.hpp"
#include "kernels/backend/reduce.hpp"

namespace tonks {

using Complex = FieldHistory::Complex;

namespace {

struct FieldSquare {
  PotentialView potential;

  TONKS_HOST_DEVICE double operator()(const Index3& node, i64 /*index*/) const {
    return potential.field_square(node);
  }
};

struct ModeTerm {
  RealView potential;
  Extent nodes;
  const Complex* phases;

  TONKS_HOST_DEVICE Complex operator()(int mode, i64 index) const {
    const Index3 node = nodes.point(static_cast<int>(index));
    const Complex* along = phases + i64{mode} * (nodes.points[0] + nodes.points[1] + nodes.points[2]);
    Complex term{potential[index], 0};
    TONKS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const Complex phase = along[node[axis]];
      along += nodes.points[axis];
      term = {term[0] * phase[0] - term[1] * phase[1], term[0] * phase[1] + term[1] * phase[0]};
    }
    return term;
  }
};

/// Linear interpolation between the nodes around a probe.
struct ReadProbe {
  PotentialView potential;
  const Point* places;
  HistoryRow::AtProbe* readings;

  TONKS_HOST_DEVICE void operator()(i64 probe) const {
    HistoryRow::AtProbe reading;
    const Corners corners(potential.grid, places[probe]);
    for (int k = 0; k < corners.count(); ++k) {
      reading.potential += corners.weight(k) * potential.at(corners.node(k));
      for (int axis = 0; axis < potential.grid.dimensions; ++axis) {
        reading.field[axis] += corners.weight(k) * potential.node_field(corners.node(k), axis);
      }
    }
    readings[probe] = reading;
  }
};

struct FieldSquareInFrames {
  PotentialView frames;
  int every;

  TONKS_HOST_DEVICE double operator()(int row, i64 i) const {
    return frames.frame(i64{row} * every).field_square({static_cast<int>(i), 0, 0});
  }
};

struct ModeTermInFrames {
  ModeTerm first;
  int modes;
  int every;

  TONKS_HOST_DEVICE Complex operator()(int row, i64 i) const {
    const RealView potential = first.potential.from(i64{row / modes} * every * first.nodes.count());
    return ModeTerm{potential, first.nodes, first.phases}(row % modes, i);
  }
};

struct ReadProbeInFrames {
  ReadProbe first;
  i64 probes;
  int every;

  TONKS_HOST_DEVICE void operator()(i64 k) const {
    const i64 row = k / probes;
    ReadProbe{first.potential.frame(row * every), first.places, first.readings + row * probes}(k % probes);
  }
};

int most_frames(const Problem& problem) {
  return FieldSolver::persistent_obstacle(problem) ? 1 : kRowsPerBatch;
}

std::vector<Complex> phases_of(const Problem& problem) {
  std::vector<Complex> phases;
  for (const Index3& mode : problem.output.history.modes) {
    for (int axis = 0; axis < 3; ++axis) {
      const int cells = problem.grid.cells[axis];
      for (int node = 0; node < problem.grid.nodes().points[axis]; ++node) {
        const double angle = -2 * kPi * static_cast<double>(i64{mode[axis]} * node % cells) / cells;
        phases.push_back({std::cos(angle), std::sin(angle)});
      }
    }
  }
  return phases;
}

}  // namespace

FieldHistory::FieldHistory(const RunContext& run, const FieldSolver& solver)
    : run_(run),
      solver_(solver),
      potential_(solver.potential()),
      phases_(run.device, phases_of(run.problem)),
      sum_squares_(run.device, potential_.nodes.count(), 1, most_frames(run.problem)),
      sum_modes_(run.device, potential_.nodes.count(),
                 static_cast<int>(run.problem.output.history.modes.size()), most_frames(run.problem)),
      field_squares_(run.device, 1),
      modes_(run.device, std::ssize(run.problem.output.history.modes)),
      probes_(run.device, std::ssize(run.problem.output.history.probes)) {
  const Grid& grid = run.problem.grid;
  std::vector<Point> points;
  for (const Probe& probe : run.problem.output.history.probes) {
    Point& point = points.emplace_back();
    for (int axis = 0; axis < grid.dimensions; ++axis) {
      const double cells = grid.in_cells(axis, probe.position[axis]);
      point[axis] = std::clamp<double>(cells, 0, grid.cells[axis]);
    }
  }
  probe_points_ = Buffer<Point>(run.device, points);
}

i64 FieldHistory::bytes(const RunContext& run) {
  const HistoryOutput& history = run.problem.output.history;
  const Index3& cells = run.problem.grid.cells;
  return RowBuffer<double>::bytes(1) + RowBuffer<HistoryRow::AtProbe>::bytes(std::ssize(history.probes)) +
         std::ssize(history.modes) *
             (RowBuffer<Complex>::bytes(1) + (cells[0] + cells[1] + cells[2]) * i64{sizeof(Complex)});
}

void FieldHistory::record_history(i64 row) {
  const Extent& nodes = potential_.nodes;
  const i64 before = std::exchange(last_row_, row);
  if (std::exchange(last_solves_, solver_.solves()) == solver_.solves()) {
    field_squares_.repeat(before, row);
    modes_.repeat(before, row);
    return probes_.repeat(before, row);
  }
  Branches branches(run_.device);
  sum_squares_(TermAtPoint<FieldSquare>{nodes, {potential_}}, field_squares_.row(row));
  branches.next();
  sum_modes_(ModeTerm{potential_.values, nodes, phases_.data()}, modes_.row(row));
  branches.next();
  for_each(run_.device, probe_points_.size(), ReadProbe{potential_, probe_points_.data(), probes_.row(row)});
}

void FieldHistory::record_frames(i64 row, int count, const PotentialView& frames, int every) {
  const auto modes = static_cast<int>(run_.problem.output.history.modes.size());
  const i64 probes = probe_points_.size();
  sum_squares_(FieldSquareInFrames{frames, every}, field_squares_.row(row), count);
  sum_modes_(ModeTermInFrames{{frames.values, frames.nodes, phases_.data()}, modes, every}, modes_.row(row),
             count);
  for_each(run_.device, count * probes,
           ReadProbeInFrames{{frames, probe_points_.data(), probes_.row(row)}, probes, every});
}

void FieldHistory::read_history(std::span<HistoryRow> rows) {
  const Problem& problem = run_.problem;
  const std::vector<double> squares = field_squares_.download(std::ssize(rows));
  const std::vector<Complex> modes = modes_.download(std::ssize(rows));
  const std::vector<HistoryRow::AtProbe> probes = probes_.download(std::ssize(rows));
  const Scales scales = scales_of(problem);
  const double per_node = scales.potential / static_cast<double>(problem.grid.nodes().count());
  auto square = squares.begin();
  auto mode = modes.begin();
  auto probe = probes.begin();
  for (HistoryRow& row : rows) {
    // W = ½·ε0·Σ εr·E²·V, over the edges.
    row.field_energy =
        0.5 * kEpsilon0 * scales.field * scales.field * Metric(problem.grid).cell_volume() * *square++;
    for (std::size_t k = 0; k < problem.output.history.modes.size(); ++k, ++mode)
      row.modes.emplace_back(per_node * (*mode)[0], per_node * (*mode)[1]);
    for (i64 k = 0; k < probe_points_.size(); ++k) {
      HistoryRow::AtProbe& reading = row.probes.emplace_back(*probe++);
      reading.potential *= scales.potential;
      for (double& component : reading.field) component *= scales.field;
    }
  }
}

}  // namespace tonks

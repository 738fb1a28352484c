// The cost of a large field map, and of a large part from CAD.
#include <fmt/format.h>

#include <fstream>

#include "app/benchmark/workloads.hpp"
#include "app/verify/sample_files.hpp"
#include "io/text/files.hpp"

namespace tonks {
namespace {

/// 256³ rows of the field B = (−x, −y, 2·z)·0.1 T/m.
void write_large_map(const std::filesystem::path& file) {
  std::ofstream stream(file);
  stream << "% Length unit: mm\n% x y z mf.Bx (T) mf.By (T) mf.Bz (T)\n";
  for (int row = 0; row < 1 << 24; ++row) {
    const double x = 0.125 * (row & 255);
    const double y = 0.125 * (row >> 8 & 255);
    const double z = 0.125 * (row >> 16);
    stream << fmt::format("{} {} {} {:.6e} {:.6e} {:.6e}\n", x, y, z, -1e-4 * x, -1e-4 * y, 2e-4 * z);
  }
  if (!stream.flush()) throw_file_error("write", file);
}

void large_map(Bench& bench, const std::filesystem::path& file) {
  write_large_map(file);
  // A shorter run skips the test of the plasma oscillation, which B changes.
  const Workload plasma = thermal_workload(3, 64, 199).on_threads(1);
  const Timing formula =
      bench.time(plasma.with({"fields.external_B=['-0.1 * x', '-0.1 * y', '0.2 * z']"}), 1);
  const Timing table =
      bench.time(plasma.with({"table.map.file=" + file.string(), "table.map.of=['x', 'y', 'z']",
                              "fields.external_B=['map.Bx(x, y, z)', 'map.By(x, y, z)', 'map.Bz(x, y, z)']"}),
                 1);
  bench.report({"the start with a text map of 256³ points", table.startup_seconds, "s"});
  bench.report({"a step with this map, over one with its formula", table.step_seconds / formula.step_seconds,
                "times"});
}

void large_part(Bench& bench, const std::filesystem::path& file) {
  write_file(file, binary_stl(sphere_triangles(1, 501)));
  // Only the start is timed. The case stl_sphere tests the shape.
  const Workload probe{
      "benchmark/probe3d",
      {"time.steps=10", "object.probe.file=" + file.string(), "object.probe.scale=8 * debye"},
      [](const CaseRunner& /*runner*/, const Table& history) -> Measurements {
        return {{"the potential of the probe, in V", history["probe_potential"].back(), -3.8, 0,
                 Measurement::Test::between}};
      }};
  bench.report({"the start with a part of a million triangles",
                bench.time(probe.on_threads(1), 1).startup_seconds,
                "s",
                {},
                60});
}

}  // namespace

Part data_file_part() {
  return {"files", [](Bench& bench) {
            const ScratchFolder scratch;
            large_map(bench, scratch.path() / "map.txt");
            large_part(bench, scratch.path() / "part.stl");
          }};
}

}  // namespace tonks

// Field maps, waveforms and CAD shapes give the results of their formulas.
#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "app/verify/case.hpp"
#include "app/verify/sample_files.hpp"
#include "core/base/constants.hpp"
#include "io/text/files.hpp"

namespace tonks {
namespace {

/// Writes a file beside the output of the runs, and returns the override that names it.
std::string with_file(const CaseRunner& runner, const std::string& key, const std::string& name,
                      const std::string& contents) {
  const std::filesystem::path file = runner.output().parent_path() / name;
  write_file(file, contents);
  return key + "=" + file.string();
}

/// The mirror of inputs/magnetic_mirror.toml, from a grid of 1 mm × 2 mm, and from 4000 scattered points.
Measurements mirror_map(CaseRunner& runner) {
  const auto turns = [&](const Overrides& overrides) {
    runner.run("magnetic_mirror", overrides);
    return std::ranges::minmax(Table(runner.output() / "tracks/electron.csv")["z"]);
  };
  const auto expected = turns({});
  std::vector<std::array<double, 2>> grid;
  for (int r = 0; r <= 8; ++r) {
    for (int z = -120; z <= 120; z += 2) grid.push_back({1.0 * r, 1.0 * z});
  }
  std::vector<std::array<double, 2>> scattered = grid;
  std::erase_if(scattered, [](const auto& at) { return at[0] > 0 && at[0] < 8 && std::abs(at[1]) < 120; });
  std::mt19937_64 random(runner.seed());
  const auto uniform = [&] { return static_cast<double>(random() >> 11) * 0x1p-53; };
  while (scattered.size() < 4000) scattered.push_back({8 * uniform(), 240 * uniform() - 120});

  Measurements measurements;
  for (const auto& [name, points] : {std::pair{"grid", &grid}, {"scattered points", &scattered}}) {
    const std::string map = comsol_map(*points, [](double r, double z) {
      return std::array{-0.02 * r * z / 1e4, 0.02 * (1 + z * z / 1e4)};
    });
    const std::string radial = "mirror.Br(sqrt(x^2 + y^2), z) / sqrt(x^2 + y^2 + 1e-30)";
    const auto found = turns(
        {with_file(runner, "table.mirror.file", "mirror.txt", map), "table.mirror.of=['r', 'z']",
         fmt::format("fields.external_B=['x * {0}', 'y * {0}', 'mirror.Bz(sqrt(x^2 + y^2), z)']", radial)});
    measurements.push_back({fmt::format("first turn in m, {}", name), found.max, expected.max, 0.005});
    measurements.push_back({fmt::format("second turn in m, {}", name), found.min, expected.min, 0.005});
  }
  return measurements;
}

/// A second harmonic changes the self-bias, so the case needs the shape of the trace and not only its
/// amplitude. The self-bias of one run scatters by about 1 %.
Measurements tabulated_waveform(CaseRunner& runner) {
  std::string trace = "Model,Scope\nSample Interval,7.3746e-10\nRecord Length,100\n\nTime (ns),CH1 (V)\n";
  for (int sample = -50; sample < 50; ++sample) {
    const double phase = 2 * kPi * sample / 100;
    trace +=
        fmt::format("{:.6f},{:.3f}\n", sample * 10 / 13.56, 100 * std::sin(phase) - 50 * std::cos(2 * phase));
  }
  const auto self_bias = [&](const Overrides& overrides) {
    return mean_after(runner.run("argon_reactor", overrides)["driven_potential"], 0.75);
  };
  const double expected =
      self_bias({"object.driven.potential=100 * sin(2 * pi * f * t) - 50 * cos(4 * pi * f * t)"});
  const double found =
      self_bias({with_file(runner, "table.scope.file", "scope.csv", trace), "table.scope.of='Time'",
                 "table.scope.period=1 / f", "object.driven.potential=scope.CH1(t)"});
  return {{"self-bias in V", found, expected, 0.04}};
}

Measurements stl_sphere(CaseRunner& runner) {
  const Overrides round{
      "grid={geometry='cylindrical', cells=[32, 65], size=['9 mm', '18 mm'], lower=[0, '-9 mm']}",
      "boundary.r_high.field=conductor", "object.shield.inside=r^2 + z^2 > b^2",
      "object.ball.inside=r^2 + z^2 < a^2"};
  Measurements measurements;
  for (const bool is_round : {false, true}) {
    Overrides overrides = is_round ? round : Overrides{};
    const double expected = runner.run("charged_sphere", overrides)["ball_charge"][0];
    if (is_round) overrides.pop_back();
    overrides.insert(overrides.end(),
                     {with_file(runner, "object.ball.file", "ball.stl", binary_stl(sphere_triangles(3, 48))),
                      "object.ball.scale=1 mm"});
    const double found = runner.run("charged_sphere", overrides)["ball_charge"][0];
    const std::string grid = is_round ? "r-z" : "3D";
    measurements.push_back({"charge / that of the formula, " + grid, found / expected, 1, 0.01});
    measurements.push_back(
        {"charge in C, " + grid, found, 400 * kPi * kEpsilon0 / (1 / 0.003 - 1 / 0.008), 0.01});
  }
  return measurements;
}

/// Fast electrons ionize where the magnetic field is parallel to the target, which is at r = 14 mm.
Measurements magnetron(CaseRunner& runner) {
  constexpr int kNodes = 81;
  runner.run("magnetron", {}, true);
  const std::vector<double> rate = runner.last_array("fields", "electrons_in_argon_ionization_rate");
  double total = 0;
  double moment = 0;
  double near_axis = 0;
  for (std::size_t node = 0; node < rate.size(); ++node) {
    const double r = 0.5 * static_cast<double>(node % kNodes);
    total += rate[node];
    moment += rate[node] * r;
    near_axis += r < 5 ? rate[node] : 0;
  }
  return {{"mean radius of the ionization in mm", moment / total, 14, 0.15},
          {"its part within 5 mm of the axis", near_axis / total, 0, 0.05, Measurement::Test::absolute}};
}

}  // namespace

std::vector<Case> user_data_cases() {
  return {{"mirror_map", "a magnetic mirror from a field map", mirror_map},
          {"tabulated_waveform", "the self-bias under a voltage from an oscilloscope's trace",
           tabulated_waveform},
          {"stl_sphere", "the charge of a sphere from an STL file", stl_sphere},
          {"magnetron", "the racetrack of a planar magnetron", magnetron, Case::Length::full}};
}

}  // namespace tonks

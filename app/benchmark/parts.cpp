// The measurements and their targets. The GPU targets are for an H100.
#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "app/benchmark/baselines.hpp"
#include "app/benchmark/workloads.hpp"
#include "app/cli/launch.hpp"
#include "app/run/choose_device.hpp"
#include "kernels/backend/devices.hpp"

namespace tonks {
namespace {

constexpr const char* kRate = "particle-steps/s";

Workload large_2d() { return thermal_workload(2, 2048, 800); }
Workload large_3d() { return thermal_workload(3, 256, 300); }

bool has_room(const Bench& bench, double bytes) {
  const bool room = static_cast<double>(choose_device(bench.device(), 1).device->free_bytes()) > bytes;
  if (!room)
    std::cerr << fmt::format("A run of {:.0f} GB is left out: the device has not that much free.\n",
                             bytes / 1e9);
  return room;
}

/// Compares a rate with the limit from the memory bandwidth. Each particle-step reads and writes `bytes` in
/// total.
Part against_limit(const std::string& name, const std::string& label, const Workload& workload, double bytes,
                   double percent) {
  return {name, [=](Bench& bench) {
            const double rate = bench.time(workload).rate;
            bench.report({label, rate, kRate});
            bench.report({label + ", of the limit", 100 * rate * bytes / copy_bandwidth(bench.device(), 1),
                          "%", percent});
          }};
}

void gpu_baselines(Bench& bench) {
  bench.report({"copy bandwidth", copy_bandwidth(bench.device(), 1), "B/s"});
  bench.report(
      {"thermal 2D, unsorted with global atomics", plain_rate(bench.device(), large_2d(), 10), kRate});
  bench.report(
      {"thermal 3D, unsorted with global atomics", plain_rate(bench.device(), large_3d(), 5), kRate});
}

void output_costs(Bench& bench) {
  const auto slower = [&](const Workload& workload) {
    return 100 * (bench.time(large_2d()).rate / bench.time(workload).rate - 1);
  };
  bench.report(
      {"history every step, slower by", slower(large_2d().with({"output.history.every=1"})), "%", {}, 25});
  Workload files = large_2d().with({"output.fields.every=100"});
  files.fields = true;
  bench.report({"field files every 100 steps, slower by", slower(files), "%", {}, 10});
}

void memory(Bench& bench) {
  // The memory of the grid cancels in the difference between two particle counts.
  const Timing full = bench.time(large_3d());
  const Timing half = bench.time(large_3d().with({"species.electrons.per_cell=8"}), 1);
  bench.report({"memory in 3D, besides the grid",
                (full.peak_bytes - half.peak_bytes) / (full.particles - half.particles),
                "B/particle",
                {},
                36});
}

void sizes(Bench& bench) {
  for (const auto& [cells, steps] :
       {std::pair{12, 4000}, {40, 4000}, {128, 4000}, {400, 2000}, {1250, 600}, {4000, 300}, {6000, 200}}) {
    const double particles = 64.0 * cells * cells;
    if (has_room(bench, 30 * particles))
      bench.report({fmt::format("thermal 2D, {:.2g} particles", particles),
                    bench.time(thermal_workload(2, cells, steps), cells > 2048 ? 1 : 3).rate, kRate});
  }
}

void methods(Bench& bench, const Workload& workload, const char* label) {
  for (const char* precision : {"single", "double"}) {
    for (const int shape : {1, 2, 3}) {
      const Workload own = workload.with({fmt::format("numerics.precision={}", precision),
                                          fmt::format("numerics.shape={}", shape), "time.steps=200"});
      bench.report({fmt::format("{}, {} precision, shape {}", label, precision, shape),
                    bench.time(own, 1).rate, kRate});
    }
  }
}

/// `step` is the time of a step of WarpX, if WarpX is installed. `times` is the target for the ratio of the
/// rates.
void report_warpx(Bench& bench, const std::string& label, const Timing& own, std::optional<double> step,
                  double times) {
  if (!step) return;
  bench.report({label + ", WarpX", own.particles / *step, kRate});
  bench.report({label + ", over WarpX", own.rate * *step / own.particles, "times", times});
}

void against_warpx(Bench& bench, const std::filesystem::path& warpx, int dimensions, const Workload& workload,
                   double times) {
  const std::string label = fmt::format("one core, thermal {}D", dimensions);
  const Timing own = bench.time(workload);
  const std::optional<double> step =
      warpx_step_seconds(warpx, workload.deck + ".in", fmt::format("{}d", dimensions), {"max_step=21"});
  bench.report({label, own.rate, kRate});
  bench.report({label + ", double precision",
                bench.time(workload.with({"numerics.precision=double"}), 1).rate, kRate});
  bench.report({label + ", unsorted with atomics", plain_rate(bench.device(), workload, 3), kRate});
  report_warpx(bench, label, own, step, times);
}

void report_resampling(Bench& bench, const std::string& label, const Timing& timing) {
  double total = 0;
  for (const auto& stage : timing.stage_seconds) total += stage.second;
  bench.report(
      {label + ", merging and splitting", 100 * timing.stage_seconds.at("resample") / total, "%", {}, 10});
}

/// A particle-step reads and writes r, z and three components of the velocity, and reads the weight.
void round_on_a_gpu(Bench& bench) {
  const Workload workload = round_workload(2048, 600);
  against_limit("rz", "thermal r-z", workload, 44, 55).run(bench);
  report_resampling(bench, "thermal r-z", bench.time(workload));
}

void round_on_a_core(Bench& bench, const std::filesystem::path& warpx) {
  const std::string label = "one core, thermal r-z";
  const Timing own = bench.time(round_workload(256, 1000).on_threads(1));
  bench.report({label, own.rate, kRate});
  report_resampling(bench, label, own);
  const std::optional<double> step = warpx_step_seconds(warpx, "thermal_rz.in", "rz", {"max_step=21"});
  report_warpx(bench, label, own, step, 8);
}

void coulomb_on_a_gpu(Bench& bench) {
  const double step = bench.time(coulomb_workload(2048, 200)).step_seconds;
  bench.report({"thermal 2D, a step with Coulomb collisions over one without",
                step / bench.time(thermal_workload(2, 2048, 200)).step_seconds,
                "times",
                {},
                4});
}

void coulomb_on_a_core(Bench& bench, const std::filesystem::path& warpx) {
  const std::string label = "one core, thermal 2D with Coulomb collisions";
  const Timing own = bench.time(coulomb_workload(256, 50).on_threads(1));
  bench.report({label, own.rate, kRate});
  const std::optional<double> step = warpx_step_seconds(
      warpx, "thermal2d.in", "2d",
      {"max_step=11", "collisions.collision_names=ee", "ee.species=e e", "ee.type=pairwisecoulomb"});
  report_warpx(bench, label, own, step, 5);
}

void turner_on_a_core(Bench& bench, const std::filesystem::path& warpx) {
  const double seconds = bench.time(turner_workload().on_threads(1), 1).wall_seconds;
  bench.report({"one core, Turner case 1", seconds, "s"});
  // WarpX makes a short run, with the time-averaged particle count of the whole case.
  const std::optional<double> step = warpx_step_seconds(
      warpx, "turner1.in", "1d", {"e.num_particles_per_cell=144", "i.num_particles_per_cell=144"});
  if (!step) return;
  bench.report({"one core, Turner case 1, WarpX by extrapolation", 512000 * *step, "s"});
  bench.report({"one core, Turner case 1, over WarpX", 512000 * *step / seconds, "times", 60});
}

void threads(Bench& bench) {
  const int count = choose_threads();
  const Workload workload = thermal_workload(2, 512, 200);
  const double all = bench.time(workload.on_threads(count)).rate;
  const std::string label = fmt::format("{} threads, thermal 2D", count);
  bench.report({label, all, kRate});
  bench.report({label + ", over one thread", all / bench.time(workload.on_threads(1), 1).rate, "times",
                count * 10.0 / 16});
  bench.report(
      {label + ", of the copy bandwidth", 100 * 32 * all / copy_bandwidth(bench.device(), count), "%"});
}

/// Compares two ranks with one rank that has the same GPU, or the same total number of threads.
Part two_ranks(const std::string& label, const Workload& workload, std::optional<double> percent) {
  return {"ranks", [=](Bench& bench) {
            if (!exists(mpi_module())) throw MissingData("this build has no MPI");
            if (!has_room(bench, 9e9)) return;
            std::vector<std::pair<double, double>> pairs;  // alternate, since the machine's speed drifts
            for (int seed = 0; seed < bench.repeats(); ++seed) {
              const Workload own = workload.with({fmt::format("numerics.seed={}", seed)});
              const Timing one = bench.time(own.on_threads(2), 1);
              const Timing two = bench.time(own.on_threads(1, 2), 1);
              if (one.state_hash != two.state_hash)
                throw std::runtime_error("two ranks end with other bits than one");
              pairs.emplace_back(two.rate / one.rate, two.rate);
            }
            std::sort(pairs.begin(), pairs.end());
            const auto [ratio, rate] = pairs[(pairs.size() - 1) / 2];
            bench.report({label, rate, kRate});
            bench.report({label + ", of one rank", 100 * ratio, "%", percent});
          }};
}

}  // namespace

std::vector<Part> gpu_parts() {
  std::vector<Part> parts{
      {"baselines", gpu_baselines},
      against_limit("2d", "thermal 2D", large_2d(), 32, 70),
      against_limit("3d", "thermal 3D", large_3d(), 48, 60),
      {"rz", round_on_a_gpu},
      {"coulomb", coulomb_on_a_gpu},
      data_file_part(),
      against_limit("clustered", "clustered 2D", clustered_workload(2048, 400), 32, 40),
      against_limit("beam", "beam 2D", beam_workload(2048, 400), 32, 40),
      against_limit("discharge", "2D with B, walls and collisions", discharge_workload(2048, 300), 48, 40),
      {"output", output_costs},
      {"turner",
       [](Bench& bench) {
         bench.report({"Turner case 1", bench.time(turner_workload()).wall_seconds, "s", {}, 5});
       }},
      {"memory", memory},
      {"sizes", sizes},
      two_ranks("2 ranks on one GPU, thermal 2D", thermal_workload(2, 2048, 200), {}),
      {"methods", [](Bench& bench) {
         methods(bench, large_2d(), "thermal 2D");
         methods(bench, large_3d(), "thermal 3D");
       }}};
  std::ranges::move(gpu_device_parts(), std::back_inserter(parts));
  return parts;
}

std::vector<Part> cpu_parts(const std::filesystem::path& warpx) {
  const Workload plane = thermal_workload(2, 256, 300).on_threads(1);
  std::vector<Part> parts{
      {"2d", [=](Bench& bench) { against_warpx(bench, warpx, 2, plane, 15); }},
      {"3d",
       [=](Bench& bench) { against_warpx(bench, warpx, 3, thermal_workload(3, 64, 200).on_threads(1), 8); }},
      {"rz", [=](Bench& bench) { round_on_a_core(bench, warpx); }},
      {"coulomb", [=](Bench& bench) { coulomb_on_a_core(bench, warpx); }},
      {"turner", [=](Bench& bench) { turner_on_a_core(bench, warpx); }},
      {"threads", threads},
      data_file_part(),
      two_ranks("2 ranks on 2 cores, thermal 2D", thermal_workload(2, 2048, 30), 85),
      {"methods", [=](Bench& bench) {
         methods(bench, plane.with({"species.electrons.per_cell=16"}), "one core, thermal 2D × 16");
       }}};
  std::ranges::move(cpu_device_parts(), std::back_inserter(parts));
  return parts;
}

}  // namespace tonks

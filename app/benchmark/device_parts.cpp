// The decks that have what real studies have: objects, circuits, sources, emission, magnetic fields and time
// averages. The GPU targets are for an H100.
#include <fmt/format.h>

#include <algorithm>

#include "app/benchmark/workloads.hpp"
#include "core/base/constants.hpp"
#include "io/deck/deck.hpp"
#include "io/output/folder.hpp"

namespace tonks {
namespace {

using Judge = std::function<Measurements(const Table& history)>;

/// Gauss's law for the whole box, and the balance of the particles. The circuits have delivered the opposite
/// of all charge that was loaded or created in the volume.
Measurements balances(const CaseRunner& runner, const Table& history) {
  const Problem problem = read_deck(runner.output() / kDeckFile, {}).problem;
  const auto last = [&](const std::string& column) {
    return std::ranges::count(history.names(), column) > 0 ? history[column].back() : 0;
  };
  Measurements found;
  double net = 0;
  double all = 0;
  for (const Surface& surface : problem.surfaces)
    net += surface.is_conductor() ? history[surface.name + "_charge"].back() : 0;
  for (const Species& species : problem.species) {
    const double entered =
        species.weight * history[species.name + "_count"][0] + last(species.name + "_created");
    double left = species.weight * history[species.name + "_count"].back();
    net += species.charge * entered;
    all += std::abs(species.charge) * entered;
    for (const Surface& surface : problem.surfaces) {
      net -= species.charge * last(species.name + "_emitted_" + surface.name);
      left += last(species.name + "_absorbed_" + surface.name);
    }
    found.push_back({"the " + species.name + " that are held or absorbed", left, entered, 1e-9});
  }
  found.push_back({"the net charge over all charge", net / all, 0, 1e-5, Measurement::Test::absolute});
  return found;
}

Workload device_workload(const std::string& deck, const Judge& judge = {}) {
  return {deck,
          {},
          [=](const CaseRunner& runner, const Table& history) {
            Measurements found = balances(runner, history);
            if (judge) std::ranges::move(judge(history), std::back_inserter(found));
            return found;
          },
          0,
          true};
}

/// A blocking capacitor holds the difference between the source and its electrode, so U − V = Q/C.
Judge blocking_capacitor(const std::string& electrode, double capacitance, double (*source)(double phase)) {
  return [=](const Table& history) -> Measurements {
    double error = 0;
    for (std::size_t row = 0; row < history["time"].size(); ++row) {
      const double across =
          source(2 * kPi * 13.56e6 * history["time"][row]) - history[electrode + "_potential"][row];
      error = std::max(error, std::abs(across - history[electrode + "_charge"][row] / capacitance));
    }
    return {
        {"the largest error of the capacitor's voltage, in V", error, 0, 1e-6, Measurement::Test::absolute},
        {"the ions created over the ionizations", history["ions_created"].back(),
         history["electron_impact_ionization"].back(), 1e-9}};
  };
}

Workload thruster() {
  return device_workload("benchmark/thruster2d", [](const Table& history) -> Measurements {
    return {{"the ion current of the source, in A/m²",
             kElementaryCharge * history["ions_created"].back() / (0.0128 * history["time"].back()), 400.09,
             1e-3}};
  });
}

Workload reactor() {
  return device_workload("benchmark/reactor2d", blocking_capacitor("driven", 3e-9, [](double phase) {
                           return 150 * std::sin(phase);
                         }));
}

Workload discharge() {
  return device_workload("benchmark/discharge1d", blocking_capacitor("x_low", 50e-9, [](double phase) {
                           return 150 * std::cos(phase) + 100 * std::cos(2 * phase);
                         }));
}

Workload probe() {
  // In hydrogen at 1 eV, a sphere floats at −2.5 V if orbital motion limits the ions, and at −3.8 V if no ion
  // is attracted.
  return device_workload("benchmark/probe3d", [](const Table& history) -> Measurements {
    return {{"the potential of the probe, in V", history["probe_potential"].back(), -3.8, -1.5,
             Measurement::Test::between}};
  });
}

void report_step(Bench& bench, const std::string& label, const Workload& workload, double microseconds,
                 std::optional<int> repeats = {}) {
  bench.report({label, 1e6 * bench.time(workload, repeats).step_seconds, "µs a step", {}, microseconds});
}

void report_ratio(Bench& bench, const std::string& label, const Workload& with, const Workload& without,
                  double most, const std::function<double(const Timing&)>& seconds) {
  std::vector<double> ratios;  // alternate, since the machine's speed drifts
  for (int seed = 0; seed < bench.repeats(); ++seed) {
    const Overrides own{fmt::format("numerics.seed={}", seed)};
    const double first = seconds(bench.time(with.with(own).on_threads(1), 1));
    ratios.push_back(first / seconds(bench.time(without.with(own).on_threads(1), 1)));
  }
  std::ranges::sort(ratios);
  bench.report({label, ratios[(ratios.size() - 1) / 2], "times", {}, most});
}

void cycle_ratios(Bench& bench) {
  const auto report = [&](const char* deck, const Workload& workload) {
    report_ratio(bench, fmt::format("{}, with cycles.csv over without", deck),
                 workload.with({"output.cycles.period=1 / f"}), workload, 1.1, &Timing::step_seconds);
  };
  report("discharge1d", discharge().with({"output.maps={}"}));
  report("argon_reactor", device_workload("argon_reactor"));
  report("turner_case1", device_workload("turner_case1").with({"time.steps=80000"}));
}

/// The linear solve is that of the same deck, with electrons that do not move.
void boltzmann_ratios(Bench& bench) {
  const auto report = [&](const char* label, const Workload& workload) {
    const Workload linear{workload.deck, workload.overrides,
                          [](const CaseRunner&, const Table& history) -> Measurements {
                            return {{"the field energy is a number", history["field_energy"].back(), 0, 0,
                                     Measurement::Test::at_least}};
                          },
                          0, true};
    report_ratio(bench, fmt::format("{}, a Boltzmann solve over a linear solve", label), workload,
                 linear.with({"species.electrons={particle='electron', density='n0', per_cell=1, "
                              "loading='quiet', mobile=false}"}),
                 5, [](const Timing& timing) { return timing.stage_seconds.at("solve"); });
  };
  // Oxygen ions at Mach 7 reach only the front of the satellite, so it floats at several Te below the plasma.
  const Workload wake{
      "spacecraft_wake",
      {"time.steps=60", "output.fields.average=30"},
      [](const CaseRunner&, const Table& history) -> Measurements {
        return {{"the potential of the satellite, in V", history["satellite_potential"].back(), -0.9, -0.5,
                 Measurement::Test::between}};
      },
      0,
      true};
  report("spacecraft_wake", wake);
  Overrides conductors;
  for (const std::string& side : side_names({}))
    conductors.push_back("boundary." + side + ".field=conductor");
  report("the same between conductors", wake.with(conductors));
  report("ion_optics", {"ion_optics",
                        {},
                        [](const CaseRunner& runner, const Table& /*history*/) -> Measurements {
                          const std::vector<double> energy =
                              runner.last_array("histograms/beamlet", "mean_energy");
                          return {{"the energy of the beam, in eV", energy.back(), 1104, 0.02}};
                        },
                        0,
                        true});
}

void cpu_ratios(Bench& bench) {
  const auto stage = [](const char* name) {
    return [=](const Timing& timing) { return timing.stage_seconds.at(name); };
  };
  report_ratio(bench, "discharge1d, with its map over without", discharge(),
               discharge().with({"output.maps={}"}), 2, &Timing::step_seconds);

  const Overrides brief{"time.steps=60", "output.fields.average=60"};
  report_ratio(bench, "reactor2d's solve, with objects over without", reactor().with(brief),
               device_workload("benchmark/reactor2d").with(brief).with({"object={}"}), 4, stage("solve"));

  const Workload line =
      device_workload("benchmark/discharge1d")
          .with({"output.maps={}",
                 "boundary.x_low={field='conductor', potential='150 * cos(2 * pi * f * t)'}",
                 "species.electrons.per_cell=1", "species.ions.per_cell=1", "output.history.every=1000"});
  report_ratio(bench, "the solve in 1D, with a dielectric over without",
               line.with({"object.slab={inside='x < 0.1 * gap', permittivity=5}"}), line, 1.5,
               stage("solve"));

  // A shorter run skips the test of the plasma oscillation, which B changes.
  const Workload plane = thermal_workload(2, 128, 199);
  report_ratio(bench, "the push, with B(x, y) over a uniform B",
               plane.with({"fields.external_B=[0, 0, '0.01 * exp(-(2 * x / L - 1)^2) * (1 + y / L)']"}),
               plane.with({"fields.external_B=[0, 0, 0.01]"}), 1.4, stage("move"));

  const Workload start = device_workload("benchmark/probe3d").with({"time.steps=10"});
  report_ratio(
      bench, "probe3d's start, with its sphere over without", start, start.with({"object={}"}), 2,
      [](const Timing& timing) { return timing.startup_seconds + timing.stage_seconds.at("surfaces"); });
}

}  // namespace

std::vector<Part> gpu_device_parts() {
  return {{"devices",
           [](Bench& bench) {
             report_step(bench, "thruster2d", thruster(), 250);
             report_step(bench, "thruster2d, 290 particles per cell",
                         thruster().with({"species.electrons.per_cell=290", "species.ions.per_cell=290"}),
                         750);
             report_step(bench, "reactor2d", reactor(), 200);
             report_step(bench, "probe3d", probe(), 700);
             report_step(bench, "discharge1d", discharge(), 35);
           }},
          {"examples",
           [](Bench& bench) {
             for (const char* deck : {"sheath", "sheath_emission", "child_langmuir", "exb_discharge"})
               report_step(bench, deck, device_workload(deck), 40);
             for (const char* deck : {"argon_reactor", "diocotron"})
               report_step(bench, deck, device_workload(deck), 80);
           }},
          {"history",
           [](Bench& bench) {
             report_step(bench, "Turner case 1, a row every second step",
                         turner_workload().with({"output.history.every=2"}), 25, 1);
           }},
          {"cycles", cycle_ratios},
          {"boltzmann", boltzmann_ratios}};
}

std::vector<Part> cpu_device_parts() {
  return {{"devices", cpu_ratios}, {"cycles", cycle_ratios}, {"boltzmann", boltzmann_ratios}};
}

}  // namespace tonks

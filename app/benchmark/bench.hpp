// Times decks with the program `tonks`, and records the results.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "app/verify/case.hpp"

namespace tonks {

/// A deck of inputs/, with a check of its results.
struct Workload {
  std::string deck;
  Overrides overrides;
  std::function<Measurements(const CaseRunner&, const Table& history)> judge;
  int threads = 0;  ///< 0 for the default
  bool fields = false;
  int ranks = 1;

  [[nodiscard]] Workload with(const Overrides& more) const;
  [[nodiscard]] Workload on_threads(int count, int rank_count = 1) const;
};

/// The result of the repetition with the median rate.
struct Timing {
  double rate;          ///< particle-steps per second in the time loop
  double wall_seconds;  ///< of the whole program
  double peak_bytes;
  double particles;  ///< at the start
  std::string state_hash;
  double step_seconds;
  double startup_seconds;
  std::map<std::string, double> stage_seconds;  ///< of the whole run, by the names in run.json
};

struct Figure {
  std::string name;
  double value;
  std::string unit;
  std::optional<double> least{};  ///< the target: a lower limit, an upper limit, or none
  std::optional<double> most{};

  [[nodiscard]] bool meets_target() const {
    return value >= least.value_or(value) && value <= most.value_or(value);
  }
};

class Bench {
 public:
  Bench(std::string device, int repeats) : device_(std::move(device)), repeats_(repeats) {}

  [[nodiscard]] const std::string& device() const { return device_; }
  [[nodiscard]] int repeats() const { return repeats_; }

  /// Runs a workload, or returns its cached timing. Throws if a run fails or its physics is wrong.
  Timing time(const Workload& workload, std::optional<int> repeats = std::nullopt);
  /// Prints a row of the table.
  void report(const Figure& figure);

  /// The report as JSON. It includes the command and the stage times of every run.
  [[nodiscard]] std::string json(const std::string& description) const;

 private:
  std::string device_;
  int repeats_;
  std::map<std::string, Timing> timings_;
  std::vector<Figure> figures_;
  std::vector<std::string> runs_;  ///< as JSON
};

/// A part of the benchmark.
struct Part {
  std::string name;
  std::function<void(Bench&)> run;
};

/// The decks of real devices, which `gpu_parts` and `cpu_parts` include.
std::vector<Part> gpu_device_parts();
std::vector<Part> cpu_device_parts();

/// Large data files, on either device.
Part data_file_part();

std::vector<Part> gpu_parts();
/// `warpx` is the folder of the WarpX input files, or empty.
std::vector<Part> cpu_parts(const std::filesystem::path& warpx);

}  // namespace tonks

// The one fixture that runs a test on both back ends.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <memory>
#include <numeric>
#include <string>
#include <vector>

#include "app/verify/case.hpp"
#include "kernels/backend/device.hpp"
#include "kernels/diagnostics/state_hash.hpp"
#include "kernels/engine/simulation.hpp"

namespace tonks {

/// Warm electrons on a neutralising background, with cells of about a Debye length and ωp·dt = 0.1.
/// Its constants are n0, omega_p, debye, v_t and the box's length along x, L.
std::string thermal_deck(const std::vector<int>& cells);

Problem thermal_problem(const std::vector<int>& cells, const Overrides& overrides = {});

/// A problem taken to its last step, with its history and the arrays of its field files.
struct FinishedRun final : Observer {
  FinishedRun(Device& device, Problem what, i64 batch = 7);

  void history(const HistoryRow& row) override { rows.push_back(row); }
  void cycle(std::span<const double> row) override { cycles.emplace_back(row.begin(), row.end()); }
  void snapshot(i64 step, Snapshot&& contents) override;

  [[nodiscard]] u64 hash() const { return state_hash(simulation.populations()); }
  /// A column of cycles.csv.
  [[nodiscard]] std::vector<double> column(const std::string& name) const;
  /// Every number of the history, and every number of the cycles that is defined.
  [[nodiscard]] std::vector<double> numbers() const;

  Problem problem;
  Simulation simulation;
  std::vector<HistoryRow> rows;
  std::vector<std::vector<double>> cycles;
  std::vector<double> arrays;  ///< every number of the field files and the maps
};

/// A species' particles on the host, in the order of the device.
struct HostParticles {
  explicit HostParticles(const Population& population);

  std::vector<std::vector<u64>> columns;
  ParticleView view;
};

/// The first species of a problem, loaded. `field` is E in device memory.
Population loaded_population(Device& device, const Problem& problem, const void* field = nullptr);

/// Skips a test for "gpu" where there is none, or fails it under TONKS_REQUIRE_GPU=1.
void require_backend(const std::string& backend);

/// The parameter is "cpu" or "gpu".
class OnDevice : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override { require_backend(GetParam()); }

  [[nodiscard]] static std::unique_ptr<Device> open(const Tuning& tuning = {}, int threads = 2);
  [[nodiscard]] Device& device();

  /// Runs a deck as `tonks run` does, into a new folder, which it returns.
  std::filesystem::path run_deck(const std::string& deck, const Overrides& overrides = {}, int threads = 2);
  /// Goes on with the last deck in a folder. Returns whether the run has finished.
  bool resume(const std::filesystem::path& folder, const Overrides& overrides = {}, int threads = 2,
              std::optional<double> seconds = {});
  /// The folder of the last `run_deck`, also if the run has failed.
  [[nodiscard]] std::filesystem::path last_folder() const;
  [[nodiscard]] const std::filesystem::path& scratch() const { return scratch_.path(); }

 private:
  std::unique_ptr<Device> device_;
  ScratchFolder scratch_;
  int runs_ = 0;
};

inline std::string backend_name(const testing::TestParamInfo<std::string>& info) { return info.param; }

#define TONKS_ON_BOTH_DEVICES(Suite) \
  INSTANTIATE_TEST_SUITE_P(On, Suite, testing::Values("cpu", "gpu"), backend_name)

/// Grids whose sides are odd, prime, unequal, and both under and over a tile and its halo.
std::vector<std::vector<int>> awkward_grids();

/// Each precision with each shape and each scheme.
std::vector<Overrides> all_methods();

Overrides operator+(Overrides first, const Overrides& second);

/// The message of the UsageError that `action` throws, or "accepted".
std::string usage_error_of(const std::function<void()>& action);

inline double sum_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

std::string contents(const std::filesystem::path& file);

}  // namespace tonks

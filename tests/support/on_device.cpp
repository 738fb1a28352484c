#include "tests/support/on_device.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdlib>

#include "app/run/run.hpp"
#include "core/base/error.hpp"
#include "io/deck/deck.hpp"
#include "io/text/files.hpp"
#include "kernels/backend/devices.hpp"
#include "kernels/particles/load.hpp"

namespace tonks {

std::string thermal_deck(const std::vector<int>& cells) {
  std::vector<std::string> sizes;
  for (std::size_t axis = 0; axis < cells.size(); ++axis) {
    sizes.push_back(fmt::format("'{} * {} * debye'", cells[axis], 1 + 0.125 * static_cast<double>(axis)));
  }
  return fmt::format(R"([constants]
n0 = 1e16
omega_p = 'sqrt(n0 * q_e^2 / (epsilon_0 * m_e))'
v_t = 'sqrt(2 * q_e / m_e)'
debye = 'v_t / omega_p'
L = {}
[grid]
cells = [{}]
size = [{}]
[time]
step = '0.1 / omega_p'
steps = 20
[fields]
background = 'neutralizing'
[species.electrons]
particle = 'electron'
density = 'n0'
temperature = '2 eV'
per_cell = 10
)",
                     sizes.front(), fmt::join(cells, ", "), fmt::join(sizes, ", "));
}

Problem thermal_problem(const std::vector<int>& cells, const Overrides& overrides) {
  return parse_deck(thermal_deck(cells), "thermal.toml", overrides).problem;
}

FinishedRun::FinishedRun(Device& device, Problem what, i64 batch)
    : problem(std::move(what)), simulation(device, problem) {
  while (!simulation.finished()) simulation.advance(batch, *this);
}

void FinishedRun::snapshot(i64 /*step*/, Snapshot&& contents) {
  const Snapshot own = std::move(contents);
  for (std::size_t k = 0; k < own.fields.size(); ++k) {
    const i64 points = OutputPoints(problem.grid, problem.output.fields[k]).count();
    for (const FieldArray& array : own.fields[k]) {
      for (i64 i = 0; i < points * array.components; ++i) arrays.push_back(array.values[i]);
    }
  }
}

std::vector<double> FinishedRun::column(const std::string& name) const {
  const std::size_t index = find_column(cycle_columns(problem), name);
  std::vector<double> values(cycles.size());
  std::ranges::transform(cycles, values.begin(),
                         [&](const std::vector<double>& row) { return row.at(index); });
  return values;
}

std::vector<double> FinishedRun::numbers() const {
  std::vector<double> all;
  for (const std::vector<double>& row : cycles)
    std::ranges::copy_if(row, std::back_inserter(all), [](double value) { return !std::isnan(value); });
  for (const HistoryColumn& one : history_columns(problem)) {
    for (const HistoryRow& row : rows) all.push_back(one.value(row));
  }
  return all;
}

HostParticles::HostParticles(const Population& population) : view(population.particles.view()) {
  for (void*& column : view.columns) {
    if (column == nullptr) continue;
    void* copy = columns.emplace_back(view.count).data();
    population.run.device.transfer(copy, column, view.count * bytes_of(view.precision));
    column = copy;
  }
}

Population loaded_population(Device& device, const Problem& problem, const void* field) {
  Population population({problem, device}, problem.species.front(), field);
  load(population.run, population.species, population.particles);
  return population;
}

void require_backend(const std::string& backend) {
  try {
    if (backend == "gpu") open_gpu(0);
  } catch (const std::exception& error) {
    const char* required = std::getenv("TONKS_REQUIRE_GPU");
    if (required != nullptr && std::string(required) == "1") FAIL() << error.what();
    GTEST_SKIP() << "no usable GPU: " << error.what();
  }
}

Device& OnDevice::device() {
  if (!device_) device_ = open();
  return *device_;
}

std::unique_ptr<Device> OnDevice::open(const Tuning& tuning, int threads) {
  return GetParam() == "gpu" ? open_gpu(0, tuning) : open_cpu(threads, tuning);
}

std::filesystem::path OnDevice::run_deck(const std::string& deck, const Overrides& overrides, int threads) {
  write_file(scratch() / "test.toml", deck);
  ++runs_;
  std::filesystem::path folder = last_folder();
  RunListener silent;
  tonks::run_deck({.deck = {scratch() / "test.toml", overrides},
                   .output = folder,
                   .device = GetParam(),
                   .threads = threads},
                  silent);
  return folder;
}

std::filesystem::path OnDevice::last_folder() const { return scratch() / fmt::format("run{}.out", runs_); }

bool OnDevice::resume(const std::filesystem::path& folder, const Overrides& overrides, int threads,
                      std::optional<double> seconds) {
  RunListener silent;
  return tonks::run_deck({.deck = {scratch() / "test.toml", overrides},
                          .output = folder,
                          .device = GetParam(),
                          .threads = threads,

                          .resume = true,
                          .max_wall_seconds = seconds},
                         silent);
}

std::vector<std::vector<int>> awkward_grids() {
  return {{2}, {61}, {4099}, {2, 3}, {97, 70}, {5, 131}, {2, 2, 2}, {19, 23, 17}, {3, 37, 18}};
}

std::vector<Overrides> all_methods() {
  std::vector<Overrides> methods;
  for (const std::string precision : {"single", "double"}) {
    for (const std::string shape : {"1", "2", "3"}) {
      for (const std::string scheme : {"momentum_conserving", "energy_conserving"}) {
        methods.push_back(
            {"numerics.precision=" + precision, "numerics.shape=" + shape, "numerics.scheme=" + scheme});
      }
    }
  }
  return methods;
}

Overrides operator+(Overrides first, const Overrides& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::string usage_error_of(const std::function<void()>& action) try {
  action();
  return "accepted";
} catch (const UsageError& error) {
  return error.what();
}

std::string contents(const std::filesystem::path& file) { return read_file(file, 1 << 30); }

}  // namespace tonks

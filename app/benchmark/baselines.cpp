#include "app/benchmark/baselines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "app/run/choose_device.hpp"
#include "app/run/stopwatch.hpp"
#include "io/deck/deck.hpp"
#include "io/text/files.hpp"
#include "io/text/strings.hpp"
#include "kernels/engine/simulation.hpp"

namespace tonks {
namespace {

namespace fs = std::filesystem;

/// WarpX needs the helium tables with spaces between the columns.
void write_helium_tables(const fs::path& folder) {
  fs::create_directory(folder);
  for (const std::string name :
       {"electron_elastic", "electron_excitation_singlet", "electron_excitation_triplet",
        "electron_ionization", "ion_backward", "ion_isotropic"}) {
    std::string text = read_file(data_file(name + ".csv"), 1 << 20);
    std::replace(text.begin(), text.end(), ';', ' ');
    write_file(folder / (name + ".dat"), text);
  }
}

}  // namespace

double copy_bandwidth(const std::string& device, int threads) {
  constexpr i64 kWords = i64{1} << 27;  // 1 GiB, more than any cache holds
  const ChosenDevice chosen = choose_device(device, threads);
  Buffer<u64> from(*chosen.device, kWords);
  Buffer<u64> to(*chosen.device, kWords);
  from.fill(1);
  to.fill(2);
  for (int repeat = 0; repeat < 9; ++repeat) {
    chosen.device->mark();
    chosen.device->copy(to.data(), from.data(), 8 * kWords);
  }
  chosen.device->mark();
  std::vector<double> seconds = chosen.device->take_intervals();
  std::sort(seconds.begin(), seconds.end());
  return 16.0 * kWords / seconds[seconds.size() / 2];
}

double plain_rate(const std::string& device, const Workload& workload, int steps) {
  const Problem problem =
      read_deck(beside_program("inputs/" + workload.deck + ".toml"), workload.overrides).problem;
  const ChosenDevice chosen = choose_device(device, std::max(workload.threads, 1), {.sorts = false});
  Simulation simulation(*chosen.device, problem);

  simulation.advance(1);
  const i64 before = simulation.particle_steps();
  const Stopwatch watch;
  simulation.advance(steps);
  return static_cast<double>(simulation.particle_steps() - before) / watch.seconds();
}

std::optional<double> warpx_step_seconds(const fs::path& decks, const std::string& deck,
                                         const std::string& geometry,
                                         const std::vector<std::string>& settings) {
  if (decks.empty()) return std::nullopt;
  const ScratchFolder scratch;
  if (geometry == "1d") write_helium_tables(scratch.path() / "xs");
  std::vector<std::string> command{"env", "OMP_NUM_THREADS=1", "warpx." + geometry,
                                   fs::absolute(decks / deck)};
  command.insert(command.end(), settings.begin(), settings.end());
  const Outcome outcome = run_program(command, scratch.path());
  constexpr int kNotFound = 127;
  if (outcome.status == kNotFound) return std::nullopt;
  std::vector<double> elapsed;
  for (const std::string& line : split(outcome.out, '\n')) {
    if (line.starts_with("Evolve time = ")) elapsed.push_back(std::stod(line.substr(line.find('=') + 1)));
  }
  if (outcome.status != 0 || elapsed.size() < 2)
    throw std::runtime_error("WarpX failed on " + deck + ": " + outcome.err);
  return (elapsed.back() - elapsed.front()) / static_cast<double>(elapsed.size() - 1);
}

}  // namespace tonks

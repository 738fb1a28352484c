#include "app/run/start_from.hpp"

#include <fmt/format.h>

#include "app/run/resume.hpp"
#include "io/output/folder.hpp"
#include "kernels/backend/devices.hpp"
#include "kernels/engine/simulation.hpp"

namespace tonks {
namespace {

namespace fs = std::filesystem;

/// The engine restores the checkpoint on the CPU, so every format of a checkpoint serves, from any device.
StartState state_of(const fs::path& folder, const fs::path& file, int threads) try {
  const std::unique_ptr<CheckpointReader> checkpoint = open_checkpoint(file);
  std::string text;
  checkpoint->serialize_list("deck", text);
  Deck deck = parse_deck(text, folder / kDeckFile);
  restore_tracked(*checkpoint, deck.problem);
  const std::unique_ptr<Device> cpu = open_cpu(threads);
  return Simulation(*cpu, deck.problem, {.checkpoint = checkpoint.get()}).export_state();
} catch (const std::runtime_error& fault) {
  throw std::runtime_error(fmt::format("the run in '{}' cannot be read: {}", folder.string(), fault.what()));
}

}  // namespace

StartReader start_reader(int threads, const fs::path& output) {
  return [=](const fs::path& folder) {
    std::error_code absent;
    if (fs::equivalent(folder, output, absent))
      throw std::runtime_error(
          "that is this run's own output folder. Choose another --output. To continue a run, use --resume "
          "without this key.");
    const std::vector<fs::path> files = find_checkpoints(folder);
    if (files.empty())
      throw std::runtime_error(
          fmt::format("'{}' has no checkpoint. A run leaves one at its end if its deck has "
                      "[output.checkpoint] or time.until.",
                      folder.string()));
    return state_of(folder, files.front(), threads);
  };
}

}  // namespace tonks

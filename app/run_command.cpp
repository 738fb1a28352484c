#include <fmt/format.h>

#include <algorithm>

#include <iostream>

#include "app/choose_device.hpp"
#include "app/commands.hpp"
#include "app/preflight.hpp"
#include "app/progress.hpp"
#include "app/recorder.hpp"
#include "app/simulation.hpp"
#include "app/stopwatch.hpp"
#include "app/summary.hpp"
#include "core/error.hpp"
#include "io/files.hpp"
#include "io/output/folder.hpp"
#include "io/output/run_record.hpp"
#include "io/text.hpp"
#include "kernels/devices.hpp"

namespace tonks {
namespace {

void require_room(const Device& device, double need, const char* advice) {
  const auto room = static_cast<double>(device.free_bytes());
  if (need <= room) return;
  throw UsageError(fmt::format("the run needs about {} of memory, and {} has {} free. {}.", size_text(need),
                               device.name(), size_text(room), advice));
}

void require_room(const Device& device, const Problem& problem) {
  const double arrays = memory_bytes(device, problem);
  require_room(device, arrays, "Use fewer particles or cells");
  require_room(*open_cpu(1), Recorder::host_bytes(problem) + (device.is_gpu() ? 0 : arrays),
               "Set output.particles.sample, or follow fewer tracks");
}

/// Runs to the end, and keeps the record up to date on the way, in case of a failure.
void simulate(Device& device, const Problem& problem, const RunOptions& options, const Stopwatch& since_start,
              RunRecord& record) {
  Watch watch(problem, [&](const std::string& warning) {
    std::cerr << (!options.quiet && terminal_columns() > 0 ? "\n" : "") << "warning: " << warning << '\n';
    record.warnings.push_back(warning);
  });
  Recorder recorder(device, problem, options.output, watch);
  Simulation simulation(device, problem);
  record.startup_seconds = since_start.seconds();

  const Stopwatch loop;
  Progress progress(std::cerr, options.quiet ? 0 : terminal_columns(), problem.steps);
  // The host looks up about ten times a second. No result depends on when.
  for (double batch = 1; !simulation.finished();) {
    const Stopwatch lap;
    simulation.advance(static_cast<i64>(batch), recorder);
    recorder.flush();
    const auto taken = static_cast<double>(simulation.step() - record.steps);
    batch = std::clamp(0.1 * taken / lap.seconds(), 1.0, std::max(1.0, 4 * taken));
    record.steps = simulation.step();
    record.particle_steps = simulation.particle_steps();
    record.loop_seconds = loop.seconds();
    if (!options.quiet) progress.update(record.steps, record.particle_steps, record.loop_seconds);
  }
  for (std::size_t stage = 0; stage < kStageNames.size(); ++stage) {
    record.stage_seconds.emplace_back(kStageNames[stage], simulation.clock().seconds()[stage]);
  }
  record.state_hash = state_hash(simulation.populations());
  recorder.finish();
}

}  // namespace

void run_command(const RunOptions& options) {
  const Stopwatch since_start;
  Deck deck = read_deck(options.deck.file, options.deck.overrides);
  const auto [device, description] =
      choose_device(options.device, options.threads.value_or(default_threads()));
  require_room(*device, deck.problem);
  const auto copies =
      claim_folder(options.output, Recorder::planned_files(deck.problem), options.overwrite, deck.files);
  add_size_warnings(deck, options.output);
  if (!options.quiet) {
    std::cerr << fmt::format("Running {} on {}\n", printable(options.deck.file.string()), description)
              << describe_problem(*device, deck.problem);
  }
  print_warnings(deck);

  RunRecord record{.version = TONKS_VERSION,
                   .device = device->is_gpu() ? "gpu" : "cpu",
                   .device_name = device->name(),
                   .warnings = deck.warnings};
  for (const NamedFile* file : copies) record.files.push_back(file->copy);
  for (const std::string& name : Recorder::planned_files(deck.problem)) {
    if (name.starts_with(kTrackFolder)) record.files.push_back(name);
  }
  const auto save = [&record, &options, &device = device](const char* status) {
    record.status = status;
    record.peak_bytes = device->peak_bytes();
    write_run_record(options.output / "run.json", record);
  };
  save("running");
  try {
    for (const NamedFile* file : copies) write_file(options.output / file->copy, file->text);
    write_file(options.output / "deck.toml", deck.resolved);
    simulate(*device, deck.problem, options, since_start, record);
  } catch (const std::exception& error) {
    record.error = error.what();
    try {
      save("failed");
    } catch (const std::exception& second) {
      std::cerr << "tonks: " << second.what() << '\n';
    }
    throw;
  }
  save("finished");
  if (!options.quiet) std::cerr << summarize(deck.problem, record, options.output);
}

}  // namespace tonks

#include "app/run/room.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/run/recorder.hpp"
#include "core/base/error.hpp"
#include "io/text/strings.hpp"
#include "kernels/backend/devices.hpp"
#include "kernels/engine/simulation.hpp"

namespace tonks {
namespace {

void require_memory(Communicator& ranks, const Device& device, double own, const char* advice) {
  struct Claim {
    u64 serial;
    double bytes;
  };
  double need = 0;
  for (const Claim& claim : ranks.on_node(Claim{device.serial(), own}))
    need += claim.serial == device.serial() ? claim.bytes : 0;
  if (const auto reason = DeviceRoom(device, ranks).shortage(own, advice, need)) throw UsageError(*reason);
}

}  // namespace

DeviceRoom::DeviceRoom(const Device& device, Communicator& ranks)
    : name_(device.name()),
      free_bytes_(static_cast<double>(device.free_bytes())),
      free_shared_bytes_(static_cast<double>(device.free_shared_bytes())),
      alone_(ranks.size() == 1),
      sharing_(std::ranges::count(ranks.on_node(device.serial()), device.serial())) {}

std::optional<std::string> DeviceRoom::shortage(double own, const char* advice,
                                                std::optional<double> on_device) const {
  const auto text = [&](const std::string& who, double bytes, double room) {
    return fmt::format("{} about {} of memory, and {} has {} free. {}.", who, size_text(bytes), name_,
                       size_text(room), advice);
  };
  const double total = on_device.value_or(own * static_cast<double>(sharing_));
  if (sharing_ > 1 && total > free_shared_bytes_)
    return text(fmt::format("{} ranks on one device need", sharing_), total, free_shared_bytes_);
  if (own > free_bytes_) return text(alone_ ? "the run needs" : "a rank needs", own, free_bytes_);
  return std::nullopt;
}

i64 fewest_ranks(const Species& species) { return divide_up(species.count, kMaxParticles); }

void require_room(const RunContext& run) {
  const auto& [problem, device, ranks] = run;
  for (const Species& species : problem.species) {
    if (ranks.size() >= fewest_ranks(species)) continue;
    throw UsageError(
        fmt::format("'{}' has {:.3g} macro-particles, and a rank holds {:.3g} of a species at most. Use "
                    "fewer, or {} ranks or more.",
                    species.name, static_cast<double>(species.count), static_cast<double>(kMaxParticles),
                    fewest_ranks(species)));
  }
  const auto arrays = static_cast<double>(memory_bytes(run));
  require_memory(ranks, device, arrays, "Use fewer particles or cells");
  require_memory(ranks, *open_cpu(1), Recorder::host_bytes(run) + (device.is_gpu() ? 0 : arrays),
                 "Set output.particles.sample, or follow fewer tracks");
}

double output_bytes(const Problem& problem) {
  constexpr i64 kNumber = 20;  // characters per number in a CSV file
  constexpr i64 kHeader = 1200;
  const Output& output = problem.output;
  const auto series = [](const Schedule& schedule, i64 bytes) {
    return static_cast<double>(schedule.count()) * static_cast<double>(bytes);
  };
  double bytes = series(output.history.schedule, kNumber * std::ssize(history_columns(problem)));
  for (const FieldOutput& fields : output.fields) {
    const int formats = fields.map ? 1 : (output.vtk ? 1 : 0) + (output.openpmd ? 1 : 0);
    bytes += formats * series(fields.schedule, kHeader + FieldDiagnostic::file_bytes(problem, fields));
  }
  for (const HistogramOutput& histogram : output.histograms)
    bytes += series(histogram.schedule, kHeader + 8 * histogram.bins().count());
  for (const Species& species : problem.species) {
    constexpr i64 kPoint = 8 * kNumber + 64;  // bytes in the CSV table and in the polylines
    if (output.tracks) bytes += series(output.tracks->schedule, kPoint * std::ssize(species.tracked));
  }
  if (!output.particles) return bytes;
  for (const Species& species : problem.species) {
    const i64 velocity = 3 * bytes_of(problem.numerics.precision);
    // VTK also stores the unused coordinates, and a vertex.
    const i64 each = (output.vtk ? 3 * 8 + velocity + 2 * 4 : 0) +
                     (output.openpmd ? 8 * i64{problem.grid.dimensions} + velocity : 0);
    const i64 count = std::min(species.count, output.particles->sample.value_or(species.count));
    bytes += series(output.particles->schedule, kHeader + count * each);
  }
  return bytes;
}

void add_size_warnings(Deck& deck, const std::filesystem::path& folder) {
  const double bytes = output_bytes(deck.problem);
  std::error_code unknown;
  const auto room = static_cast<double>(std::filesystem::space(folder, unknown).available);
  if (bytes < std::min(room, 1e11)) return;
  deck.warnings.push_back(
      fmt::format("the output will take about {}{}. Raise 'every' in the [output] tables, or set "
                  "output.particles.sample.",
                  size_text(bytes), bytes < room ? "" : ", and the disk has " + size_text(room) + " free"));
}

}  // namespace tonks

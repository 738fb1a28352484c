// Checks whether a run fits in the memory and on the disk.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "io/deck/deck.hpp"
#include "kernels/parallel/run_context.hpp"

namespace tonks {

/// The memory that was free on a device when this object was created.
class DeviceRoom {
 public:
  /// All ranks must create this object together.
  DeviceRoom(const Device& device, Communicator& ranks);

  /// A message if this rank cannot have so many bytes. Ranks that use the same device must fit in its memory
  /// together. All ranks need nearly the same memory, unless `on_device` gives the total of these ranks.
  [[nodiscard]] std::optional<std::string> shortage(double own, const char* advice,
                                                    std::optional<double> on_device = {}) const;

 private:
  std::string name_;
  double free_bytes_;
  double free_shared_bytes_;
  bool alone_;
  i64 sharing_;  ///< the number of ranks on the device
};

/// The fewest ranks that can hold a species.
i64 fewest_ranks(const Species& species);

/// Throws a UsageError if the data of a rank do not fit in the memory of its device or its host.
void require_room(const RunContext& run);

/// An estimate of the total size of the output files, in bytes.
double output_bytes(const Problem& problem);

/// Warns if the output is very large, or larger than the free space on the disk of `folder`.
void add_size_warnings(Deck& deck, const std::filesystem::path& folder);

}  // namespace tonks

// Whether a run fits the memory and the disk.
#pragma once

#include <filesystem>

#include "io/deck/deck.hpp"
#include "kernels/parallel/run_context.hpp"

namespace tonks {

/// The fewest ranks that can hold a species.
i64 fewest_ranks(const Species& species);

/// Throws a UsageError if a rank's part of the run does not fit its device or its host.
void require_room(const RunContext& run);

/// An estimate of the size of all output files.
double output_bytes(const Problem& problem);

/// Warns of output that is huge, or larger than the free space on the disk of `folder`.
void add_size_warnings(Deck& deck, const std::filesystem::path& folder);

}  // namespace tonks

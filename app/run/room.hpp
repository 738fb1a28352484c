// Checks whether a run fits in the memory and on the disk.
#pragma once

#include <filesystem>

#include "io/deck/deck.hpp"
#include "kernels/parallel/run_context.hpp"

namespace tonks {

/// The fewest ranks that can hold a species.
i64 fewest_ranks(const Species& species);

/// Throws a UsageError if the data of a rank do not fit in the memory of its device or its host.
void require_room(const RunContext& run);

/// An estimate of the total size of the output files, in bytes.
double output_bytes(const Problem& problem);

/// Warns if the output is very large, or larger than the free space on the disk of `folder`.
void add_size_warnings(Deck& deck, const std::filesystem::path& folder);

}  // namespace tonks

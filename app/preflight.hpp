// What a user should know before step 1.
#pragma once

#include <filesystem>
#include <string>

#include "io/deck/deck.hpp"
#include "kernels/device.hpp"

namespace tonks {

/// The most memory that a run's arrays take on a device.
double memory_bytes(const Device& device, const Problem& problem);
double output_bytes(const Problem& problem);

/// Throws a UsageError if a rank's share of the run does not fit its device or its host.
void require_room(const Device& device, const Problem& problem);

/// Resolution, particle counts, memory and output size, as lines of text.
std::string describe_problem(const Device& device, const Problem& problem);

/// Warns of output that is huge, or more than the disk of `folder` has room for.
void add_size_warnings(Deck& deck, const std::filesystem::path& folder);
void print_warnings(const Deck& deck);

}  // namespace tonks

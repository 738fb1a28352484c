// A run with much of what a checkpoint has to keep, and what to ask of its folder.
#pragma once

#include <nlohmann/json.hpp>

#include "tests/support/on_device.hpp"

namespace tonks {

/// A discharge of 140 steps with collisions, sources, secondaries, a circuit, sub-cycled ions, and most kinds
/// of output. In 2D and 3D it has a dielectric too.
std::string busy_deck(int dimensions);

nlohmann::json record_of(const std::filesystem::path& folder);
/// A member of a folder's run.json, as JSON or, if it is a text, as that.
std::string recorded(const std::filesystem::path& folder, const std::string& key);

/// The same state, and the same files but for the checkpoints and run.json.
testing::AssertionResult same_results(const std::filesystem::path& one, const std::filesystem::path& other);

/// Leaves a finished run's folder as a kill would have, just before its last checkpoint.
void as_if_killed(const std::filesystem::path& folder);

}  // namespace tonks

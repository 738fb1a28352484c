#pragma once

#include "io/deck/deck.hpp"

namespace tonks {

/// Reads the newest checkpoint of a run, and changes nothing in its folder. It refuses the folder `output`,
/// into which the new run will write.
StartReader start_reader(int threads, const std::filesystem::path& output = {});

}  // namespace tonks

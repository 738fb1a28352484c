#pragma once

#include <string>

namespace tonks {

/// Converts "23h30m", "1.5d", "90s" or a time in a format of Slurm, such as "1-00:00:00", to seconds. Throws
/// a UsageError.
double parse_wall_time(const std::string& text);

}  // namespace tonks

#pragma once

#include <filesystem>

namespace tonks {

/// Makes a folder ready for a run of `deck`. One that holds results is refused or, with `overwrite`,
/// cleared of the files that this program writes and of no others. Throws a UsageError.
void claim_folder(const std::filesystem::path& folder, const std::filesystem::path& deck, bool overwrite);

}  // namespace tonks

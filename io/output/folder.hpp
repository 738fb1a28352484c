#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "io/named_file.hpp"

namespace tonks {

/// Whether a run may write something of this name at the top of its folder.
bool is_output_name(const std::string& name);

/// Makes a folder ready for a run, whose indexes and tracks have the `planned` names. One that holds results
/// is refused or, with `overwrite`, cleared of the files that this program writes and of no others. Throws a
/// UsageError.
///
/// Returns those of the deck's `files` that the run is to copy, which are those that the folder lacks.
std::vector<const NamedFile*> claim_folder(const std::filesystem::path& folder,
                                           const std::vector<std::string>& planned, bool overwrite,
                                           const std::vector<NamedFile>& files = {});

}  // namespace tonks

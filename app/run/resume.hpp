#pragma once

#include "io/deck/deck.hpp"
#include "io/output/checkpoint.hpp"
#include "io/output/run_record.hpp"
#include "kernels/parallel/shared_archive.hpp"

namespace tonks {

struct Resumption {
  std::unique_ptr<CheckpointReader> file;     ///< on the first rank
  std::unique_ptr<SharedArchive> checkpoint;  ///< null to start from the beginning
  i64 step = 0;
  bool finished = false;  ///< the folder holds the finished run of this very deck
};

/// Finds the newest sound checkpoint of a folder, and changes nothing there. The deck gets the tracks of that
/// checkpoint, and warnings of damaged ones. Throws a UsageError if the deck's physics is not that of the
/// folder.
Resumption find_resumption(const std::filesystem::path& folder, Deck& deck);

/// Gives all ranks what the first has found, and the way to its checkpoint.
void share_resumption(Communicator& ranks, Deck& deck, Resumption& found);

/// What a checkpoint holds of the deck and of the run's record.
void serialize_run(Archive& archive, const Deck& deck, RunRecord& record);

}  // namespace tonks

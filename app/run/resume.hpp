#pragma once

#include "io/deck/deck.hpp"
#include "io/output/checkpoint.hpp"
#include "io/output/run_record.hpp"
#include "kernels/parallel/shared_archive.hpp"

namespace tonks {

struct Resumption {
  std::unique_ptr<CheckpointReader> file;     ///< only on the first rank
  std::unique_ptr<SharedArchive> checkpoint;  ///< null to start from the beginning
  i64 step = 0;
  bool finished = false;  ///< the folder holds a finished run of exactly this deck
};

/// Finds the newest valid checkpoint of a folder, and changes nothing in the folder. Sets the tracked
/// particles of the deck from this checkpoint, and adds warnings about damaged checkpoints. Throws a
/// UsageError if the physics of the deck differs from the run in the folder.
Resumption find_resumption(const std::filesystem::path& folder, Deck& deck);

/// Sets the tracked particles of a problem to those of a checkpoint.
void restore_tracked(Archive& checkpoint, Problem& problem);

/// Broadcasts the Resumption from the first rank, and gives all ranks access to the checkpoint.
void share_resumption(Communicator& ranks, Deck& deck, Resumption& found);

/// Saves or restores the parts of the deck and of the run record that a checkpoint holds.
void serialize_run(Archive& archive, const Deck& deck, RunRecord& record);

}  // namespace tonks

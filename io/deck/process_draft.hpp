// Applies the process tables of a deck to the blocks of a file of cross sections.
#pragma once

#include <optional>

#include "io/deck/cross_section_set.hpp"

namespace tonks {

/// A process whose keys have not all been read yet.
struct Draft {
  Block block;
  std::optional<Section> own{};  ///< the process table that defines or modifies the block
};

/// The label of a block and its line, for a message.
std::string name_of(const Block& block);

/// Describes the process table that leaves out a block, for a message.
std::string disabling_table(const Section& section, const Block& block);

/// Whether a process table modifies blocks of the file. Otherwise the table defines a new process.
bool selects_blocks(const Section& own);

/// Assigns a process table to the blocks that its keys `reaction`, `line` and `kind` select.
void select_blocks(const Section& own, std::vector<Draft>& drafts);

/// Removes the blocks that the run does not use. Reports the faults of the other blocks, unless a key of the
/// deck corrects them. `source` is the path of the file.
void keep_usable(const Section& section, const std::string& source, std::vector<Draft>& drafts,
                 Collisions& collisions);

/// Reports processes that would count twice, and notes the lines of the blocks that share a label.
void review_duplicates(const Section& section, const std::vector<Draft>& drafts, Collisions& collisions);

}  // namespace tonks

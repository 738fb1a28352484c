// Reads one block of an LXCat file.
#pragma once

#include <span>

#include "io/data/lxcat.hpp"

namespace tonks {

/// Whether a line is a keyword such as ELASTIC.
bool is_lxcat_keyword(std::string_view line);

/// Whether the lines begin with ROTATIONAL or VIBRATIONAL, a reaction and an energy, as an excitation does.
bool starts_molecular_block(std::span<const std::string_view> lines);

/// Whether a line is the line of dashes that starts or ends a table.
bool is_rule(std::string_view line);

/// Whether a line holds two numbers.
bool is_row(std::string_view line);

/// The gas of a reaction such as "Ar -> Ar^+".
std::string target_of_reaction(std::string_view reaction);

struct BlockExtent {
  std::size_t end = 0;  ///< the index of the first line after the block
  bool closed = false;  ///< the table has its closing line of dashes
};

/// Finds the end of the block that starts at lines[first]. A block that breaks off ends before the next
/// block.
BlockExtent extent_of_block(std::span<const std::string_view> lines, std::size_t first);

/// Reads the block that starts at lines[first], with a keyword or with "SPECIES:". A fault is stored in the
/// block, and is not thrown.
Block read_block(std::span<const std::string_view> lines, std::size_t first, BlockExtent extent);

}  // namespace tonks

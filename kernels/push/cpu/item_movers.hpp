// The CPU's mover, compiled for each instruction set.
#pragma once

#include "kernels/push/mover.hpp"

namespace tonks::cpu {

/// Pushes one work item. `run` is null if there is no tuned code for the instruction set.
struct ItemMover {
  void (*run)(const PushTask& task, const WorkItem& item, std::byte* window, bool alone);
  i64 bytes_per_node;
};

/// Each precision has its own source file, so that the two precisions compile in parallel.
ItemMover single_item_mover(const KernelVariant& variant, InstructionSet instruction_set);
ItemMover double_item_mover(const KernelVariant& variant, InstructionSet instruction_set);

}  // namespace tonks::cpu

// The CPU's mover, compiled for each instruction set.
#pragma once

#include "kernels/move_task.hpp"

namespace tonks::cpu {

struct Mover {
  void (*run)(const MoveTask& task, const WorkItem& item, std::byte* window, bool alone);
  i64 bytes_per_node;
};

/// Each precision has a file of its own, so that the two compile side by side.
Mover single_mover(const Method& method, InstructionSet instruction_set);
Mover double_mover(const Method& method, InstructionSet instruction_set);

}  // namespace tonks::cpu

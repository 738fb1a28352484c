#include "kernels/push/cpu/instruction_sets.hpp"

namespace tonks::cpu {

ItemMover double_item_mover(const KernelVariant& variant, InstructionSet instruction_set) {
  return item_mover_of<double>(variant, instruction_set);
}

}  // namespace tonks::cpu

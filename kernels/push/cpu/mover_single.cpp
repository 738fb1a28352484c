#include "kernels/push/cpu/instruction_sets.hpp"

namespace tonks::cpu {

ItemMover single_item_mover(const KernelVariant& variant, InstructionSet instruction_set) {
  return item_mover_of<float>(variant, instruction_set);
}

}  // namespace tonks::cpu

#include "kernels/cpu/instruction_sets.hpp"

namespace tonks::cpu {

Mover double_mover(const Method& method, InstructionSet instruction_set) {
  return mover_of<double>(method, instruction_set);
}

}  // namespace tonks::cpu

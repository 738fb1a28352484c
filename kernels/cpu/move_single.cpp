#include "kernels/cpu/instruction_sets.hpp"

namespace tonks::cpu {

Mover single_mover(const Method& method, InstructionSet instruction_set) {
  return mover_of<float>(method, instruction_set);
}

}  // namespace tonks::cpu

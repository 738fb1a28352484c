// The same mover for each instruction set. `flatten` compiles all that it calls into it, so that no
// function with newer instructions is shared with code that must run anywhere.
#pragma once

#include "kernels/cpu/movers.hpp"
#include "kernels/cpu/tile_mover.hpp"
#include "kernels/variant.hpp"

namespace tonks::cpu {

template <class V>
[[gnu::flatten]] void move_baseline(const MoveTask& task, const WorkItem& item, std::byte* window) {
  TileMover<V>(task, item, window).run();
}

#ifdef __x86_64__
template <class V>
[[gnu::flatten, gnu::target("avx2,fma")]] void move_avx2(const MoveTask& task, const WorkItem& item,
                                                         std::byte* window) {
  TileMover<V>(task, item, window).run();
}

template <class V>
[[gnu::flatten, gnu::target("avx2,fma,avx512f,avx512dq,avx512vl,avx512bw")]] void move_avx512(
    const MoveTask& task, const WorkItem& item, std::byte* window) {
  TileMover<V>(task, item, window).run();
}
#endif

template <class Real>
Mover mover_of(const Method& method, [[maybe_unused]] InstructionSet instruction_set) {
  Mover mover{};
  with_variant_of<Real>(method, [&]<class V>(V) {
    mover = {move_baseline<V>, TileMover<V>::kBytesPerNode};
#ifdef __x86_64__
    if (instruction_set >= InstructionSet::avx2) mover.run = move_avx2<V>;
    // Wider shapes spend their time on the window, one particle after another, where width is no help.
    if constexpr (V::kOrder == 1) {
      if (instruction_set == InstructionSet::avx512) mover.run = move_avx512<V>;
    }
#endif
  });
  return mover;
}

}  // namespace tonks::cpu

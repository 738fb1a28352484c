// Compiles the mover once for each instruction set. `flatten` inlines all functions that the mover calls. So
// no function with newer instructions is shared with code that must run on every processor.
#pragma once

#include "kernels/particles/variant.hpp"
#include "kernels/push/cpu/item_movers.hpp"
#include "kernels/push/cpu/tile_mover.hpp"

namespace tonks::cpu {

#ifdef __x86_64__
// Without FMA instructions, each fused multiply-add is a slow library call. So a processor without FMA uses
// the reference mover.
struct Avx2 {
  template <class Work, class... Arguments>
  [[gnu::flatten, gnu::noinline, gnu::target("avx2,fma")]] static void call(Work& work,
                                                                            Arguments... arguments) {
    work(arguments...);
  }
};

struct Avx512 {
  template <class Work, class... Arguments>
  [[gnu::flatten, gnu::noinline, gnu::target("avx2,fma,avx512f,avx512dq,avx512vl,avx512bw")]] static void
  call(Work& work, Arguments... arguments) {
    work(arguments...);
  }
};
#else
struct Baseline {
  template <class Work, class... Arguments>
  [[gnu::flatten, gnu::noinline]] static void call(Work& work, Arguments... arguments) {
    work(arguments...);
  }
};
#endif

template <class V, class Isa>
void push_item(const PushTask& task, const WorkItem& item, std::byte* window, bool alone) {
  TileMover<V, Isa> mover(task, item, window, alone);
  Isa::call(mover);
}

template <class Real>
ItemMover item_mover_of(const KernelVariant& variant, [[maybe_unused]] InstructionSet instruction_set) {
  ItemMover mover{};
  with_variant_of<Real>(variant, [&]<class V>(V) {
#ifdef __x86_64__
    if (instruction_set >= InstructionSet::avx2)
      mover = {push_item<V, Avx2>, TileMover<V, Avx2>::kBytesPerNode};
    // Higher-order shapes spend most of their time on accesses to the window, one particle at a time. AVX-512
    // does not make these accesses faster.
    if constexpr (V::kOrder == 1) {
      if (instruction_set == InstructionSet::avx512) mover.run = push_item<V, Avx512>;
    }
#else
 mover = {push_item<V, Baseline>, TileMover<V, Baseline>::kBytesPerNode};
#endif
  });
  return mover;
}

}  // namespace tonks::cpu

// The same mover for each instruction set. `flatten` compiles all that it calls into it, so that no
// function with newer instructions is shared with code that must run anywhere.
#pragma once

#include "kernels/cpu/movers.hpp"
#include "kernels/cpu/tile_mover.hpp"
#include "kernels/variant.hpp"

namespace tonks::cpu {

struct Baseline {
  template <class Work, class... Arguments>
#ifdef __x86_64__
  // Without AVX2 a product is fused by a library call, so optimising would only slow the build.
  [[gnu::cold]]
#else
  [[gnu::flatten]]
#endif
  [[gnu::noinline]] static void
  call(Work& work, Arguments... arguments) {
    work(arguments...);
  }
};

#ifdef __x86_64__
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
#endif

template <class V, class Target>
void move_item(const MoveTask& task, const WorkItem& item, std::byte* window, bool alone) {
  TileMover<V, Target> mover(task, item, window, alone);
  Target::call(mover);
}

template <class Real>
Mover mover_of(const Method& method, [[maybe_unused]] InstructionSet instruction_set) {
  Mover mover{};
  with_variant_of<Real>(method, [&]<class V>(V) {
    mover = {move_item<V, Baseline>, TileMover<V, Baseline>::kBytesPerNode};
#ifdef __x86_64__
    if (instruction_set >= InstructionSet::avx2) mover.run = move_item<V, Avx2>;
    // Wider shapes spend their time on the window, one particle after another, where width is no help.
    if constexpr (V::kOrder == 1) {
      if (instruction_set == InstructionSet::avx512) mover.run = move_item<V, Avx512>;
    }
#endif
  });
  return mover;
}

}  // namespace tonks::cpu

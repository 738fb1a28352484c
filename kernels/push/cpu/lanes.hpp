// The SIMD data layouts of the CPU mover.
#pragma once

#include <bit>

#include "core/base/vec.hpp"

// Tells the compiler that the iterations of the next loop are independent.
#ifdef __clang__
#define TONKS_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define TONKS_INDEPENDENT _Pragma("GCC ivdep")
#endif

namespace tonks::cpu {

inline constexpr int kBatch = 256;

template <class T>
using Batch = std::array<T, kBatch>;

/// Calls `add(i, nodes[i])` for a batch.
template <int Ahead, class Index, class Add>
void for_noted(const Batch<Index>& nodes, int count, const Add& add) {
  i64 done = 0;
  for (; done + Ahead <= count; done += Ahead) {
    // Load the indices first. Some processors delay every load until the addresses of all earlier stores are
    // known.
    const auto next = make_vec<Ahead>([&](int k) { return i64{nodes[done + k]}; });
    TONKS_UNROLL
    for (int k = 0; k < Ahead; ++k) add(done + k, next[k]);
  }
  for (; Ahead > 1 && done < count; ++done) add(done, i64{nodes[done]});
}

/// Prevents the vectorisation of the enclosing loop, because extracting an index from a vector register is
/// slow.
inline i64 scalar(i64 index) {
  asm("" : "+r"(index));
  return index;
}

/// The components of the field at one node, in one vector register.
template <class Real, int Components>
struct Lanes {
  static constexpr int kLanes = std::bit_ceil(unsigned{Components});
  using Register [[gnu::vector_size(kLanes * sizeof(Real))]] = Real;

  Register lane;

  static Lanes from(const Vec<Real, Components>& v) {
    Lanes result{};
    TONKS_UNROLL
    for (int i = 0; i < Components; ++i) result.lane[i] = v[i];
    return result;
  }

  friend Lanes operator*(Real a, const Lanes& b) { return {a * b.lane}; }

  friend Lanes operator*(const Lanes& a, const Lanes& b) { return {a.lane * b.lane}; }

  friend Lanes multiply_add(const Lanes& a, const Lanes& b, const Lanes& c) {
    Lanes result;
    TONKS_UNROLL
    for (int i = 0; i < kLanes; ++i) result.lane[i] = std::fma(a.lane[i], b.lane[i], c.lane[i]);
    return result;
  }

  friend Lanes multiply_add(Real a, const Lanes& b, const Lanes& c) {
    Lanes result;
    TONKS_UNROLL
    for (int i = 0; i < kLanes; ++i) result.lane[i] = std::fma(a, b.lane[i], c.lane[i]);
    return result;
  }
};

/// A plain scalar, because the compiler would keep a vector of one lane in memory and not in a register.
template <class Real>
struct Lanes<Real, 1> {
  static constexpr int kLanes = 1;

  Real lane;

  static Lanes from(const Vec<Real, 1>& v) { return {v[0]}; }
  friend Lanes operator*(Real a, const Lanes& b) { return {a * b.lane}; }
  friend Lanes operator*(const Lanes& a, const Lanes& b) { return a.lane * b; }
  friend Lanes multiply_add(Real a, const Lanes& b, const Lanes& c) { return {std::fma(a, b.lane, c.lane)}; }
  friend Lanes multiply_add(const Lanes& a, const Lanes& b, const Lanes& c) {
    return multiply_add(a.lane, b, c);
  }
};

}  // namespace tonks::cpu

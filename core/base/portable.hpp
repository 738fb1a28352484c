// Macros and types that let one source compile for the host and for a GPU.
#pragma once

#include <cstdint>

// TONKS_OUT_OF_LINE is for long functions that are not in a hot loop. Inlining them at each call would slow
// the build.
#ifdef __CUDACC__
#define TONKS_HOST_DEVICE __host__ __device__ __forceinline__
#define TONKS_OUT_OF_LINE __host__ __device__ inline __noinline__
#elif defined(__clang__)
// The tag keeps these functions apart from GCC's copies, which pass a Vec of floats in other registers.
#define TONKS_HOST_DEVICE inline
#define TONKS_OUT_OF_LINE inline __attribute__((noinline, abi_tag("clang")))
#else
#define TONKS_HOST_DEVICE inline
#define TONKS_OUT_OF_LINE inline __attribute__((noinline))
#endif

// TONKS_UNROLL unrolls the next loop, so that small arrays stay in registers and the outer loop vectorises.
#if defined(__CUDA_ARCH__)
#define TONKS_UNROLL _Pragma("unroll")
#define TONKS_NO_UNROLL _Pragma("unroll 1")
#elif defined(__CUDACC__)
#define TONKS_UNROLL
#define TONKS_NO_UNROLL
#else
#define TONKS_UNROLL _Pragma("GCC unroll 64")
#define TONKS_NO_UNROLL _Pragma("GCC unroll 1")
#endif

#ifdef __CUDA_ARCH__
#define TONKS_UNROLL_ON_GPU TONKS_UNROLL
#else
#define TONKS_UNROLL_ON_GPU TONKS_NO_UNROLL
#endif

namespace tonks {

using i64 = std::int64_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;

constexpr i64 divide_up(i64 count, i64 divisor) { return (count + divisor - 1) / divisor; }
constexpr i64 round_up(i64 count, i64 multiple) { return divide_up(count, multiple) * multiple; }

}  // namespace tonks

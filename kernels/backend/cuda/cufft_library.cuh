// cuFFT is loaded only when a GPU is used, so that the same executable also runs on machines without CUDA.
#pragma once

#include <cufft.h>

namespace tonks::cuda {

/// Throws a UsageError if the library is not found.
void* cufft_symbol(const char* name);

}  // namespace tonks::cuda

/// A pointer to a cuFFT function, with the type that the cuFFT header declares.
#define TONKS_CUFFT(name)                                                                \
  ([] {                                                                                  \
    static const auto function = reinterpret_cast<decltype(&name)>(cufft_symbol(#name)); \
    return function;                                                                     \
  }())

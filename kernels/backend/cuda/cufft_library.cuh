// cuFFT is loaded only when a GPU is used, so that one program also runs on machines without CUDA.
#pragma once

#include <cufft.h>

namespace tonks::cuda {

/// Throws a UsageError if the library is not there.
void* cufft_symbol(const char* name);

}  // namespace tonks::cuda

/// A function of cuFFT's, with the type that its header gives it.
#define TONKS_CUFFT(name)                                                                \
  ([] {                                                                                  \
    static const auto function = reinterpret_cast<decltype(&name)>(cufft_symbol(#name)); \
    return function;                                                                     \
  }())

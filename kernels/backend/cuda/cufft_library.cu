#include <dlfcn.h>

#include <cstdlib>
#include <string>
#include <vector>

#include "core/base/error.hpp"
#include "kernels/backend/cuda/cufft_library.cuh"

namespace tonks::cuda {
namespace {

void* load_cufft() {
  const std::string name = "libcufft.so." + std::to_string(CUFFT_VER_MAJOR);
  std::vector<std::string> folders{""};  // "" selects the search path of the dynamic loader
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
    if (const char* home = std::getenv(variable)) folders.push_back(std::string(home) + "/lib64/");
  }
  folders.insert(folders.end(), {TONKS_CUDA_LIBRARY_DIR "/", "/usr/local/cuda/lib64/"});
  for (const std::string& folder : folders) {
    if (void* library = dlopen((folder + name).c_str(), RTLD_NOW)) return library;
  }
  throw UsageError(name + " was not found. Load CUDA " + std::to_string(__CUDACC_VER_MAJOR__) +
                   "'s module, or put its libraries on LD_LIBRARY_PATH");
}

}  // namespace

void* cufft_symbol(const char* name) {
  static void* const library = load_cufft();
  if (void* symbol = dlsym(library, name)) return symbol;
  throw UsageError(std::string("the cuFFT that was found has no ") + name);
}

}  // namespace tonks::cuda

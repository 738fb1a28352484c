#include <dlfcn.h>

#include "io/data/meshes/mesh_library.hpp"
#include "io/text/installed.hpp"
#include "io/text/value_error.hpp"

namespace tonks {

const MeshLibrary& mesh_library() {
  void* library = dlopen(beside_program("libtonks-meshes.so", "lib/tonks").c_str(), RTLD_NOW);
  void* open = library != nullptr ? dlsym(library, "tonks_mesh_library") : nullptr;
  if (open == nullptr) throw ValueError(std::string("the module for meshes cannot be loaded: ") + dlerror());
  return *reinterpret_cast<decltype(&tonks_mesh_library)>(open)();
}

}  // namespace tonks

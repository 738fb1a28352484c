cmake_minimum_required(VERSION 3.25)
# VTK's package files need C.
project(Tonks VERSION 0.1.0 LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON) # the module for Python holds the libraries
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

option(TONKS_WERROR "Treat warnings as errors" OFF)
option(TONKS_TESTS "Offer the target tonks-tests, if GoogleTest is there" ON)
include(kernels/backend/cuda/toolchain.cmake)
include(tools/cmake/units.cmake)

# Products are fused only where the source says so; otherwise each variant of a kernel would round
# in its own way. The three other flags change no value, and let loops vectorise and calls be inlined.
set(host_flags -ffp-contract=off -fno-math-errno -fno-trapping-math -fno-semantic-interposition
               -Wall -Wextra -Wshadow -Wno-missing-field-initializers $<$<BOOL:${TONKS_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC 12 can take a store in a loop that it has rewritten for one through a null pointer. It then
  # finds the function free of side effects, and drops the calls to it.
  list(APPEND host_flags -fno-ipa-pure-const -fno-ipa-modref)
else()
  list(APPEND host_flags -Wno-missing-braces) # see Vec
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${host_flags};-Wpedantic>")
if(TONKS_CUDA)
  add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:--fmad=false;--expt-relaxed-constexpr>"
                      "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=$<JOIN:${host_flags},$<COMMA>>>"
                      "$<$<AND:$<COMPILE_LANGUAGE:CUDA>,$<BOOL:${TONKS_WERROR}>>:-Werror=all-warnings>")
endif()

find_package(Boost 1.70 REQUIRED CONFIG COMPONENTS filesystem locale program_options)
find_package(Eigen3 3.4 REQUIRED CONFIG)
find_package(fmt 9 REQUIRED)
if(NOT DEFINED HDF5_ROOT AND NOT DEFINED ENV{HDF5_ROOT} AND DEFINED ENV{CONDA_PREFIX}
   AND EXISTS $ENV{CONDA_PREFIX}/include/hdf5.h)
  set(HDF5_ROOT $ENV{CONDA_PREFIX}) # otherwise CMake may pair conda's library with the system's headers
endif()
find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)
find_package(muparser 2.3.3 REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(tomlplusplus 3.3 REQUIRED)
find_package(VTK 9 REQUIRED COMPONENTS CommonCore CommonDataModel CommonExecutionModel CommonMisc FiltersCore IOGeometry
             IOXML IOXMLParser)
pkg_check_modules(FFTW REQUIRED IMPORTED_TARGET fftw3 fftw3f)

set(MPI_CXX_SKIP_MPICXX ON)
if(NOT DEFINED TONKS_MPI)
  find_package(MPI 3 COMPONENTS CXX)
endif()
if(HDF5_IS_PARALLEL) # Tonks uses it serially, but its header includes MPI's
  find_package(MPI REQUIRED COMPONENTS CXX)
  target_link_libraries(HDF5::HDF5 INTERFACE MPI::MPI_CXX)
endif()
option(TONKS_MPI "Build the module with which ranks share a run (default: if there is an MPI)" ${MPI_FOUND})
if(TONKS_MPI)
  find_package(MPI 3 REQUIRED COMPONENTS CXX)
endif()

if(NOT DEFINED TONKS_PYTHON_MODULE)
  find_package(Python 3.10 QUIET COMPONENTS Interpreter Development.Module)
  if(Python_FOUND)
    find_package(pybind11 2.10 QUIET CONFIG)
  endif()
  set(TONKS_PYTHON_MODULE ${pybind11_FOUND})
endif()
if(TONKS_PYTHON_MODULE)
  find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
  find_package(pybind11 2.10 REQUIRED CONFIG)
endif()

add_subdirectory(core)
add_subdirectory(kernels)
add_subdirectory(io)
add_subdirectory(app)

# The programs look for the decks beside themselves.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/inputs ${PROJECT_BINARY_DIR}/inputs SYMBOLIC)

include(tools/packaging/install.cmake)

if(TONKS_TESTS)
  find_package(GTest CONFIG)
  if(GTest_FOUND)
    enable_testing()
    add_subdirectory(tests EXCLUDE_FROM_ALL)
  endif()
endif()

# Finds nvcc, and chooses the GPU architectures to build for.

find_program(TONKS_NVCC nvcc HINTS ENV CUDA_PATH ENV CUDA_HOME PATHS /usr/local/cuda PATH_SUFFIXES bin)
if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX} AND TONKS_NVCC)
  set(CMAKE_CUDA_COMPILER ${TONKS_NVCC} CACHE FILEPATH "CUDA compiler")
endif()
if(CMAKE_CUDA_COMPILER OR DEFINED ENV{CUDACXX})
  set(have_nvcc ON)
endif()
set(TONKS_CUDA AUTO CACHE STRING "Build the GPU back end: ON, OFF, or AUTO for wherever nvcc is")
option(TONKS_CUDA_ONLY_WITH_GPU "Let AUTO leave the GPU back end out on a machine that has no GPU" OFF)

execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                RESULT_VARIABLE failed OUTPUT_VARIABLE cards ERROR_QUIET)
string(REGEX MATCHALL "[0-9]+\\.[0-9]" cards "${cards}")
string(REPLACE "." "" cards "${cards}")
list(REMOVE_DUPLICATES cards)
if(failed)
  set(cards "")
endif()

if(TONKS_CUDA STREQUAL "AUTO")
  set(TONKS_CUDA "${have_nvcc}")
  if(TONKS_CUDA_ONLY_WITH_GPU AND NOT cards)
    set(TONKS_CUDA OFF)
  endif()
endif()
if(NOT TONKS_CUDA)
  message(STATUS "Tonks: building for the CPU only")
  return()
endif()

# This machine's cards, or else the H100. A plain number also embeds PTX, which newer cards compile.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  if(NOT cards)
    set(cards 90)
  endif()
  set(CMAKE_CUDA_ARCHITECTURES ${cards} CACHE STRING "GPU architectures to build for")
endif()

set(CMAKE_CUDA_STANDARD 20)
enable_language(CUDA)
if(NOT CMAKE_CUDA20_STANDARD_COMPILE_OPTION) # CMake knows it from 3.25.2, and Debian 12 has 3.25.1
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
endif()
find_package(CUDAToolkit 12 REQUIRED)
message(STATUS "Tonks: building for the CPU and for GPU architecture ${CMAKE_CUDA_ARCHITECTURES}")

# Stages that launch kernels through for_each.hpp. nvcc compiles them for both devices, where there is one.
set(portable_sources
    deposit.cpp export_fields.cpp felt_fields.cpp histogram.cpp load.cpp measure.cpp moments.cpp sample.cpp
    solve.cpp sort.cpp synchronize.cpp track.cpp)

add_library(tonks_kernels STATIC device.cpp move.cpp population.cpp
    cpu/cpu_device.cpp cpu/fourier.cpp cpu/move.cpp cpu/move_double.cpp cpu/move_single.cpp)
target_link_libraries(tonks_kernels PUBLIC tonks_core PRIVATE OpenMP::OpenMP_CXX PkgConfig::FFTW)

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # Only the last batch of a tile is short, so the ends of the movers' loops are not worth compiling twice.
  set_source_files_properties(cpu/move_double.cpp cpu/move_single.cpp PROPERTIES
                              COMPILE_OPTIONS "--param=vect-epilogues-nomask=0")
endif()

if(TONKS_CUDA)
  # As one unit, since nvcc spends most of its time on each unit's headers.
  list(TRANSFORM portable_sources REPLACE ".+" "#include \"kernels/\\0\"\n" OUTPUT_VARIABLE includes)
  list(JOIN includes "" includes)
  file(GENERATE OUTPUT stages.cu CONTENT "${includes}")
  target_sources(tonks_kernels PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/stages.cu
                                       cuda/cuda_device.cu cuda/fourier.cu cuda/move.cu cuda/move_double.cu
                                       cuda/rank.cu)
  target_link_libraries(tonks_kernels PRIVATE CUDA::cufft)
  list(JOIN CMAKE_CUDA_ARCHITECTURES " " architectures)
  target_compile_definitions(tonks_kernels PUBLIC TONKS_HAS_CUDA
                             PRIVATE TONKS_CUDA_ARCHITECTURES="${architectures}")
else()
  target_sources(tonks_kernels PRIVATE ${portable_sources} cuda/absent.cpp)
endif()

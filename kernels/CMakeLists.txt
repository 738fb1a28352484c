# Files that launch kernels through for_each.hpp. nvcc compiles them for both devices, where there is one,
# and each list as one unit, since it spends much of its time on a unit's headers.
set(units particle_stages field_stages surface_stages collision_stages)
set(particle_stages deposit.cpp felt_fields.cpp histogram.cpp load.cpp moments.cpp sample.cpp sort.cpp
                    synchronize.cpp track.cpp vitals.cpp)
set(field_stages export_fields.cpp measure.cpp solve.cpp
                 fields/axis_transform.cpp fields/electrodes.cpp fields/gradient.cpp fields/iterative.cpp
                 fields/multigrid.cpp
                 fields/open.cpp fields/periodic.cpp fields/tridiagonal.cpp)
set(surface_stages surfaces/injector.cpp surfaces/surfaces.cpp)
set(collision_stages collisions/gases.cpp)

add_library(tonks_kernels STATIC device.cpp keep.cpp move.cpp particles.cpp population.cpp fields/box.cpp sprint/sprints.cpp
    ranks/pool.cpp ranks/ranks.cpp
    cpu/cpu_device.cpp cpu/fourier.cpp cpu/machine.cpp cpu/move.cpp cpu/move_double.cpp cpu/move_single.cpp)
target_link_libraries(tonks_kernels PUBLIC tonks_core PRIVATE OpenMP::OpenMP_CXX PkgConfig::FFTW)

if(TONKS_MPI)
  add_library(tonks-mpi MODULE mpi/transport.cpp)
  target_link_libraries(tonks-mpi PRIVATE MPI::MPI_CXX)
  target_include_directories(tonks-mpi PRIVATE ${PROJECT_SOURCE_DIR})
  set_target_properties(tonks-mpi PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # Only the last batch of a tile is short, so the ends of the movers' loops are not worth compiling twice.
  set_source_files_properties(cpu/move_double.cpp cpu/move_single.cpp PROPERTIES
                              COMPILE_OPTIONS "--param=vect-epilogues-nomask=0")
endif()

if(TONKS_CUDA)
  foreach(unit IN LISTS units)
    list(TRANSFORM ${unit} REPLACE ".+" "#include \"kernels/\\0\"\n" OUTPUT_VARIABLE includes)
    list(JOIN includes "" includes)
    file(GENERATE OUTPUT ${unit}.cu CONTENT "${includes}")
    target_sources(tonks_kernels PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${unit}.cu)
  endforeach()
  target_sources(tonks_kernels PRIVATE cuda/cuda_device.cu cuda/fourier.cu cuda/move.cu cuda/move_double.cu
                                       cuda/cufft_library.cu cuda/rank.cu cuda/sprinter.cu)
  target_link_libraries(tonks_kernels PRIVATE ${CMAKE_DL_LIBS})
  set_source_files_properties(cuda/cufft_library.cu PROPERTIES
                              COMPILE_DEFINITIONS TONKS_CUDA_LIBRARY_DIR="${CUDAToolkit_LIBRARY_DIR}")
  list(JOIN CMAKE_CUDA_ARCHITECTURES " " architectures)
  target_compile_definitions(tonks_kernels PUBLIC TONKS_HAS_CUDA
                             PRIVATE TONKS_CUDA_ARCHITECTURES="${architectures}")
else()
  target_sources(tonks_kernels PRIVATE ${particle_stages} ${field_stages} ${surface_stages} ${collision_stages}
                                       cuda/absent.cpp)
endif()

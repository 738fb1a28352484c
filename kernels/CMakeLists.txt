add_library(tonks_engine STATIC)
target_link_libraries(tonks_engine PUBLIC tonks_core PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen> OpenMP::OpenMP_CXX PkgConfig::FFTW)

# A file that launches kernels through for_each.hpp belongs to a CUDA unit.
tonks_unit(tonks_engine particle_stages CUDA FILES
    diagnostics/histogram.cpp diagnostics/moments.cpp diagnostics/particle_sampler.cpp diagnostics/stability.cpp
    diagnostics/state_hash.cpp diagnostics/tracks.cpp particles/slot_counter.cpp particles/load.cpp particles/sort.cpp
    push/add_particles.cpp push/deposit.cpp push/edge_slope.cpp push/gather_fields.cpp push/synchronize.cpp)
tonks_unit(tonks_engine field_stages CUDA FILES
    diagnostics/field_diagnostic.cpp diagnostics/field_history.cpp diagnostics/event_rate.cpp
    fields/charge_density.cpp fields/electrodes.cpp fields/field_solver.cpp fields/gradient.cpp
    fields/poisson/axis_transform.cpp fields/poisson/capacitance.cpp
    fields/poisson/conjugate_gradient.cpp fields/poisson/multigrid.cpp
    fields/poisson/open.cpp fields/poisson/periodic.cpp fields/poisson/radial_lines.cpp
    fields/poisson/tridiagonal.cpp fields/surface_layer.cpp)
tonks_unit(tonks_engine ambient_plasma CUDA FILES
    diagnostics/beam_moments.cpp fields/boltzmann/boltzmann_poisson.cpp fields/boltzmann/fluids.cpp
    fields/poisson/open_objects.cpp)
tonks_unit(tonks_engine event_stages CUDA FILES
    boundaries/particle_boundaries.cpp boundaries/secondaries.cpp collisions/monte_carlo_collisions.cpp
    sources/charge_balance.cpp sources/injector.cpp)
tonks_unit(tonks_engine chemistry CUDA FILES
    collisions/extended_mcc.cpp collisions/gases/gas_densities.cpp collisions/gases/gas_diffusion.cpp
    collisions/gases/gas_reactions.cpp collisions/pairs/pair_reaction.cpp)
tonks_unit(tonks_engine coulomb CUDA FILES
    collisions/pairs/cell_list.cpp collisions/pairs/cell_sort.cpp collisions/pairs/coulomb_operator.cpp
    collisions/pairs/gathered_particles.cpp collisions/pairs/velocity_list.cpp)
tonks_unit(tonks_engine resampling CUDA FILES
    resampling/merging.cpp resampling/resampling.cpp resampling/selection.cpp resampling/splitting.cpp)
tonks_unit(tonks_engine reference_mover CUDA FILES push/reference_mover.cpp)

tonks_unit(tonks_engine engine_host FILES
    backend/cpu/cpu_device.cpp backend/cpu/fourier.cpp backend/cpu/machine.cpp backend/device.cpp
    collisions/event_grid.cpp collisions/pairs/pair_collisions.cpp collisions/process_tallies.cpp
    collisions/product_room.cpp diagnostics/local_plasma.cpp diagnostics/snapshots.cpp engine/persistent/history.cpp
    engine/persistent/stepper.cpp engine/run_monitor.cpp engine/run_monitor_collisions.cpp engine/simulation.cpp engine/time_step.cpp
    fields/poisson/box.cpp fields/poisson/box_operator.cpp fields/poisson/capacitance_matrix.cpp
    fields/poisson/modified_rows.cpp parallel/communicator.cpp
    parallel/reduction.cpp particles/particles.cpp particles/serialize.cpp push/cpu/mover.cpp push/mover.cpp
    push/particle_push.cpp push/population.cpp)

tonks_unit(tonks_engine engine_study FILES engine/cycles.cpp engine/export_state.cpp engine/steering.cpp)
tonks_unit(tonks_engine dense_matrices FILES fields/dense.cpp)

# Only the last batch of a tile is short, so the ends of the movers' loops are not worth compiling twice.
# Clang's `flatten` inlines only the direct calls, so its threshold must inline the others.
set(mover_options $<$<CXX_COMPILER_ID:GNU>:--param=vect-epilogues-nomask=0>
                  $<$<CXX_COMPILER_ID:Clang>:-mllvm> $<$<CXX_COMPILER_ID:Clang>:-inline-threshold=100000>)
tonks_unit(tonks_engine cpu_mover_single OPTIONS ${mover_options} FILES push/cpu/mover_single.cpp)
tonks_unit(tonks_engine cpu_mover_double OPTIONS ${mover_options} FILES push/cpu/mover_double.cpp)

if(TONKS_CUDA)
  tonks_unit(tonks_engine cuda_backend CUDA FILES
      backend/cuda/cuda_device.cu backend/cuda/cufft_library.cu backend/cuda/fourier.cu backend/cuda/launch_queue.cu
      backend/cuda/rank_by_key.cu)
  tonks_unit(tonks_engine cuda_mover_single CUDA FILES push/cuda/mover.cu)
  tonks_unit(tonks_engine cuda_mover_double CUDA FILES push/cuda/mover_double.cu)
  tonks_unit(tonks_engine cuda_persistent CUDA FILES
      engine/persistent/cuda/kernel.cu fields/cuda/line_step.cu fields/poisson/cuda/line_product.cu
      fields/poisson/cuda/poisson_1d.cu fields/poisson/cuda/warp_lines.cu)
  target_link_libraries(tonks_engine PRIVATE ${CMAKE_DL_LIBS} $<INSTALL_INTERFACE:CUDA::cudart_static>)
  if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12.1)
    target_compile_definitions(tonks_engine PUBLIC TONKS_SMALL_KERNEL_ARGUMENTS)
  endif()
  list(JOIN CMAKE_CUDA_ARCHITECTURES " " architectures)
  target_compile_definitions(tonks_engine PUBLIC TONKS_HAS_CUDA
      PRIVATE TONKS_CUDA_ARCHITECTURES="${architectures}" TONKS_CUDA_LIBRARY_DIR="${CUDAToolkit_LIBRARY_DIR}")
else()
  tonks_unit(tonks_engine cuda_absent FILES backend/cuda/absent.cpp)
endif()

if(TONKS_MPI)
  add_library(tonks-mpi MODULE)
  tonks_unit(tonks-mpi mpi_transport FILES parallel/mpi/transport.cpp)
  target_link_libraries(tonks-mpi PRIVATE MPI::MPI_CXX)
  target_include_directories(tonks-mpi PRIVATE ${PROJECT_SOURCE_DIR})
  set_target_properties(tonks-mpi PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()

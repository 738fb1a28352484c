add_library(tonks_app STATIC
    check_command.cpp choose_device.cpp devices_command.cpp examples_command.cpp launch.cpp options.cpp
    preflight.cpp progress.cpp recorder.cpp result_files.cpp resume.cpp run_command.cpp run_loop.cpp stop_request.cpp
    simulation.cpp summary.cpp watch.cpp)
target_link_libraries(tonks_app PUBLIC tonks_kernels tonks_io Boost::program_options fmt::fmt Threads::Threads
                      ${CMAKE_DL_LIBS})

add_executable(tonks main.cpp)
target_link_libraries(tonks PRIVATE tonks_app)
if(TONKS_MPI)
  add_dependencies(tonks tonks-mpi)
endif()

add_library(tonks_verify STATIC
    verify/case.cpp verify/conservation.cpp verify/convergence.cpp verify/devices.cpp
    verify/discharges.cpp verify/swarms.cpp verify/electrostatics.cpp verify/fit.cpp verify/instabilities.cpp
    verify/orbits.cpp verify/process.cpp verify/report.cpp verify/table.cpp verify/waves.cpp)
target_link_libraries(tonks_verify PUBLIC tonks_app PRIVATE nlohmann_json::nlohmann_json)

add_executable(tonks-verify verify/main.cpp)
target_link_libraries(tonks-verify PRIVATE tonks_verify)
add_dependencies(tonks-verify tonks)

add_executable(tonks-benchmark
    benchmark/baselines.cpp benchmark/bench.cpp benchmark/loads.cpp benchmark/main.cpp benchmark/parts.cpp)
target_link_libraries(tonks-benchmark PRIVATE tonks_verify nlohmann_json::nlohmann_json)
add_dependencies(tonks-benchmark tonks)

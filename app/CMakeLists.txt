add_library(tonks_run STATIC)
target_link_libraries(tonks_run PUBLIC tonks_engine tonks_io Threads::Threads)
tonks_unit(tonks_run app_run OPTIONS ${cold_options} FILES
    run/choose_device.cpp run/deck_run.cpp run/folder_lock.cpp run/recorder.cpp run/result_files.cpp
    run/resume.cpp run/room.cpp run/run_folder.cpp run/run_loop.cpp run/size_check.cpp run/small_deck.cpp)
tonks_unit(tonks_run app_study OPTIONS ${cold_options} FILES
    run/start_from.cpp run/steering.cpp run/study_record.cpp run/sweep_folder.cpp run/sweep_plan.cpp run/table.cpp)

add_library(tonks_cli STATIC)
target_link_libraries(tonks_cli PUBLIC tonks_run Boost::program_options ${CMAKE_DL_LIBS} PRIVATE Boost::filesystem)
tonks_unit(tonks_cli app_cli OPTIONS ${cold_options} FILES
    cli/check_command.cpp cli/describe.cpp cli/describe_collisions.cpp cli/devices_command.cpp cli/examples_command.cpp
    cli/launch.cpp cli/options.cpp cli/progress.cpp cli/run_command.cpp cli/stop_request.cpp cli/wall_time.cpp cli/summary.cpp
    cli/work_estimate.cpp)
tonks_unit(tonks_cli app_sweep OPTIONS ${cold_options} FILES cli/process.cpp cli/sweep_command.cpp)

add_executable(tonks)
tonks_unit(tonks app_main OPTIONS ${cold_options} FILES cli/main.cpp)
target_link_libraries(tonks PRIVATE tonks_cli)
add_dependencies(tonks tonks-meshes)
if(TONKS_MPI)
  add_dependencies(tonks tonks-mpi)
endif()

add_library(tonks_verify STATIC)
target_link_libraries(tonks_verify PUBLIC tonks_cli PRIVATE nlohmann_json::nlohmann_json)
tonks_unit(tonks_verify app_verify OPTIONS ${cold_options} FILES
    verify/case.cpp verify/chemistry.cpp verify/conservation.cpp verify/convergence.cpp verify/coulomb.cpp
    verify/devices.cpp verify/discharges.cpp
    verify/electrostatics.cpp verify/exb_benchmarks.cpp verify/fit.cpp verify/instabilities.cpp verify/orbits.cpp
    verify/populations.cpp verify/report.cpp verify/round_grids.cpp verify/sample_files.cpp
    verify/studies.cpp verify/swarms.cpp verify/user_data.cpp verify/waves.cpp)
tonks_unit(tonks_verify app_verify_ambient OPTIONS ${cold_options} FILES
    verify/boltzmann.cpp verify/distributions.cpp verify/probes.cpp)

add_executable(tonks-verify)
tonks_unit(tonks-verify app_verify_main OPTIONS ${cold_options} FILES verify/main.cpp)
target_link_libraries(tonks-verify PRIVATE tonks_verify)
add_dependencies(tonks-verify tonks)

add_executable(tonks-benchmark)
tonks_unit(tonks-benchmark app_benchmark OPTIONS ${cold_options} FILES
    benchmark/baselines.cpp benchmark/bench.cpp benchmark/data_parts.cpp benchmark/device_parts.cpp benchmark/main.cpp
    benchmark/parts.cpp benchmark/workloads.cpp)
target_link_libraries(tonks-benchmark PRIVATE tonks_verify nlohmann_json::nlohmann_json)
add_dependencies(tonks-benchmark tonks)

if(TONKS_PYTHON_MODULE)
  Python_add_library(tonks-python MODULE WITH_SOABI)
  tonks_unit(tonks-python app_python OPTIONS ${cold_options} FILES python/module.cpp python/interactive_run.cpp)
  target_link_libraries(tonks-python PRIVATE tonks_run pybind11::headers)
  # The process may hold other copies of the CUDA runtime and of fmt.
  target_link_options(tonks-python PRIVATE LINKER:--exclude-libs,ALL)
  set_target_properties(tonks-python PROPERTIES OUTPUT_NAME _engine CXX_VISIBILITY_PRESET hidden
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  add_dependencies(tonks-python tonks)
endif()

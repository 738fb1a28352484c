add_executable(tonks-tests)
# The tests spend their time in the libraries, and compile in half the time without optimization.
tonks_unit(tonks-tests tests_support OPTIONS -O0 FILES
    support/busy_run.cpp support/on_device.cpp support/shell.cpp support/vtk_reading.cpp)
tonks_unit(tonks-tests tests_core OPTIONS -O0 FILES
    core/base/numbers_test.cpp core/physics/formulas_test.cpp core/problem/cadence_test.cpp
    core/problem/controller_test.cpp core/problem/edge_values_test.cpp core/problem/prepare_test.cpp)
tonks_unit(tonks-tests tests_particles OPTIONS -O0 FILES
    kernels/boundaries/emitters_test.cpp kernels/boundaries/objects_test.cpp
    kernels/boundaries/surfaces_test.cpp kernels/collisions/collisions_test.cpp kernels/particles/load_test.cpp
    kernels/particles/sort_test.cpp kernels/push/external_test.cpp kernels/push/methods_test.cpp
    kernels/push/mover_test.cpp kernels/push/reference_mover_test.cpp
    kernels/collisions/products_test.cpp kernels/diagnostics/ionization_rate_test.cpp
    kernels/particles/quiet_walls_test.cpp kernels/sources/charge_balance_test.cpp)
tonks_unit(tonks-tests tests_engine OPTIONS -O0 FILES
    kernels/diagnostics/averages_test.cpp kernels/diagnostics/moments_test.cpp
    kernels/engine/persistent/stepper_test.cpp kernels/engine/reactor_test.cpp kernels/engine/run_monitor_test.cpp
    kernels/engine/same_bits_test.cpp kernels/engine/stage_test.cpp kernels/fields/bounded_solve_test.cpp
    kernels/engine/scheduling_test.cpp kernels/fields/direct_solve_test.cpp kernels/fields/periodic_solve_test.cpp
    kernels/fields/sensed_plane_test.cpp kernels/parallel/ranks_test.cpp)
tonks_unit(tonks-tests tests_round OPTIONS -O0 FILES
    io/deck/round_deck_test.cpp kernels/boundaries/round_surfaces_test.cpp kernels/fields/round_solve_test.cpp
    kernels/resampling/resampling_test.cpp kernels/resampling/weights_test.cpp)
tonks_unit(tonks-tests tests_user_data OPTIONS -O0 FILES
    app/run/user_data_test.cpp io/data/stl_test.cpp io/data/table_files_test.cpp)
tonks_unit(tonks-tests tests_chemistry OPTIONS -O0 FILES
    io/deck/chemistry_deck_test.cpp kernels/boundaries/sputtering_test.cpp kernels/collisions/coulomb_test.cpp
    kernels/collisions/gases_test.cpp kernels/collisions/processes_test.cpp kernels/collisions/reactions_test.cpp)
tonks_unit(tonks-tests tests_study OPTIONS -O0 FILES
    app/cli/sweep_test.cpp app/run/start_test.cpp kernels/engine/control_test.cpp kernels/engine/cycles_test.cpp)
tonks_unit(tonks-tests tests_ambient OPTIONS -O0 FILES
    kernels/boundaries/ambient_test.cpp kernels/fields/boltzmann_test.cpp kernels/particles/distributions_test.cpp)
tonks_unit(tonks-tests tests_backend CUDA FILES kernels/backend/launch_test.cpp)
tonks_unit(tonks-tests tests_io OPTIONS -O0 FILES
    io/data/header_units_test.cpp io/data/lxcat_downloads_test.cpp io/data/lxcat_test.cpp
    io/data/cross_sections_test.cpp io/data/particle_file_test.cpp io/deck/deck_test.cpp io/deck/quantity_test.cpp
    io/deck/spelling_test.cpp io/output/folder_test.cpp io/text/saved_as_test.cpp)
tonks_unit(tonks-tests tests_app OPTIONS -O0 FILES
    app/api/library_test.cpp app/cli/command_line_test.cpp app/cli/mishaps_test.cpp app/cli/progress_test.cpp
    app/run/limits_test.cpp app/run/output_test.cpp app/run/pitfalls_test.cpp app/run/random_decks_test.cpp
    app/run/resume_test.cpp app/verify/reference_test.cpp)
tonks_unit(tonks-tests tests_cluster OPTIONS -O0 FILES
    app/cli/file_system_test.cpp app/cli/launcher_test.cpp app/run/lost_files_test.cpp app/run/size_check_test.cpp
    kernels/backend/machine_test.cpp)
target_link_libraries(tonks-tests PRIVATE tonks_verify GTest::gmock GTest::gtest_main nlohmann_json::nlohmann_json
                                          VTK::CommonCore VTK::CommonDataModel VTK::IOXML VTK::IOXMLParser)
if(HDF5_IS_PARALLEL)
  target_compile_definitions(tonks-tests PRIVATE TONKS_PARALLEL_HDF5)
endif()
# The linker keeps the first copy of an inline function. It must be the optimized copy of the library.
target_link_options(tonks-tests PRIVATE LINKER:--whole-archive,$<TARGET_FILE:tonks_core>,--no-whole-archive)

# The tests find this library beside their program, and preload it into tonks.
add_library(tonks-failing-calls MODULE)
tonks_unit(tonks-failing-calls tests_failing_calls FILES support/failing_calls.cpp)
target_link_libraries(tonks-failing-calls PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(tonks-failing-calls PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_dependencies(tonks-tests tonks tonks-failing-calls tonks-verify)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/fixtures ${PROJECT_BINARY_DIR}/fixtures SYMBOLIC)

add_test(NAME Tools.CheckIncludesCatchesEachWrongDirection COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tools/check-includes-test)

# Debian's own Python has Debian's packages, whichever comes first on the PATH.
find_program(TONKS_PYTEST NAMES pytest-3 pytest)
if(TONKS_PYTEST)
  add_test(NAME Python COMMAND ${TONKS_PYTEST} -q -rs -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/python)
  set_tests_properties(Python PROPERTIES ENVIRONMENT "TONKS_BUILD=${PROJECT_BINARY_DIR};PYTHONDONTWRITEBYTECODE=1")
else()
  message(WARNING "Tonks: there is no pytest, so the tests of the Python tools are left out")
endif()

include(GoogleTest)
gtest_discover_tests(tonks-tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES TEST_FILTER -*MemoryThatRunsOut*)
# This one takes all of a GPU's memory.
gtest_discover_tests(tonks-tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES TEST_FILTER *MemoryThatRunsOut*
                     PROPERTIES RUN_SERIAL ON)

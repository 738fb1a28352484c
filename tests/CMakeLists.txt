add_executable(tonks-tests
    app/averages_test.cpp app/command_line_test.cpp app/guards_test.cpp app/limits_test.cpp app/mishaps_test.cpp
    app/moments_test.cpp app/output_test.cpp app/pitfalls_test.cpp app/progress_test.cpp app/random_decks_test.cpp
    app/ranks_test.cpp app/resume_test.cpp app/same_bits_test.cpp
    core/numbers_test.cpp
    io/cross_sections_test.cpp io/deck_test.cpp io/folder_test.cpp io/particle_file_test.cpp io/quantity_test.cpp
    io/saved_as_test.cpp
    kernels/bounded_solve_test.cpp kernels/launch_test.cpp kernels/load_test.cpp kernels/move_test.cpp
    kernels/solve_test.cpp kernels/sort_test.cpp kernels/sprint_test.cpp
    physics/collisions_test.cpp physics/external_test.cpp physics/methods_test.cpp physics/reactor_test.cpp
    physics/reference_test.cpp physics/surfaces_test.cpp
    support/busy_run.cpp support/on_device.cpp support/shell.cpp support/vtk_reading.cpp)
target_link_libraries(tonks-tests PRIVATE tonks_verify GTest::gmock GTest::gtest_main nlohmann_json::nlohmann_json
                                          VTK::CommonCore VTK::CommonDataModel VTK::IOXML VTK::IOXMLParser)
# The tests spend their time in the libraries, and compile in half the time like this.
target_compile_options(tonks-tests PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
add_dependencies(tonks-tests tonks tonks-verify)
if(TONKS_CUDA)
  set_source_files_properties(kernels/launch_test.cpp PROPERTIES LANGUAGE CUDA)
endif()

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

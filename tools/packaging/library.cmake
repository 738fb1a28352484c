# Installs the engine for C++ programs: find_package(Tonks) gives the target Tonks::engine. The packages leave it out,
# because its static libraries fit only the versions of the libraries that they were built with.
include(CMakePackageConfigHelpers)

set_target_properties(tonks_core PROPERTIES EXPORT_NAME core)
set_target_properties(tonks_engine PROPERTIES EXPORT_NAME engine)
install(TARGETS tonks_core tonks_engine EXPORT Tonks DESTINATION lib/tonks COMPONENT development)
install(EXPORT Tonks FILE TonksTargets.cmake NAMESPACE Tonks:: DESTINATION lib/cmake/Tonks COMPONENT development)
install(FILES app/api/tonks.hpp DESTINATION include/tonks COMPONENT development)
install(DIRECTORY core kernels DESTINATION include/tonks COMPONENT development FILES_MATCHING PATTERN *.hpp
        PATTERN cuda EXCLUDE PATTERN mpi EXCLUDE)
configure_file(${CMAKE_CURRENT_LIST_DIR}/TonksConfig.cmake.in package/TonksConfig.cmake @ONLY)
write_basic_package_version_file(package/TonksConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION lib/cmake/Tonks COMPONENT development)

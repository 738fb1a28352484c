# Most of a compiler's time goes into headers. So the build joins related source files into one translation unit.
# The files of a unit must not give two private things the same name.
option(TONKS_UNITY "Compile related files as one unit. OFF makes a rebuild after a small change faster" ON)

# tonks_unit(TARGET NAME [CUDA] FILES file... [OPTIONS option...])
# A CUDA unit is compiled by nvcc, for both devices, in a build with the GPU back end.
function(tonks_unit target name)
  cmake_parse_arguments(PARSE_ARGV 2 unit CUDA "" "FILES;OPTIONS")
  list(TRANSFORM unit_FILES PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
  set(sources ${unit_FILES})
  set(extension cpp)
  if(unit_CUDA AND TONKS_CUDA)
    set(extension cu)
  endif()
  if(TONKS_UNITY OR extension STREQUAL cu)
    list(TRANSFORM unit_FILES REPLACE ".+" "#include \"\\0\"  \n")
    list(JOIN unit_FILES "" text)
    set(sources ${PROJECT_BINARY_DIR}/units/${name}.${extension})
    file(CONFIGURE OUTPUT ${sources} CONTENT "${text}" @ONLY)
  endif()
  target_sources(${target} PRIVATE ${sources})
  set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS "${unit_OPTIONS}")
endfunction()

# For code that runs once, such as the deck's reader. It takes half the time to compile like this.
set(cold_options $<$<CONFIG:Release>:-O1>)

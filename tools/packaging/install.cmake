# What `cmake --install` and CPack install. tonks-verify finds the decks at ../share/tonks from its own folder.

set(shared share/tonks)
install(TARGETS tonks tonks-verify tonks-benchmark DESTINATION bin COMPONENT program)
install(TARGETS tonks-meshes DESTINATION lib/tonks COMPONENT program)
if(TONKS_MPI)
  # It uses the machine's own MPI, which the archive must not bring.
  install(TARGETS tonks-mpi DESTINATION lib/tonks COMPONENT program)
  set_target_properties(tonks-mpi PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endif()
install(DIRECTORY inputs DESTINATION ${shared} COMPONENT program PATTERN __pycache__ EXCLUDE)

set(bundled tonks tonks-verify tonks-benchmark tonks-meshes)
if(TONKS_PYTHON_MODULE)
  install(TARGETS tonks-python DESTINATION lib/tonks COMPONENT program)
  list(APPEND bundled tonks-python)
endif()
# Libraries from modules or conda stay where the build found them, unless a package brings its own. An old-style
# path also serves the libraries' own libraries, and goes before a cluster's LD_LIBRARY_PATH.
set_target_properties(${bundled} PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/tonks;$ORIGIN" INSTALL_RPATH_USE_LINK_PATH ON)
set_property(TARGET ${bundled} APPEND PROPERTY LINK_OPTIONS "LINKER:--disable-new-dtags;LINKER:--as-needed")
install(CODE [[
  file(GET_RUNTIME_DEPENDENCIES EXECUTABLES $<TARGET_FILE:tonks> $<TARGET_FILE:tonks-verify>
       MODULES $<TARGET_FILE:tonks-meshes> RESOLVED_DEPENDENCIES_VAR needed
       PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|pthread|resolv|rt|util)\\.so")
]] COMPONENT libraries EXCLUDE_FROM_ALL)

if(SKBUILD)
  install(PROGRAMS tools/python/bin/tonks-view DESTINATION ${shared}/python/bin COMPONENT program)
  install(FILES tools/python/tonks_scene.py DESTINATION ${shared}/python COMPONENT program)
  find_program(TONKS_PATCHELF patchelf REQUIRED)
  install(CODE "set(patchelf [[${TONKS_PATCHELF}]])" SCRIPT ${CMAKE_CURRENT_LIST_DIR}/wheel_libraries.cmake
          COMPONENT libraries)
  return()
endif()

install(CODE [[file(INSTALL ${needed} DESTINATION "${CMAKE_INSTALL_PREFIX}/lib/tonks" FOLLOW_SYMLINK_CHAIN)]]
        COMPONENT libraries EXCLUDE_FROM_ALL)
install(DIRECTORY tools/python DESTINATION ${shared} COMPONENT program USE_SOURCE_PERMISSIONS
        PATTERN __pycache__ EXCLUDE PATTERN .mypy_cache EXCLUDE)
foreach(script IN ITEMS tonks-plot tonks-view)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/tools/python/bin/${script} ${PROJECT_BINARY_DIR}/${script} SYMBOLIC)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/links)
  file(CREATE_LINK ../${shared}/python/bin/${script} ${PROJECT_BINARY_DIR}/links/${script} SYMBOLIC)
endforeach()
install(DIRECTORY ${PROJECT_BINARY_DIR}/links/ DESTINATION bin COMPONENT program)
install(FILES README.md DESTINATION share/doc/tonks COMPONENT program)
install(DIRECTORY docs DESTINATION share/doc/tonks COMPONENT program)
install(FILES tools/packaging/tonks.1 DESTINATION share/man/man1 COMPONENT program)
install(FILES tools/packaging/completion.bash DESTINATION share/bash-completion/completions RENAME tonks COMPONENT program)
include(${CMAKE_CURRENT_LIST_DIR}/library.cmake)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME tonks)
set(CPACK_PACKAGE_FILE_NAME tonks-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The Tonks project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "electrostatic particle-in-cell plasma simulator")
set(CPACK_PACKAGE_DESCRIPTION "Tonks runs plasmas from a short deck, on NVIDIA GPUs or on CPUs, and repeats them to the bit.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "python3-matplotlib, python3-vtk9 | python3-paraview")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "openmpi-bin, paraview, python3-paraview")
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/by_generator.cmake)
include(CPack)

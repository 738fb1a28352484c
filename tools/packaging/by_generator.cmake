# CPack reads this once for each kind of package. Only the archive brings its libraries.
list(GET CPACK_INSTALL_CMAKE_PROJECTS 0 build_folder)
set(CPACK_INSTALL_CMAKE_PROJECTS ${build_folder} Tonks program /)
if(CPACK_GENERATOR STREQUAL "TGZ")
  list(APPEND CPACK_INSTALL_CMAKE_PROJECTS ${build_folder} Tonks libraries /)
endif()

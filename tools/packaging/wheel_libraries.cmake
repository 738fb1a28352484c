# Runs when a wheel is installed into its staging folder, and copies the libraries `needed` into it.
#
# The engine shares a process with other packages, which may need other versions of the same libraries. The loader takes
# the first library of each name for all of them. So each copy gets a name of its own. Only the C++ runtime is shared.
set(folder "${CMAKE_INSTALL_PREFIX}/lib/tonks")
file(GLOB own "${CMAKE_INSTALL_PREFIX}/bin/*" "${folder}/*.so")
list(FILTER own EXCLUDE REGEX "libtonks-mpi")
list(FILTER needed EXCLUDE REGEX "/lib(stdc\\+\\+|gcc_s)\\.so")
foreach(library IN LISTS needed)
  cmake_path(GET library FILENAME name)
  file(REAL_PATH "${library}" library)
  file(COPY_FILE "${library}" "${folder}/tonks-${name}")
  file(CHMOD "${folder}/tonks-${name}" PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
  execute_process(COMMAND "${patchelf}" --set-soname tonks-${name} "${folder}/tonks-${name}" COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND "${patchelf}" --force-rpath --set-rpath $ORIGIN "${folder}/tonks-${name}" COMMAND_ERROR_IS_FATAL ANY)
  list(APPEND own "${folder}/tonks-${name}")
  list(APPEND renames --replace-needed ${name} tonks-${name})
endforeach()
foreach(file IN LISTS own)
  execute_process(COMMAND "${patchelf}" ${renames} "${file}" COMMAND_ERROR_IS_FATAL ANY)
endforeach()

# Run by CPack on the staged files. A tarball has no dependencies to declare, so sold merges itself
# with glog, gflags and the rest.

if(NOT CPACK_GENERATOR STREQUAL "TGZ")
  return()
endif()
set(stage "${CPACK_TEMPORARY_DIRECTORY}")
file(GLOB_RECURSE libraries "${stage}/*/libsold.so.${CPACK_PACKAGE_VERSION}")
foreach(file "${stage}/bin/sold" "${stage}/bin/renamer" ${libraries})
  execute_process(
    COMMAND "${CPACK_SOLD_BUILD_FOLDER}/sold" -i "${file}" -o "${file}" --export=root --check-output
    COMMAND_ERROR_IS_FATAL ANY)
endforeach()

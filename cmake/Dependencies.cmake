# Finds LLVM, glog, gflags, zlib, libdeflate, zstd and libzip, and defines sold_dependencies.

find_package(Threads REQUIRED)
find_package(gflags REQUIRED)
find_package(glog REQUIRED)
find_package(ZLIB REQUIRED)
# Not every system has a CMake package that works for these.
find_path(SOLD_DEFLATE_INCLUDE_DIR libdeflate.h REQUIRED)
find_library(SOLD_DEFLATE_LIBRARY deflate REQUIRED)
find_path(SOLD_ZSTD_INCLUDE_DIR zstd.h REQUIRED)
find_library(SOLD_ZSTD_LIBRARY zstd REQUIRED)
find_path(SOLD_ZIP_INCLUDE_DIR zip.h REQUIRED)
find_library(SOLD_ZIP_LIBRARY zip REQUIRED)

# Debian keeps each LLVM in a folder of its own. Set LLVM_DIR to choose one.
file(GLOB sold_llvm_folders /usr/lib/llvm-*/lib/cmake/llvm)
list(SORT sold_llvm_folders COMPARE NATURAL)
list(FILTER sold_llvm_folders EXCLUDE REGEX "llvm-([0-9]|1[0-3])/")
find_package(LLVM REQUIRED CONFIG HINTS ${sold_llvm_folders})
if(LLVM_VERSION_MAJOR LESS 14)
  message(FATAL_ERROR "sold needs LLVM 14 or newer, and found ${LLVM_PACKAGE_VERSION}")
endif()

# Each machine says how its runtime is compiled, and what it needs of LLVM.
set(sold_machines_file ${PROJECT_SOURCE_DIR}/src/arch/machines.def)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sold_machines_file})
file(STRINGS ${sold_machines_file} SOLD_MACHINES REGEX "^MACHINE")
list(TRANSFORM SOLD_MACHINES REPLACE "MACHINE\\((.*)\\)" "\\1")
foreach(machine IN LISTS SOLD_MACHINES)
  include(${PROJECT_SOURCE_DIR}/src/arch/${machine}/arch.cmake)
endforeach()
llvm_map_components_to_libnames(sold_llvm_libraries ${SOLD_LLVM_COMPONENTS} debuginfodwarf object
                                binaryformat demangle support)

add_library(sold_dependencies INTERFACE)
target_include_directories(sold_dependencies SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS} ${SOLD_ZSTD_INCLUDE_DIR}
                           ${SOLD_DEFLATE_INCLUDE_DIR} ${SOLD_ZIP_INCLUDE_DIR})
target_link_libraries(sold_dependencies INTERFACE ${sold_llvm_libraries} glog::glog ZLIB::ZLIB
                      ${SOLD_DEFLATE_LIBRARY} ${SOLD_ZSTD_LIBRARY} ${SOLD_ZIP_LIBRARY} Threads::Threads)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cc)
list(REMOVE_ITEM sources ${cli_sources} ${CMAKE_CURRENT_SOURCE_DIR}/driver/api.cc)
list(FILTER cli_sources EXCLUDE REGEX "_main\\.cc$")

# What every start runs comes first, so that it takes few pages. Only the loops that relocate a whole
# program, copy a library's data, or go through every library or symbol are worth more code.
set(runtime FOLDER runtime/merged MACHINE_HEADER runtime.h ENTRY sold_entry HEADER runtime/merged/image.h
            LINK_FLAGS --eh-frame-hdr)
set(runtime_parts prepare start constructors libc dynamic names host_copies system memory order loaded_files
                  homes disk_files search which errors ask_loader symbols kept lookup plugins plugin_writes)
sold_embed_image(runtime ${runtime} FUNCTION sold::RuntimeImage
                 PARTS ${runtime_parts} dlopen dlsym dladdr dlinfo backtrace segments
                 HOT_PARTS prepare dynamic lookup dladdr segments)
sold_embed_image(small_runtime ${runtime} --gc-sections FUNCTION sold::SmallRuntimeImage
                 PARTS ${runtime_parts} FLAGS -Oz -DSOLD_SMALL_RUNTIME -ffunction-sections -fdata-sections)
sold_embed_image(launcher FOLDER runtime/standalone MACHINE_HEADER launcher.h ENTRY launcher_entry
                 FUNCTION sold::LauncherImage HEADER runtime/merged/image.h
                 PARTS map start serve own_files files tree answers HOT_PARTS map)

add_library(sold_core STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/runtime_images.cc
            ${CMAKE_CURRENT_BINARY_DIR}/small_runtime_images.cc ${CMAKE_CURRENT_BINARY_DIR}/launcher_images.cc)
target_include_directories(sold_core PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(sold_core PUBLIC sold_dependencies)
target_precompile_headers(sold_core PRIVATE <algorithm> <deque> <functional> <map> <memory> <optional>
                          <set> <string> <vector> <llvm/ADT/DenseMap.h> <llvm/ADT/STLExtras.h>
                          <llvm/ADT/StringMap.h> <llvm/BinaryFormat/ELF.h> <llvm/Support/Error.h>)

# With CMAKE_UNITY_BUILD, each folder is one unit.
set_target_properties(sold_core PROPERTIES UNITY_BUILD_MODE GROUP)
foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(RELATIVE_PATH folder)
  string(REPLACE / - folder ${folder})
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
endforeach()

add_library(sold_cli STATIC ${cli_sources})
set_source_files_properties(cli/version.cc PROPERTIES COMPILE_DEFINITIONS SOLD_VERSION="${sold_version}"
                            SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(sold_cli PUBLIC sold_core gflags)

foreach(program sold renamer)
  add_executable(${program} cli/${program}_main.cc)
  target_link_libraries(${program} PRIVATE sold_cli)
  add_executable(sold::${program} ALIAS ${program})
endforeach()

# sold reads untrusted files, so it is position-independent whatever the compiler's default.
target_link_options(sold PRIVATE -pie)
target_link_options(renamer PRIVATE -pie)

# The public API, and nothing of LLVM's, is all that the library exports.
add_library(libsold SHARED driver/api.cc)
add_library(sold::libsold ALIAS libsold)
target_link_libraries(libsold PRIVATE sold_core)
target_link_options(libsold PRIVATE LINKER:--exclude-libs,ALL)
target_compile_features(libsold PUBLIC cxx_std_11)
target_include_directories(libsold PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
set_target_properties(libsold PROPERTIES OUTPUT_NAME sold VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

if(SOLD_FUZZ)
  add_executable(sold_fuzz fuzz/target.cc)
  target_link_libraries(sold_fuzz PRIVATE sold_core)
  target_link_options(sold_fuzz PRIVATE -fsanitize=fuzzer)
  return()
endif()

find_package(GTest)
if(NOT GTest_FOUND)
  message(STATUS "GoogleTest was not found, so there are no tests; scripts/test installs it")
  return()
endif()

add_library(sold_sample MODULE unit/sample.c)
set_target_properties(sold_sample PROPERTIES COMPILE_OPTIONS "" LINK_OPTIONS LINKER:--hash-style=both)
file(GLOB unit_tests CONFIGURE_DEPENDS unit/*_test.cc)
add_executable(sold_unit_tests ${unit_tests} ../src/driver/api.cc)
add_dependencies(sold_unit_tests sold_sample)
target_link_libraries(sold_unit_tests PRIVATE sold_cli GTest::gtest_main)
target_compile_definitions(sold_unit_tests PRIVATE SOLD_SOURCE="${PROJECT_SOURCE_DIR}/src"
                           SOLD_SAMPLE="$<TARGET_FILE:sold_sample>")
add_test(NAME unit COMMAND sold_unit_tests)

add_executable(sold_replay fuzz/replay.cc fuzz/target.cc)
target_link_libraries(sold_replay PRIVATE sold_core)

add_executable(sold_wrong_linker verifier/wrong_linker.cc)
target_link_libraries(sold_wrong_linker PRIVATE sold_cli)

# Adds each case in the FOLDERS, and the single CASES, with its folder as its label. A variant runs
# them again with other settings for tests/run-case.
function(add_cases)
  cmake_parse_arguments(arg "" "VARIANT" "FOLDERS;CASES;SETTINGS;LABELS" ${ARGN})
  list(TRANSFORM arg_FOLDERS APPEND /*)
  foreach(pattern IN LISTS arg_FOLDERS arg_CASES)
    get_filename_component(folder ${pattern} DIRECTORY)
    file(GLOB cases CONFIGURE_DEPENDS ${pattern}.sh)
    foreach(case IN LISTS cases)
      get_filename_component(name ${case} NAME_WE)
      string(JOIN / name ${folder} ${name} ${arg_VARIANT})
      add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run-case $<TARGET_FILE:sold> ${case})
      set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900
                           LABELS "${folder};${arg_LABELS}" ENVIRONMENT "${arg_SETTINGS}")
    endforeach()
  endforeach()
endfunction()

add_cases(FOLDERS loader dlopen gpu debug bundle standalone target verifier workflow files systems toolchains programs
                  stacks package fuzz compatibility)
add_cases(FOLDERS loader dlopen gpu verifier VARIANT aarch64 SETTINGS TARGET=aarch64 LABELS variant)
add_cases(CASES debug/every-format debug/discarded-code bundle/shared-state bundle/wheel bundle/repointed
                bundle/wheel-unwinding VARIANT aarch64 SETTINGS TARGET=aarch64 LABELS variant)
add_cases(CASES standalone/starts standalone/c-library standalone/verifier standalone/data
                standalone/as-if-mounted VARIANT aarch64
          SETTINGS TARGET=aarch64 LABELS variant)
add_cases(FOLDERS loader dlopen VARIANT standalone SETTINGS STANDALONE=1 LABELS variant)
add_cases(FOLDERS loader VARIANT clang-lld SETTINGS COMPILER=clang LINKER=lld LABELS variant)
add_cases(FOLDERS loader VARIANT gold-now SETTINGS LINKER=gold FLAGS=-Wl,-z,now LABELS variant)
add_cases(FOLDERS loader VARIANT mold-no-plt SETTINGS LINKER=mold FLAGS=-fno-plt LABELS variant)

# The other loaders. The host's programs run under a newer glibc, and conda-forge's under older ones.
foreach(loader 2.17 2.28 newest musl)
  if(loader STREQUAL newest)
    set(programs *)
  elseif(loader STREQUAL musl)
    set(programs duktape)
  else()
    set(programs sqlite xz zstd)
  endif()
  list(TRANSFORM programs PREPEND programs/)
  add_cases(FOLDERS loader dlopen CASES ${programs} random/closures bundle/shared-state bundle/bindings
            bundle/repointed bundle/wheel-unwinding VARIANT ${loader} SETTINGS LOADER=${loader} LABELS variant loaders)
endforeach()
foreach(loader 2.28 newest musl)
  add_cases(CASES standalone/starts standalone/c-library standalone/names standalone/drivers
                  standalone/data standalone/as-if-mounted standalone/fallback-libraries
            VARIANT ${loader} SETTINGS LOADER=${loader} LABELS variant loaders)
endforeach()
foreach(loader 2.28 newest)
  add_cases(CASES standalone/locales VARIANT ${loader} SETTINGS LOADER=${loader} LABELS variant loaders)
endforeach()
foreach(loader 2.17 2.28 newest musl)
  add_cases(CASES target/random-roots VARIANT ${loader} SETTINGS LOADER=${loader} LABELS variant loaders)
endforeach()
add_cases(CASES target/runs-on VARIANT musl SETTINGS LOADER=musl LABELS variant loaders)
add_cases(CASES target/runs-on VARIANT aarch64 SETTINGS TARGET=aarch64 LABELS variant)
add_cases(FOLDERS random)
add_cases(CASES random/closures VARIANT aarch64 SETTINGS TARGET=aarch64 LABELS variant)

# The longest start first, so that none is left to run alone at the end.
set_property(TEST fuzz/replay random/flag-pairs random/closures random/closures/aarch64 bundle/wheel PROPERTY COST 100)

# Under the sanitizers, each of these would take as long as dozens of others.
set_property(TEST verifier/finds-damage bundle/wheel bundle/wheel-tags debug/real-build
             verifier/wrong-linkers bundle/verifier standalone/verifier debug/in-gdb random/closures
             random/flag-pairs target/random-roots workflow/too-many-versions bundle/zlib-policy
             bundle/wheel-outside bundle/repointed bundle/wheel-entries APPEND PROPERTY LABELS slow)

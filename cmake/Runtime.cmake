# Compiles the runtime for every target, and embeds the images in a generated source file.
# The runtime is freestanding, so clang and lld need no sysroot for this.

include(${PROJECT_SOURCE_DIR}/src/target/runtime.cmake)
find_program(SOLD_CLANG NAMES clang clang-${LLVM_VERSION_MAJOR} REQUIRED)
find_program(SOLD_LLD NAMES ld.lld ld.lld-${LLVM_VERSION_MAJOR} REQUIRED)

function(sold_embed_runtime generated)
  set(source ${PROJECT_SOURCE_DIR}/src)
  # What every start runs comes first, so that it takes few pages.
  set(parts prepare start names host_copies system order loaded_files disk_files homes search which
            errors dlopen symbols ask_loader lookup plugins plugin_writes dlsym reports segments)
  file(GLOB headers CONFIGURE_DEPENDS ${source}/runtime/*.h)
  set(flags -std=gnu11 -Os -Wall -Wextra -ffreestanding -fno-builtin -fpie -fvisibility=hidden
            -fno-stack-protector -fno-jump-tables -fasynchronous-unwind-tables -mgeneral-regs-only
            -fno-strict-aliasing -I${source})
  if(SOLD_WERROR)
    list(APPEND flags -Werror)
  endif()
  foreach(target IN LISTS SOLD_TARGETS)
    set(objects)
    foreach(part IN LISTS parts)
      set(object ${CMAKE_CURRENT_BINARY_DIR}/runtime-${target}-${part}.o)
      # Only the loops that relocate a whole program are worth more code.
      set(speed $<$<STREQUAL:${part},prepare>:-O2>)
      add_custom_command(
        OUTPUT ${object}
        COMMAND ${SOLD_CLANG} --target=${target}-linux-gnu ${flags} ${speed} ${SOLD_RUNTIME_FLAGS_${target}}
                "-DSOLD_TARGET_HEADER=\"target/runtime_${target}.h\""
                -c ${source}/runtime/${part}.c -o ${object}
        DEPENDS ${source}/runtime/${part}.c ${headers}
                ${source}/target/runtime_${target}.h
        COMMAND_EXPAND_LISTS VERBATIM)
      list(APPEND objects ${object})
    endforeach()
    set(image ${CMAKE_CURRENT_BINARY_DIR}/runtime-${target}.bin)
    add_custom_command(
      OUTPUT ${image}
      COMMAND ${SOLD_LLD} -pie -z text -e sold_entry --eh-frame-hdr --oformat=binary
              -T ${source}/runtime/image.ld ${objects} -o ${image}
      DEPENDS ${objects} ${source}/runtime/image.ld
      VERBATIM)
    list(APPEND images ${image})
  endforeach()
  list(JOIN SOLD_TARGETS "," targets)
  add_custom_command(
    OUTPUT ${generated}
    COMMAND ${CMAKE_COMMAND} -DTARGETS=${targets} -DOUTPUT=${generated}
            -P ${PROJECT_SOURCE_DIR}/cmake/EmbedImages.cmake
    DEPENDS ${images} ${PROJECT_SOURCE_DIR}/cmake/EmbedImages.cmake
    VERBATIM)
endfunction()

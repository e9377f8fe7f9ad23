# Compiles code that goes into outputs for every target, and embeds the images in a generated source
# file. That code is freestanding, so clang and lld need no sysroot for this.

find_program(SOLD_CLANG NAMES clang clang-${LLVM_VERSION_MAJOR} REQUIRED)
find_program(SOLD_LLD NAMES ld.lld ld.lld-${LLVM_VERSION_MAJOR} REQUIRED)

# sold_embed_image(NAME …) generates NAME_images.cc, in which FUNCTION returns a target's image.
# FOLDER has the PARTS and image.ld; the HOT_PARTS among them are compiled for speed. A target's own
# code is in arch/<target>/MACHINE_HEADER.
function(sold_embed_image name)
  cmake_parse_arguments(arg "" "FOLDER;MACHINE_HEADER;ENTRY;FUNCTION;HEADER" "PARTS;HOT_PARTS;FLAGS;LINK_FLAGS" ${ARGN})
  set(source ${PROJECT_SOURCE_DIR}/src)
  set(folder ${source}/${arg_FOLDER})
  set(generated ${CMAKE_CURRENT_BINARY_DIR}/${name}_images.cc)
  file(GLOB headers CONFIGURE_DEPENDS ${source}/runtime/*/*.h ${source}/arch/*/*.def)
  set(flags -std=gnu11 -Os -Wall -Wextra -ffreestanding -fno-builtin -fpie -fvisibility=hidden
            -fno-stack-protector -fno-jump-tables -fasynchronous-unwind-tables -mgeneral-regs-only
            -fno-strict-aliasing -I${source} ${arg_FLAGS})
  if(SOLD_WERROR)
    list(APPEND flags -Werror)
  endif()
  foreach(target IN LISTS SOLD_MACHINES)
    set(objects)
    foreach(part IN LISTS arg_PARTS)
      set(object ${CMAKE_CURRENT_BINARY_DIR}/${name}-${target}-${part}.o)
      set(speed)
      if(part IN_LIST arg_HOT_PARTS)
        set(speed -O2)
      endif()
      add_custom_command(
        OUTPUT ${object}
        COMMAND ${SOLD_CLANG} --target=${target}-linux-gnu ${flags} ${speed} ${SOLD_RUNTIME_FLAGS_${target}}
                "-DSOLD_MACHINE_HEADER=\"arch/${target}/${arg_MACHINE_HEADER}\""
                -c ${folder}/${part}.c -o ${object}
        DEPENDS ${folder}/${part}.c ${headers} ${source}/arch/${target}/runtime.h
                ${source}/arch/${target}/${arg_MACHINE_HEADER}
        COMMAND_EXPAND_LISTS VERBATIM)
      list(APPEND objects ${object})
    endforeach()
    set(image ${CMAKE_CURRENT_BINARY_DIR}/${name}-${target}.bin)
    add_custom_command(
      OUTPUT ${image}
      COMMAND ${SOLD_LLD} -pie -z text -e ${arg_ENTRY} ${arg_LINK_FLAGS} --oformat=binary
              -T ${folder}/image.ld ${objects} -o ${image}
      DEPENDS ${objects} ${folder}/image.ld
      VERBATIM)
    list(APPEND images ${image})
  endforeach()
  list(JOIN SOLD_MACHINES "," targets)
  add_custom_command(
    OUTPUT ${generated}
    COMMAND ${CMAKE_COMMAND} -DTARGETS=${targets} -DOUTPUT=${generated} -DNAME=${name}
            -DFUNCTION=${arg_FUNCTION} -DHEADER=${arg_HEADER}
            -P ${PROJECT_SOURCE_DIR}/cmake/EmbedImages.cmake
    DEPENDS ${images} ${PROJECT_SOURCE_DIR}/cmake/EmbedImages.cmake
    VERBATIM)
endfunction()

# Script: writes OUTPUT, which defines RuntimeImage() from runtime-<target>.bin for each of TARGETS.

string(REPLACE "," ";" TARGETS "${TARGETS}")
set(text "#include \"runtime/image.h\"\n\nsold::Bytes sold::RuntimeImage(std::string_view target) {\n")
foreach(target IN LISTS TARGETS)
  file(READ runtime-${target}.bin digits HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${digits}")
  string(APPEND text "  alignas(kRuntimeAlignment) static constexpr uint8_t k_${target}[] = {${bytes}};\n"
                     "  if (target == \"${target}\") return k_${target};\n")
endforeach()
file(WRITE "${OUTPUT}" "${text}  return {};\n}\n")

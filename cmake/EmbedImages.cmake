# Script: writes OUTPUT, which defines FUNCTION from NAME-<target>.bin for each of TARGETS. HEADER
# declares it.

string(REPLACE "," ";" TARGETS "${TARGETS}")
set(text "#include \"${HEADER}\"\n\nsold::Bytes ${FUNCTION}(std::string_view target) {\n")
foreach(target IN LISTS TARGETS)
  file(READ ${NAME}-${target}.bin digits HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${digits}")
  string(APPEND text "  alignas(64) static constexpr uint8_t k_${target}[] = {${bytes}};\n"
                     "  if (target == \"${target}\") return k_${target};\n")
endforeach()
file(WRITE "${OUTPUT}" "${text}  return {};\n}\n")

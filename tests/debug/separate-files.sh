# --debug-file gathers members' debug files, wherever gdb would find them, and dwz's too.
need gdb dwz objcopy
# shellcheck source=tests/debug/common.bash
. "$TESTS/debug/common.bash"
# separate FILE DEBUG_FILE [OBJCOPY_FLAG...]
separate() {
  mkdir -p "$(dirname "$2")"
  objcopy --only-keep-debug "${@:3}" "$1" "$2"
  strip "$1"
  objcopy "--add-gnu-debuglink=$2" "$1"
}
gathered() {
  rm -f out/*
  merge in/main -o out/main --debug-file out/main.debug --fatal-warnings --depfile deps "$@"
  never_says '\.debug_|symtab' readelf -SW out/main
  expect "$(build_id out/main)" "$(build_id out/main.debug)"
  mv in away
  in_gdb out/main | diff want - || fail "gdb shows something else"
  mv away in
}

for form in '' --dwarf-5; do
  rm -rf in/{*,.debug} symbols
  debug_closure -g3 -O2
  in_gdb in/main >want
  dwz -m in/common.debug -r $form in/{main,libtop.so,libbase.so}
  says 'debugaltlink|debug_sup' readelf -SW in/libbase.so
  gathered
done

debug_closure -g3 -O2
dwz -m common.debug -M /usr/lib/debug/.dwz/common.debug in/{main,libtop.so,libbase.so}
warns 'lacks the debug information of libbase.so' in/main -o out/main
mkdir -p symbols/.dwz
mv common.debug symbols/.dwz/
id=$(build_id in/libbase.so)
separate in/main in/main.debug --compress-debug-sections
separate in/libtop.so in/.debug/top.debug --compress-debug-sections=zstd
separate in/libbase.so "symbols/.build-id/${id:0:2}/${id:2}.debug"
gathered --debug-dir symbols --compress-debug-sections=zlib
says ' origin$' nm out/main.debug
grep -q top.debug deps
refuses "main.debug: is a member's debug file" in/main --debug-dir symbols --debug-file in/main.debug

# Without those flags, separate files are left alone.
never_says . merge in/main -o out/main
never_says debug_info readelf -SW out/main

cp in/main.debug in/.debug/top.debug
says 'top.debug is damaged, or is from another build' merge in/main -o out/main --debug-dir symbols

# Without a build id, a debug file is known by its checksum.
debug_closure -g3 -O2 -Wl,--build-id=none
for file in main libtop.so libbase.so; do separate in/$file in/$file.debug; done
gathered

# What cannot be made standalone is refused at merge time.
only_on x86_64
simple_closure
refuses 'is a library, and --standalone is for programs' in/libtop.so --standalone
refuses '--gconv is for --standalone' in/main --gconv none
refuses '--standalone is for a single file' --bundle in --standalone

# A copy of the host's glibc, to spoil.
fresh_glibc() {
  rm -rf system; mkdir -p system/lib
  for name in libc.so.6 ld-linux-x86-64.so.2; do cp "$("${CC[@]}" -print-file-name=$name)" system/lib/; done
}
claim_release() { for file in "${@:2}"; do sed -i -E "s/release version 2\.[0-9]{2}/release version 2.$1/" "$file"; done; }
spoiled=(in/main --standalone -L system/lib)

fresh_glibc
merge "${spoiled[@]}" -o out/main 2>said
grep -q 'carries no character sets' said
grep -q 'carries no C.UTF-8 locale' said
same
echo >>system/lib/libc.so.6
not sold --check-only in/main -o out/main -L system/lib 2>said
grep -q 'system/lib/libc.so.6 has changed since the merge' said

claim_release 99 system/lib/*
warns 'is glibc 2.99, and --standalone is tested up to' "${spoiled[@]}" -o out/main
claim_release 27 system/lib/*
refuses 'is glibc 2.27, and --standalone needs 2.28' "${spoiled[@]}"
claim_release 40 system/lib/libc.so.6
refuses 'is the loader of glibc 2.27, and does not fit' "${spoiled[@]}"
fresh_glibc
sed -i 's/_rtld_global_ro/_rtld_global_rw/' system/lib/ld-*
refuses 'libc.so.6: needs _rtld_global_ro@GLIBC_PRIVATE' "${spoiled[@]}"

# A system call between two branches has no room for a jump.
fresh_glibc
merge "${spoiled[@]}" -o out/main 2>said
read -r offset size < <(sold --list out/main | sed -nE 's/^patch: ld-.*\+(0x\w+), (7) bytes.*/\1 \2/p')
printf '\xeb\x00\x0f\x05\xc3\x90\x90' | dd of=system/lib/ld-linux-x86-64.so.2 bs=1 seek=$((offset)) count="$size" conv=notrunc status=none
refuses 'ld-linux-x86-64.so.2: cannot be carried: there is no room for a jump' "${spoiled[@]}"

library base <<<'_Alignas(65536) char block[8] = {42}; int base(void) { return block[0]; }'
warns 'libbase.so has data that is aligned to 65536 bytes' in/main -o out/main --standalone
as_program --standalone --fixed-address --fatal-warnings

# A kept library that is too old is only a warning in a plain merge.
two_levels base
library top -lbase <<<'int level(void); int top(void) { return level(); }'
echo 'V1 { global: level; };' >old.map
library base -Wl,--version-script=old.map <<<'int level(void) { return 1; }'
refuses 'libtop.so: needs V2, which .*libbase.so lacks' in/main --standalone --only-so libtop
rm in/libbase.so
refuses 'libbase.so cannot be carried: it was not found' in/main --standalone --only-so libtop

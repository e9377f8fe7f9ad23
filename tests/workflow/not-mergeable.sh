# Each kind of wrong file is named for what it is.
need clang
simple_closure
refuses 'absent.so: cannot open: No such file' absent.so
refuses 'directory' in
mkfifo pipe; refuses 'FIFO' pipe
: >file; refuses 'file: the file is empty' file
echo 'INPUT(libtop.so.1)' >file; refuses 'linker script' file
echo 'version https://git-lfs.github.com/spec/v1' >file; refuses 'Git LFS' file
{ printf MZ; head -c 58 /dev/zero; printf '\100\0\0\0PE\0\0'; } >file; refuses 'PE file' file
clang --target=x86_64-apple-macos -c -x c /dev/null -o file; refuses 'Mach-O' file
echo '#!/bin/sh' >file; refuses 'is a script' file
"${CC[@]}" -c -x c - -o part.o <<<'int x;'; refuses 'object file' part.o
ar rc part.a part.o; refuses 'archive' part.a
for flag in -static -static-pie; do "${CC[@]}" $flag -x c - -o file <<<'int main() {}'; refuses 'statically linked' file; done
objcopy --only-keep-debug in/libtop.so file; refuses 'separate debug file' file
for size in 10 100 3000; do head -c $size in/libtop.so >file; refuses 'truncated' file; done
poke() { cp in/libtop.so file; printf %b "$2" | dd of=file bs=1 seek="$1" conv=notrunc status=none; }
poke 4 '\01'; refuses '32-bit' file
poke 5 '\02'; refuses 'big-endian' file
poke 18 '\0363'; refuses 'architecture is riscv' file
refuses 'part of the C library' "$("${CC[@]}" -print-file-name=libc.so.6)"
refuses 'is for programs' in/libtop.so --fixed-address

# What the behaviour tests share. A case builds inputs in in/, merges them into out/, and runs both.
mkdir in out
export LC_ALL=C
unset LD_LIBRARY_PATH
HOST=$(uname -m)
TARGET=${TARGET:-$HOST}

fail() { echo "FAILED: $*" >&2; exit 1; }
skip() { echo "skipped: $*"; exit 77; }
need() { for tool; do command -v "$tool" >/dev/null || skip "$tool is not installed"; done; }
only_on() { [[ $TARGET == "$1" ]] || skip "for $1 only"; }
# `! command` would not stop a case that runs under set -e.
not() { if "$@"; then fail "should have failed: $*"; fi; }
expect() { [[ $2 == "$1" ]] || fail "expected '$1', got '$2'"; }
# says PATTERN COMMAND...
says() { "${@:2}" >said 2>&1; grep -qE -- "$1" said || { cat said; fail "$2 did not say /$1/"; }; }
never_says() { "${@:2}" >said 2>&1; if grep -E -- "$1" said; then fail "$2 said /$1/"; fi; }

# shellcheck source=tests/loaders.sh
. "$TESTS/loaders.sh"
CC=(gcc) CXX=(g++) RUN=() RUN_BY_NAME=() SEARCH=()
if [[ $TARGET != "$HOST" ]]; then
  need "$TARGET-linux-gnu-g++" "qemu-$TARGET"
  CC=("$TARGET-linux-gnu-gcc") CXX=("$TARGET-linux-gnu-g++")
  RUN=("qemu-$TARGET" -L "/usr/$TARGET-linux-gnu") SEARCH=(-L "/usr/$TARGET-linux-gnu/lib")
elif [[ -n ${LOADER:-} ]]; then
  under "$LOADER"
elif [[ ${COMPILER:-} == clang ]]; then
  CC=(clang -fsemantic-interposition) CXX=(clang++ -fsemantic-interposition)
fi
read -ra EXTRA <<<"${FLAGS:-}"
if [[ -n ${LINKER:-} ]]; then need "ld.$LINKER"; EXTRA+=("-fuse-ld=$LINKER"); fi

# These compile standard input: library NAME [FLAG...] to in/libNAME.so, and program [FLAG...] to
# in/main. The ones with xx take C++.
compile() {
  local compiler=("${CC[@]}")
  [[ $1 == c ]] || compiler=("${CXX[@]}")
  "${compiler[@]}" -O1 -w -D_GNU_SOURCE "${EXTRA[@]}" -o "$2" -x "$1" - -x none -pthread -Lin \
    -Wl,-rpath,'$ORIGIN' -Wl,-rpath-link,in -Wl,--no-as-needed "${@:3}"
}
library() { compile c "in/lib$1.so" -shared -fPIC "-Wl,-soname,lib$1.so" "${@:2}"; }
libraryxx() { compile c++ "in/lib$1.so" -shared -fPIC "-Wl,-soname,lib$1.so" "${@:2}"; }
program() { compile c in/main "$@"; }
programxx() { compile c++ in/main "$@"; }
# A program that prints what top() returns.
caller() { program -ltop "$@" <<<'int printf(const char*, ...), top(void); int main(void) { printf("%d\n", top()); }'; }
# libtop.so, which needs libbase.so, and a caller.
simple_closure() {
  library base <<<'int base(void) { return 41; }'
  library top -lbase <<<'int base(void); int top(void) { return base() + 1; }'
  caller
}
# two_levels NAME [DIRECTIVE]: a library whose level@V1 returns 1, and whose level@@V2 returns 2.
two_levels() {
  echo "V1 { global: level; ${2:-} }; V2 { global: level; } V1;" >levels.map
  library "$1" -Wl,--version-script=levels.map <<'C'
int one(void) { return 1; }
int two(void) { return 2; }
__asm__(".symver one, level@V1\n.symver two, level@@V2");
C
}
# announce NAME: the source of a constructor and a destructor that print it.
announce() { echo "int puts(const char*); __attribute__((constructor)) static void a(void) { puts(\"$1 starts\"); } __attribute__((destructor)) static void b(void) { puts(\"$1 stops\"); }"; }
# Enough libraries that a program's segments must be packed. Their flags are left in PADDING.
many_libraries() {
  compile c in/padding.so -shared -fPIC <<<'static int n; static char zeros[9000]; int* volatile at = &n; int pad(void) { return ++*at + zeros[8999]++; }'
  copy_padding
}
copy_padding() {
  local n
  PADDING=()
  for n in $(seq 40); do cp in/padding.so "in/libpad$n.so"; PADDING+=("-lpad$n"); done
}

sold() { "$SOLD" "${SEARCH[@]}" "$@"; }
merge() { sold --check-output "$@"; }
run() { "${RUN[@]}" "$@"; }

# out/main prints what in/main prints, with the originals out of reach.
same() {
  run in/main "$@" >want || fail "the unmerged program exits with $?"
  [[ -s want ]] || fail "the unmerged program prints nothing"
  mv in away
  run out/main "$@" >got || fail "the merged program exits with $?"
  mv away in
  diff want got || fail "the merged program prints something else"
}
as_program() { merge in/main -o out/main "$@"; same; }
as_library() { merge "in/lib$1.so" -o "out/lib$1.so" "${@:2}"; cp in/main out/main; same; }
both_ways() { as_program "$@"; as_library top "$@"; }

# refuses PATTERN ARGUMENT...: sold exits with 1, says why, and leaves the earlier output alone.
refuses() {
  local status=0
  echo earlier >out/earlier
  timeout 20 "$SOLD" "${SEARCH[@]}" -o out/earlier "${@:2}" 2>said || status=$?
  if ((status != 1)) || ! grep -qE -- "$1" said; then cat said; fail "exit status $status; wanted 1 and /$1/"; fi
  expect earlier "$(cat out/earlier)"
}
warns() { says "warning: .*$1" merge "${@:2}"; refuses 'fatal-warnings' "${@:2}" -o out/earlier --fatal-warnings; }

# never_loads PATTERN COMMAND...: the loader starts no file whose path matches.
never_loads() {
  LD_DEBUG=files "${@:2}" >/dev/null 2>trace || true
  grep -a 'calling init' trace >started || fail "the loader's trace is empty"
  if grep -E -- "$1" started; then fail "these were loaded from disk"; fi
}

# installed NAME [FLAG...]: `job` prints the same with ${X[@]} as the installed and the merged program.
installed() {
  local name=${PROGRAMS:+$PROGRAMS/}$1 original merged=$PWD/out/bin/${1##*/}
  need "$name"
  original=$(command -v "$name")
  mkdir -p out/bin before after
  merge "$original" -o "$merged" "${@:2}"
  (cd before; X=("${RUN_BY_NAME[@]}" "$original"); job) >want
  (cd after; X=("${RUN_BY_NAME[@]}" "$merged"); job) >got
  [[ -s want ]] || fail "the unmerged program prints nothing"
  diff want got
  (($(sold --list "$merged" | grep -c '^  0x') > 1)) || fail "nothing was merged"
}

# stack PATTERN [FLAG...]: in/libtop.so's top() works in a program, a linked library and under
# dlopen, returning from main each time, and no library that matches is loaded from disk.
stack() {
  caller
  as_program "${@:2}"; never_loads "$1" out/main
  as_library top "${@:2}"; never_loads "$1" out/main
  compile c host -ldl <<<'#include <dlfcn.h>
    #include <stdio.h>
    int main(int n, char** v) { void* h = dlopen(v[1], RTLD_NOW); return !h || printf("%d\n", ((int (*)(void))dlsym(h, "top"))()) < 0 || dlclose(h); }'
  ./host out/libtop.so | diff want -
}
cuda() {
  CUDA=${CUDA_HOME:-/usr/local/cuda}
  [[ -e $CUDA/lib64/$1 ]] || skip "$1 is not installed"
  CUDA_FLAGS=("-I$CUDA/include" "-L$CUDA/lib64" "-Wl,--disable-new-dtags,-rpath,$CUDA/lib64")
}

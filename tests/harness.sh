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
# opener NAME [FLAG...]: a library that has the helpers in opener.h.
opener() { library "$1" -include "$TESTS/opener.h" "${@:2}" -ldl; }
# outside NAME [FLAG...]: the same, as ext/libNAME.so, which is there before and after the merge.
outside() { mkdir -p ext; opener "$@"; mv "in/lib$1.so" ext/; }
# A program that prints what top() returns.
CALLER='#include <stdio.h>
int top(void);
int main(void) { printf("top: %d\n", top()); }'
caller() { program -ltop "$@" <<<"$CALLER"; }
# top_calls_base [FLAG...]: libtop.so, whose top() returns what libbase.so's base() does.
top_calls_base() {
  library top -lbase "$@" <<'C'
int base(void);
int top(void) { return base(); }
C
}
# libtop.so, which needs libbase.so, and a caller that prints 42.
simple_closure() {
  library base <<<'int base(void) { return 42; }'
  top_calls_base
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
announce() {
  cat <<C
#include <stdio.h>
__attribute__((constructor)) static void starts(void) { puts("$1 starts"); }
__attribute__((destructor)) static void stops(void) { puts("$1 stops"); }
C
}
# many_libraries [COUNT]: enough that a program's segments must be packed. Under musl they cannot be, so there
# it is a few. Their flags are left in PADDING.
many_libraries() {
  compile c in/padding.so -shared -fPIC <<'C'
static int count;
static char zeros[9000];
int* volatile pad_pointer = &count;
int pad(void) { return ++*pad_pointer + zeros[8999]++; }
C
  copy_padding "${1:-$(is_musl && echo 4 || echo 40)}"
}
copy_padding() {
  local n
  PADDING=()
  for n in $(seq "$1"); do cp in/padding.so "in/libpad$n.so"; PADDING+=("-lpad$n"); done
}

sold() { "$SOLD" "${SEARCH[@]}" "$@"; }
merge() { sold --check-output "$@"; }
run() { "${RUN[@]}" "$@"; }

# out/main prints what in/main prints, with the originals out of reach. NORMALIZE may name a command
# that both outputs go through first.
same() {
  run in/main "$@" >want || fail "the unmerged program exits with $?"
  [[ -s want ]] || fail "the unmerged program prints nothing"
  mv in away
  run out/main "$@" >got || fail "the merged program exits with $?"
  mv away in
  diff <("${NORMALIZE:-cat}" want) <("${NORMALIZE:-cat}" got) || fail "the merged program prints something else"
}
# printed LINE...: the merged program's output had these lines.
printed() {
  local line
  for line; do grep -qxF -- "$line" got || { cat got; fail "the merged program did not print '$line'"; }; done
}
as_program() { merge in/main -o out/main ${STANDALONE:+--standalone} "$@"; same; }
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
  compile c host -ldl <<'C'
#include <dlfcn.h>
#include <stdio.h>
int main(int argc, char** argv) {
  void* handle = dlopen(argv[1], RTLD_NOW);
  if (!handle) return 1;
  int (*top)(void) = dlsym(handle, "top");
  printf("top: %d\n", top());
  return dlclose(handle);
}
C
  ./host out/libtop.so | diff want -
}
cuda() {
  CUDA=${CUDA_HOME:-/usr/local/cuda}
  [[ -e $CUDA/lib64/$1 ]] || skip "$1 is not installed"
  CUDA_FLAGS=("-I$CUDA/include" "-L$CUDA/lib64" "-Wl,--disable-new-dtags,-rpath,$CUDA/lib64")
}

# gpu_source NAME CONTAINER...: C source with made-up GPU code; gpu/containers.py has the syntax.
gpu_source() { python3 "$TESTS/gpu/containers.py" source "$@"; }
# gpu_library NAME CONTAINER...
gpu_library() { gpu_source "$@" | library "$1"; }
# wrappers_lead_to LINE...: with the originals out of reach, out/main's wrappers lead to these objects.
wrappers_lead_to() {
  mv in away
  run out/main | python3 "$TESTS/gpu/containers.py" list >got
  mv away in
  diff <(printf '%s\n' "$@") got || fail "the wrappers lead to other code"
}

build_id() { readelf -n "$1" 2>/dev/null | awk '/Build ID/ {print $3}'; }

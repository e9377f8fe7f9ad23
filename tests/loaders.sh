# under LOADER: from here on, inputs are built for another loader than the host's, and run under it.
# LOADER is musl, or one of those that scripts/fetch-loaders fetches: 2.17, 2.28 or newest.
under() {
  LOADER=$1
  [[ $TARGET == x86_64 && $HOST == x86_64 ]] || skip "other loaders are for x86-64 only"
  if [[ $LOADER == musl ]]; then
    need musl-gcc
    CC=(musl-gcc) CXX=(skip "musl-gcc has no C++ library")
    return
  fi

  local prefix=${SOLD_LOADERS:-$TESTS/../build-loaders}/$LOADER flags=() folders
  [[ -e $prefix/complete ]] || skip "glibc '$LOADER' has not been fetched; run scripts/fetch-loaders"
  prefix=$(realpath "$prefix")
  if [[ $LOADER == newest ]]; then
    LIBC=$prefix/usr/lib/x86_64-linux-gnu
    folders=$LIBC SEARCH=(-L "$LIBC")
  else
    SYSROOT=$prefix/x86_64-conda-linux-gnu/sysroot PROGRAMS=$prefix/bin
    LIBC=$SYSROOT/lib64
    folders=$LIBC:$prefix/lib SEARCH=(-L "$LIBC" -L "$prefix/lib")
    flags=("--sysroot=$SYSROOT" "-B$SYSROOT/usr/lib64" "-L$SYSROOT/usr/lib64" "-L$LIBC" "-L$prefix/lib")
  fi
  LD_SO=$LIBC/ld-linux-x86-64.so.2
  CC=(gcc "${flags[@]}" "-Wl,--dynamic-linker=$LD_SO") CXX=(g++ "${flags[@]}" "-Wl,--dynamic-linker=$LD_SO")
  RUN=(sh -c 'LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$0 exec "$@"' "$folders")
  # For programs that name the host's loader.
  RUN_BY_NAME=("$LD_SO" --library-path "$folders")
}

is_musl() { [[ ${LOADER:-} == musl ]]; }
# is_glibc_before RELEASE
is_glibc_before() { [[ ${LOADER:-} == 2.* ]] && ((${LOADER#2.} < ${1#2.})); }
# glibc_only FEATURE
glibc_only() { if is_musl; then skip "musl has no $*"; fi; }

# Before glibc 2.35, libraries that do not depend on one another start and stop in another order
# than sold gives them. Under those loaders, only which lines are printed counts.
in_any_order_before_2_35() { if is_glibc_before 2.35; then NORMALIZE='sort'; fi; }

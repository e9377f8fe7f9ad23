# In a wheel the members' unwind records move into one section. Exceptions and debuggers still find them.
# shellcheck source=tests/bundle/common.bash
. "$TESTS/bundle/common.bash"
libraryxx deep -O2 <<'C++'
#include <stdexcept>
extern "C" void deep() { throw std::runtime_error("from the depths"); }
C++
libraryxx middle -O2 -ldeep <<'C++'
#include <cstdio>
extern "C" void deep();
struct Guard {
  ~Guard() { std::puts("unwound: middle"); }
};
extern "C" void middle() {
  Guard guard;
  deep();
}
C++
# This one hands its records to the unwinder itself, so they have to stay.
library registers -O2 -fexceptions -lmiddle <<'C'
void middle(void), __register_frame_info(void) __attribute__((weak));
void* volatile registering = __register_frame_info;
int registers(void) {
  middle();
  return 1;
}
C
mkdir -p tree/pkg
compile c++ tree/pkg/a.so -shared -fPIC -O2 -lregisters -Wl,-rpath,"$PWD/in" <<'C++'
#include <cstdio>
#include <stdexcept>
extern "C" int registers();
extern "C" int run() {
  try {
    return registers();
  } catch (const std::runtime_error& error) {
    std::printf("caught: %s\n", error.what());
  }
  return 7;
}
C++
runner
pack
bundle_wheel --no-warn outside-tag
wheel_tool unpack out/wheels/*.whl site
same_in site pkg/a.so
printed 'caught: from the depths'
expect 3 "$(grep -aoE '"frames_end":[1-9]' site/pkg/a.so | wc -l)"

# The verifier notices a record that leads to another place.
offset=$(readelf -SW site/pkg/a.so | sed -n 's/.* \.eh_frame  *PROGBITS  *[0-9a-f]* \([0-9a-f]*\) .*/\1/p')
first_cie=$(od -An -td4 -j $((0x$offset)) -N4 site/pkg/a.so)
cp -r out/wheels damaged
wheel_tool flip damaged/*.whl pkg/a.so $((0x$offset + first_cie + 12))
says 'the unwind records of a.so: the byte at' not sold --check-only --bundle "$WHEEL" -o damaged

[[ $TARGET == "$HOST" && -z ${LOADER:-} ]] || exit 0
need gdb
frames() {
  gdb -batch -ex 'set breakpoint pending on' -ex 'break __cxa_throw' -ex run -ex bt --args "$1/bin/main" "$1/pkg/a.so" 2>&1 |
    sed -n 's/^#[1-9].* in \([a-z?]*\).*/\1/p' | xargs
}
expect 'deep middle registers run main' "$(frames site)"
# So it is once the module has been merged again.
merge site/pkg/a.so -o site/pkg/a.so
expect 'deep middle registers run main' "$(frames site)"
same_in site pkg/a.so

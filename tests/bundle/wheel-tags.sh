# A wheel gets the lowest tag that is true, and carries what that does not promise.
only_on x86_64
# shellcheck source=tests/bundle/common.bash
. "$TESTS/bundle/common.bash"
# tagged TAG [FLAG...]
tagged() { pack; bundle_wheel --report report.csv "${@:2}" 2>said; expect "$1_x86_64" "$(platform | sed 's/.*\.//')"; }
status_of() { grep "^$1" report.csv | cut -d, -f4; }

root a.so <<<'int PyLong_FromLong(); int run(void) { return PyLong_FromLong(); }'
tagged manylinux_2_5
root a.so <<<'int getentropy(); int run(void) { return getentropy(); }'
tagged manylinux_2_25
tagged manylinux_2_28 --plat manylinux_2_28_x86_64
says 'a.so needs getentropy@GLIBC_2.25' not bundle_wheel --plat manylinux2014_x86_64
grep -q 'lowest: *manylinux_2_25_x86_64' said
says 'code is for glibc' not bundle_wheel --plat musllinux_1_2_x86_64
says 'code is for x86_64' not bundle_wheel --plat manylinux_2_28_aarch64
says 'not a tag such as' not bundle_wheel --plat manylinux
[[ ! -e out/wheels ]]

compile c++ tree/a.so -shared -fPIC -std=c++17 <<<'#include <filesystem>
  auto Here() { return std::filesystem::current_path(); }'
tagged manylinux_2_31
expect kept "$(status_of libstdc++)"

root a.so -fopenmp <<<'int omp_get_max_threads(void); int run(void) { return omp_get_max_threads(); }'
pack
bundle_wheel
wheel_tool unpack out/wheels/*.whl site
expect libgomp "$(libraries_in site)"

# stub SONAME [FLAG...]
stub() { compile c "in/$1" -shared -fPIC "-Wl,-soname,$1" "${@:2}" <<<'int unused;'; }
stub libcuda.so.1
root a.so in/libcuda.so.1 <<<'int unused;'
tagged manylinux_2_5
grep -q 'needs libcuda.so.1 from the system.*outside-tag' said
says 'a.so needs libcuda.so.1' not bundle_wheel --plat manylinux_2_17_x86_64
tagged manylinux_2_17 --plat manylinux_2_17_x86_64 -e libcuda --fatal-warnings

# libglib stays outside, and does not keep libpcre2 from travelling.
stub libpcre2-8.so.0
stub libglib-2.0.so.0 in/libpcre2-8.so.0
root a.so in/libglib-2.0.so.0 <<<'int unused;'
tagged manylinux_2_5 --fatal-warnings
expect kept "$(status_of libglib)"
root a.so in/libglib-2.0.so.0 in/libpcre2-8.so.0 <<<'int unused;'
tagged manylinux_2_5 --fatal-warnings
expect "kept merged" "$(status_of libglib) $(status_of libpcre2)"

root a.so <<<'extern int __libc_enable_secure; int run(void) { return __libc_enable_secure; }'
tagged linux
grep -q GLIBC_PRIVATE said

# What only leads to a driver is carried.
stub libdrm.so.2
stub libudev.so.1
root a.so in/libdrm.so.2 in/libudev.so.1 <<<'int unused;'
tagged manylinux_2_5 --fatal-warnings
expect 'merged merged' "$(status_of 'lib[du]' | xargs)"

# A tag also promises a machine, and its baseline.
root a.so -Wl,-z,x86-64-v3 <<<'int unused;'
tagged linux
grep -q 'a.so needs x86-64-v3' said
says 'a.so needs x86-64-v3' not bundle_wheel --plat manylinux_2_28_x86_64
tagged manylinux_2_28 --plat manylinux_2_28_x86_64 --no-warn instruction-set
root a.so <<<'int unused;'
printf '\267' | dd of=tree/a.so bs=1 seek=18 conv=notrunc status=none
tagged linux
says 'modules for another machine' not bundle_wheel --plat manylinux_2_28_x86_64
rm tree/a.so

under musl
root m.cpython-311-x86_64-linux-musl.so -nostdlib <<<'int unused;'
tagged musllinux_1_2
rm tree/m.*
library base <<<'int base(void) { return 1; }'
root a.so -lbase <<<'int unused;'
tagged musllinux_1_2

rm tree/a.so
WHEEL=pkg-1.0-py3-none-any.whl
pack
bundle_wheel
expect any "$(platform)"

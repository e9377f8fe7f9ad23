# What a wheel leaves outside: libpython, the tag's libz, and all that an outside library needs.
only_on x86_64
# shellcheck source=tests/bundle/common.bash
. "$TESTS/bundle/common.bash"
status_of() { grep "^$1" report.csv | cut -d, -f4; }
bundled() { pack; bundle_wheel --report report.csv "$@" 2>said; sold --check-only --bundle "$WHEEL" -o out/wheels "$@"; rm -rf site; wheel_tool unpack out/wheels/*.whl site; }
versioned() { compile c "in/$1" -shared -fPIC "-Wl,-soname,$1" "${@:2}"; }

# This machine's libframework needs libcodec, and the user's does not.
library codec <<<'int codec(void) { return 4; }'
library framework -lcodec <<<'int framework(void) { return 30; }'
root pkg/a.so -lframework -lcodec '-Wl,-rpath,$ORIGIN/../framework' <<<'int codec(void), framework(void); int run(void) { return codec() + framework(); }'
root pkg/b.so -lframework '-Wl,-rpath,$ORIGIN/../framework' <<<'int framework(void); int run(void) { return framework(); }'
runner
bundled -e libframework --fatal-warnings
expect merged "$(status_of libcodec)"
grep -q 'carries libcodec.so, and libframework.so will load a copy too' said
sold --check-only --bundle "$WHEEL" -o out/wheels --no-warn outside-tag
library framework <<<'int framework(void) { return 30; }'
mkdir site/framework; mv in/libframework.so site/framework; rm in/libcodec.so
expect 'run: 34 run: 30' "$(site/bin/main site/pkg/{a,b}.so | xargs)"

# Here the program stands for an interpreter that has libpython linked in.
rm -r tree
versioned libpython3.11.so.1.0 <<<'int Py_Answer(void) { return 42; }'
library helper in/libpython3.11.so.1.0 <<<'int Py_Answer(void); int helper(void) { return Py_Answer(); }'
root pkg/a.so in/libpython3.11.so.1.0 -lhelper <<<'int helper(void); int run(void) { return helper(); }'
root pkg/b.so in/libpython3.11.so.1.0 <<<'int Py_Answer(void); int run(void) { return Py_Answer(); }'
echo 'int Py_Answer(void) { return 42; }' >static_python.c
runner static_python.c -rdynamic
bundled --fatal-warnings --plat manylinux_2_34_x86_64
grep -A1 'need for libpython is dropped' said | grep -q libhelper.so
never_says libpython readelf -d site/pkg/*.so
same_in site pkg/a.so pkg/b.so
bundled -e libpython --fatal-warnings
says libpython readelf -d site/pkg/b.so
# A program that embeds Python needs the library.
root bin/embeds -lhelper <<<'int helper(void); int main(void) { return helper(); }'
bundled
grep -q 'needs libpython3.11.so.1.0 from the system' said

rm -r tree
echo 'ZLIB_1.2.9 { global: adler32_z; }; ZLIB_9 { global: from_the_future; };' >z.map
versioned libz.so.1 -Wl,--version-script=z.map <<<'int crc32, adler32_z, uncompress2, zcalloc, from_the_future;'
# uses SYMBOL STATUS TAG [FLAG...]
uses() {
  root pkg/a.so in/libz.so.1 <<<"extern int $1; int run(void) { return $1; }"
  bundled --fatal-warnings "${@:4}"
  expect "$2 $3_x86_64" "$(status_of libz) $(platform | sed 's/.*\.//')"
}
uses crc32 kept manylinux_2_5
uses adler32_z kept manylinux_2_27
uses adler32_z merged manylinux_2_17 --plat manylinux_2_17_x86_64
uses uncompress2 kept manylinux_2_34
uses uncompress2 merged manylinux_2_28 --plat manylinux_2_28_x86_64
uses zcalloc merged manylinux_2_5
uses from_the_future merged manylinux_2_5
uses crc32 merged manylinux_2_5 --include-so libz

# Python code that opens a carried library by its name.
printf 'import ctypes\nctypes.CDLL("libz.so.1")\n' >tree/pkg/direct.py
printf 'from ctypes.util import find_library\nfind_library("z")\n' >tree/pkg/found.py
echo 'unrelated = "z", "libzip.so"' >tree/pkg/other.py
uses zcalloc merged manylinux_2_5
grep -A1 'Python code names libz.so.1' said | grep -q 'in: *pkg/direct.py, pkg/found.py$'
bundled --add-plugin libz.so.1
not grep 'Python code names' said
[[ -e site/pkg.libs/libz.so.1 ]]

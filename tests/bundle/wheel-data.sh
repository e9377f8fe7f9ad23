# Scripts share their libraries, and a library among a wheel's data is there once. pip installs both.
/usr/bin/python3 -m pip --version >/dev/null 2>&1 || skip "python3-pip is not installed"
[[ $TARGET == "$HOST" ]] || skip "pip installs only wheels for this machine"
# shellcheck source=tests/bundle/common.bash
. "$TESTS/bundle/common.bash"
WHEEL=pkg-1.0-py3-none-linux_$TARGET.whl
library large <<<'const char large[1 << 20] = {1}; int first(void) { return large[0]; }'
library deep <<<'int deep(void) { return 1; }'
library state -ldeep "-Wl,-rpath,$PWD/in" <<<'static int n; int deep(void); int next(void) { return n += deep(); }'
for name in one two three; do
  root pkg-1.0.data/scripts/$name -llarge -lstate <<'C'
#include <stdio.h>
int first(void), next(void);
int main(void) { printf("sum: %d\n", first() + next()); }
C
done
mkdir -p tree/pkg-1.0.data/data/lib
cp in/libstate.so tree/pkg-1.0.data/data/lib/
for name in a b; do root pkg/$name.so -lstate <<<'int next(void); int run(void) { return next(); }'; done
runner
pack
bundle_wheel --fatal-warnings --report report.json
sold --check-only --bundle "$WHEEL" -o out/wheels
wheel_tool unpack out/wheels/*.whl unpacked
expect 1 "$(find unpacked -type f -size +1000k | wc -l)"
expect unpacked/pkg-1.0.data/data/lib/libstate.so "$(grep -rl '"name":"libdeep.so"' unpacked)"
mv in away

# works PROGRAMS MODULES
works() {
  expect 'sum: 2' "$("$1/two")"
  expect 'run: 1 run: 2' "$(tree/bin/main "$2"/pkg/{a,b}.so | xargs)"
}
pip() { /usr/bin/python3 -m pip install --quiet --no-index --no-warn-script-location out/wheels/*.whl "$@"; }
works unpacked/pkg-1.0.data/scripts unpacked
pip --prefix prefix
works "$(dirname "$(find prefix -name two)")" "$(dirname "$(find prefix -name pkg)")"
PYTHONUSERBASE=$PWD/user PIP_BREAK_SYSTEM_PACKAGES=1 pip --user
works user/bin "$(dirname "$(find user -name pkg)")"
mv away in

# The verifier wants the way that holds once it is installed.
offset=$(grep -aob '\.\./\.\./\.\./\.\./lib' unpacked/pkg/a.so | cut -d: -f1)
wheel_tool flip out/wheels/*.whl pkg/a.so $((offset + 12))
says 'would not find libstate.so once the wheel is installed' not sold --check-only --bundle "$WHEEL" -o out/wheels

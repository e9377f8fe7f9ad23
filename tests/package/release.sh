# The release's wheel installs with pip, and its sold bundles a wheel where there is only glibc 2.17.
/usr/bin/python3 -m pip --version >/dev/null 2>&1 || skip "python3-pip is not installed"
((EUID == 0)) || skip "chroot takes root"
# shellcheck source=tests/bundle/common.bash
. "$TESTS/bundle/common.bash"
BUILT=$(dirname "$SOLD")
export BUILT
"$TESTS/../scripts/release" dist
(umask 077; TZ=Asia/Tokyo "$TESTS/../scripts/release" again)
diff -r dist again
/usr/bin/python3 -m pip install --quiet --no-index --target site dist/*.whl
version=$("$SOLD" --version)
expect "$version" "$(site/bin/sold --version)"
[[ -e $(echo "dist/sold-${version#sold }-py3-none-manylinux2014_$HOST".*".musllinux_1_1_$HOST.whl") ]]

mkdir unpacked
tar xf dist/*.tar.xz -C unpacked --strip-components 1
cmp site/bin/sold unpacked/bin/sold
diff -r site/*.dist-info/licenses unpacked/share/doc/sold/licenses
ls site/*.dist-info/licenses/{LICENSE,bundled/{glibc,llvm,libzip}/copyright}
printf 'cmake_minimum_required(VERSION 3.20)\nproject(user NONE)\nfind_package(sold REQUIRED)\n' >CMakeLists.txt
cmake -S . -B build "-DCMAKE_PREFIX_PATH=$PWD/unpacked" >/dev/null

under 2.17
library state <<<'int next(void) { return 1; }'
root pkg/a.so -lstate <<<'int next(void); int run(void) { return next(); }'
pack
mkdir -p old/tmp
cp -a "$LIBC" in "$WHEEL" site/bin/sold old/
chroot old /sold --bundle "/$WHEEL" -L /in -o /house --plat manylinux2014_x86_64 --check-output
wheel_tool unpack old/house/*.whl repaired
rm -r in
expect 1 "$(python3 -c 'import ctypes; print(ctypes.CDLL("repaired/pkg/a.so").run())')"

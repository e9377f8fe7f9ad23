# The .deb declares its dependencies; the tarball has none but the toolchain's.
need cpack dpkg-shlibdeps
cpack --config "$(dirname "$SOLD")/CPackConfig.cmake" -B "$PWD/packages" >/dev/null
says 'Depends:.*glog' dpkg-deb -I packages/*.deb
dpkg-deb -x packages/*.deb deb
mkdir tarball; tar xf packages/*.tar.gz -C tarball --strip-components 1
never_says 'glog|gflags' ldd tarball/bin/sold tarball/bin/renamer tarball/lib*/libsold.so
simple_closure
for SOLD in deb/usr/bin/sold tarball/bin/sold; do both_ways; done

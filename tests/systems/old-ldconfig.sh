# ldconfig before glibc 2.31 looks for the soname as if the file were mapped in one piece.
under 2.17
library base <<<'char zeros[1 << 20];'
compile c in/libtop.so.1.0 -shared -fPIC -Wl,-soname,libtop.so.1 -lbase </dev/null
merge in/libtop.so.1.0 -o out/libtop.so.1.0
never_says . "$SYSROOT/sbin/ldconfig" -n out
expect libtop.so.1.0 "$(readlink out/libtop.so.1)"

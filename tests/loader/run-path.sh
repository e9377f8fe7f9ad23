# A kept library is still found through a member's run path, rebased to the root's folder.
mkdir -p in/lib/private out/lib/private
compile c in/lib/private/libkept.so -shared -fPIC <<<'int kept(void) { return 4; }'
compile c in/lib/libtop.so -shared -fPIC -Lin/lib/private -lkept -Wl,-rpath,'$ORIGIN/private' <<'C'
int kept(void);
int top(void) { return kept(); }
C
caller -Lin/lib -Wl,-rpath,'$ORIGIN/lib:/build/tree' -Wl,--allow-shlib-undefined
cp in/lib/private/libkept.so out/lib/private/
as_program -e libkept --exclude-runpath-contains /build
says '\[\$ORIGIN:\$ORIGIN/lib:\$ORIGIN/lib/private\]' readelf -d out/main
as_program --exclude-dir in/lib/private --runpath '$ORIGIN/lib/private' --soname libnamed.so
says 'soname: \[libnamed.so\]' readelf -d out/main

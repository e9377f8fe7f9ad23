# --sysroot keeps absolute links and run paths within it; --custom-library-path replaces DT_RPATH.
simple_closure
mkdir -p root/opt/real root/usr/lib other
mv in/libbase.so root/opt/real/; ln -s /opt/real/libbase.so root/usr/lib/libbase.so
refuses 'cannot find libbase.so' in/main
cp -L "$("${CC[@]}" -print-file-name=libc.so.6)" "$(readelf -l in/main | grep -o '/lib.*ld-[^]]*')" root/usr/lib/
merge in/main -o out/main --sysroot root
expect 'top: 42' "$(out/main)"

library base <<<'int base(void) { return 1; }'
top_calls_base -Wl,--disable-new-dtags
compile c other/libbase.so -shared -fPIC <<<'int base(void) { return 2; }'
cp in/main out/
merge in/libtop.so -o out/libtop.so --custom-library-path other; expect 'top: 2' "$(out/main)"
merge in/libtop.so -o out/libtop.so -Lother; expect 'top: 1' "$(out/main)"

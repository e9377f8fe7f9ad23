# An absolute link within a sysroot stays within it, however the input's path is spelled.
simple_closure
mkdir -p root/{usr/lib,usr/bin,opt/real}
cp -L "$("${CC[@]}" -print-file-name=libc.so.6)" "$(readelf -l in/main | grep -o '/lib.*ld-[^]]*')" root/usr/lib/
cp in/main in/libtop.so root/opt/real/
cp in/libbase.so root/opt/real/libbase.so.1
ln -s /opt/real/libbase.so.1 root/opt/real/libbase.so
ln -s /opt/real/main root/usr/bin/main
ln -s root alias
for input in root/usr/bin/main "$PWD/root/usr/bin/main" alias/usr/bin/main in/../root/opt/real/main; do
  for sysroot in root "$PWD/alias/"; do
    merge "$input" -o out/main --sysroot "$sysroot"
    same
  done
done

# musl's default folders come from a file beside the loader's folder.
under musl
need patchelf
simple_closure
mkdir -p system/{lib,etc} elsewhere
cp -L /lib/ld-musl-x86_64.so.1 system/lib/
patchelf --set-interpreter "$PWD/system/lib/ld-musl-x86_64.so.1" in/main
mv in/libbase.so elsewhere/
refuses 'cannot find libbase.so' in/main
printf '/nowhere\n%s\n' "$PWD/elsewhere" >system/etc/ld-musl-x86_64.path
as_program

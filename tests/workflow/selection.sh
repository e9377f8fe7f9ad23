simple_closure
library other <<<'int other;'
caller -lother
needs() { merge in/main -o out/main "${@:2}"; expect "$1" "$(readelf -d out/main | grep -oE 'lib(top|base|other)' | xargs)"; }
needs '' --section-headers --delete-unused-DT_STRTAB
needs 'libother libbase' --exclude-so=libbase -elibother
needs 'libother libbase' --only-so libtop
needs 'libtop libother' --exclude-dir in
for flag in --exclude-so --include-so --only-so --exclude-dir --exclude-from-init --exclude-from-fini; do
  warns "$flag nothing matches no" in/main -o out/main $flag nothing
done
warns 'libc.so.6 is kept although' in/main -o out/main --include-so libc.so
library base -Wl,-z,initfirst <<<'int base(void) { return 1; }'
needs libbase

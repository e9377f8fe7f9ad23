echo 'R1 { global: *; };' >v.map
libraryxx runtime -Wl,--version-script=v.map <<<'int make(int) { return 8; }'
libraryxx top <<<'int make(int); extern "C" { int PyHost(); int top() { return make(1); } int other() { return PyHost(); } }'
refuses 'undefined symbol: make\(int\)' in/libtop.so --no-undefined
grep -q 'undefined symbol: PyHost' said; grep -q 'needed by: libtop.so' said
refuses 'cannot find libabsent.so' in/libtop.so --add-so libabsent.so
says 'note: libabsent.so is not installed' merge in/libtop.so -o out/libtop.so --fatal-warnings --no-undefined \
  --allow-undefined 'Py*' --add-so-if-exists libruntime.so --add-so-if-exists libabsent.so
caller -Wl,--allow-shlib-undefined
cp in/main out/; rm -r in
expect 8 "$(out/main)"

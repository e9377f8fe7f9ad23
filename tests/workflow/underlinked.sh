echo 'R1 { global: *; };' >v.map
libraryxx runtime -Wl,--version-script=v.map <<<'int make(int) { return 8; }'
libraryxx top <<'C++'
int make(int);
extern "C" int PyHost();
extern "C" int top() { return make(1); }
extern "C" int other() { return PyHost(); }
C++
refuses 'undefined symbol: make\(int\)' in/libtop.so --no-undefined
grep -q 'undefined symbol: PyHost' said; grep -q 'needed by: libtop.so' said
refuses 'cannot find libabsent.so' in/libtop.so --add-so libabsent.so
says 'note: libabsent.so is not installed' merge in/libtop.so -o out/libtop.so --fatal-warnings --no-undefined \
  --allow-undefined 'Py*' --add-so-if-exists libruntime.so --add-so-if-exists libabsent.so
caller -Wl,--allow-shlib-undefined
cp in/main out/; rm -r in
expect 'top: 8' "$(out/main)"

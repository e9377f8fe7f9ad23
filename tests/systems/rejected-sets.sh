# A set that the loader would reject is not merged in silence.
echo 'V1 { global: *; };' >v.map
library base -Wl,--version-script=v.map <<'C'
int value = 1;
int function(void) { return 1; }
C
library top -lbase -Wl,-z,lazy <<'C'
extern int value;
int function(void);
int top(void) { return value ? value : function(); }
C
caller

library base -Wl,--version-script=v.map <<<'int function(void) { return 1; }'
not run in/main
refuses 'libbase.so does not define value@V1' in/main
merge in/libtop.so -o out/libtop.so --allow-undefined value --fatal-warnings

# A lazy call that is never made does no harm, so this one is a warning.
library base -Wl,--version-script=v.map <<<'int value = 1;'
warns 'libbase.so does not define function@V1' in/main -o out/main
same

library base <<<'int value = 1;'
library top -lbase <<'C'
extern int value;
int top(void) { return value; }
C
library base </dev/null
warns 'nothing defines symbols that main needs in order to start' in/main -o out/main

# GLOG_v traces the decisions of each phase, and changes nothing else.
simple_closure
merge in/main -o out/main
mv out/main quiet
GLOG_v=1 merge in/main -o out/main 2>trace
cmp quiet out/main
for decision in 'libtop.so needs libbase.so' 'keeping libc.so' 'the output is a program' \
  'libbase.so moves by 0x' 'starts next: libbase.so' ' exports, of ' ' imports' ' fix-ups' ' chunks make '; do
  says "$decision" cat trace
done
never_says 'placed ' cat trace
GLOG_v=2 says 'placed .dynsym at 0x' merge in/main -o out/main

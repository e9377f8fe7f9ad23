# A run path has no escapes, so a folder that it cannot name is refused.
simple_closure
for name in 'a:b' '$LIB'; do
  refuses 'run path would need the entry' in/main --stub-dir "out/$name"
done
as_program --stub-dir 'out/a b'

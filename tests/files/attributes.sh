# What the root has besides its bytes is kept, or else warned of.
simple_closure
for bit in u:user g:group; do
  chmod "${bit%:*}+s" in/main
  warns "the output lacks the set-${bit#*:}-ID bit of in/main" in/main -o out/main
  [[ ! -u out/main && ! -g out/main ]]
  chmod "${bit%:*}-s" in/main
done

need setfattr
setfattr -n user.origin -v vendor in/main 2>/dev/null || skip "this file system has no extended attributes"
for output in out/main in/main; do
  merge in/main -o $output --fatal-warnings
  expect vendor "$(getfattr -n user.origin --only-values $output)"
done

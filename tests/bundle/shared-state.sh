# Modules share one copy of each library, and loading one starts only what it needed.
# shellcheck source=tests/bundle/common.bash
. "$TESTS/bundle/common.bash"
counting_tree
bundle --fatal-warnings
check_bundle
same_in out/tree "${MODULES[@]}"
printed 'run: 1' 'run: 52' 'run: 3'
same_in out/tree mods/a.so
not grep rare got
if is_musl; then
  # It starts librare before libstate, and so before anything that b.so could hold.
  expect 'libdeep librare libstate' "$(libraries_in out/tree)"
else
  expect 'libdeep libstate' "$(libraries_in out/tree)"
  says librare.so sold --list out/tree/mods/more/b.so
fi

# A bundle needs nothing more, so it is its own bundle.
merge --bundle out/tree -o out/again
diff -r out/tree out/again

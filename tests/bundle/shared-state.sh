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
expect 'libdeep libstate' "$(libraries_in out/tree)"
says librare.so sold --list out/tree/mods/more/b.so

# A bundle needs nothing more, so it is its own bundle.
merge --bundle out/tree -o out/again
diff -r out/tree out/again

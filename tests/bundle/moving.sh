# A bundle that verifies can be moved, or sold says what ties it to its place.
# shellcheck source=tests/bundle/common.bash
. "$TESTS/bundle/common.bash"
counting_tree
clean() { rm -rf tree; cp -a clean-tree tree; }
cp -a tree clean-tree
never_says 'warning|input folder' bundle

# Links that lead out of the tree, or back into it from outside.
mkdir -p etc/conf.d
echo setting >etc/app.conf
echo more >etc/conf.d/more
ln -s more etc/conf.d/same
ln -s ../app.conf etc/conf.d/up
ln -s "$PWD/etc/app.conf" tree/app.conf
ln -s ../../etc/conf.d tree/bin/conf.d
ln -s "$PWD/tree/mods/a.so" tree/mods/more/absolute.so
ln -s /dev/null tree/null
ln -s /nowhere tree/dangling
says 'warning: 3 links lead out of the tree.*\[outside-link\]' bundle
never_says warning bundle --copy-links
check_bundle
mv etc away-etc
same_in out/tree "${MODULES[@]}"
expect 'setting more setting' "$(cat out/tree/{app.conf,bin/conf.d/same,bin/conf.d/up} | xargs)"
expect '../a.so more /dev/null /nowhere' "$(readlink out/tree/{mods/more/absolute.so,bin/conf.d/same,null,dangling} | xargs)"
mv away-etc etc
echo changed >out/tree/bin/conf.d/more
not check_bundle 2>said
ln -s .. tree/above
not bundle --copy-links 2>said
grep -q 'above: cannot be copied: it leads to .*, which holds the tree itself' said
refuses 'copy-links is for --bundle' tree/bin/main --copy-links

# A module that a link brings in is a root like the others.
clean
mkdir elsewhere
mv tree/mods/more/b.so elsewhere/
ln -s "$PWD/elsewhere/b.so" tree/mods/more/
bundle --copy-links --fatal-warnings
same_in out/tree "${MODULES[@]}"

# Files that name the input folder.
clean
printf '#!%s/tree/bin/main\n' "$PWD" >tree/script
echo "prefix=$PWD/tree" >tree/app.pc
echo "prefix=$PWD/tree2" >tree/other.pc
root bin/tool "-DDATA=\"$PWD/tree/data\"" <<<'int puts(const char*); int main(void) { puts(DATA); }'
says 'warning: 1 file has an interpreter in the input folder.*\[old-folder\]' bundle
grep -q 'files: *script$' said
grep -q 'files: *bin/tool, app.pc$' said

# A filter cannot be merged, and one from a build folder will be missing.
clean
library real <<<'int value(void) { return 4; }'
library front -Wl,-F,libreal.so <<<'int value(void) { return 0; }'
root mods/c.so -lfront <<<'int value(void); int run(void) { return value(); }'
says 'warning: the bundle needs .*libfront.so.*\[left-behind\]' bundle
never_says warning bundle -e libfront

# A library that is loaded already answered to its name, and to that of any link to it.
for name in codec.so libalias.so; do
  clean
  compile c in/codec.so -shared -fPIC <<<'int codec;'
  ln -sf codec.so in/libalias.so
  root mods/c.so -l:codec.so <<<'int run;'
  root mods/d.so -ldl <<<"void* dlopen(const char*, int); int run(void) { return !!dlopen(\"$name\", 2); }"
  says "warning: d.so seems to open $name by name" bundle
done

# A separate debug file fits only the file that it was split from.
clean
library own <<<'int own;'
root mods/c.so -g -lown -Wl,--build-id <<<'int run;'
objcopy --only-keep-debug tree/mods/c.so tree/mods/c.dbg
says 'warning: debug files in the tree no longer fit.*\[stale-debug-file\]' bundle
grep -q 'files: *mods/c.dbg$' said
never_says warning bundle --debug-file out/debug

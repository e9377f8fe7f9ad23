# A host that lists a folder finds stand-ins there, and opens the merged plugins through them.
mkdir -p in/mods/extra
for name in a b extra/a; do
  compile c in/mods/$name.so -shared -fPIC <<C
$(announce $name)
int size(void) { return sizeof "$name"; }
C
done
echo 'not a library' >in/mods/notes.so
compile c in/mods/tool <<<'int main(void) {}'
opener top <<'C'
#include <glob.h>
static void open_all(const char* folder, const char* pattern) {
  char path[4096];
  snprintf(path, sizeof path, "%s/%s", folder, pattern);
  glob_t found = {0};
  glob(path, 0, NULL, &found);
  for (size_t i = 0; i < found.gl_pathc; ++i) call("size", load(found.gl_pathv[i], RTLD_NOW), "size");
}
int top(void) {
  Dl_info info;
  dladdr(open_all, &info);
  char* folder = strndup(info.dli_fname, last_part(info.dli_fname) - info.dli_fname);
  open_all(folder, "mods/?.so");
  open_all(folder, "mods/extra/*.so");
  return 0;
}
C
caller
both_ways --add-plugin-dir in/mods --stub-dir out
printed 'extra/a starts' 'size: 8'
expect 'a.so b.so extra' "$(cd out/mods; echo *)"

refuses 'absent: cannot list: No such file' in/main --add-plugin-dir absent
head -c 200 in/mods/a.so >in/mods/cut.so
refuses 'cut.so: .*truncated' in/main --add-plugin-dir in/mods

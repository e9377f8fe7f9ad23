# A plugin that libltdl opens is found once sold's hint has been followed.
[[ -e /usr/include/ltdl.h ]] || skip "libltdl-dev is not installed"
mkdir in/mods
compile c in/mods/plug.so -shared -fPIC <<<'int work(void) { return 7; }'
program -lltdl <<'C'
#include <libgen.h>
#include <ltdl.h>
#include <stdio.h>
int main(int argc, char** argv) {
  char folder[4096];
  snprintf(folder, sizeof folder, "%s/mods", dirname(argv[0]));
  lt_dlinit();
  lt_dladdsearchdir(folder);
  lt_dlhandle plugin = lt_dlopenext("plug");
  if (!plugin) return 1;
  int (*work)(void) = lt_dlsym(plugin, "work");
  printf("work: %d\n", work());
}
C
warns 'libltdl is kept' in/main -o out/main --add-plugin-dir in/mods
says 'add --include-so libltdl.*add --stub-dir' merge in/main -o out/main --add-plugin-dir in/mods
as_program --add-plugin-dir in/mods --include-so libltdl --stub-dir out --fatal-warnings

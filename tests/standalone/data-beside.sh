# The hint covers data whose path a library puts together: from its own file's, from a format, or
# from that of other data. With the hint's flags, the program works in an empty root.
only_on x86_64
# shellcheck source=tests/standalone/common.bash
. "$TESTS/standalone/common.bash"
mkdir -p system/{bin,usr/lib/{codecs,voice-data,unused},usr/share/print/{fonts,init,macros,colours}}
for name in libc.so.6 ld-linux-x86-64.so.2; do cp "$("${CC[@]}" -print-file-name=$name)" system/usr/lib/; done
ln -s usr/lib system/lib
ln -s usr/lib system/lib64
echo 'codec: flac' >system/usr/lib/codecs/list
echo 'voice: alto' >system/usr/lib/voice-data/list
echo 'colour: red' >system/usr/share/print/colours/list
touch system/usr/share/print/{fonts,init,macros}/list system/usr/lib/unused/list

library media <<'C'
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
void codecs(char* path) {
  Dl_info self;
  dladdr("a constant of this library", &self);
  int folder_size = strrchr(self.dli_fname, '/') - self.dli_fname;
  sprintf(path, "%.*s/codecs", folder_size, self.dli_fname);
}
const char* volatile usual_codecs = "/usr/lib/codecs";
C
library voice <<'C'
#include <stdio.h>
const char* volatile other_format = "%s/unused";
void voices(char* path, const char* prefix) {
  sprintf(path, "%s/voice-data", prefix);
}
C
library print <<'C'
#include <stdio.h>
const char* volatile search_path = "/usr/share/print/fonts:/usr/share/print/init:/usr/share/print/macros";
void colours(char* path) {
  sprintf(path, "%.16s/colours", search_path);
}
C
program -lmedia -lvoice -lprint <<'C'
#include <stdio.h>
#include <string.h>
void codecs(char*), voices(char*, const char*), colours(char*);
static void show_list(char* folder) {
  char line[32];
  FILE* file = fopen(strcat(folder, "/list"), "r");
  fputs(file != NULL ? fgets(line, sizeof line, file) : "no list\n", stdout);
}
int main(void) {
  char path[4096];
  codecs(path);
  show_list(path);
  voices(path, "/usr/lib");
  show_list(path);
  colours(path);
  show_list(path);
}
C
mv in/main system/bin/
mv in/lib{media,voice,print}.so system/usr/lib/

within=(system/bin/main -o out/main --sysroot system --standalone)
merge "${within[@]}" 2>said
not grep unused said
read -ra hint < <(sed -n 's/.*to carry that data, add //p' said)
never_says 'to carry that data' merge "${within[@]}" "${hint[@]}"
jailed /main >got
diff - got <<'TEXT'
codec: flac
voice: alto
colour: red
TEXT

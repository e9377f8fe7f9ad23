# All that glibc opens for itself is carried: the unwinder, character sets, a locale and NSS.
glibc_only "files of its own"
# shellcheck source=tests/standalone/common.bash
. "$TESTS/standalone/common.bash"
libraryxx base <<'C'
#include <stdexcept>
void Raise() { throw std::runtime_error("raised"); }
C
programxx -lbase -ldl <<'C'
#include <dlfcn.h>
#include <iconv.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <clocale>
#include <cstdio>
#include <cstring>
#include <cwctype>
#include <stdexcept>
void Raise();
struct Guard {
  ~Guard() { puts("unwound"); }
};
static void* Exits(void*) {
  Guard guard;
  try {
    Raise();
  } catch (const std::exception& error) {
    puts(error.what());
  }
  pthread_exit(nullptr);
}
static void* Waits(void*) {
  Guard guard;
  for (;;) pause();
}
static void Convert(const char* set, const char* text) {
  char result[8] = {};
  char* in = const_cast<char*>(text);
  char* out = result;
  size_t left = strlen(text);
  size_t room = sizeof result - 1;
  iconv_t converter = iconv_open(set, "UTF-8");
  if (converter != (iconv_t)-1) iconv(converter, &in, &left, &out, &room);
  if (converter != (iconv_t)-1) iconv_close(converter);
  printf("%s: %02hhx%02hhx\n", set, result[0], result[1]);
}
int main(int argc, char** argv) {
  const char* what = argc > 1 ? argv[1] : "";
  if (strstr(what, "hardened")) prctl(65, 1, 0, 0, 0);  // PR_SET_MDWE
  printf("absent: %d\n", dlopen("libabsent.so.9", RTLD_NOW) == nullptr);
  pthread_t thread;
  pthread_create(&thread, nullptr, Exits, nullptr);
  pthread_join(thread, nullptr);
  pthread_create(&thread, nullptr, Waits, nullptr);
  pthread_cancel(thread);
  pthread_join(thread, nullptr);
  for (int i = 0; i < 3; ++i) {
    void* library = dlopen("libresolv.so.2", RTLD_NOW);
    auto read_word = (unsigned (*)(const char*))dlsym(library, "ns_get16");
    printf("opened again: %x\n", read_word("\x12\x34"));
    dlclose(library);
  }
  void* apart = dlmopen(LM_ID_NEWLM, "libc.so.6", RTLD_NOW);
  auto second_setlocale = (char* (*)(int, const char*))dlsym(apart, "setlocale");
  printf("a second libc: %d\n", second_setlocale != setlocale && !second_setlocale(LC_ALL, "xx_XX"));
  if (!strstr(what, "text")) return 0;
  for (int i = 0; i < 4; ++i) {
    Convert("EUC-JP", "\xe3\x81\x82");
    Convert("LATIN2", "\xc5\x81");
    Convert("KOI8-R", "\xd0\xb6");
  }
  printf("upper: %x\n", setlocale(LC_ALL, "C.UTF-8") ? towupper(0xe9) : 0);
}
C
standalone
same_jailed
printed unwound raised 'opened again: 1234' 'a second libc: 1'
[[ $TARGET == "$HOST" ]] || exit 0

standalone --fatal-warnings
for mode in text hardened-text; do
  jailed /main $mode >got
  printed 'EUC-JP: a4a2' 'LATIN2: a300' 'KOI8-R: d600' 'upper: c9' 'opened again: 1234'
done
GCONV_PATH=/nowhere jailed /main text | diff got -
standalone --gconv ujis,Latin2,UTF-8
out/main text >got  # and the host's are hidden
printed 'EUC-JP: a4a2' 'LATIN2: a300' 'KOI8-R: 0000' 'upper: c9'
sold --check-only in/main -o out/main
standalone --gconv none
out/main text >got
printed 'EUC-JP: 0000' 'upper: c9'
refuses "no character set named 'klingon'" in/main --standalone --gconv klingon

# C programs do not name libgcc_s, which glibc opens when a thread first exits.
program <<'C'
#include <pthread.h>
#include <stdio.h>
static void* work(void* result) { pthread_exit(result); }
int main(void) {
  pthread_t thread;
  void* result;
  pthread_create(&thread, NULL, work, "exited");
  pthread_join(thread, &result);
  puts(result);
}
C
standalone
same_jailed

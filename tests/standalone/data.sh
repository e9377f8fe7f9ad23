# --add-file and --add-fallback: who wins, plugins in a carried folder, and threads that wait in open.
# shellcheck source=tests/standalone/common.bash
. "$TESTS/standalone/common.bash"
mkdir -p data/app/mods data/certs
echo carried | tee data/app/text data/certs/one data/certs/two >/dev/null
library base <<<'int base(void) { return 42; }'
library plug -lbase -Wl,-rpath,"$PWD/in" <<<'int base(void); int plug(void) { return base(); }'
mv in/libplug.so data/app/mods/plug.so
program -ldl <<'C'
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>
static void Show(const char* path) {
  char text[32] = "";
  int file = open(path, O_RDONLY);
  if (file >= 0) read(file, text, sizeof text - 1);
  printf("%s: %s\n", path, file >= 0 ? strtok(text, "\n") : errno == ENOENT ? "absent" : errno == EFBIG ? "too large" : "?");
}
static void* Waits(void* pipe) { return (void*)(long)open(pipe, O_RDONLY); }
int main(int argc, char** argv) {
  Show("/opt/app/text");
  Show("/opt/app/more");
  Show("/etc/certs/one");
  Show("/etc/certs/two");
  DIR* folder = opendir("/opt/app/mods");
  for (struct dirent* entry; (entry = readdir(folder));) {
    char path[300];
    if (entry->d_name[0] == '.') continue;
    sprintf(path, "/opt/app/mods/%s", entry->d_name);
    printf("%s: %d\n", path, ((int (*)(void))dlsym(dlopen(path, RTLD_NOW), "plug"))());
  }
  printf("hidden plugin: %d\n", dlopen("/opt/app/mods/other.so", RTLD_NOW) == NULL);
  printf("really: %s\n", realpath("/opt/app/../app/text", NULL));
  printf("entered: %d\n", chdir("/opt/app") == 0);
  pthread_t thread;
  void* result;
  pthread_create(&thread, NULL, Waits, argv[1]);
  usleep(50000);
  pthread_cancel(thread);
  pthread_join(thread, &result);
  printf("cancelled: %d\n", result == PTHREAD_CANCELED);
  fflush(stdout);
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){1, 1});
  Show("/opt/app/text");
}
C
standalone --add-file /opt/app=data/app --add-fallback /etc/certs=data/certs
mv data/app/mods/plug.so plug.so
mv in away
mkfifo out/pipe
pipe=/pipe
[[ $TARGET == "$HOST" ]] || pipe=$PWD/out/pipe
jailed /main "$pipe" | cat >got
printed '/opt/app/text: carried' '/opt/app/more: absent' '/etc/certs/one: carried' '/etc/certs/two: carried' \
  '/opt/app/mods/plug.so: 42' 'really: /opt/app/text' 'entered: 0' 'cancelled: 1'
[[ $TARGET == "$HOST" ]] || exit 0
printed '/opt/app/text: too large'

mkdir -p out/elsewhere/app/mods out/etc/certs
ln -s elsewhere out/opt
echo host | tee out/opt/app/{text,more} out/etc/certs/one >/dev/null
echo 'not a library' >out/opt/app/mods/plug.so
compile c out/opt/app/mods/other.so -shared -fPIC <<<'int other;'
jailed /main /pipe | cat >got
printed '/opt/app/text: carried' '/opt/app/more: absent' '/etc/certs/one: host' '/etc/certs/two: absent' \
  '/opt/app/mods/plug.so: 42' 'hidden plugin: 1' 'really: /opt/app/text'

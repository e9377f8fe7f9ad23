// Makes seeded calls on made-up paths under ROOT, and prints what each gives. See as-if-mounted.sh.
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

static const char* root;
static int folders[4];

struct Path {
  int folder;
  char text[200];
};

static size_t Any(size_t count) { return (size_t)random() % count; }

static struct Path AnyPath(void) {
  static const char* const kFirst[] = {"app", "app", "app/sub", "other",
                                       "a",   "sub", "single",  ".."};
  static const char* const kNames[] = {"a",   "b",    "sub",  "empty", "link", "whole", "out",
                                       "app", "open", "loop", "new",   "..",   ".",     ""};
  struct Path path = {AT_FDCWD, ""};
  const size_t start = Any(4);
  if (start == 0) path.folder = folders[Any(COUNT(folders))];
  int size = snprintf(path.text, sizeof path.text, "%s%s%s", start > 1 ? root : "",
                      start > 1 ? "/" : "", kFirst[Any(COUNT(kFirst))]);
  for (size_t count = Any(4); count > 0; --count) {
    const char* name = kNames[Any(COUNT(kNames))];
    // Unlike a mount, a carried path can be reached by way of a folder that the host lacks.
    if (strcmp(name, "..") == 0 && faccessat(path.folder, path.text, F_OK, 0) != 0) break;
    size += snprintf(path.text + size, sizeof path.text - size, "/%s", name);
  }
  printf("%d %s ", path.folder, path.text);
  return path;
}

static int Fails(long result) {
  if (result < 0) printf("error %d", errno);
  return result < 0;
}

// The host's files are made anew for each run, so only an old time counts.
static void ShowStatus(const struct stat* status) {
  printf("mode %o", status->st_mode);
  if (!S_ISDIR(status->st_mode)) printf(" size %ld", (long)status->st_size);
  if (status->st_mtime < 1500000000)
    printf(" time %ld.%ld", (long)status->st_mtime, status->st_mtim.tv_nsec);
}

static void Read(struct Path path) {
  static const int kFlags[] = {0, 0, O_NOFOLLOW, O_DIRECTORY, O_CLOEXEC};
  const int file = openat(path.folder, path.text, O_RDONLY | kFlags[Any(COUNT(kFlags))]);
  struct stat status;
  if (Fails(file) || Fails(fstat(file, &status))) return;
  ShowStatus(&status);
  printf(" flags %d", fcntl(file, F_GETFD));
  if (S_ISREG(status.st_mode) && status.st_size > 0) {
    char text[32] = "";
    char* mapped = mmap(NULL, 1, PROT_READ, MAP_SHARED, file, 0);
    printf(" %zd '%s' %c", read(file, text, sizeof text - 1), text, *mapped);
    printf(" write %zd", write(file, "x", 1));
    munmap(mapped, 1);
  }
  close(file);
}

static void List(const char* path) {
  struct dirent** entries = NULL;
  const int count = scandir(path, &entries, NULL, alphasort);
  if (Fails(count)) return;
  for (int i = 0; i < count; ++i) {
    // A listing of the host's folder omits what is carried into it, so this host has those too.
    printf(" %s:%d", entries[i]->d_name, entries[i]->d_type);
    free(entries[i]);
  }
  free((void*)entries);
}

static void Look(struct Path path) {
  struct stat status;
  char text[PATH_MAX] = "";
  const int is_plain = path.folder == AT_FDCWD;
  const size_t call = Any(is_plain ? 10 : 5);
  printf("look %zu: ", call);
  if (call == 0) Read(path);
  if (call == 1 && !Fails(fstatat(path.folder, path.text, &status, AT_SYMLINK_NOFOLLOW)))
    ShowStatus(&status);
  if (call == 2 && !Fails(fstatat(path.folder, path.text, &status, 0))) ShowStatus(&status);
  if (call == 3) Fails(readlinkat(path.folder, path.text, text, sizeof text - 1));
  if (call == 4) Fails(syscall(SYS_faccessat, path.folder, path.text, R_OK));
  if (call == 5 && !Fails(stat(path.text, &status))) ShowStatus(&status);
  if (call == 6 && !Fails(lstat(path.text, &status))) ShowStatus(&status);
  if (call == 7) Fails(access(path.text, F_OK));
  if (call == 8) List(path.text);
  if (call == 9) {
    FILE* file = fopen(path.text, "re");
    if (!Fails(file != NULL ? 0 : -1)) {
      if (fgets(text, sizeof text, file) == NULL) *text = '\0';
      (void)fclose(file);
    }
  }
  printf("%s", text);
}

static int Opens(int file) {
  if (file >= 0) close(file);
  return file;
}

static ino_t InodeOf(struct Path path) {
  struct stat status;
  return fstatat(path.folder, path.text, &status, AT_SYMLINK_NOFOLLOW) == 0 ? status.st_ino : 0;
}

static int Change(struct Path path) {
  const size_t call = Any(path.folder == AT_FDCWD ? 15 : 10);
  const struct Path second = call < 2 ? AnyPath() : path;
  printf("change %zu: ", call);
  switch (call) {
    case 0:
      // To rename a file to itself succeeds even on a mount.
      if (InodeOf(path) == InodeOf(second)) return -1;
      return renameat(path.folder, path.text, second.folder, second.text);
    case 1:
      return linkat(path.folder, path.text, second.folder, second.text, 0);
    case 2:
      return Opens(openat(path.folder, path.text, O_WRONLY | O_TRUNC));
    case 3:
      return Opens(openat(path.folder, path.text, O_RDWR | O_CREAT, 0644));
    case 4:
      return unlinkat(path.folder, path.text, 0);
    case 5:
      return unlinkat(path.folder, path.text, AT_REMOVEDIR);
    case 6:
      return mkdirat(path.folder, path.text, 0755);
    case 7:
      return symlinkat("nowhere", path.folder, path.text);
    case 8:
      return fchmodat(path.folder, path.text, 0775, 0);
    case 9:
      return utimensat(path.folder, path.text, NULL, 0);
    case 10:
      return truncate(path.text, 1);
    case 11:
      return remove(path.text);
    case 12:
      return Opens(creat(path.text, 0644));
    case 13:
      return lchown(path.text, getuid(), getgid());
    default:
      return access(path.text, W_OK);
  }
}

// file_calls ROOT SEED
int main(int argc, char** argv) {
  if (argc != 3 || chdir(argv[1]) != 0) return 1;
  root = argv[1];
  srandom(strtoul(argv[2], NULL, 10));
  folders[0] = open(".", O_RDONLY);
  folders[1] = open("app", O_RDONLY);
  folders[2] = dup(openat(folders[1], "sub", O_RDONLY | O_DIRECTORY));
  folders[3] = open("aside", O_RDONLY);
  for (int i = 0; i < 20000; ++i) {
    // Where a change has two faults, which of them is told is up to the file system.
    if (i < 10000 || Any(4) != 0) {
      Look(AnyPath());
    } else {
      printf("%s", Change(AnyPath()) >= 0 ? "done" : "refused");
    }
    printf("\n");
  }
  return 0;
}

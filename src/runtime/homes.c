// SPDX-License-Identifier: 0BSD
// Where each member lives, as far as it can tell.
//
// Libraries find their data and their plugins from their own path. So each member has a home: the
// path that dladdr reports for it, and whose folder $ORIGIN means in its dlopen. The tables have
// one of three forms:
//
//   the merge found it through     the tables say            which holds if
//   the root's $ORIGIN             $ORIGIN/lib/libx.so       that folder exists beside the output
//   the system, or a fixed path    /usr/lib/libx.so          that file exists
//   a flag or LD_LIBRARY_PATH      libx.so                   never
//
// Where it does not hold, the home is the member's file name in the output's folder. A plugin that
// is opened by a path lives at that path, and the root is the real file.
#include "runtime/files.h"

enum { kAtBase = 7, kAtSecure = 23, kAtExecfn = 31 };

static char* WorkingFolder(void) { return InState(StateLayout().working_folder); }

// The loader may know this file by a relative path, and the process may change its folder.
void RememberWorkingFolder(void) {
  SystemCall(kSysGetcwd, (uint64_t)WorkingFolder(), kSoldPathSize, 0, 0, 0);
}

static void AppendAbsolute(struct Path* path, const char* name) {
  if (*name != '/' && *WorkingFolder() == '/') {
    Append(path, WorkingFolder());
    Append(path, "/");
  }
  Append(path, name);
}

// As the loader does, this follows a link to a program, and not one to a library.
static void FindOwnPath(struct Path* path) {
  const bool started_by_kernel = IsProgram() && REAL_GETAUXVAL(kAtBase) != 0;
  if (started_by_kernel) {
    const long size = SystemCall(kSysReadlinkat, 0, (uint64_t) "/proc/self/exe",
                                 (uint64_t)path->text, sizeof path->text - 1, 0);
    if (size > 0) return Truncate(path, size);
    return AppendAbsolute(path, (const char*)REAL_GETAUXVAL(kAtExecfn));
  }
  // A program that was run as "ld.so program" has no name under glibc, but is its own argv[0].
  struct LoadedFile self;
  FindFileAt(&sold_tables, &self);
  const bool has_name = *self.name != '\0' || State()->argv == NULL;
  AppendAbsolute(path, has_name ? self.name : State()->argv[0]);
}

static bool FolderExists(struct Path* path) {
  char* name = (char*)FileName(path->text);
  const char first = *name;
  *name = '\0';
  const bool exists = Exists(path->text);
  *name = first;
  return exists;
}

static void FindHome(uint32_t number, struct Path* path) {
  const char* recorded = String(IdentityOf(number)->home);
  const char* from_output = After(recorded, "$ORIGIN/");
  if (*recorded == '/' && Exists(recorded)) return Append(path, recorded);
  AppendFolderOf(path, HomeOf(0));
  Append(path, "/");
  const size_t folder_size = path->size;
  if (from_output != NULL) {
    Append(path, from_output);
    if (FolderExists(path)) return;
    Truncate(path, folder_size);
  }
  Append(path, FileName(recorded));
  STORE(StateOf(number)->home_is_guess, true);
}

static void Remember(uint32_t number, const struct Path* path) {
  char* home = InState(StateLayout().homes + (uint64_t)number * kSoldPathSize);
  Copy(home, path->text, path->size + 1);
  STORE(StateOf(number)->map.name, home);
}

// Signal handlers may get here through dl_iterate_phdr, so there is no lock. Threads that race
// write the same bytes.
const char* HomeOf(uint32_t number) {
  if (LOAD(StateOf(number)->map.name) == NULL) {
    struct Path* path = Allocate(sizeof *path);
    number == 0 ? FindOwnPath(path) : FindHome(number, path);
    Remember(number, path);
    Free(path);
  }
  return StateOf(number)->map.name;
}

void SetHome(uint32_t number, const char* name) {
  struct Path* path = Allocate(sizeof *path);
  Append(path, name);
  if (FolderExists(path)) {
    Remember(number, path);
    STORE(StateOf(number)->home_is_guess, false);
  }
  Free(path);
}

void AppendOrigin(struct Path* path, uint32_t number) {
  const char* home = HomeOf(number);
  if (*home != '/') {
    const long size = SystemCall(kSysGetcwd, (uint64_t)path->text + path->size,
                                 sizeof path->text - path->size, 0, 0, 0);
    if (size > 0) Truncate(path, path->size + size - 1);
    if (size > 0) Append(path, "/");
  }
  AppendFolderOf(path, home);
}

// What follows $NAME or ${NAME} at the start of `text`; null if neither is there.
static const char* AfterToken(const char* text, const char* name) {
  if (*text++ != '$') return NULL;
  const bool braces = *text == '{';
  const char* end = After(text + braces, name);
  if (end == NULL || braces) return end != NULL ? After(end, "}") : NULL;
  const char letter = (char)(*end | 0x20);
  const bool goes_on =
      (letter >= 'a' && letter <= 'z') || (*end >= '0' && *end <= '9') || *end == '_';
  return goes_on ? NULL : end;
}

// The tables also have $OUTPUT, for the merged file's own folder. A set-user-ID program can be
// linked into any folder, so there neither is to be trusted.
bool AppendExpanded(struct Path* path, const char* text, size_t size, uint32_t owner) {
  for (const char* end = text + size; text < end;) {
    const char* after_origin = AfterToken(text, "ORIGIN");
    const char* after = after_origin != NULL ? after_origin : AfterToken(text, "OUTPUT");
    if (after == NULL) {
      AppendSome(path, text++, 1);
      continue;
    }
    if (REAL_GETAUXVAL(kAtSecure) != 0) return false;
    AppendOrigin(path, after_origin != NULL ? owner : 0);
    text = after;
  }
  return true;
}

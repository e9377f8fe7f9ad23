// SPDX-License-Identifier: 0BSD
// Answers the system calls by which the loader looks for libraries, and reads them.
#include "runtime/standalone/launcher.h"

enum { kNoFile = -1 };
enum { kFirstDescriptor = 0x7fff0000 };  // the kernel gives out none this large

// ld.so.cache lists a build for a newer processor under its full name, such as libz.so.1.3.
static bool IsOtherBuildOf(const char* path, const char* name, const char* soname) {
  const char* rest = After(name, soname);
  return rest != NULL && *rest == '.' && AfterFirst(path, "/glibc-hwcaps/") != NULL;
}

static int FindLibrary(const char* path) {
  const struct PayloadKey* keys = Items(Header()->keys);
  const char* name = FileName(path);
  for (uint32_t i = 0; i < Header()->keys.count; ++i) {
    const char* key = String(keys[i].key);
    if (Equal(*key == '/' ? path : name, key) || IsOtherBuildOf(path, name, key))
      return File(keys[i].file)->kind != kPayloadData ? (int)keys[i].file : kNoFile;
  }
  return kNoFile;
}

static int FileBehind(uint64_t descriptor) {
  const uint32_t file = (uint32_t)descriptor - kFirstDescriptor;
  return file < Header()->files.count ? (int)file : kNoFile;
}

static bool AnswerWithStatus(struct Call* call, uint64_t place, uint32_t type, int file) {
  *(struct Status*)place = (struct Status){.device = kDeviceOfLibraries,
                                           .inode = file + 1,
                                           .mode = type | 0555,
                                           .size = file != kNoFile ? File(file)->size : 0};
  return Answer(call, 0);
}

static bool IsFallback(int file) {
  const uint32_t* fallbacks = Items(Header()->fallbacks);
  for (uint32_t i = 0; i < Header()->fallbacks.count; ++i) {
    if (fallbacks[i] == (uint32_t)file) return true;
  }
  return false;
}

// Some systems keep their 32-bit libraries in /usr/lib.
static bool HostHasLibrary(const char* path) {
  struct {
    char identification[16];
    uint16_t type, machine;
  } header = {0};
  const long descriptor =
      SystemCall(kSysOpenat, kWorkingFolder, (uint64_t)path, kCloseOnExec, 0, 0);
  if (Failed(descriptor)) return false;
  SystemCall(kSysRead, descriptor, (uint64_t)&header, sizeof header, 0, 0);
  SystemCall(kSysClose, descriptor, 0, 0, 0, 0);
  return After(header.identification, "\177ELF\2") != NULL && header.machine == kMachine;
}

// The loader tries one place after another, and a fallback answers only at the very last. The
// libraries of a musl system are of no use to glibc, so there it answers at once.
static bool IsHostsTurn(const char* path) {
  struct Status status;
  if (StatOnHost("/etc/ld.so.cache", &status, 0) != 0 && StatOnHost(MUSL_LOADER, &status, 0) == 0 &&
      StatOnHost(GLIBC_LOADER, &status, 0) != 0)
    return false;
  return After(path, String(Header()->last_folder)) != FileName(path) || HostHasLibrary(path);
}

static bool OpenLibrary(struct Call* call, const char* path) {
  const int file = FindLibrary(path);
  if (file != kNoFile && !(IsFallback(file) && IsHostsTurn(path))) {
    StateOf(file)->read_position = 0;
    return Answer(call, kFirstDescriptor + file);
  }
  struct Status status;
  const bool is_hidden = IsHiddenPath(path) ||
                         BeginsWithAny(FileName(path), Header()->hidden_names) ||
                         launcher_look_up(path, &status) == kSoldPathIsHidden;
  return is_hidden && Answer(call, kNoEntry);
}

// The loader asks only about the folders that it searches, and never again looks in one that is
// missing. In an empty root, one failed dlopen would so put all the carried libraries out of reach.
static bool StatFolder(struct Call* call, uint64_t path, uint64_t status) {
  if (SystemCall(kSysFstatat, kWorkingFolder, path, status, 0, 0) == 0) return Answer(call, 0);
  return AnswerWithStatus(call, status, kFolder, kNoFile);
}

static long ReadAt(int file, uint64_t buffer, uint64_t size, uint64_t offset) {
  offset = Least(offset, File(file)->size);
  size = Least(size, File(file)->size - offset);
  Copy((void*)buffer, Contents(file) + offset, size);
  return (long)size;
}

static bool ServeDescriptor(struct Call* call, int file) {
  enum { kFromHere = 1, kFromEnd = 2 };
  const uint64_t* argument = call->arguments;
  uint64_t* position = &StateOf(file)->read_position;
  switch (call->number) {
    case kSysRead: {
      const long size = ReadAt(file, argument[1], argument[2], *position);
      *position += size;
      return Answer(call, size);
    }
    case kSysPread:
      return Answer(call, ReadAt(file, argument[1], argument[2], argument[3]));
    case kSysLseek:
      if ((int)argument[2] != kFromHere)
        *position = (int)argument[2] == kFromEnd ? File(file)->size : 0;
      return Answer(call, (long)(*position += argument[1]));
    case kSysFstat:
      return AnswerWithStatus(call, argument[1], kRegularFile, file);
    case kSysFstatat:
      return AnswerWithStatus(call, argument[2], kRegularFile, file);
    case kSysClose:
      return Answer(call, 0);
    default:
      return false;
  }
}

bool ServeLoader(struct Call* call) {
  const uint64_t* argument = call->arguments;
  const int file = FileBehind(argument[call->number == kSysMmap ? 4 : 0]);
  switch (call->number) {
    case kSysOpen:
      return OpenLibrary(call, (const char*)argument[0]);
    case kSysOpenat:
      return OpenLibrary(call, (const char*)argument[1]);
    case kSysAccess:
      return IsHiddenPath((const char*)argument[0]) && Answer(call, kNoEntry);
    case kSysFaccessat:
      return IsHiddenPath((const char*)argument[1]) && Answer(call, kNoEntry);
    case kSysStat:
      return StatFolder(call, argument[0], argument[1]);
    case kSysFstatat:
      if ((int)argument[0] == kWorkingFolder) return StatFolder(call, argument[1], argument[2]);
      break;
    case kSysMmap:
      return file != kNoFile &&
             Answer(call, MapFile(file, argument[0], argument[1], (uint32_t)argument[2],
                                  argument[3], argument[5]));
    default:
      break;
  }
  return file != kNoFile && ServeDescriptor(call, file);
}

ASSEMBLY_FUNCTION(launcher_serve_loader, LAUNCHER_SERVE_CODE(ServeLoader));

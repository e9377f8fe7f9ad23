// SPDX-License-Identifier: 0BSD
// Answers the open that glibc uses for its own files, and that programs do not call: for character
// sets, locales and translations.
#include "runtime/standalone/launcher.h"

bool BeginsWithAny(const char* text, struct PayloadArray prefixes) {
  const uint32_t* prefix = Items(prefixes);
  for (uint32_t i = 0; i < prefixes.count; ++i) {
    if (After(text, String(prefix[i])) != NULL) return true;
  }
  return false;
}

bool IsHiddenPath(const char* path) { return BeginsWithAny(path, Header()->hidden_paths); }

// libc goes on to use the descriptor in calls that are not redirected, so it has to be a real one.
static long OpenData(const char* path, uint64_t flags) {
  const struct PayloadKey* keys = Items(Header()->keys);
  uint64_t size = 0;
  for (uint32_t i = 0; i < Header()->keys.count; ++i)
    size += Equal(path, String(keys[i].key)) ? File(keys[i].file)->size + 1 : 0;
  if (size == 0) return kNoEntry;
  const long memfd = CreateMemoryFile(FileName(path), size, (flags & kCloseOnExec) != 0);
  // The host's locale is better than none. Its character sets would not fit.
  if (memfd == kTooLarge && After(path, String(Header()->locales)) != NULL)
    return SystemCall(kSysOpenat, kWorkingFolder, (uint64_t)path, flags, 0, 0);
  if (Failed(memfd)) return memfd;

  bool is_first = true;
  for (uint32_t i = 0; i < Header()->keys.count; ++i) {
    if (!Equal(path, String(keys[i].key))) continue;
    if (!WriteAll(memfd, "\n", is_first ? 0 : 1) ||
        !WriteAll(memfd, Contents(keys[i].file), File(keys[i].file)->size)) {
      SystemCall(kSysClose, memfd, 0, 0, 0, 0);
      return kNoSpace;
    }
    is_first = false;
  }
  SystemCall(kSysLseek, memfd, 0, 0, 0, 0);
  return memfd;
}

// For each category of de_DE.UTF-8, glibc tries its archive, and then de_DE.UTF-8, de_DE.utf8,
// de_DE, de.UTF-8, de.utf8 and de. So de.utf8 is the last that says UTF-8, and is asked for only if
// the host has nothing better that fits. This gives the key of the carried C.utf8's file for such a
// path.
static const char* LocaleOfLastResort(const char* path) {
  const char* language = After(path, String(Header()->locales));
  if (language == NULL) return NULL;
  while (*language >= 'a' && *language <= 'z') ++language;
  const char* category = After(language, ".utf8/");
  const struct PayloadKey* keys = Items(Header()->keys);
  for (uint32_t i = 0; category != NULL && i < Header()->keys.count; ++i) {
    const char* key = String(keys[i].key);
    if (After(key, String(Header()->locales)) != NULL && Equal(FileName(key), category)) return key;
  }
  return NULL;
}

static bool Exists(const char* path) {
  struct Status status;
  const int32_t answer = launcher_look_up(path, &status);
  return answer == kSoldPathIsHosts ? StatOnHost(path, &status, 0) == 0
                                    : answer != kSoldPathIsHidden;
}

bool ServeLibc(struct Call* call) {
  if (call->number != kSysOpen && call->number != kSysOpenat) return ServeFiles(call);
  const uint64_t* argument = call->arguments + (call->number == kSysOpenat ? 1 : 0);
  const char* path = (const char*)argument[0];
  if (path == NULL) return false;
  if (IsHiddenPath(path)) return Answer(call, OpenData(path, argument[1]));
  const char* locale = LocaleOfLastResort(path);
  return locale != NULL && !Exists(path) ? Answer(call, OpenData(locale, argument[1]))
                                         : ServeFiles(call);
}

ASSEMBLY_FUNCTION(launcher_serve_libc, LAUNCHER_SERVE_CODE(ServeLibc));

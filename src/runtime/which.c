// SPDX-License-Identifier: 0BSD
// Which member, if any, the argument of dlopen means.
//
// A bare name is a member's soname, or another name that it was asked for or found by.
//
// A path means the file that is there. If that is a library, it is a member only if it is that
// member's original. If it is a stand-in, or if nothing is there, as is usual once the originals
// are gone, the path's ending decides. With pack1/core.so and pack2/core.so merged:
//
//   /opt/app/pack2/core.so   shares two parts with the second, and one with the first: the second
//   /opt/app/pack3/core.so   shares only its last part with either: no member
#include "runtime/files.h"

static bool MayBeOpened(uint32_t number) {
  return IsMember(number) && !(number == 0 && IsProgram());
}

static bool HasName(uint32_t number, const char* wanted) {
  for (const char* name = NameOf(number); *name != '\0'; name += Length(name) + 1) {
    if (Equal(name, wanted)) return true;
  }
  return false;
}

// libx.so and libx.so.1 are the usual links to libx.so.1.2.
static bool HasLongerName(uint32_t number, const char* wanted) {
  if (AfterFirst(wanted, ".so") == NULL) return false;
  for (const char* name = NameOf(number); *name != '\0'; name += Length(name) + 1) {
    const char* rest = After(name, wanted);
    if (rest != NULL && *rest == '.') return true;
  }
  return false;
}

// Steps back from one part of a path to the folder before it. Null at the start of the path, and at
// "..", whose name is not known.
static const char* PreviousPart(const char* path, const char* part) {
  do {
    while (part > path && part[-1] == '/') --part;
    if (part == path) return NULL;
    while (part > path && part[-1] != '/') --part;
  } while (After(part, "./") != NULL);
  return After(part, "../") == NULL && After(part, "$ORIGIN/") == NULL ? part : NULL;
}

static uint32_t SharedFolders(const char* a, const char* b) {
  const char* in_a = FileName(a);
  const char* in_b = FileName(b);
  for (uint32_t count = 0;; ++count) {
    in_a = PreviousPart(a, in_a);
    in_b = PreviousPart(b, in_b);
    if (in_a == NULL || in_b == NULL) return count;
    for (size_t i = 0; in_a[i] != '/' || in_b[i] != '/'; ++i) {
      if (in_a[i] != in_b[i]) return count;
    }
  }
}

// How well a path's ending suits a member; 0 for not at all. Unless something vouches for the path,
// the file name alone is enough only if nothing more is known.
static uint32_t ScoreEnding(const char* path, uint32_t number, bool vouched_for) {
  const bool exact = HasName(number, FileName(path));
  if (!exact && !HasLongerName(number, FileName(path))) return 0;
  struct Path* folders = Allocate(2 * sizeof *folders);
  AppendFolderOf(&folders[0], path);
  AppendFolderOf(&folders[1], HomeOf(number));
  const bool at_home = AreOneFile(folders[0].text, folders[1].text);
  const bool folder_is_gone = !Exists(folders[0].text);
  Free(folders);

  const char* recorded = String(IdentityOf(number)->home);
  const uint32_t shared = SharedFolders(path, recorded);
  const bool place_is_unknown = *recorded != '/' && After(recorded, "$ORIGIN/") == NULL;
  const bool folder_is_unnamed = PreviousPart(recorded, FileName(recorded)) == NULL;
  if (shared == 0 && !at_home && !vouched_for && !place_is_unknown &&
      !(folder_is_unnamed && folder_is_gone))
    return 0;
  return 1 + 2 * (2 * shared + at_home) + exact;
}

// A program may copy a library in order to load it twice. The loader goes by the inode.
static bool IsSecondCopy(const char* path, uint32_t number) {
  if (AreOneFile(path, HomeOf(number))) return false;
  const struct DiskFile at_home = OpenDiskFile(HomeOf(number));
  const bool original_is_at_home = IsOriginalOf(&at_home, number);
  CloseDiskFile(&at_home);
  return original_is_at_home;
}

// The loader knows a loaded file by its path, even if an update has since put another file there.
static bool IsLoadedFrom(const char* path, uint32_t number) {
  return IsLoaded(number) && HasName(number, FileName(path)) && Equal(path, HomeOf(number)) &&
         !LOAD(StateOf(number)->home_is_guess);
}

uint32_t MemberAtPath(const char* path) {
  struct DiskFile file = OpenDiskFile(path);
  if (file.kind == kLibrary && AreOneFile(path, HomeOf(0))) file.kind = kStandIn;  // a link to us
  uint32_t best = kSoldNoLibrary;
  uint32_t best_score = 0;
  for (uint32_t i = 0; i < LibraryCount(); ++i) {
    if (!MayBeOpened(i)) continue;
    uint32_t score = 0;
    if (IsLoadedFrom(path, i)) {
      score = UINT32_MAX;
    } else if (file.kind != kLibrary) {
      score = ScoreEnding(path, i, file.kind == kStandIn);
    } else if (IsOriginalOf(&file, i) && !IsSecondCopy(path, i)) {
      score = 1 + ScoreEnding(path, i, true);
    }
    if (score == 0 || score < best_score) continue;
    best = score == best_score ? kSoldNoLibrary : i;
    best_score = score;
  }
  CloseDiskFile(&file);
  return best;
}

static bool IsLibraryOrMember(const char* path) {
  return IsLoadable(path) || MemberAtPath(path) != kSoldNoLibrary;
}

// The one member of which `name` would be a link, unless its folder has another library by that
// name.
static uint32_t MemberByShortName(const char* name, struct Path* path) {
  uint32_t found = kSoldNoLibrary;
  for (uint32_t i = 0; i < LibraryCount(); ++i) {
    if (!MayBeOpened(i) || !HasLongerName(i, name)) continue;
    if (found != kSoldNoLibrary) return kSoldNoLibrary;
    found = i;
  }
  if (found == kSoldNoLibrary) return found;
  AppendFolderOf(path, HomeOf(found));
  Append(path, "/");
  Append(path, name);
  return MemberAtPath(path->text);
}

uint32_t MemberNamed(uint32_t asker, const char* name) {
  uint32_t first = kSoldNoLibrary;
  uint32_t namesakes = 0;
  for (uint32_t i = 0; i < LibraryCount(); ++i) {
    if (!MayBeOpened(i) || !HasName(i, name)) continue;
    if (IsLoaded(i)) return i;
    if (namesakes++ == 0) first = i;
  }
  if (namesakes == 1) return first;

  // The search may end at one of several namesakes, or at a link of any name.
  struct Path* path = Allocate(sizeof *path);
  uint32_t found = first;
  if (SearchAs(asker, name, namesakes != 0 ? IsLibraryOrMember : IsLoadable, path)) {
    found = MemberAtPath(path->text);
  } else if (namesakes == 0) {
    found = MemberByShortName(name, path);
  }
  Free(path);
  return found;
}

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
//
// All that takes system calls. The loader makes none for a name or a path by which a file has been
// opened before, so each member remembers those.
#include "runtime/merged/members.h"

struct LearntName {
  struct LearntName* next;
  const char* name;
};

static bool MayBeOpened(uint32_t number) {
  return IsMember(number) && !(number == 0 && IsProgram());
}

static bool HasName(uint32_t number, const char* wanted) {
  for (const char* name = NameOf(number); *name != '\0'; name += Length(name) + 1) {
    if (Equal(name, wanted)) return true;
  }
  return false;
}

static uint64_t BitsOf(const char* name) {
  const char* file_name = FileName(name);
  return SoldFilterBits(SoldHashName(file_name, Length(file_name)));
}

// A Bloom filter of the file names in all that a library is known by. It spares most comparisons.
static uint64_t NameBitsOf(uint32_t number, struct SoldLibraryState* library) {
  uint64_t bits = LOAD(library->name_bits);
  if (bits != 0) return bits;
  for (const char* name = NameOf(number); *name != '\0'; name += Length(name) + 1)
    bits |= BitsOf(name);
  return __atomic_or_fetch(&library->name_bits, bits, __ATOMIC_ACQ_REL);
}

static bool HasLearnt(uint32_t number, const char* name) {
  for (const struct LearntName* learnt = LOAD(StateOf(number)->learnt_names); learnt != NULL;
       learnt = learnt->next) {
    if (Equal(learnt->name, name)) return true;
  }
  return false;
}

// The loader knows a loaded file by its path, even if an update has since put another file there.
static bool IsLoadedFrom(uint32_t number, const char* path) {
  return HasName(number, FileName(path)) && Equal(path, HomeOf(number)) &&
         !LOAD(StateOf(number)->home_is_guess);
}

static bool IsLoadedAs(uint32_t number, const char* name) {
  if (!IsMember(number)) return !IsLate(number) && HasName(number, name);
  return IsLoaded(number) && MayBeOpened(number) &&
         (HasName(number, name) || IsLoadedFrom(number, name) || HasLearnt(number, name));
}

uint32_t LibraryLoadedAs(const char* name, bool* has_namesake) {
  const uint64_t bits = BitsOf(name);
  const uint32_t count = LibraryCount();
  struct SoldLibraryState* libraries = StateOf(0);
  for (uint32_t i = 0; i < count; ++i) {
    if ((NameBitsOf(i, &libraries[i]) & bits) != bits) continue;
    if (IsLoadedAs(i, name)) return i;
    *has_namesake |= MayBeOpened(i) && HasName(i, FileName(name));
  }
  return kSoldNoLibrary;
}

// musl looks at the file each time.
void LearnName(uint32_t number, const char* name) {
  if (IsMusl() || IsLoadedAs(number, name)) return;
  struct SoldLibraryState* library = StateOf(number);
  struct LearntName* learnt = Keep(sizeof *learnt);
  learnt->name = KeepText(name);
  PUSH(library->learnt_names, learnt);
  __atomic_or_fetch(&library->name_bits, NameBitsOf(number, library) | BitsOf(name),
                    __ATOMIC_ACQ_REL);
}

// libx.so and libx.so.1 are the usual links to libx.so.1.2.
static bool HasLongerName(uint32_t number, const char* wanted) {
  for (const char* name = NameOf(number); *name != '\0'; name += Length(name) + 1) {
    const char* rest = After(name, wanted);
    if (rest != NULL && *rest == '.') return AfterFirst(wanted, ".so") != NULL;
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

// A program may copy a library in order to load it twice. The loader goes by the inode.
static bool IsSecondCopy(const char* path, uint32_t number) {
  if (AreOneFile(path, HomeOf(number))) return false;
  struct DiskFile at_home = OpenDiskFile(HomeOf(number));
  const bool original_is_at_home = IsOriginalOf(&at_home, number);
  CloseDiskFile(&at_home);
  return original_is_at_home;
}

// How much of a path's ending is that of a member: 0 for none, 1 for its file name, and one more
// for each folder. This makes no system call.
static uint32_t SharedParts(const char* path, const char* file_name, uint32_t number) {
  if (!HasName(number, file_name) && !HasLongerName(number, file_name)) return 0;
  return 1 + SharedFolders(path, String(IdentityOf(number)->home));
}

// Ranks the members that share `parts` of the path; 0 for one that the path cannot mean. Unless the
// file that is there vouches for it, the file name alone is enough only if nothing more is known.
static uint32_t Score(const char* path, struct DiskFile* file, uint32_t number, uint32_t parts) {
  if (file->kind == kLibrary && IsSecondCopy(path, number)) return 0;
  if (parts == 0) return 1;
  struct Path* folders = BorrowPaths();
  AppendFolderOf(&folders[0], path);
  AppendFolderOf(&folders[1], HomeOf(number));
  const bool at_home = AreOneFile(folders[0].text, folders[1].text);

  const char* recorded = String(IdentityOf(number)->home);
  const bool place_is_unknown = *recorded != '/' && After(recorded, "$ORIGIN/") == NULL;
  const bool folder_is_unnamed = PreviousPart(recorded, FileName(recorded)) == NULL;
  const bool is_plausible = parts > 1 || at_home || file->kind != kNoLibraryThere ||
                            place_is_unknown || (folder_is_unnamed && !Exists(folders[0].text));
  GiveBack(folders);
  return is_plausible ? 1 + 2 * at_home + HasName(number, FileName(path)) : 0;
}

enum { kNoCandidate = UINT32_MAX };

// Fills in how many parts each member shares with the path, and returns the most.
static uint32_t ListCandidates(const char* path, struct DiskFile* file, uint32_t* parts) {
  const char* file_name = FileName(path);
  uint32_t most = 0;
  for (uint32_t i = 0; i < LibraryCount(); ++i) {
    parts[i] = kNoCandidate;
    if (!MayBeOpened(i) || (file->kind == kLibrary && !IsOriginalOf(file, i))) continue;
    const uint32_t shared = SharedParts(path, file_name, i);
    if (shared != 0 || file->kind == kLibrary) parts[i] = shared;
    if (shared > most) most = shared;
  }
  return most;
}

// Scoring takes system calls, and a thousand plugins may have one name or the same bytes. So those
// that share the most with the path are scored first, and the others only if none of them will do.
uint32_t MemberAtPath(const char* path) {
  uint32_t carried = kSoldNoLibrary;
  if (IsCarriedPath(path, &carried)) return carried;
  struct DiskFile file = OpenDiskFile(path);
  if (file.kind == kLibrary && AreOneFile(path, HomeOf(0))) file.kind = kStandIn;  // a link to us
  uint32_t* parts = Borrow();
  uint32_t best = kSoldNoLibrary;
  uint32_t best_score = 0;
  for (uint32_t level = ListCandidates(path, &file, parts) + 1; level-- > 0 && best_score == 0;) {
    for (uint32_t i = 0; i < LibraryCount(); ++i) {
      const uint32_t score = parts[i] == level ? Score(path, &file, i, level) : 0;
      if (score == 0 || score < best_score) continue;
      best = score == best_score ? kSoldNoLibrary : i;
      best_score = score;
    }
  }
  GiveBack(parts);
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
  const uint64_t bits = BitsOf(name);
  for (uint32_t i = 0; i < LibraryCount(); ++i) {
    if ((NameBitsOf(i, StateOf(i)) & bits) != bits || !MayBeOpened(i) || !HasName(i, name))
      continue;
    if (namesakes++ == 0) first = i;
  }
  if (namesakes == 1) return first;

  // The search may end at one of several namesakes, or at a link of any name.
  struct Path* path = BorrowPaths();
  uint32_t found = first;
  if (SearchAs(asker, name, namesakes != 0 ? IsLibraryOrMember : IsLoadable, path)) {
    found = MemberAtPath(path->text);
  } else if (namesakes == 0) {
    found = MemberByShortName(name, path);
  }
  GiveBack(path);
  return found;
}

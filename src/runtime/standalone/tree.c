// SPDX-License-Identifier: 0BSD
#include "runtime/standalone/tree.h"

enum { kMostLinks = 40 };  // as Linux has it

// What is left of a path. The target of each link that is being followed goes on top.
struct Rest {
  int count;
  const char* texts[kMostLinks + 2];
};

struct Name {
  const char* text;
  size_t size;
};

struct Walk {
  const struct PayloadNode* node;
  struct Rest rest;
  int links;
  bool needs_folder;  // the last name had a slash after it
  bool has_entered;   // it has been past the passages, so the host could not follow the same path
};

static void Push(struct Rest* rest, const char* text) { rest->texts[rest->count++] = text; }

// Drops the slashes before the next name, and says whether there is one.
static bool HasName(struct Rest* rest) {
  for (; rest->count > 0; --rest->count) {
    const char** top = &rest->texts[rest->count - 1];
    while (**top == '/') ++*top;
    if (**top != '\0') return true;
  }
  return false;
}

static struct Name TakeName(struct Rest* rest) {
  const char** top = &rest->texts[rest->count - 1];
  struct Name name = {*top, 0};
  while (**top != '\0' && **top != '/') ++*top, ++name.size;
  return name;
}

static int Compare(struct Name name, const char* text) {
  for (size_t i = 0; i < name.size; ++i) {
    if (name.text[i] != text[i]) return (uint8_t)name.text[i] - (uint8_t)text[i];
  }
  return text[name.size] == '\0' ? 0 : -1;
}

static const struct PayloadNode* ChildOf(const struct PayloadNode* folder, struct Name name) {
  for (uint32_t begin = folder->first_child, end = begin + folder->child_count; begin < end;) {
    const uint32_t middle = begin + (end - begin) / 2;
    const int order = Compare(name, String(Node(middle)->name));
    if (order == 0) return Node(middle);
    if (order < 0) {
      end = middle;
    } else {
      begin = middle + 1;
    }
  }
  return NULL;
}

// Adds a slash and a name to a path of kLongestMadePath bytes, if there is room.
static bool AddName(char* path, struct Name name) {
  size_t size = Length(path);
  if (size + name.size + 2 > kLongestMadePath) return false;
  if (size == 0 || path[size - 1] != '/') path[size++] = '/';
  Copy(path + size, name.text, name.size);
  path[size + name.size] = '\0';
  return true;
}

static bool StartPath(char* path, const struct PayloadNode* passage) {
  const char* text = String(passage->path);
  path[0] = '\0';
  return AddName(path, (struct Name){text + 1, Length(text) - 1});
}

static bool AreOneFile(const struct Status* a, const struct Status* b) {
  return a->device == b->device && a->inode == b->inode;
}

static bool HostHas(const struct PayloadNode* node) {
  struct Status status;
  const long result = StatOnHost(String(node->path), &status, 0);
  return result != kNoEntry && result != kNotFolder;
}

// Programs find their data by paths such as /usr/bin/../share/app. If the path comes back to this
// passage, and no link of the host's leads elsewhere, the walk goes on from there. It does
// so even if the host lacks /usr/bin, as an empty one does.
static __attribute__((noinline)) bool SkipDetour(struct Walk* walk, struct Name name) {
  char path[kLongestMadePath];
  struct Rest rest = walk->rest;
  if (!StartPath(path, walk->node) || !AddName(path, name)) return false;
  for (int depth = 1; depth > 0;) {
    if (!HasName(&rest)) return false;
    name = TakeName(&rest);
    depth += Compare(name, "..") == 0 ? -1 : Compare(name, ".") == 0 ? 0 : 1;
    if (!AddName(path, name)) return false;
  }
  struct Status there;
  struct Status here;
  const long result = StatOnHost(path, &there, 0);
  if (result != kNoEntry && (result != 0 || StatOnHost(String(walk->node->path), &here, 0) != 0 ||
                             !AreOneFile(&here, &there)))
    return false;
  walk->rest = rest;
  return true;
}

static bool GoesUp(const struct Rest* rest) {
  for (int i = 0; i < rest->count; ++i) {
    if (AfterFirst(rest->texts[i], "..") != NULL) return true;
  }
  return false;
}

static enum Outcome Fail(struct Place* place, long error) {
  place->error = error;
  return kFailed;
}

// The walk has come to `name` in a passage, and all from there on is the host's. The working folder
// may be in `place->path`, so the new path is put together elsewhere.
static __attribute__((noinline)) enum Outcome Leave(struct Walk* walk, struct Name name,
                                                    struct Place* place) {
  if (!walk->has_entered) return kHosts;
  char path[kLongestMadePath];
  bool fits = StartPath(path, walk->node) && (name.size == 0 || AddName(path, name));
  while (HasName(&walk->rest)) {
    name = TakeName(&walk->rest);
    fits = fits && AddName(path, name);
  }
  if (walk->needs_folder || name.text[name.size] == '/')
    fits = fits && AddName(path, (struct Name){"", 0});
  if (!fits) return Fail(place, kNameTooLong);
  Copy(place->path, path, Length(path) + 1);
  return kElsewhere;
}

// Where the host has a link for a folder on the way, such as /usr/lib -> lib64, it is not shown as
// one. realpath would turn a carried path into one that is not.
static bool GivesWay(const struct PayloadNode* passage, bool follows) {
  struct Status status;
  const long result = StatOnHost(String(passage->path), &status, kNoFollow);
  if (result == kNoEntry || result == kNotFolder) return false;
  return result != 0 || follows || TypeOf(passage) == kLink || (status.mode & kTypeBits) != kLink;
}

static enum Outcome Arrive(struct Walk* walk, bool follows, struct Place* place) {
  place->node = walk->node;
  if (walk->needs_folder && TypeOf(walk->node) != kFolder) return Fail(place, kNotFolder);
  if (IsPassage(walk->node) && GivesWay(walk->node, follows || walk->needs_folder))
    return Leave(walk, (struct Name){"", 0}, place);
  return kCarried;
}

static enum Outcome Follow(struct Walk* walk, bool follows, struct Place* place) {
  while (HasName(&walk->rest)) {
    if (TypeOf(walk->node) != kFolder) return Fail(place, kNotFolder);
    const struct Name name = TakeName(&walk->rest);
    const bool is_last = !HasName(&walk->rest);
    walk->needs_folder |= is_last && name.text[name.size] == '/';
    if (Compare(name, ".") == 0) continue;
    if (Compare(name, "..") == 0) {
      walk->node = Node(walk->node->parent);
      continue;
    }
    const struct PayloadNode* child = ChildOf(walk->node, name);
    if (child == NULL && !IsPassage(walk->node)) return is_last ? kAbsent : Fail(place, kNoEntry);
    if (child == NULL || ((child->flags & kNodeIsFallback) != 0 && HostHas(child))) {
      if (GoesUp(&walk->rest) && SkipDetour(walk, name)) continue;
      return Leave(walk, name, place);
    }
    walk->has_entered |= !IsPassage(child);
    if (TypeOf(child) != kLink || (is_last && !follows && !walk->needs_folder)) {
      walk->node = child;
      continue;
    }
    if (++walk->links > kMostLinks) return Fail(place, kTooManyLinks);
    Push(&walk->rest, String(child->target));
    if (*String(child->target) == '/') walk->node = Node(0);
  }
  return Arrive(walk, follows, place);
}

static const struct PayloadNode* NodeWithStatus(const struct Status* status) {
  const bool is_tagged = status->links == 0 &&
                         (uint64_t)status->modified.seconds == Header()->tag &&
                         status->modified.nanoseconds < Header()->nodes.count;
  return is_tagged ? Node(status->modified.nanoseconds) : NULL;
}

const struct PayloadNode* NodeBehind(int descriptor) {
  struct Status status;
  return SystemCall(kSysFstat, descriptor, (uint64_t)&status, 0, 0, 0) == 0
             ? NodeWithStatus(&status)
             : NULL;
}

// Of the host's folders, only a passage can matter, and only if the path begins with one of its
// names.
static const struct PayloadNode* PassageWithStatus(const struct Status* status, struct Rest rest) {
  struct Name first = {".", 1};
  while (Compare(first, ".") == 0 && HasName(&rest)) first = TakeName(&rest);
  const uint32_t* passages = Items(Header()->passages);
  for (uint32_t i = 0; i < Header()->passages.count; ++i) {
    const struct PayloadNode* passage = Node(passages[i]);
    struct Status own;
    if (ChildOf(passage, first) != NULL && StatOnHost(String(passage->path), &own, 0) == 0 &&
        AreOneFile(&own, status))
      return passage;
  }
  return NULL;
}

// From any folder of the host's, a path may climb to a passage. Each ".." is tried for that.
static __attribute__((noinline)) const struct PayloadNode* ClimbFrom(int folder,
                                                                     struct Rest* rest) {
  char way[kLongestMadePath];
  Copy(way, ".", 2);
  while (GoesUp(rest) && HasName(rest)) {
    const struct Name name = TakeName(rest);
    struct Status status;
    if (!AddName(way, name)) return NULL;
    if (Compare(name, "..") != 0) continue;
    if (SystemCall(kSysFstatat, folder, (uint64_t)way, (uint64_t)&status, 0, 0) != 0) return NULL;
    const struct PayloadNode* passage = PassageWithStatus(&status, *rest);
    if (passage != NULL) return passage;
  }
  return NULL;
}

static const struct PayloadNode* StartOf(int folder, struct Walk* walk) {
  struct Status status;
  if (SystemCall(kSysFstat, folder, (uint64_t)&status, 0, 0, 0) != 0) return NULL;
  const struct PayloadNode* node = NodeWithStatus(&status);
  walk->has_entered = node != NULL;
  if (node == NULL) node = PassageWithStatus(&status, walk->rest);
  return node != NULL ? node : ClimbFrom(folder, &walk->rest);
}

void Find(int folder, const char* path, bool follows, struct Place* place) {
  struct Walk walk;
  walk.node = Node(0);
  walk.rest.count = walk.links = 0;
  walk.needs_folder = walk.has_entered = false;
  Push(&walk.rest, path);
  if (*path != '/' && folder != kWorkingFolder) {
    walk.node = StartOf(folder, &walk);
  } else if (*path != '/') {
    const long size = SystemCall(kSysGetcwd, (uint64_t)place->path, sizeof place->path, 0, 0, 0);
    if (Failed(size) || place->path[0] != '/') walk.node = NULL;
    Push(&walk.rest, place->path);
  }
  place->outcome = walk.node != NULL ? Follow(&walk, follows, place) : kHosts;
}

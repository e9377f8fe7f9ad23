// SPDX-License-Identifier: 0BSD
// Answers the program's own system calls, as far as they concern nodes. Each machine lists its
// calls in file_calls.def, like this:
//
//   FILE_CALL(262, kStat, kAt, 2)    newfstatat(folder, path, buffer, flags)
//
// After the number come what it does; whether it takes a path, a folder and a path, or a
// descriptor; and whether it follows a link at the end. For that, 2 says that the second argument
// after the path has flags, which may include AT_SYMLINK_NOFOLLOW and AT_EMPTY_PATH.
#include "runtime/standalone/answers.h"

enum Action {
  kOpen,
  kOpenNew,     // creat
  kOpenInFull,  // openat2
  kStat,
  kStatInFull,
  kStatFileSystem,
  kAccess,
  kReadLink,
  kList,
  kGetAttribute,
  kListAttributes,
  kEnter,  // chdir and execve, after which the kernel would have to know the file
  kCreate,
  kCreateLink,  // symlink, whose first argument is only a text
  kChange,
  kRename,  // these two have a second path
  kHardLink,
};
enum Subject { kPath, kAt, kDescriptor };
enum { kFollows = -1, kStops = -2 };
enum { kFollowForLink = 0x400, kEmptyPath = 0x1000 };

struct FileCall {
  enum Action action;
  enum Subject subject;
  int links;
};

static bool Describe(long number, struct FileCall* kind) {
  switch (number) {
#define FILE_CALL(its_number, ...)          \
  case its_number:                          \
    *kind = (struct FileCall){__VA_ARGS__}; \
    return true;
#include FILE_CALLS
#undef FILE_CALL
    default:
      return false;
  }
}

// `rest` are the arguments after the path.
static long AnswerFor(const struct PayloadNode* node, enum Action action, const uint64_t* rest) {
  switch (action) {
    case kOpen:
      return OpenNode(node, rest[0]);
    case kStat:
      return DescribeNode(node, (struct Status*)rest[0]);
    case kStatInFull:
      return DescribeNodeInFull(node, rest[2]);
    case kStatFileSystem:
      return DescribeFileSystem(rest[0]);
    case kAccess:
      return CheckAccess(node, rest[0]);
    case kReadLink:
      return ReadLink(node, rest[0], (int)rest[1]);
    case kList:
      return ListFolder(node, (int)rest[-1], rest[0], (uint32_t)rest[1]);
    case kGetAttribute:
      return kNoData;
    case kListAttributes:
      return 0;
    case kEnter:
      return kNoAccess;
    case kCreate:
    case kCreateLink:
      return kExists;
    case kHardLink:
      return kOtherDevice;
    default:
      return kReadOnly;
  }
}

static bool Creates(enum Action action, const uint64_t* rest) {
  return action == kOpenNew || action == kCreate || action == kCreateLink ||
         (action == kOpen && (rest[0] & kOpenToCreate) != 0);
}

static bool FollowsLink(struct FileCall kind, const uint64_t* rest) {
  enum { kToCreateAnew = kOpenToCreate | kOpenExclusively };
  if (kind.action == kOpen)
    return (rest[0] & kOpenNoFollow) == 0 && (rest[0] & kToCreateAnew) != kToCreateAnew;
  if (kind.links < 0) return kind.links == kFollows;
  const uint64_t flags = rest[kind.links - 1];
  return kind.action == kHardLink ? (flags & kFollowForLink) != 0 : (flags & kNoFollow) == 0;
}

// `path` points to that argument, and is changed if the host has to be asked for another. A passage
// that is made up is for the host to create or remove.
static void FindArgument(struct FileCall kind, uint64_t* path, struct Place* place) {
  const char* text = (const char*)*path;
  const int folder = kind.subject == kAt ? (int)path[-1] : kWorkingFolder;
  if (text != NULL && *text != '\0') {
    Find(folder, text, FollowsLink(kind, path + 1), place);
  } else {
    const bool means_folder =
        kind.links < 0 ? kind.action == kReadLink : (path[kind.links] & kEmptyPath) != 0;
    place->node = means_folder ? NodeBehind(folder) : NULL;
    place->outcome = place->node != NULL ? kCarried : kHosts;
  }
  if (place->outcome == kElsewhere) *path = (uint64_t)place->path;
  if (place->outcome == kCarried && IsPassage(place->node) && kind.action >= kCreate)
    place->outcome = kHosts;
}

static bool IsForHost(const struct Place* place) {
  return place->outcome == kHosts || place->outcome == kElsewhere;
}

// The trampoline would make the call with the old arguments, so one with a new path is made here.
static bool PassOn(struct Call* call, const uint64_t* arguments, bool has_new_path) {
  return has_new_path && Answer(call, SystemCall(call->number, arguments[0], arguments[1],
                                                 arguments[2], arguments[3], arguments[4]));
}

static __attribute__((noinline)) bool ServeNewName(struct Call* call, struct FileCall kind,
                                                   uint64_t* arguments, bool has_new_path) {
  struct Place place;
  FindArgument((struct FileCall){kCreate, kind.subject, kStops},
               arguments + (kind.subject == kAt ? 3 : 1), &place);
  if (IsForHost(&place))
    return PassOn(call, arguments, has_new_path || place.outcome == kElsewhere);
  if (place.outcome == kFailed) return Answer(call, place.error);
  return Answer(call, place.outcome == kCarried && kind.action == kHardLink ? kExists : kReadOnly);
}

static __attribute__((noinline)) bool ServePath(struct Call* call, struct FileCall kind) {
  uint64_t arguments[6];
  Copy(arguments, call->arguments, sizeof arguments);
  uint64_t* path = arguments + (kind.subject == kAt ? 1 : 0) + (kind.action == kCreateLink ? 1 : 0);
  struct Place place;
  FindArgument(kind, path, &place);
  // Its callers know to fall back on openat.
  if (kind.action == kOpenInFull) return place.outcome != kHosts && Answer(call, kNoSuchCall);
  if (IsForHost(&place)) {
    const bool has_new_path = place.outcome == kElsewhere;
    return kind.action >= kRename ? ServeNewName(call, kind, arguments, has_new_path)
                                  : PassOn(call, arguments, has_new_path);
  }
  if (place.outcome == kFailed) return Answer(call, place.error);
  if (place.outcome == kAbsent)
    return Answer(call, Creates(kind.action, path + 1) ? kReadOnly : kNoEntry);
  return Answer(call, AnswerFor(place.node, kind.action, path + 1));
}

bool ServeFiles(struct Call* call) {
  struct FileCall kind;
  if (Header()->nodes.count == 0 || !Describe(call->number, &kind)) return false;
  if (kind.subject != kDescriptor) return ServePath(call, kind);
  const struct PayloadNode* node = NodeBehind((int)call->arguments[0]);
  return node != NULL && Answer(call, AnswerFor(node, kind.action, call->arguments + 1));
}

int32_t launcher_look_up(const char* path, void* status) {
  if (Header()->nodes.count == 0 || *path == '\0') return kSoldPathIsHosts;
  struct Place place;
  Find(kWorkingFolder, path, /*follows=*/true, &place);
  if (IsForHost(&place)) return kSoldPathIsHosts;
  if (place.outcome != kCarried) return kSoldPathIsHidden;
  DescribeNode(place.node, status);
  return (int32_t)place.node->member;
}

ASSEMBLY_FUNCTION(launcher_serve_files, LAUNCHER_SERVE_CODE(ServeFiles));
ASSEMBLY_FUNCTION(launcher_serve_cancellable, LAUNCHER_SERVE_CANCELLABLE_CODE);

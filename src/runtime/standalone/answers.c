// SPDX-License-Identifier: 0BSD
#include "runtime/standalone/answers.h"

enum { kBlockSize = 4096 };

// A seal against all writing would also forbid a shared mapping that only reads, before Linux 6.7.
// The weaker one came with 5.1. Without it a write succeeds, and changes only this copy.
static void Seal(long descriptor) {
  enum { kAddSeals = 1033, kShrinking = 2, kGrowing = 4, kFutureWriting = 0x10 };
  SystemCall(kSysFcntl, descriptor, kAddSeals, kShrinking | kGrowing, 0, 0);
  SystemCall(kSysFcntl, descriptor, kAddSeals, kFutureWriting, 0, 0);
}

// Each open makes a whole copy. A sparse one would give zeros to a reader that is not redirected.
long OpenNode(const struct PayloadNode* node, uint64_t flags) {
  enum { kOpenPathOnly = 010000000 };
  const bool reads = (flags & kOpenPathOnly) == 0;
  if (reads && (flags & kOpenToCreate) != 0 && (flags & kOpenExclusively) != 0) return kExists;
  if ((flags & kOpenFolder) != 0 && TypeOf(node) != kFolder) return kNotFolder;
  if (reads && TypeOf(node) == kLink) return kTooManyLinks;
  if (reads && (flags & (kOpenToWrite | kOpenToTruncate)) != 0)
    return TypeOf(node) == kFolder && (flags & kOpenFolder) == 0 ? kIsFolder : kReadOnly;

  const uint64_t size = reads && TypeOf(node) == kRegularFile ? node->size : 0;
  const long memfd = CreateMemoryFile("sold", size, (flags & kCloseOnExec) != 0);
  if (Failed(memfd)) return memfd;
  const struct Time tag = {(int64_t)Header()->tag, NumberOf(node)};
  const struct Time times[] = {tag, tag};
  const bool is_written =
      WriteAll(memfd, (const char*)Loaded(Header()->store + node->position), size);
  Seal(memfd);
  if (!is_written || SystemCall(kSysUtimensat, memfd, 0, (uint64_t)times, 0, 0) != 0) {
    SystemCall(kSysClose, memfd, 0, 0, 0, 0);
    return kNoMemory;
  }
  SystemCall(kSysLseek, memfd, 0, 0, 0, 0);
  return memfd;
}

// Whoever runs the program can read its files, and so is their owner. One link for a folder says
// that its subfolders are not counted.
long DescribeNode(const struct PayloadNode* node, struct Status* status) {
  const struct Time time = {node->seconds, node->nanoseconds};
  *status = (struct Status){
      .device = kDeviceOfNodes,
      .inode = NumberOf(node) + 1,
      .links = 1,
      .mode = node->mode,
      .user = (uint32_t)SystemCall(kSysGeteuid, 0, 0, 0, 0, 0),
      .group = (uint32_t)SystemCall(kSysGetegid, 0, 0, 0, 0, 0),
      .size = node->size,
      .block_size = kBlockSize,
      .blocks = (node->size + 511) / 512,
      .accessed = time,
      .modified = time,
      .changed = time,
  };
  return 0;
}

long DescribeNodeInFull(const struct PayloadNode* node, uint64_t buffer) {
  enum { kBasicFields = 0x7ff };
  struct FullStatus {
    uint32_t fields, block_size;
    uint64_t attributes;
    uint32_t links, user, group, mode;
    uint64_t inode, size, blocks, known_attributes;
    struct Time accessed, born, changed, modified;
    uint32_t special_major, special_minor, major, minor;
    uint64_t unused[14];
  };
  _Static_assert(sizeof(struct FullStatus) == 256, "it is struct statx");
  struct Status basic;
  DescribeNode(node, &basic);
  *(struct FullStatus*)buffer = (struct FullStatus){
      .fields = kBasicFields,
      .block_size = kBlockSize,
      .links = basic.links,
      .user = basic.user,
      .group = basic.group,
      .mode = basic.mode,
      .inode = basic.inode,
      .size = basic.size,
      .blocks = basic.blocks,
      .accessed = basic.accessed,
      .changed = basic.changed,
      .modified = basic.modified,
      .major = basic.device >> 8 & 0xfff,
      .minor = (basic.device & 0xff) | (basic.device >> 12 & 0xfff00),
  };
  return 0;
}

long DescribeFileSystem(uint64_t buffer) {
  enum {
    kSquashFs = 0x73717368,
    kMountedReadOnly = 1,
    kMountedWithoutExecution = 8,
    kHasFlags = 0x20
  };
  struct FileSystem {
    uint64_t type, block_size, blocks, free_blocks, available_blocks, files, free_files, id;
    uint64_t longest_name, fragment_size, flags, unused[4];
  };
  *(struct FileSystem*)buffer = (struct FileSystem){
      .type = kSquashFs,
      .block_size = kBlockSize,
      .files = Header()->nodes.count,
      .longest_name = 255,
      .fragment_size = kBlockSize,
      .flags = kMountedReadOnly | kMountedWithoutExecution | kHasFlags,
  };
  return 0;
}

long CheckAccess(const struct PayloadNode* node, uint64_t wanted) {
  enum { kToExecute = 1, kToWrite = 2 };
  if ((wanted & kToWrite) != 0) return kReadOnly;
  return (wanted & kToExecute) != 0 && TypeOf(node) == kRegularFile ? kNoAccess : 0;
}

long ReadLink(const struct PayloadNode* node, uint64_t buffer, int size) {
  if (TypeOf(node) != kLink || size <= 0) return kInvalid;
  const uint64_t copied = Least(node->size, size);
  Copy((void*)buffer, String(node->target), copied);
  return (long)copied;
}

// The descriptor's position counts the entries, of which "." and ".." are the first.
long ListFolder(const struct PayloadNode* node, int descriptor, uint64_t buffer, uint32_t size) {
  enum { kFromHere = 1 };
  struct __attribute__((packed)) Entry {
    uint64_t inode, next;
    uint16_t size;
    uint8_t type;
    char name[];
  };
  if (TypeOf(node) != kFolder) return kNotFolder;
  uint64_t at = SystemCall(kSysLseek, descriptor, 0, kFromHere, 0, 0);
  uint32_t used = 0;
  for (; at < node->child_count + 2; ++at) {
    const struct PayloadNode* child =
        at == 0 ? node : Node(at == 1 ? node->parent : node->first_child + at - 2);
    const char* name = at < 2 ? &".."[1 - at] : String(child->name);
    const uint32_t entry_size = (sizeof(struct Entry) + Length(name) + 8) & -8;
    if (entry_size > size - used) {
      if (used == 0) return kInvalid;
      break;
    }
    struct Entry* entry = (struct Entry*)(buffer + used);
    *entry = (struct Entry){NumberOf(child) + 1, at + 1, entry_size, TypeOf(child) >> 12};
    Copy(entry->name, name, Length(name) + 1);
    used += entry_size;
  }
  SystemCall(kSysLseek, descriptor, at, 0, 0, 0);
  return used;
}

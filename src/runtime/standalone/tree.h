// SPDX-License-Identifier: 0BSD
// Finding a path among the nodes, as the kernel would if they were mounted.
//
// Say /opt/app is carried, and has a link `log` to /var/log. Then / and /opt are passages:
//
//   /opt/app/data.txt      kCarried
//   /opt/app/new.txt       kAbsent      whatever the host has there
//   /opt/app/new/more      kFailed      with ENOENT
//   /opt/other, /etc       kHosts       the name is missing from a passage
//   /opt                   kHosts       if the host has it; otherwise kCarried, and made up
//   /opt/app/log/today     kElsewhere   the host has to be asked for /var/log/today
//
// A relative path starts from the working folder or a descriptor, which may be of a node or of the
// host's own passage. Only a link of the host's can lead behind a carried path unseen.
#pragma once

#include "runtime/standalone/launcher.h"

enum Outcome { kHosts, kElsewhere, kCarried, kAbsent, kFailed };

// This runs on any thread's stack, so the paths that it has to put together are short.
enum { kLongestMadePath = 1024 };

struct Place {
  enum Outcome outcome;
  const struct PayloadNode* node;  // for kCarried
  long error;                      // for kFailed
  char path[kLongestMadePath];     // for kElsewhere
};

static inline const struct PayloadNode* Node(uint32_t number) {
  return (const struct PayloadNode*)Items(Header()->nodes) + number;
}
static inline uint32_t NumberOf(const struct PayloadNode* node) {
  return (uint32_t)(node - Node(0));
}
static inline uint32_t TypeOf(const struct PayloadNode* node) { return node->mode & kTypeBits; }
static inline bool IsPassage(const struct PayloadNode* node) {
  return (node->flags & kNodeIsPassage) != 0;
}

// A node's descriptor is a file in memory, whose time of change is the header's tag in seconds, and
// the node's number in nanoseconds. That survives dup, fork and exec, and needs no table or lock.
// Null for any other descriptor.
const struct PayloadNode* NodeBehind(int descriptor);

// `follows` is about a link at the end of the path, which must not be empty.
void Find(int folder, const char* path, bool follows, struct Place* place);

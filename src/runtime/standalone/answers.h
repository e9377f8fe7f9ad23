// SPDX-License-Identifier: 0BSD
// What the system calls that only read say of a node, as a read-only file system would.
#pragma once

#include "runtime/standalone/tree.h"

// Each takes the arguments that follow the path or the descriptor, and returns the call's result.
long OpenNode(const struct PayloadNode* node, uint64_t flags);
long DescribeNode(const struct PayloadNode* node, struct Status* status);
long DescribeNodeInFull(const struct PayloadNode* node, uint64_t buffer);  // for statx
long DescribeFileSystem(uint64_t buffer);
long CheckAccess(const struct PayloadNode* node, uint64_t wanted);
long ReadLink(const struct PayloadNode* node, uint64_t buffer, int size);
long ListFolder(const struct PayloadNode* node, int descriptor, uint64_t buffer, uint32_t size);

enum { kOpenToWrite = 3, kOpenToCreate = 0100, kOpenExclusively = 0200, kOpenToTruncate = 01000 };

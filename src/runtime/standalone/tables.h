// SPDX-License-Identifier: 0BSD
// What a standalone program says of the files that it carries. The launcher reads this at run time,
// and sold reads it back. It is the contents of a note that directly follows the launcher's image.
//
// Addresses are the file's own. A string is an offset into `strings`.
#pragma once

#include <stdint.h>  // NOLINT(modernize-deprecated-headers): this is C too

// The launcher's image begins with the 32-bit offset of each of these.
enum LauncherLandmark {
  kLauncherEntry,
  kLauncherServeLoader,
  kLauncherServeLibc,  // for the open that glibc uses for itself
  // From format 3 on.
  kLauncherServeFiles,        // for all its other calls, if there are nodes
  kLauncherServeCancellable,  // the same, at a call of the routine that makes cancellable ones
  kLauncherLookUp,            // for the merged program's runtime; see SoldLookUp
};

enum { kPayloadNoteHeaderSize = 24 };

enum PayloadKind {
  kPayloadLibrary,  // its pages can be moved to where the loader wants them
  kPayloadModule,   // a library that is seldom loaded, and is always copied
  kPayloadData,
};

struct PayloadFile {
  uint32_t name;  // as it is listed and extracted
  uint32_t kind;
  uint64_t position;  // in the store
  uint64_t size;
  uint64_t digest;  // xxHash64 of the input
  // Where it has to be loaded, for the loader and for a file with redirected calls. Otherwise 0.
  uint64_t reserved;
  uint64_t reserved_size;
};

// A key with a slash is a whole path, and any other is a file name in whatever folder. Data files
// that share a key are read as one.
struct PayloadKey {
  uint32_t key;
  uint32_t file;
};

struct PayloadPatch {
  uint32_t file;
  uint32_t size;
  uint64_t offset;      // in that file
  uint64_t trampoline;  // to which it jumps; 0 if it is not code
  uint8_t original[24];
};

// A file, folder or link that the program sees at an absolute path. The root is the first node, and
// each folder's children are neighbours, sorted by name. With --add-file /opt/app:
//
//   /  opt  app  data.txt  plugin.so        the first two are passages, which only lead to the rest
struct PayloadNode {
  uint32_t parent;
  uint32_t name;
  uint32_t first_child;
  uint32_t child_count;
  uint32_t mode;  // with the type
  uint32_t flags;
  uint32_t path;    // for a passage or a child of one; otherwise 0
  uint32_t target;  // for a link; otherwise 0
  uint32_t member;  // for a shared object that is merged, its place among the members; otherwise 0
  uint32_t nanoseconds;
  int64_t seconds;    // of its last change
  uint64_t position;  // in the store
  uint64_t size;
};

enum PayloadNodeFlag {
  // It only leads to carried nodes. If the host has this path, calls on it go to the host.
  kNodeIsPassage = 1,
  // If the host has this path, calls on it and on all that is under it go to the host.
  kNodeIsFallback = 2,
};

// The value of an --add-file or --add-fallback, less its source.
struct PayloadRequest {
  uint32_t path;
  uint16_t is_fallback;
  uint16_t has_source;
};

struct PayloadArray {
  uint32_t offset;  // from the header
  uint32_t count;
};

struct PayloadHeader {
  uint64_t address;  // of this header
  uint64_t launcher_address;
  uint64_t launcher_digest;

  // The store has all the files. Its end, which has the libraries, is mapped a second time.
  uint64_t store;
  uint64_t movable_store;  // where position 0 would be in that mapping
  uint64_t state;

  // What the loader is told of the program. A copy of its ELF header comes before the table.
  uint64_t program_entry;
  uint64_t program_headers;
  uint64_t program_header_count;
  uint64_t debug_word;  // the value of its DT_DEBUG

  struct PayloadArray files;  // the loader is the first
  struct PayloadArray keys;
  struct PayloadArray patches;
  // These three hold strings. The host's files are hidden if their paths or names begin so.
  struct PayloadArray hidden_paths;
  struct PayloadArray hidden_names;
  struct PayloadArray outside;  // the libraries that the host has to supply
  struct PayloadArray strings;
  uint64_t gconv;  // the value of that flag

  // From format 3 on.
  uint32_t locales;      // glibc's folder for those, with a slash; empty for musl
  uint32_t last_folder;  // that the loader searches, with a slash; empty if there are no fallbacks
  struct PayloadArray fallbacks;  // the numbers of the libraries for which the host's own is taken
  struct PayloadArray nodes;
  struct PayloadArray passages;  // the numbers of those that are folders
  struct PayloadArray requests;
  uint64_t tag;  // marks the descriptors of nodes; see tree.h
};

struct PayloadFileState {
  uint64_t read_position;
  uint64_t moved_end;  // pages before this offset may have left the movable store
  uint64_t is_range_taken;
};

// A PayloadFileState for each file follows.
struct PayloadState {
  uint64_t page_size;
};

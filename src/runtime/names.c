// SPDX-License-Identifier: 0BSD
// Tells glibc that the members' names mean this file. This is the one place where the runtime
// touches a structure that is private to the C library.
//
// Before glibc searches for a library, it compares the name with a list that each loaded file has.
// Say the program main has libpng.so.16 merged in, and later opens an outside plugin that needs it:
//
//   main's link map   ... names --> "" --> "libpng.so.16" --> "libz.so.1" --> null
//                                          `------- nodes in our state -------'
//
// The plugin's DT_NEEDED, its version needs and any dlopen of that name now lead to main, whose
// exports have libpng's symbols. Without the nodes, a second libpng would be loaded from disk.
//
// The list has been the eighth word of struct link_map since long before glibc 2.17, and still is
// in 2.44. If the words before it do not look as they should, nothing is written.
#include "runtime/runtime.h"

struct GlibcLinkMap {
  struct SoldLinkMap public_part;
  struct GlibcLinkMap* itself;
  uint64_t namespace_number;
  struct SoldNameNode* names;
};
enum { kMostNamespaces = 256 };

// struct r_debug, which is public, and from glibc 2.35 on has a link to the next namespace's.
struct DebugRecord {
  int32_t version;
  struct SoldLinkMap* first;
  uint64_t unused[3];
  const struct DebugRecord* next;
};

static struct GlibcLinkMap* FindOwnMap(void) {
  for (const struct DebugRecord* record = Imports()[kSoldDebugRecord]; record != NULL;
       record = record->version >= 2 ? record->next : NULL) {
    for (struct SoldLinkMap* map = record->first; map != NULL; map = map->next) {
      if (map->bias == Bias()) return (struct GlibcLinkMap*)map;
    }
  }
  return NULL;
}

static struct SoldNameNode* Nodes(void) { return InState(StateLayout().name_nodes); }

void PublishNames(void) {
  const uint64_t count = sold_tables.loader_names.count;
  struct GlibcLinkMap* map = count != 0 ? FindOwnMap() : NULL;
  if (map == NULL || map->itself != map || map->namespace_number >= kMostNamespaces ||
      map->names == NULL)
    return;

  const uint32_t* names = At(sold_tables.loader_names.address);
  struct SoldNameNode* nodes = Nodes();
  for (uint64_t i = 0; i < count; ++i) {
    nodes[i] = (struct SoldNameNode){String(names[i]), &nodes[i + 1], /*do_not_free=*/1};
  }
  // Lookups in other threads walk the list without a lock, so it has to be whole at all times.
  nodes[count - 1].next = map->names->next;
  STORE(map->names->next, nodes);
  State()->names = map->names;
}

// dlclose walks the list after it has unmapped the file. glibc may have added nodes after ours.
void WithdrawNames(void) {
  struct SoldNameNode* before = State()->names;
  while (before != NULL && before->next != Nodes()) before = before->next;
  if (before != NULL) STORE(before->next, Nodes()[sold_tables.loader_names.count - 1].next);
}

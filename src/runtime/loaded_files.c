// SPDX-License-Identifier: 0BSD
// What the runtime needs to know of the files that the loader has loaded. All of it comes from
// dl_iterate_phdr, which leaves dlerror alone, and from the files' own ELF tables.
#include "runtime/files.h"

enum {
  kDtNeeded = 1,
  kDtHash = 4,
  kDtStrtab = 5,
  kDtSymtab = 6,
  kDtSoname = 14,
  kDtGnuHash = 0x6ffffef5,
  kDtVersym = 0x6ffffff0,
};

struct DynamicEntry {
  int64_t tag;
  uint64_t value;
};

struct Symbol {
  uint32_t name;
  uint8_t info, other;
  uint16_t section;
  uint64_t value, size;
};

struct Search {
  bool (*test)(const struct LoadedFile*, const void*);
  const void* data;
  struct LoadedFile* file;
};

static int TestFile(struct ObjectInfo* info, size_t size, void* data) {
  const struct Search* search = data;
  Copy(&search->file->info, info, size < sizeof *info ? size : sizeof *info);
  search->file->name = info->name != NULL ? info->name : "";
  if (search->test != NULL && search->test(search->file, search->data)) return 1;
  ++search->file->position;
  return 0;
}

bool FindFile(bool (*test)(const struct LoadedFile* file, const void* data), const void* data,
              struct LoadedFile* found) {
  *found = (struct LoadedFile){.name = ""};
  struct Search search = {test, data, found};
  return REAL_DL_ITERATE_PHDR != NULL && REAL_DL_ITERATE_PHDR(TestFile, &search) != 0;
}

uint32_t CountFiles(void) {
  struct LoadedFile past_the_last;
  FindFile(NULL, NULL, &past_the_last);
  return past_the_last.position;
}

static bool Holds(const struct LoadedFile* file, const void* address) {
  const struct ObjectInfo* info = &file->info;
  for (uint32_t i = 0; i < info->header_count; ++i) {
    const struct ProgramHeader* header = &info->headers[i];
    const bool is_tls = header->type == kPtTls && info->tls_block != NULL;
    if (header->type != kPtLoad && !is_tls) continue;
    const uint64_t begin = is_tls ? (uint64_t)info->tls_block : info->bias + header->address;
    if ((uint64_t)address - begin < header->memory_size) return true;
  }
  return false;
}

bool FindFileAt(const void* address, struct LoadedFile* found) {
  return FindFile(Holds, address, found);
}
bool IsSelf(const struct LoadedFile* file) { return Holds(file, &sold_tables); }

static const struct DynamicEntry* DynamicSection(const struct LoadedFile* file) {
  for (uint32_t i = 0; i < file->info.header_count; ++i) {
    const struct ProgramHeader* header = &file->info.headers[i];
    if (header->type == kPtDynamic) return (const void*)(file->info.bias + header->address);
  }
  return NULL;
}

// The first with this tag, from `entry` on.
static const struct DynamicEntry* FindTag(const struct DynamicEntry* entry, int64_t tag) {
  while (entry != NULL && entry->tag != 0 && entry->tag != tag) ++entry;
  return entry != NULL && entry->tag == tag ? entry : NULL;
}

// glibc adds the bias to these entries in place, unless they are read-only. musl never does.
static const void* Table(const struct LoadedFile* file, int64_t tag) {
  const struct DynamicEntry* entry = FindTag(DynamicSection(file), tag);
  if (entry == NULL) return NULL;
  const void* address = (const void*)entry->value;
  return Holds(file, address) ? address : (const char*)address + file->info.bias;
}

static const char* StringOf(const struct LoadedFile* file, uint64_t offset) {
  return (const char*)Table(file, kDtStrtab) + offset;
}

bool AnswersTo(const struct LoadedFile* file, const char* name) {
  const struct DynamicEntry* soname = FindTag(DynamicSection(file), kDtSoname);
  return Equal(FileName(file->name), name) ||
         (soname != NULL && Equal(StringOf(file, soname->value), name));
}

bool Needs(const struct LoadedFile* file, const struct LoadedFile* other) {
  for (const struct DynamicEntry* need = FindTag(DynamicSection(file), kDtNeeded); need != NULL;
       need = FindTag(need + 1, kDtNeeded)) {
    if (AnswersTo(other, FileName(StringOf(file, need->value)))) return true;
  }
  return false;
}

static bool IsDefinition(const struct LoadedFile* file, uint32_t index, const char* name,
                         enum Versions wanted) {
  const struct Symbol* symbol = (const struct Symbol*)Table(file, kDtSymtab) + index;
  const uint16_t* versions = Table(file, kDtVersym);
  return symbol->section != 0 &&
         (wanted == kAtAnyVersion || versions == NULL || versions[index] <= 1) &&
         Equal(StringOf(file, symbol->name), name);
}

// The table has four words of sizes, a Bloom filter, the buckets, and a hash for each symbol, whose
// lowest bit ends a chain.
static bool SearchGnuHash(const struct LoadedFile* file, const uint32_t* table, const char* name,
                          enum Versions versions) {
  uint32_t hash = 5381;
  for (const char* at = name; *at != '\0'; ++at) hash = hash * 33 + (uint8_t)*at;
  const uint32_t* buckets = table + 4 + 2 * table[2];
  const uint32_t* hashes = buckets + table[0] - table[1];
  for (uint32_t i = buckets[hash % table[0]]; i != 0; i = (hashes[i] & 1) != 0 ? 0 : i + 1) {
    if ((hashes[i] | 1) == (hash | 1) && IsDefinition(file, i, name, versions)) return true;
  }
  return false;
}

bool Defines(const struct LoadedFile* file, const char* name, enum Versions versions) {
  const uint32_t* gnu_hash = Table(file, kDtGnuHash);
  if (gnu_hash != NULL) return SearchGnuHash(file, gnu_hash, name, versions);
  // The old kind of table is rare enough to ask it only for the number of symbols.
  const uint32_t* sysv_hash = Table(file, kDtHash);
  for (uint32_t i = 1; sysv_hash != NULL && i < sysv_hash[1]; ++i) {
    if (IsDefinition(file, i, name, versions)) return true;
  }
  return false;
}

struct Note FindLoadedNote(const struct LoadedFile* file, const char* owner, uint32_t type) {
  struct Note note = {NULL, 0};
  for (uint32_t i = 0; i < file->info.header_count && note.contents == NULL; ++i) {
    const struct ProgramHeader* header = &file->info.headers[i];
    const char* notes = (const char*)(file->info.bias + header->address);
    if (header->type == kPtNote && Holds(file, notes)) note = FindNote(notes, header, owner, type);
  }
  return note;
}

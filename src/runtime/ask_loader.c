// SPDX-License-Identifier: 0BSD
// Gets the loader to look a symbol up. Its only means are dlsym and dlvsym, which do not quite
// follow the rules for a relocation.
#include "runtime/files.h"
#include "runtime/lookup.h"

void* GlobalScope(void) {
  if (LOAD(State()->global_scope) == NULL)
    STORE(State()->global_scope, REAL_DLOPEN(NULL, kRtldLazy));
  return State()->global_scope;
}

// No call does what the loader does for a relocation that wants a version. dlvsym overlooks an
// unversioned definition, such as a preloaded malloc, and dlsym may find the wrong version. So both
// are asked, and if they differ, the file of dlsym's answer tells which it is.
static void* AskForVersion(void* handle, const struct Query* query) {
  const char* version = query->version;
  if (query->import != NULL && query->import->hidden_version != 0)
    version = String(query->import->hidden_version);
  if (version == NULL) return REAL_DLSYM(handle, query->name);
  void* exact = REAL_DLVSYM(handle, query->name, version);
  if (query->import == NULL) return exact;

  void* plain = REAL_DLSYM(handle, query->name);
  if (plain == NULL || plain == exact) return exact;
  if (exact == NULL && query->version == NULL) return plain;
  struct LoadedFile file;
  if (!FindFileAt(plain, &file) || !Defines(&file, query->name, kWithoutVersion)) return exact;
  // dlsym has passed over any file that has the name only at a hidden version.
  struct LoadedFile other;
  const bool is_global = handle == RTLD_DEFAULT || handle == State()->global_scope;
  return is_global && FindFileAt(exact, &other) && other.position < file.position ? exact : plain;
}

// In a file that has only the old kind of hash table, glibc's dlsym takes a mere reference to a
// thread-local for its definition. A relocation does not.
void* AskLoader(void* handle, const struct Query* query) {
  void* found = AskForVersion(handle, query);
  if (query->import == NULL || (query->import->flags & kSoldThreadLocal) == 0) return found;
  struct LoadedFile file;
  return FindFileAt(found, &file) && Defines(&file, query->name, kAtAnyVersion) ? found : NULL;
}

void* AskOutsideLibrary(uint32_t number, const struct Query* query) {
  void* kept = LOAD(StateOf(number)->loaders_handle);
  void* handle = kept != NULL ? kept : OpenOutside(number, kRtldLazy);
  void* found = handle != NULL ? AskLoader(handle, query) : NULL;
  if (handle != kept) REAL_DLCLOSE(handle);
  return found;
}

// RTLD_DEFAULT keeps the defining file loaded for as long as this one is, as a relocation would.
// But in a library it also searches that library's own needs, which need not be global.
void* AskGlobalScope(const struct Query* query) {
  void* found = AskLoader(RTLD_DEFAULT, query);
  return found == NULL || IsProgram() ? found : AskLoader(GlobalScope(), query);
}

// SPDX-License-Identifier: 0BSD
// What the runtime would otherwise take from a C library: memory, a lock, and building strings.
//
// A member may be the process's malloc, and may call dlsym as it sets itself up. So memory comes
// straight from the kernel.
#include "runtime/runtime.h"

enum { kFutexWaitPrivate = 128, kFutexWakePrivate = 129 };
enum { kReadAndWrite = 3, kPrivateAndAnonymous = 0x22 };
enum { kSizeField = 16 };  // before each allocation

void Die(const char* message) {
  SystemCall(kSysWrite, 2, (uint64_t)message, Length(message), 0, 0);
  SystemCall(kSysWrite, 2, (uint64_t) "\n", 1, 0, 0);
  SystemCall(kSysExitGroup, 127, 0, 0, 0, 0);
  __builtin_trap();
}

void* Allocate(size_t size) {
  const long start =
      SystemCall(kSysMmap, 0, size + kSizeField, kReadAndWrite, kPrivateAndAnonymous, -1);
  if (start < 0) Die("sold runtime: out of memory");
  *(size_t*)start = size + kSizeField;
  return (char*)start + kSizeField;
}

void Free(void* memory) {
  if (memory == NULL) return;
  const size_t* start = (size_t*)((char*)memory - kSizeField);
  SystemCall(kSysMunmap, (uint64_t)start, *start, 0, 0, 0);
}

// Constructors run under this lock, and may take it again. It holds the process's id, so that a
// child of fork does not wait for a thread that it does not have.
void Lock(void) {
  struct SoldState* state = State();
  if (__atomic_load_n(&state->lock_owner, __ATOMIC_RELAXED) == ThreadPointer()) {
    ++state->lock_depth;
    return;
  }
  const uint32_t process = (uint32_t)SystemCall(kSysGetpid, 0, 0, 0, 0, 0);
  while (__atomic_exchange_n(&state->lock, process, __ATOMIC_ACQUIRE) == process) {
    SystemCall(kSysFutex, (uint64_t)&state->lock, kFutexWaitPrivate, process, 0, 0);
  }
  __atomic_store_n(&state->lock_owner, ThreadPointer(), __ATOMIC_RELAXED);
  state->lock_depth = 1;
}

void Unlock(void) {
  struct SoldState* state = State();
  if (--state->lock_depth != 0) return;
  __atomic_store_n(&state->lock_owner, 0, __ATOMIC_RELAXED);
  STORE(state->lock, 0);
  SystemCall(kSysFutex, (uint64_t)&state->lock, kFutexWakePrivate, 1, 0, 0);
}

void AppendSome(struct Path* path, const char* text, size_t size) {
  const size_t room = sizeof path->text - 1 - path->size;
  if (size > room) size = room;
  Copy(path->text + path->size, text, size);
  Truncate(path, path->size + size);
}

void Append(struct Path* path, const char* text) { AppendSome(path, text, Length(text)); }

void AppendFolderOf(struct Path* path, const char* file) {
  const size_t with_slash = FileName(file) - file;
  if (with_slash == 0) {
    Append(path, ".");
  } else {
    AppendSome(path, file, with_slash == 1 ? 1 : with_slash - 1);
  }
}

// The compiler calls these two to copy and clear records.
__attribute__((visibility("hidden"))) void* memcpy(void* to, const void* from, size_t size) {
  Copy(to, from, size);
  return to;
}

__attribute__((visibility("hidden"))) void* memset(void* to, int byte, size_t size) {
  for (size_t i = 0; i < size; ++i) ((char*)to)[i] = (char)byte;
  return to;
}

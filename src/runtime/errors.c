// SPDX-License-Identifier: 0BSD
// The runtime's own messages for dlerror.
//
// An error belongs to a thread, is reported once, and is replaced by the next call's. The loader
// does all that already, so the runtime has it fail: it asks dlsym for a "symbol" that is a marker
// and the whole message. An outside caller of dlerror gets
//
//   ./main: undefined symbol: (merged) /opt/app/libplug.so: undefined symbol: absent
//
// and a member gets only what follows the marker, which is what the loader would have said.
#include "runtime/runtime.h"

#define MARKER "(merged) "

// A call that succeeds leaves no earlier error.
void ClearError(void) { REAL_DLERROR(); }

static struct Path* Compose(const char* prefix, uint32_t number, const char* problem,
                            const char* name, const char* version) {
  struct Path* message = Allocate(sizeof *message);
  Append(message, prefix);
  Append(message, HomeOf(number));
  Append(message, ": ");
  Append(message, problem);
  Append(message, name);
  if (version != NULL) {
    Append(message, ", version ");
    Append(message, version);
  }
  return message;
}

static void Report(struct Path* message) {
  REAL_DLSYM(RTLD_DEFAULT, message->text);
  Free(message);
}

void SetError(uint32_t number, const char* problem) {
  Report(Compose(MARKER, number, problem, "", NULL));
}

void SetUndefinedError(uint32_t number, const char* name, const char* version) {
  Report(Compose(MARKER, number, "undefined symbol: ", name, version));
}

void DieOfUndefinedSymbol(uint32_t number, const char* name, const char* version) {
  Die(Compose("symbol lookup error: ", number, "undefined symbol: ", name, version)->text);
}

const char* sold_dlerror(void) {
  const char* message = REAL_DLERROR();
  const char* own = message != NULL ? AfterFirst(message, MARKER) : NULL;
  return own != NULL ? own : message;
}

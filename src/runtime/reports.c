// SPDX-License-Identifier: 0BSD
// Answers members' dladdr, dladdr1 and dlinfo, so that each member has its own name, base and
// folder. The root is the real file, and the loader's answers for it stand.
#include "runtime/files.h"

// Dl_info
struct AddressInfo {
  const char* file;
  void* base;
  const char* symbol_name;
  void* symbol_address;
};

enum { kDladdrLinkMap = 2 };
enum {
  kInfoLinkMap = 2,
  kInfoOrigin = 6,
  kInfoTlsModule = 9,
  kInfoTlsBlock = 10,
  kInfoHeaders = 11
};
enum { kSmallestPage = 4096 };

// The member that the loader's answer was changed to; 0 if it was not changed.
static uint32_t Correct(const void* address, struct AddressInfo* info) {
  const uint32_t number = MemberAt(address);
  if (number == 0 || number == kSoldNoLibrary) return 0;
  info->file = HomeOf(number);
  info->base = At(Library(number)->begin & -(uint64_t)kSmallestPage);
  return number;
}

// A member's link map is on no list. It leads back to the real one, for those who walk from there.
static struct SoldLinkMap* LinkMapOf(uint32_t number, struct SoldLinkMap* real) {
  struct SoldLinkMap* map = &HandleOf(number)->map;
  STORE(map->previous, real);
  return map;
}

int sold_dladdr(const void* address, struct AddressInfo* info) {
  int (*real)(const void*, struct AddressInfo*) = Imports()[kSoldRealDladdr];
  const int found = real(address, info);
  if (found != 0) Correct(address, info);
  return found;
}

int sold_dladdr1(const void* address, struct AddressInfo* info, void** extra, int request) {
  int (*real)(const void*, struct AddressInfo*, void**, int) = Imports()[kSoldRealDladdr1];
  const int found = real(address, info, extra, request);
  const uint32_t number = found != 0 ? Correct(address, info) : 0;
  if (number != 0 && request == kDladdrLinkMap) *extra = LinkMapOf(number, *extra);
  return found;
}

static int GiveOrigin(uint32_t number, char* answer) {
  struct Path* origin = Allocate(sizeof *origin);
  AppendOrigin(origin, number);
  Copy(answer, origin->text, origin->size + 1);
  Free(origin);
  ClearError();
  return 0;
}

static int Describe(uint32_t number, int request, void** answer) {
  // The loader works a program's folder out only if it has needed it, and crashes otherwise.
  if (request == kInfoOrigin && !IsMusl()) return GiveOrigin(number, (char*)answer);
  void* self = OpenSelf(0);
  if (self == NULL) return -1;
  REAL_DLCLOSE(self);  // it stays loaded: this code is part of it
  const int result = REAL_DLINFO(self, request, answer);
  if (result < 0 || number == 0) return result;

  const struct SoldIdentity* identity = IdentityOf(number);
  if (request == kInfoLinkMap) *answer = LinkMapOf(number, *answer);
  if ((request == kInfoTlsModule || request == kInfoTlsBlock) && identity->tls_size == 0)
    *answer = NULL;
  if (request == kInfoTlsBlock && *answer != NULL) *answer = ThreadLocal(identity->tls_offset);
  if (request != kInfoHeaders) return result;
  *answer = (void*)HeadersOf(number);
  return (int)identity->headers.count;
}

int sold_dlinfo(void* handle, int request, void* answer) {
  if (IsHandle(handle)) return Describe(NumberOf(handle), request, answer);
  const bool is_this_program =
      IsProgram() && handle != NULL && handle == LOAD(State()->global_scope);
  if (is_this_program) return Describe(0, request, answer);
  TAIL_CALL REAL_DLINFO(handle, request, answer);
}

// The runtime's tables as format 2 stores them. Users have files that look like this, so nothing
// here may ever change. runtime/merged/tables.h has the newest format, and says what the fields
// mean.
#pragma once

#include <cstddef>

#include "runtime/merged/tables.h"
#include "runtime/standalone/tables.h"

namespace sold::format2 {

// The runtime's image begins with one 32-bit offset for each of these.
constexpr SoldLandmark kLandmarks[] = {
    kSoldEntry,  kSoldBoot,    kSoldStart,       kSoldStop,        kSoldDlopen,
    kSoldDlsym,  kSoldDlvsym,  kSoldDlclose,     kSoldDlinfo,      kSoldDlerror,
    kSoldDladdr, kSoldDladdr1, kSoldIteratePhdr, kSoldUnwindIndex, kSoldTables};

// The words that the loader fills for the runtime.
constexpr SoldImport kImports[] = {kSoldRealDlopen,     kSoldRealDlsym,     kSoldRealDlvsym,
                                   kSoldRealDlclose,    kSoldRealDlinfo,    kSoldRealDlerror,
                                   kSoldRealDladdr,     kSoldRealDladdr1,   kSoldRealIteratePhdr,
                                   kSoldRealTlsGetAddr, kSoldRealGetauxval, kSoldRealLfind,
                                   kSoldEnviron,        kSoldDebugRecord,   kSoldTlsModule,
                                   kSoldTlsOffset,      kSoldTlsStatic};

// The record is the start of today's, and the tables' entries are today's. They are read in place
// for as long as that holds.
constexpr uint64_t kRecordSize = 448;
static_assert(offsetof(SoldTables, unique_names) + sizeof(SoldArray) == kRecordSize);
static_assert(sizeof(SoldProtection) == 24 && sizeof(SoldImportCopy) == 8);
static_assert(sizeof(SoldStep) == 32 && sizeof(SoldThreadWord) == 24);
static_assert(sizeof(SoldLibrary) == 96 && sizeof(SoldSymbol) == 24);
static_assert(sizeof(SoldIdentity) == 64 && sizeof(SoldOutput) == 12 && sizeof(SoldWitness) == 16);
static_assert(sizeof(SoldLateLibrary) == 56 && sizeof(SoldLateImport) == 16);
static_assert(sizeof(SoldLateWrite) == 24 && sizeof(SoldWaitingCall) == 16);

// A standalone program's header has only grown at its end. Format 2's stops before `locales`, so it
// is read into today's struct, and the later fields stay zero.
constexpr uint64_t kPayloadHeaderSize = 144;
static_assert(offsetof(PayloadHeader, locales) == kPayloadHeaderSize);
static_assert(sizeof(PayloadFile) == 48 && sizeof(PayloadKey) == 8 && sizeof(PayloadPatch) == 48);

// The runtime's variables. Where calls are wrapped, each library has 88 bytes and a path, and there
// is one more path for the working folder.
constexpr uint64_t StateSize(uint64_t libraries, uint64_t names, bool wraps,
                             uint64_t unique_names) {
  constexpr uint64_t kPath = 4104;
  return (96 + libraries + 7) / 8 * 8 + 24 * names +
         (wraps ? kPath + (88 + kPath) * libraries + 8 * unique_names : 0);
}

}  // namespace sold::format2

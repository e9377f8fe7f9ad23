// The checks. They stop at the first difference.
#pragma once

#include "base/workers.h"
#include "formats/elf/sections.h"
#include "verify/merge/subject.h"
#include "verify/merge/value.h"
#include "verify/merge/verify.h"

namespace sold::check {

// That the manifest, on which the other checks rely, says what the flags do; and the flags that it
// does not record.
Error CheckSettings(const Subject& subject, const Settings& settings);
// Whether the flags or the defaults keep a library for its own sake.
bool IsKeptOutright(const Selection& selection, Libc libc, const Library& library);
// That each member's stand-in leads to the merged file. They do nothing without --stub-dir.
Error CheckStandIns(const Subject& subject, const OutputSettings& output,
                    ArrayRef<StandIn> stand_ins);
std::vector<StandIn> ReadStandIns(const Subject& subject, const OutputSettings& output);
// The headers, and that sections agree with segments.
Error CheckStructure(const Subject& subject, Accounted& accounted);
Error CheckNotes(const Subject& subject, Accounted& accounted);
// The dynamic section: kept libraries and their order, names, flags, versions.
Error CheckDynamic(const Models& models, Accounted& accounted);
// Exports and imports, the hash table, and what kept libraries bind to.
Error CheckSymbols(const Models& models, Workers& workers);
// The members' code and constants.
Error CheckReadOnlyBytes(const Subject& subject, Workers& workers, Accounted& accounted);
// The members' data and TLS images: each relocated word, and each byte between them.
Error CheckData(const Models& models, Workers& workers, Accounted& accounted);
Error CheckTlsLayout(const Subject& subject);
Error CheckUnwind(const Subject& subject, Accounted& accounted);
// Permissions before and after RELRO, at each page size.
Error CheckPages(const Subject& subject);
// Constructors, destructors and their order, and what dlopen and dlsym answer.
Error CheckRuntimeTables(const Models& models, Workers& workers, Accounted& accounted);
// The names that the loader learns, and which members give way to a host's copy.
Error CheckPublicMembers(const Models& models);
// Whether the flags leave all of a member's symbols exported, under their own names.
bool IsPublic(const Models& models, const Library& member);
// What dladdr and dl_iterate_phdr say of each member, and where its dlopen searches.
Error CheckIdentities(const Models& models);
// The symbols that dladdr gives.
Error CheckLabels(const Models& models, Workers& workers);
// That the manifest's homes and run paths are those of the files that the search has found.
Error CheckHomes(const Subject& subject);
// The plugins' marks, their unique symbols, and the lazy calls that wait for them.
Error CheckPlugins(const Models& models);
// The sections that are not loaded, and that a debug file belongs to the output.
Error CheckWhatToolsRead(const Models& models, const OutputSettings& output, const Intent& intent,
                         Workers& workers);
// The members' lines, functions and variables. `sections` are the output's or its debug file's.
Error CheckDwarf(const Models& models, const OutputSettings& output, const Intent& intent,
                 ArrayRef<InputSection> sections, Workers& workers);
// That all the rest of the file is zeros.
Error CheckPadding(const Subject& subject, const Accounted& accounted, Workers& workers);

// The bytes that the merged file has at `address` must be `expected`. Where they are not,
// `excused` may say how many bytes, from that address on, do not count.
Error CompareBytes(const Subject& subject, uint64_t address, Bytes expected,
                   llvm::function_ref<uint64_t(uint64_t)> excused = nullptr);

// What --gpu-arch has kept. It sets `subject.dead` and `subject.gpu`, on which the other checks
// rely.
Error MatchGpuCode(Subject& subject, Workers& workers);
// Adds to `subject.dead` what gathered unwind records have left behind.
Error MatchFrames(Subject& subject);

}  // namespace sold::check

// Which libraries are merged, going by the flags and the defaults.
#pragma once

#include "loader/known_libraries.h"
#include "loader/loading.h"

namespace sold {

constexpr std::pair<KnownLibrary::Trait, KeptBecause::Reason> kKeptFamilies[] = {
    {KnownLibrary::kLibc, KeptBecause::kLibc},
    {KnownLibrary::kCompilerRuntime, KeptBecause::kCompilerRuntime},
    {KnownLibrary::kDriver, KeptBecause::kDriver},
    {KnownLibrary::kSharedWithHost, KeptBecause::kSharedWithHost}};

// Loads the input's closure, and divides it as the flags say.
Expected<Closure> SelectClosure(const Settings& settings, Warnings& warnings);

// The parts of that, for a closure that was loaded in another way.
std::optional<KeptBecause> WhyKeep(const Selection& selection, Libc libc, const Library& library);
// Works out each library's names and home, once the closure has been divided.
Error CompleteClosure(Closure& closure, Warnings& warnings);

// Whether a standalone program takes the library from the system that it runs on.
bool IsLeftToSystem(const Selection& selection, const Library& library);
// Whether it carries one all the same, for a system that has none.
bool MayBeFallback(const Selection& selection, const Library& library);

}  // namespace sold

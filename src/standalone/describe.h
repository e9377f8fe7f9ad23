// The carried files, as --list, reports and the bill of materials show them.
#pragma once

#include "report/packages.h"
#include "report/report.h"
#include "standalone/cargo.h"
#include "standalone/stored_cargo.h"

namespace sold::standalone {

void AddToReport(const Cargo& cargo, MergeReport& report);
// For a report that was made from the manifest.
void AddToReport(const StoredCargo& stored, MergeReport& report);
std::string ListCargo(const StoredCargo& stored);
std::vector<PackagedFile> PartsOf(const Cargo& cargo);

}  // namespace sold::standalone

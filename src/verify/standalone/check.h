// The verifier's checks of all that a standalone program has besides the merged program within it.
// They share with the linker the search for files and for system calls, and none of the placing or
// writing.
#pragma once

#include "arch/arch.h"
#include "formats/manifest/stored_payload.h"
#include "loader/payload/payload.h"

namespace sold {

// The --add-file and --add-fallback that a stored program was made with. Only those that had a
// source need be given again. An output that cannot be read has none; the verifier will say why.
Expected<std::vector<DataRequest>> DataAsStored(const Settings& settings);

// Gathers the files that a stored program should carry. It fails if any has changed since the
// merge.
Expected<Payload> GatherAsStored(const StoredPayload& stored, const Closure& closure,
                                 ArrayRef<DataRequest> data);

// `look_up` is the address that the merged program's runtime has for that function of the launcher.
Error CheckStandalone(const StoredPayload& stored, const Payload& payload, const Arch& arch,
                      uint64_t look_up, Notes& notes);

// nodes.cc. Adds the places of their contents to `accounted`.
Error CheckNodes(const StoredPayload& stored, const Payload& payload,
                 std::vector<Range>& accounted);

}  // namespace sold

// What every command does before and after its own work.
#pragma once

#include "driver/session.h"
#include "sold/sold.h"

namespace sold {

// A mistake in these would otherwise show only after all the work.
Error CheckFlags(const Options& options, Session& session);
Error RequireOutput(const Options& options);

// Adds the closure's files to the session's inputs, and tells what was made of each.
void RecordSelection(const Options& options, const Closure& closure, Session& session);

Error StopAtWarnings(const Options& options, const Session& session);
// Whatever else went wrong, an input that changed is the likely cause.
Error UnlessInputChanged(const Session& session, Error error);

}  // namespace sold

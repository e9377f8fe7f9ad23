// The verifier of bundles. It knows nothing of how one is planned: it loads each root of the input
// and of the output by the loader's rules, and compares the two.
#pragma once

#include "verify/merge/verify.h"

namespace sold {

// What is known of a bundle only right after it was written.
struct BundleIntent {
  std::map<std::string, std::pair<Settings, Intent>> merges;  // by path in the bundle
  Warnings warnings;                                          // what the user has been told
  std::map<std::string, std::string> licences;  // a wheel's new entries, with their texts
};

struct BundleToVerify {
  const Settings& settings;
  const Tree& input;
  const Tree& output;
  std::string name;            // of the output, for messages
  const Arch* arch;            // if the input says which; else null
  const Wheel* wheel;          // the output, if it is one
  const BundleIntent* intent;  // null for --check-only
  KnownFiles files = {};       // that need not be read again
};

Error VerifyBundle(const BundleToVerify& bundle, Workers& workers, Warnings& warnings,
                   Notes& notes);

}  // namespace sold

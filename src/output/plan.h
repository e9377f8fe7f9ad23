#pragma once

#include "relocate/linkage.h"

namespace sold {

// The results of the earlier phases, from which every table is made.
struct Plan {
  const Options& options;
  const Closure& closure;
  const Bindings& bindings;
  const Layout& layout;
  const Fixups& fixups;
  const Linkage& linkage;

  bool Starts(const Library& member) const {
    return !StartsWithAny(member.name, options.exclude_from_init);
  }
  bool Stops(const Library& member) const {
    return !StartsWithAny(member.name, options.exclude_from_fini);
  }

  // A program needs a soname for stand-ins to name it by.
  std::string Soname() const {
    if (!options.soname.empty()) return options.soname;
    const std::string_view own = closure.root().dynamic().soname;
    return own.empty() && !options.stub_dir.empty() && closure.is_program() ? closure[kRoot].name
                                                                            : std::string(own);
  }
};

}  // namespace sold

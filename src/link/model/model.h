// What kind of file the output is. This is decided once, from the root and the output.
//
//   root               entered by           relocated by   segments
//   a library          its one constructor  the loader     one for each of the members'
//   a glibc program    a new entry point    the runtime    packed into spans, if they are many
//   a musl program     its one constructor  the loader     one for each, and so only a few members
//
// A program's members have to be packed, since a kernel takes few program headers, and the loader
// cannot write to a span. The runtime has to do that before any code runs, and the only way in that
// early is an IFUNC relocation, which musl lacks.
#pragma once

#include "formats/gpu/architecture.h"
#include "loader/scope.h"
#include "settings/settings.h"

namespace sold {

enum class StartsFrom { kConstructor, kEntryPoint };  // how the runtime gets to start the members
enum class Relocator { kLoader, kRuntime };           // who writes to the members' data

struct Model {
  LoaderRules rules;
  StartsFrom entry = StartsFrom::kConstructor;
  Relocator relocator = Relocator::kLoader;
  // A library is loaded by a host, whose definitions come before its own, and which has the C
  // library already. A program is first in every scope, and nothing overrides it.
  bool has_host = true;
  // The kernel enters a standalone program at its launcher, which starts the loader. To that loader
  // it is then a program like any other.
  bool has_launcher = false;
  bool fixed_address = false;  // ET_EXEC
  size_t most_program_headers = 0;
  bool is_for_archive = false;  // it will be shipped compressed
  Bytes runtime;                // the image, with or without the wrappers

  std::string soname;
  std::string way_to_stand_ins;    // a run path entry; empty without --stub-dir
  std::optional<GpuDevices> gpus;  // with --gpu-arch

  bool is_program() const { return !has_host; }
  bool may_have_spans() const { return relocator == Relocator::kRuntime; }
  // Each cut takes a program header, and a program without spans has none to spare.
  bool may_cut_members() const { return has_host || may_have_spans(); }
};

Expected<Model> DecideModel(const Closure& closure, const OutputSettings& output);

}  // namespace sold

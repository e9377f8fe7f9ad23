#include "target/target.h"

#include <glog/logging.h>
#include <llvm/Object/ELF.h>

namespace sold {

uint32_t Target::Type(RelocKind kind) const {
  const auto* found = llvm::find_if(relocations, [&](Relocation own) { return own.kind == kind; });
  CHECK(found != relocations.end());
  return found->type;
}

std::string Target::TypeName(uint32_t type) const {
  const llvm::StringRef text = llvm::object::getELFRelocationTypeName(machine, type);
  return text == "Unknown" ? Cat("type ", type) : text.str();
}

const Target* FindTarget(uint16_t machine) {
  for (const Target* target : {&X86_64(), &AArch64()}) {
    if (target->machine == machine) return target;
  }
  return nullptr;
}

std::string KnownTargets() { return Cat(X86_64().name, " and ", AArch64().name); }

}  // namespace sold

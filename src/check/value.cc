#include "check/value.h"

#include <llvm/ADT/STLExtras.h>

namespace sold::check {

Value AddressValue(const Subject& subject, uint64_t address) {
  Value value;
  value.base = subject.merged->is_fixed() ? Value::kNumber : Value::kImage;
  value.offset = address;
  return value;
}

Value Side::Of(Found found) const {
  Value value;
  if (!IsInside(found)) {
    value.base = found ? Value::kKept : Value::kUndefined;
    value.identity = found ? uint64_t{found.library} << 32 | found.index : 0;
    return value;
  }
  const Sym& symbol = process_.Symbol(found);
  if (symbol.st_shndx == SHN_ABS) {
    value.offset = symbol.st_value;
  } else if (symbol.getType() == STT_TLS) {
    value.base = Value::kTls;
    value.offset = symbol.st_value + (merged_ ? 0 : subject_.claims[found.library]->tls_offset);
  } else if (symbol.getType() == STT_GNU_IFUNC && symbol.st_shndx != SHN_UNDEF) {
    value.base = Value::kResolver;
    value.identity = symbol.st_value + Bias(found.library);
  } else {
    value = AddressValue(subject_, symbol.st_value + Bias(found.library));
  }
  return value;
}

// A version that a member was to supply cannot be asked of anyone once it is merged.
Value Side::Undefined(LibraryId id, uint32_t index) const {
  const ElfFile& file = *process_.File(id);
  std::string text(process_.Name(id, index));
  for (const VersionNeed& need : file.dynamic().version_needs) {
    if (need.index == file.VersionIndex(index) &&
        KeptLibraryNamed(subject_, need.file) != nullptr) {
      text += Cat("@", process_.Version(id, index));
    }
  }
  Value value;
  value.base = Value::kUndefined;
  value.identity = SoldHashName(text.data(), text.size()) << 1 |
                   (file.dynamic().symbols[index].getBinding() == STB_WEAK ? 1 : 0);
  return value;
}

Value Side::Of(LibraryId id, const Rela& rela, bool in_plt) const {
  const Target& target = *subject_.closure.target;
  const RelocKind kind = target.Kind(rela.getType());
  const uint64_t addend = target.Addend(rela, kind);
  if (kind == RelocKind::kRelative) return AddressValue(subject_, addend + Bias(id));
  if (kind == RelocKind::kIndirect)
    return {Value::kResolver, RelocKind::kAbsolute, kWord, addend + Bias(id)};

  const DynamicTables& dynamic = process_.File(id)->dynamic();
  const Sym& reference = dynamic.symbols[rela.getSymbol()];
  const Found found = process_.Binding(id, rela, kind);
  const bool inside = IsInside(found);
  Value value = found ? Of(found) : Undefined(id, rela.getSymbol());
  if (inside && IsTls(kind)) {
    const uint64_t block = merged_ ? 0 : subject_.claims[found.library]->tls_offset;
    value = {Value::kTls, kind, kWord, 0, block + process_.Symbol(found).st_value};
  }
  value.offset += kind == RelocKind::kCopy ? 0 : addend;
  value.size = std::min(Width(kind), kWord);
  value.name = process_.Name(id, rela.getSymbol());
  value.overridable = found.by_lookup || !found;
  value.lazy = in_plt && kind == RelocKind::kCall && subject_.is_glibc() &&
               (dynamic.flags & DF_BIND_NOW) == 0 &&
               (reference.st_other & target.no_lazy_binding_mark) == 0;

  if (kind == RelocKind::kSize32 || kind == RelocKind::kSize64) {
    value.kind = inside ? RelocKind::kAbsolute : RelocKind::kSize64;
    if (inside)
      std::tie(value.base, value.identity, value.offset) =
          std::tuple(Value::kNumber, 0, process_.Symbol(found).st_size + addend);
  } else if (kind == RelocKind::kPcRelative32) {
    value.offset -= rela.r_offset + Bias(id);
    if (value.base == AddressValue(subject_, 0).base) {
      value.base = Value::kNumber;
    } else {
      value.kind = kind;
    }
  } else if (kind == RelocKind::kCopy) {
    value.kind = kind;
    value.size = std::min<uint64_t>(
        found ? std::min(reference.st_size, process_.Symbol(found).st_size) : reference.st_size,
        UINT32_MAX);
  } else if (IsTls(kind)) {
    value.kind = kind;
    if (kind == RelocKind::kTlsModule) value.offset = 0;
  }
  return value;
}

std::string Describe(const Subject& subject, const Value& value) {
  std::string text;
  const std::string plus = value.offset == 0 ? "" : " + " + Hex(value.offset);
  switch (value.base) {
    case Value::kNumber:
      text = "the number " + Hex(value.offset);
      break;
    case Value::kImage:
      text = "the address " + subject.Describe(value.offset);
      break;
    case Value::kResolver:
      text = Cat("the choice of the resolver at ", subject.Describe(value.identity), plus);
      break;
    case Value::kTls:
      text = "the merged TLS block" + plus;
      break;
    case Value::kKept: {
      const Library& library = subject.closure[value.identity >> 32];
      const auto index = static_cast<uint32_t>(value.identity);
      text = Cat(DescribeSymbol(library.file->SymbolName(index), library.file->VersionName(index)),
                 " in ", library.name, plus);
      break;
    }
    case Value::kUndefined:
      text = "nothing (undefined)" + plus;
      break;
  }
  const Target& target = *subject.closure.target;
  if (value.kind != RelocKind::kAbsolute)
    text += ", as " + target.TypeName(target.Type(value.kind));
  if (value.size != kWord) text += Cat(", ", value.size, " bytes");
  if (!value.name.empty())
    text += Cat(", through ", Demangle(value.name), value.lazy ? " (lazily)" : "");
  return text;
}

}  // namespace sold::check

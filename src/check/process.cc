#include "check/process.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <numeric>

#include "base/path.h"
#include "elf/dynamic.h"

namespace sold::check {
namespace {

constexpr uint32_t kOutOfScope = UINT32_MAX;
constexpr size_t kNoPlugin = SIZE_MAX;
using Graph = std::vector<std::vector<LibraryId>>;

std::vector<LibraryId> SearchList(const Graph& needs, LibraryId top) {
  std::vector<bool> listed(needs.size());
  std::vector<LibraryId> list = {top};
  listed[top] = true;
  for (size_t next = 0; next < list.size();) {
    for (const LibraryId need : needs[list[next++]]) {
      if (!listed[need]) list.push_back(need);
      listed[need] = true;
    }
  }
  return list;
}

// Appends the libraries under `top` that are not `done`, each after its needs.
void Descend(const Graph& needs, LibraryId top, std::vector<bool>& done,
             std::vector<LibraryId>& order) {
  std::vector<std::pair<LibraryId, size_t>> path;
  const auto enter = [&](LibraryId id) {
    if (!done[id]) path.emplace_back(id, 0);
    done[id] = true;
  };
  for (enter(top); !path.empty();) {
    const auto [id, next] = path.back();
    if (next < needs[id].size()) {
      ++path.back().second;
      enter(needs[id][next]);
    } else {
      order.push_back(id);
      path.pop_back();
    }
  }
}

template <typename Visit>
void WalkHashChain(const ElfFile& file, std::string_view name, uint32_t hash, Visit visit) {
  const DynamicTables& dynamic = file.dynamic();
  const auto offer = [&](uint32_t index) {
    const std::string_view rest = TextOf(dynamic.strings).substr(dynamic.symbols[index].st_name);
    if (rest.size() > name.size() && rest[name.size()] == '\0' && StartsWith(rest, name))
      visit(index);
  };
  if (const std::optional<GnuHashTable>& table = dynamic.gnu_hash) {
    const uint64_t word = table->bloom[hash / 64 & (table->bloom.size() - 1)];
    if ((word >> hash % 64 & word >> (hash >> table->header.bloom_shift) % 64 & 1) == 0) return;
    uint32_t index = table->buckets[hash % table->buckets.size()];
    for (uint32_t link = 0; index != 0 && (link & 1) == 0; ++index) {
      link = table->chains[index - table->header.first_symbol];
      if ((link | 1) == (hash | 1)) offer(index);
    }
  } else if (const std::optional<SysvHashTable>& old = dynamic.sysv_hash) {
    for (uint32_t index = old->buckets[SysvHash(name) % old->buckets.size()]; index != 0;
         index = old->chains[index]) {
      offer(index);
    }
  }
}

}  // namespace

Request::Request(std::string_view name, std::string_view version, Lookup lookup)
    : name(name), version(version), lookup(lookup), hash(GnuHash(name)) {}

Lookup LookupFor(RelocKind kind) {
  if (kind == RelocKind::kCall || IsTls(kind)) return Lookup::kCall;
  return kind == RelocKind::kCopy ? Lookup::kCopy : Lookup::kAddress;
}

bool IsDefinition(const Sym& symbol) {
  const uint8_t type = symbol.getType();
  const uint8_t binding = symbol.getBinding();
  if (type == STT_TLS ? symbol.st_shndx == SHN_UNDEF
                      : symbol.st_value == 0 && symbol.st_shndx != SHN_ABS)
    return false;
  if (Visibility(symbol) == STV_HIDDEN || Visibility(symbol) == STV_INTERNAL) return false;
  return (binding == STB_GLOBAL || binding == STB_WEAK || binding == STB_GNU_UNIQUE) &&
         (type <= STT_FUNC || type == STT_COMMON || type == STT_TLS || type == STT_GNU_IFUNC);
}

const Library* KeptLibraryNamed(const Subject& subject, std::string_view name) {
  const Library* library = subject.closure.Named(name);
  if (library != nullptr) return library->is_member() ? nullptr : library;
  for (const Library& other : subject.closure.libraries) {
    if (!other.is_member() && FileName(other.requests.front()) == FileName(name)) return &other;
  }
  return nullptr;
}

Expected<std::unique_ptr<Process>> Process::Unmerged(const Subject& subject, Workers& workers) {
  auto process = std::make_unique<Process>(subject);
  process->renamed_ = !subject.closure.renames.all().empty();
  Graph needs;
  for (const Library& library : subject.closure.libraries) {
    process->files_.push_back(library.file.get());
    needs.push_back(library.needs);
  }
  RETURN_IF_ERROR(process->Load(std::move(needs), subject.closure.plugins, workers));
  return process;
}

Expected<std::unique_ptr<Process>> Process::Merged(const Subject& subject, Workers& workers) {
  auto process = std::make_unique<Process>(subject);
  Graph needs;
  for (const Library& library : subject.closure.libraries) {
    process->files_.push_back(library.is_member() ? nullptr : library.file.get());
    needs.push_back(library.is_member() ? std::vector<LibraryId>() : library.needs);
  }
  process->files_[kRoot] = subject.merged.get();
  for (const std::string_view name : subject.merged->dynamic().needed) {
    const Library* library = KeptLibraryNamed(subject, name);
    if (library == nullptr) return Fail("it needs ", name, ", which is not a kept library");
    needs[kRoot].push_back(library->id);
  }
  RETURN_IF_ERROR(process->Load(std::move(needs), {}, workers));
  return process;
}

Error Process::Load(Graph needs, ArrayRef<LibraryId> plugins, Workers& workers) {
  const Closure& closure = subject_.closure;
  if (closure.is_program()) {
    for (std::vector<LibraryId>& own : needs)
      llvm::erase_if(own, [](LibraryId id) { return id == kRoot; });
  }
  std::vector<bool> started(files_.size());
  const auto open = [&](LibraryId top) {
    std::vector<LibraryId> list = SearchList(needs, top);
    const auto first = static_cast<ptrdiff_t>(start_order_.size());
    for (size_t i = 0; i < list.size(); ++i) {
      Descend(needs, list[subject_.is_glibc() ? list.size() - 1 - i : i], started, start_order_);
    }
    std::stable_partition(start_order_.begin() + first, start_order_.end(),
                          [&](LibraryId id) { return id != top; });
    return list;
  };

  // A library's host has loaded libc already.
  global_ = open(kRoot);
  std::stable_partition(global_.begin() + 1, global_.end(), [&](LibraryId id) {
    return !closure.is_program() && closure[id].is_libc();
  });
  global_rank_.assign(files_.size(), kOutOfScope);
  for (uint32_t rank = 0; rank < global_.size(); ++rank) global_rank_[global_[rank]] = rank;
  plugin_of_.assign(files_.size(), kNoPlugin);
  for (const LibraryId plugin : plugins) {
    Ranks& ranks = plugin_ranks_.emplace_back(global_rank_);
    uint32_t rank = global_.size();
    for (const LibraryId id : open(plugin)) {
      if (ranks[id] != kOutOfScope) continue;
      ranks[id] = rank++;
      plugin_of_[id] = std::min(plugin_of_[id], plugin_ranks_.size() - 1);
    }
  }

  IndexHashes();
  bindings_.resize(files_.size());
  std::vector<std::vector<Found*>> uniques(start_order_.size());
  RETURN_IF_ERROR(workers.ForEach(start_order_.size(), [&](size_t i) {
    if (files_[start_order_[i]] != nullptr) uniques[i] = BindAll(start_order_[i]);
    return Ok();
  }));
  // The first lookup of a unique symbol's name settles it for all later ones.
  for (const std::vector<Found*>& own : uniques) {
    for (Found* found : own) {
      found->by_lookup = true;
      *found = unique_.try_emplace(Name(found->library, found->index), *found).first->second;
    }
  }
  return Ok();
}

// Trying each file's Bloom filter in turn, as the loader does, takes time for files × symbols.
// This sorts all the files' hash chains into one table, which says whose are worth walking.
void Process::IndexHashes() {
  const auto for_each_hash = [&](const auto& visit) {
    for (const LibraryId id : start_order_) {
      if (files_[id] == nullptr) continue;
      const DynamicTables& dynamic = files_[id]->dynamic();
      const bool stored = dynamic.gnu_hash && !(renamed_ && subject_.closure[id].is_member());
      for (uint32_t i = dynamic.hashed.begin; i < dynamic.hashed.end; ++i) {
        visit(
            (stored ? dynamic.gnu_hash->chains[i - dynamic.hashed.begin] : GnuHash(Name(id, i))) >>
                1,
            id);
      }
    }
  };
  size_t count = 0;
  for (const LibraryId id : start_order_)
    count += files_[id] != nullptr ? files_[id]->dynamic().hashed.size() : 0;
  const size_t mask = llvm::NextPowerOf2(count / 2) - 1;
  first_entry_.assign(mask + 3, 0);
  for_each_hash([&](uint32_t hash, LibraryId) { ++first_entry_[(hash & mask) + 2]; });
  std::partial_sum(first_entry_.begin(), first_entry_.end(), first_entry_.begin());
  entries_.resize(count);
  for_each_hash([&](uint32_t hash, LibraryId id) {
    entries_[first_entry_[(hash & mask) + 1]++] = {hash, id};
  });
}

std::string_view Process::Name(LibraryId id, uint32_t index) const {
  return renamed_ ? subject_.closure.SymbolName(subject_.closure[id], index)
                  : files_[id]->SymbolName(index);
}

llvm::SmallVector<LibraryId, 4> Process::Candidates(const Request& request) const {
  llvm::SmallVector<LibraryId, 4> libraries;
  const size_t bucket = request.hash >> 1 & (first_entry_.size() - 3);
  for (uint32_t i = first_entry_[bucket]; i < first_entry_[bucket + 1]; ++i) {
    if (entries_[i].hash == request.hash >> 1) libraries.push_back(entries_[i].library);
  }
  return libraries;
}

template <typename Visit>
void Process::ForEachNamed(LibraryId id, const Request& request, Visit visit) const {
  const Renames& renames = subject_.closure.renames;
  const bool renamed = renamed_ && subject_.closure[id].is_member();
  if (!renamed || renames.From(request.name) == nullptr)
    WalkHashChain(*files_[id], request.name, request.hash, visit);
  if (const Rename* rename = renamed ? renames.To(request.name) : nullptr) {
    WalkHashChain(*files_[id], rename->from, GnuHash(rename->from), visit);
  }
}

bool Process::Defines(LibraryId id, const Request& request) const {
  bool defines = false;
  ForEachNamed(id, request, [&](uint32_t index) { defines |= IsDefinition(Symbol({id, index})); });
  return defines;
}

Found Process::SearchFile(LibraryId id, const Request& request) const {
  const ElfFile& file = *files_[id];
  Found exact;
  Found fallback;
  int fallbacks = 0;
  ForEachNamed(id, request, [&](uint32_t index) {
    const Sym& symbol = file.dynamic().symbols[index];
    if (exact || !IsDefinition(symbol) ||
        (request.lookup == Lookup::kCall && symbol.st_shndx == SHN_UNDEF))
      return;
    const bool hidden = file.IsHiddenVersion(index);
    bool matches = !hidden;  // all that musl asks
    if (subject_.is_glibc() && !request.version.empty()) {
      matches = file.VersionName(index) == request.version ||
                (file.VersionName(index).empty() && !hidden);
    } else if (subject_.is_glibc()) {
      matches = file.VersionIndex(index) < (request.lookup == Lookup::kDlsym ? 2 : 3);
      if (!matches && !hidden && fallbacks++ == 0) fallback = {id, index, true};
    }
    if (matches) exact = {id, index, true};
  });
  return exact || fallbacks != 1 ? exact : fallback;
}

Found Process::Search(const Request& request, const Ranks& ranks) const {
  llvm::SmallVector<LibraryId, 4> candidates = Candidates(request);
  if (candidates.size() > 1)
    llvm::sort(candidates, [&](LibraryId a, LibraryId b) { return ranks[a] < ranks[b]; });
  for (const LibraryId id : candidates) {
    if (ranks[id] == kOutOfScope || (request.lookup == Lookup::kCopy && id == kRoot)) continue;
    if (const Found found = SearchFile(id, request)) return found;
  }
  return {};
}

Found Process::Bind(LibraryId id, uint32_t index, Lookup lookup) const {
  const Found self = {id, index, false};
  const Sym& symbol = Symbol(self);
  const uint8_t visibility = subject_.is_glibc() ? Visibility(symbol) : uint8_t{STV_DEFAULT};
  if (index == 0 || symbol.getBinding() == STB_LOCAL || visibility == STV_HIDDEN ||
      visibility == STV_INTERNAL)
    return self;

  Request request(Name(id, index), Version(id, index), lookup);
  Found found;
  if (subject_.is_glibc() && (files_[id]->dynamic().flags & DF_SYMBOLIC) != 0 &&
      lookup != Lookup::kCopy) {
    found = SearchFile(id, request);
    found.by_lookup = false;
  }
  if (!found)
    found =
        Search(request, plugin_of_[id] == kNoPlugin ? global_rank_ : plugin_ranks_[plugin_of_[id]]);
  if (!found || visibility != STV_PROTECTED || symbol.st_shndx == SHN_UNDEF ||
      lookup == Lookup::kCopy)
    return found;
  request.lookup = Lookup::kCall;
  return found.library != id && Search(request).SameAs(self) ? found : self;
}

// Returns the bindings that ended at unique symbols.
std::vector<Found*> Process::BindAll(LibraryId id) {
  const DynamicTables& dynamic = files_[id]->dynamic();
  std::vector<Found*> uniques;
  std::vector<uint8_t> done(dynamic.symbols.size());
  bindings_[id].resize(dynamic.symbols.size());
  for (const ArrayRef<Rela> table : {dynamic.rela, dynamic.plt_rela}) {
    for (const Rela& rela : table) {
      const RelocKind kind = subject_.closure.target->Kind(rela.getType());
      const Lookup lookup = LookupFor(kind);
      const unsigned bit = 1U << static_cast<unsigned>(lookup);
      if (kind <= RelocKind::kIndirect || (done[rela.getSymbol()] & bit) != 0) continue;
      done[rela.getSymbol()] |= bit;
      Found& found = bindings_[id][rela.getSymbol()][static_cast<size_t>(lookup)];
      found = Bind(id, rela.getSymbol(), lookup);
      if (found && subject_.is_glibc() && lookup != Lookup::kCopy &&
          Symbol(found).getBinding() == STB_GNU_UNIQUE &&
          Visibility(dynamic.symbols[rela.getSymbol()]) == STV_DEFAULT) {
        uniques.push_back(&found);
      }
    }
  }
  return uniques;
}

}  // namespace sold::check

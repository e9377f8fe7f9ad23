#include "wheel/archive.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringSet.h>
#include <sys/stat.h>

// Before libzip 1.10, zip_source_zip is the only way to copy an entry without inflating it.
#define ZIP_DEPRECATED(reason)
#include <zip.h>

#include "base/mapped_file.h"
#include "base/path.h"

namespace sold {
namespace {

using Zip = std::unique_ptr<zip, ArchiveCloser>;

constexpr uint64_t kMostEntries = 1'000'000;
// An archive may expand to this much, plus so many times its own size.
constexpr uint64_t kFreeExpansion = uint64_t{1} << 30;
constexpr uint64_t kMostExpansion = 100;

constexpr unsigned kModeShift = 16;  // within an entry's external attributes
constexpr uint16_t kFirstOfJanuary1980 = 0x21;
constexpr uint32_t kUsualLevel = 6;  // libzip's own choice takes four times as long, to save 0.3%

Expected<Zip> OpenZip(const std::string& path, int flags) {
  int code = 0;
  Zip archive(zip_open(path.c_str(), flags, &code));
  if (archive) return archive;
  zip_error_t error;
  zip_error_init_with_code(&error, code);
  const auto finish = llvm::make_scope_exit([&] { zip_error_fini(&error); });
  return Fail("cannot open as a zip archive: ", zip_error_strerror(&error));
}

Error CloseZip(Zip archive) {
  if (zip_close(archive.get()) != 0) return Fail("cannot write: ", zip_strerror(archive.get()));
  std::ignore = archive.release();
  return Ok();
}

Expected<std::string> PlainName(const std::string& name) {
  std::vector<std::string> parts = Split(name, "/");
  if (StartsWith(name, "/") || llvm::is_contained(parts, ".."))
    return Fail("the entry ", name, " leads outside the archive's tree");
  llvm::erase_if(parts, [](const std::string& part) { return part.empty() || part == "."; });
  if (parts.empty() && !EndsWith(name, "/")) return Fail("the entry '", name, "' names no file");
  return Join(parts, "/");
}

// As pip does, this takes a symbolic link for a file.
Expected<ArchiveEntry> DescribeEntry(zip* archive, uint64_t index) {
  zip_stat_t status;
  uint32_t attributes = 0;
  if (zip_stat_index(archive, index, ZIP_FL_ENC_STRICT, &status) != 0 ||
      zip_file_get_external_attributes(archive, index, 0, nullptr, &attributes) != 0)
    return Fail("entry ", index + 1, " is damaged: ", zip_strerror(archive));
  ASSIGN_OR_RETURN(std::string name, PlainName(status.name));
  const unsigned mode = attributes >> kModeShift;
  return ArchiveEntry{std::move(name), index, status.size, EndsWith(status.name, "/"),
                      S_ISREG(mode) && (mode & 0111) != 0};
}

// It takes `source` over. If the entry is from another archive, it stays compressed as it is.
Expected<uint64_t> AddEntry(zip* archive, const std::string& name, zip_source_t* source) {
  const int64_t index =
      source != nullptr ? zip_file_add(archive, name.c_str(), source, ZIP_FL_ENC_UTF_8) : -1;
  if (index >= 0) return index;
  zip_source_free(source);
  return Fail("cannot add ", name, ": ", zip_strerror(archive));
}

// libzip compresses on one thread, so each new entry gets an archive of its own first.
Error CompressAlone(const std::string& file, const std::string& path) {
  ASSIGN_OR_RETURN(Zip archive, OpenZip(path, ZIP_CREATE | ZIP_EXCL));
  ASSIGN_OR_RETURN(
      const uint64_t index,
      AddEntry(archive.get(), "only", zip_source_file(archive.get(), file.c_str(), 0, 0)));
  zip_set_file_compression(archive.get(), index, ZIP_CM_DEFLATE, kUsualLevel);
  return CloseZip(std::move(archive));
}

void SetModeAndTime(zip* archive, uint64_t index, const Archive& source, const NewEntry& entry) {
  uint8_t system = ZIP_OPSYS_UNIX;
  uint32_t attributes = uint32_t{S_IFREG | 0644} << kModeShift;
  if (entry.earlier != nullptr)
    zip_file_get_external_attributes(source.handle(), entry.earlier->index, 0, &system,
                                     &attributes);
  zip_file_set_external_attributes(archive, index, 0, system, attributes);
  zip_file_set_dostime(archive, index, 0, kFirstOfJanuary1980, 0);
}

}  // namespace

void ArchiveCloser::operator()(zip* archive) const { zip_discard(archive); }

Expected<Archive> Archive::Open(const std::string& path) {
  Archive archive;
  ASSIGN_OR_RETURN(archive.zip_, OpenZip(path, ZIP_RDONLY));
  const uint64_t count = zip_get_num_entries(archive.handle(), 0);
  if (count > kMostEntries)
    return Fail("it has ", count, " entries, and the limit is ", kMostEntries);
  const uint64_t limit = kFreeExpansion + kMostExpansion * StampOf(path).value_or(FileStamp()).size;
  uint64_t total = 0;
  llvm::StringSet<> names;
  for (uint64_t index = 0; index < count; ++index) {
    ASSIGN_OR_RETURN(ArchiveEntry entry, DescribeEntry(archive.handle(), index));
    if (entry.name.empty()) continue;
    if (!names.insert(entry.name).second)
      return Fail("the entry ", entry.name, " is a duplicate: it is there twice");
    if (entry.size > limit - total) {
      return Fail("the entry ", entry.name, " would expand it past the limit",
                  Detail("its size", HumanSize(entry.size)),
                  Detail("limit", HumanSize(limit), " in all, which is ", HumanSize(kFreeExpansion),
                         " plus ", kMostExpansion, " times the archive"));
    }
    total += entry.size;
    archive.entries_.push_back(std::move(entry));
  }
  return archive;
}

Error Archive::Read(const ArchiveEntry& entry, llvm::function_ref<Error(Bytes)> take) const {
  constexpr uint64_t kLargestPiece = 1 << 18;
  const auto damaged = [&](std::string_view cause) {
    return Fail("the entry ", entry.name, " cannot be read: ", cause);
  };
  zip_file_t* file = zip_fopen_index(handle(), entry.index, 0);
  if (file == nullptr) return damaged(zip_strerror(handle()));
  const auto closer = llvm::make_scope_exit([&] { zip_fclose(file); });
  Buffer piece(std::min(kLargestPiece, entry.size + 1));
  for (uint64_t done = 0;;) {
    const int64_t size = zip_fread(file, piece.data(), piece.size());
    if (size < 0) return damaged(zip_file_strerror(file));
    done += size;
    if (done > entry.size || (size == 0 && done < entry.size))
      return damaged("its size is not the stated one");
    if (size == 0) return Ok();
    RETURN_IF_ERROR(take(Bytes(piece).take_front(size)));
  }
}

Error WriteArchive(const std::string& path, const Archive& source, ArrayRef<NewEntry> entries,
                   const std::string& scratch, Workers& workers) {
  const auto alone = [&](size_t i) { return JoinPath(scratch, Cat(i, ".zip")); };
  std::vector<std::pair<uint64_t, size_t>> by_size;
  for (size_t i = 0; i < entries.size(); ++i) {
    if (const std::optional<FileStamp> stamp = StampOf(entries[i].contents_at))
      by_size.emplace_back(stamp->size, i);
  }
  llvm::sort(by_size, std::greater<>());
  RETURN_IF_ERROR(workers.ForEach(by_size.size(), [&](size_t turn) {
    const size_t i = by_size[turn].second;
    return CompressAlone(entries[i].contents_at, alone(i));
  }));

  std::vector<Zip> compressed;
  ASSIGN_OR_RETURN(Zip archive, OpenZip(path, ZIP_CREATE | ZIP_EXCL));
  for (size_t i = 0; i < entries.size(); ++i) {
    const NewEntry& entry = entries[i];
    const bool is_new = !entry.contents_at.empty();
    if (is_new) RETURN_IF_ERROR(OpenZip(alone(i), ZIP_RDONLY).moveInto(compressed.emplace_back()));
    zip_source_t* contents =
        zip_source_zip(archive.get(), is_new ? compressed.back().get() : source.handle(),
                       is_new ? 0 : entry.earlier->index, 0, 0, 0);
    const bool is_folder = entry.earlier != nullptr && entry.earlier->is_folder;
    ASSIGN_OR_RETURN(const uint64_t index,
                     AddEntry(archive.get(), entry.name + (is_folder ? "/" : ""), contents));
    SetModeAndTime(archive.get(), index, source, entry);
  }
  return CloseZip(std::move(archive));
}

}  // namespace sold

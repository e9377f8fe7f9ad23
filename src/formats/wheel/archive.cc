#include "formats/wheel/archive.h"

#include <libdeflate.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <sys/stat.h>

#include <atomic>

// Before libzip 1.10, zip_source_zip is the only way to copy an entry without inflating it.
#define ZIP_DEPRECATED(reason)
#include <zip.h>

#include "base/compression.h"
#include "base/mapped_file.h"
#include "base/output_file.h"
#include "base/path.h"

namespace sold {
namespace {

constexpr uint64_t kMostEntries = 1'000'000;
// An archive may expand to this much, plus so many times its own size.
constexpr uint64_t kFreeExpansion = uint64_t{1} << 30;
constexpr uint64_t kMostExpansion = 100;

// From level 10 on, libdeflate searches for the cheapest parse, which saves 4% of code. The highest
// saves 0.1% more in twice the time, which only a small archive does not notice.
int LevelFor(ArrayRef<NewEntry> entries) {
  constexpr uint64_t kSmall = 16 << 20;
  uint64_t size = 0;
  for (const NewEntry& entry : entries)
    size += StampOf(entry.contents_at).value_or(FileStamp()).size;
  return size <= kSmall ? 12 : 10;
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
  // A name that is not marked as UTF-8 is in CP437. libzip takes that code's control characters for
  // pictures, and Python does not.
  const char* stored = zip_get_name(archive, index, ZIP_FL_ENC_RAW);
  const std::string full_name = llvm::isASCII(stored) ? stored : status.name;
  ASSIGN_OR_RETURN(std::string name, PlainName(full_name));
  const unsigned mode = attributes >> kModeShift;
  return ArchiveEntry{std::move(name),
                      full_name,
                      index,
                      status.size,
                      status.comp_size,
                      EndsWith(status.name, "/"),
                      S_ISREG(mode) && (mode & 0111) != 0};
}

// One scratch file for all that has been compressed. Threads append to it in any order.
struct Spool {
  std::unique_ptr<OutputFile> file;
  std::atomic<uint64_t> size = 0;
};

// libzip would compress on one thread, and that would be most of a run. So it is given the result.
class DeflatedFile {
 public:
  Error Make(const std::string& path, int level, Spool& spool, Workers& workers) {
    ASSIGN_OR_RETURN(const std::unique_ptr<MappedFile> file, MappedFile::Open(path));
    size_ = file->bytes().size();
    checksum_ = libdeflate_crc32(0, file->bytes().data(), size_);
    spool_ = &spool;
    return Deflate(file->bytes(), level, workers, [&](Bytes piece) {
      const uint64_t offset = spool.size.fetch_add(piece.size());
      pieces_.push_back(Range::Sized(offset, piece.size()));
      compressed_size_ += piece.size();
      return spool.file->Write(offset, piece);
    });
  }

  uint64_t compressed_size() const { return compressed_size_; }

  zip_source_t* AsSource(zip* archive) {
    const auto serve = [](void* self, void* data, zip_uint64_t size, zip_source_cmd_t command) {
      return static_cast<DeflatedFile*>(self)->Serve(command, data, size);
    };
    return zip_source_function(archive, serve, this);
  }

 private:
  zip_int64_t Serve(zip_source_cmd_t command, void* data, uint64_t size) {
    switch (command) {
      case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_READABLE;
      case ZIP_SOURCE_STAT:
        Describe(*static_cast<zip_stat_t*>(data));
        return sizeof(zip_stat_t);
      case ZIP_SOURCE_OPEN:
        unread_.assign(pieces_.rbegin(), pieces_.rend());
        return 0;
      case ZIP_SOURCE_READ:
        return Read({static_cast<uint8_t*>(data), size});
      default:
        return 0;
    }
  }

  zip_int64_t Read(MutableBytes out) {
    if (unread_.empty()) return 0;
    out = out.take_front(unread_.back().size());
    if (llvm::errorToBool(spool_->file->Read(unread_.back().begin, out))) return -1;
    unread_.back().begin += out.size();
    if (unread_.back().empty()) unread_.pop_back();
    return static_cast<zip_int64_t>(out.size());
  }

  void Describe(zip_stat_t& status) const {
    zip_stat_init(&status);
    status.valid = ZIP_STAT_SIZE | ZIP_STAT_COMP_SIZE | ZIP_STAT_COMP_METHOD | ZIP_STAT_CRC;
    status.size = size_;
    status.comp_size = compressed_size_;
    status.comp_method = ZIP_CM_DEFLATE;
    status.crc = checksum_;
  }

  uint64_t size_ = 0;
  uint32_t checksum_ = 0;
  uint64_t compressed_size_ = 0;
  const Spool* spool_ = nullptr;
  std::vector<Range> pieces_;  // in the spool
  std::vector<Range> unread_;  // the next one is last
};

// A zip file has no time zone, and only the even seconds of the years from 1980 to 2107. libzip's
// own function would go by the local zone.
void SetTime(zip* archive, uint64_t index, int64_t seconds) {
  constexpr int64_t kFirst = 315532800;
  constexpr int64_t kLast = 4354819198;
  const time_t time = std::clamp(seconds, kFirst, kLast);
  tm parts{};
  gmtime_r(&time, &parts);
  zip_file_set_dostime(archive, index, parts.tm_hour << 11 | parts.tm_min << 5 | parts.tm_sec / 2,
                       (parts.tm_year - 80) << 9 | (parts.tm_mon + 1) << 5 | parts.tm_mday, 0);
}

// It takes `contents` over.
Error AddEntry(zip* archive, const Archive& source, const NewEntry& entry, int64_t time,
               zip_source_t* contents) {
  const std::string& name = entry.earlier != nullptr ? entry.earlier->full_name : entry.name;
  const int64_t index =
      contents != nullptr ? zip_file_add(archive, name.c_str(), contents,
                                         llvm::isASCII(name) ? ZIP_FL_ENC_GUESS : ZIP_FL_ENC_UTF_8)
                          : -1;
  if (index < 0) {
    zip_source_free(contents);
    return Fail("cannot add ", name, ": ", zip_strerror(archive));
  }
  uint8_t system = ZIP_OPSYS_UNIX;
  uint32_t attributes = uint32_t{S_IFREG | 0644} << kModeShift;
  if (entry.earlier != nullptr)
    zip_file_get_external_attributes(source.handle(), entry.earlier->index, 0, &system,
                                     &attributes);
  zip_file_set_external_attributes(archive, index, 0, system, attributes);
  SetTime(archive, index, time);
  return Ok();
}

}  // namespace

void ArchiveCloser::operator()(zip* archive) const { zip_discard(archive); }

Expected<Zip> OpenZip(const std::string& path, int flags) {
  int code = 0;
  Zip archive(zip_open(path.c_str(), flags, &code));
  if (archive) return archive;
  zip_error_t error;
  zip_error_init_with_code(&error, code);
  const auto finish = llvm::make_scope_exit([&] { zip_error_fini(&error); });
  return Fail("cannot open as a zip archive: ", zip_error_strerror(&error));
}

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
                   int64_t time, const std::string& scratch, Workers& workers) {
  const int level = LevelFor(entries);
  Spool spool;
  ASSIGN_OR_RETURN(spool.file, OutputFile::Create(JoinPath(scratch, "spool"), 0600));
  std::vector<DeflatedFile> deflated(entries.size());
  RETURN_IF_ERROR(workers.ForEach(entries.size(), [&](size_t i) {
    const std::string& file = entries[i].contents_at;
    const bool is_empty = entries[i].is_unchanged && entries[i].earlier->size == 0;
    return file.empty() || is_empty ? Ok() : deflated[i].Make(file, level, spool, workers);
  }));

  ASSIGN_OR_RETURN(Zip archive, OpenZip(path, ZIP_CREATE | ZIP_EXCL));
  for (size_t i = 0; i < entries.size(); ++i) {
    const NewEntry& entry = entries[i];
    const bool takes_earlier =
        deflated[i].compressed_size() == 0 ||
        (entry.is_unchanged && entry.earlier->compressed_size <= deflated[i].compressed_size());
    RETURN_IF_ERROR(AddEntry(archive.get(), source, entry, time,
                             takes_earlier ? zip_source_zip(archive.get(), source.handle(),
                                                            entry.earlier->index, 0, 0, 0)
                                           : deflated[i].AsSource(archive.get())));
  }
  if (zip_close(archive.get()) != 0) return Fail("cannot write: ", zip_strerror(archive.get()));
  std::ignore = archive.release();
  return Ok();
}

}  // namespace sold

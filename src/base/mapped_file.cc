#include "base/mapped_file.h"

#include <fcntl.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/xxhash.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace sold {
namespace {

// Without O_NONBLOCK, opening a FIFO would wait for a writer.
constexpr int kOpenFlags = O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY;

FileStamp StampFrom(const struct stat& status) {
  return {{status.st_dev, status.st_ino},
          static_cast<uint64_t>(status.st_size),
          {status.st_mtim.tv_sec, status.st_mtim.tv_nsec}};
}

}  // namespace

std::optional<Inode> InodeOf(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return Inode{status.st_dev, status.st_ino};
}

std::optional<FileStamp> StampOf(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return StampFrom(status);
}

Expected<std::unique_ptr<MappedFile>> MappedFile::Open(const std::string& path) {
  const int fd = open(path.c_str(), kOpenFlags);
  if (fd < 0) return Fail("cannot open: ", LastSystemError());
  const auto closer = llvm::make_scope_exit([&] { close(fd); });
  struct stat status {};
  if (fstat(fd, &status) != 0) return Fail("cannot read: ", LastSystemError());
  if (S_ISDIR(status.st_mode)) return Fail("is a directory (a folder), not a file");
  if (S_ISFIFO(status.st_mode)) return Fail("is a FIFO (a named pipe), not a regular file");
  if (!S_ISREG(status.st_mode)) return Fail("is a device or a socket, not a regular file");

  auto file = std::make_unique<MappedFile>(Bytes());
  file->path_ = path;
  file->stamp_ = StampFrom(status);
  file->mode_ = status.st_mode & 07777;
  if (status.st_size == 0) return file;
  void* start = mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
  if (start == MAP_FAILED) return Fail("cannot map: ", LastSystemError());
  file->bytes_ = Bytes(static_cast<const uint8_t*>(start), status.st_size);
  file->mapped_ = true;
  return file;
}

Expected<std::unique_ptr<MappedFile>> MappedFile::OpenOneOfMany(const std::string& path) {
  constexpr size_t kSmall = 128 << 10;
  ASSIGN_OR_RETURN(std::unique_ptr<MappedFile> file, Open(path));
  if (!file->mapped_ || file->bytes_.size() > kSmall) return file;
  file->copy_ = file->bytes_.vec();
  munmap(const_cast<uint8_t*>(file->bytes_.data()), file->bytes_.size());
  file->bytes_ = file->copy_;
  file->mapped_ = false;
  return file;
}

MappedFile::~MappedFile() {
  if (mapped_) munmap(const_cast<uint8_t*>(bytes_.data()), bytes_.size());
}

uint64_t MappedFile::Digest() const {
  std::call_once(digested_, [&] { digest_ = llvm::xxHash64(bytes_); });
  return digest_;
}

std::vector<Range> MappedFile::StoredParts() const {
  // A small file has no hole that is worth a system call.
  constexpr uint64_t kSmallestSparseFile = 64 << 10;
  const Range whole = {0, bytes_.size()};
  const int fd = whole.size() >= kSmallestSparseFile ? Reopen() : -1;
  if (fd < 0) return {whole};
  const auto closer = llvm::make_scope_exit([&] { close(fd); });
  std::vector<Range> parts;
  for (off_t at = 0; at < static_cast<off_t>(whole.end);) {
    const off_t begin = lseek(fd, at, SEEK_DATA);
    if (begin < 0 && errno == ENXIO) break;  // the rest is a hole
    at = begin >= 0 ? lseek(fd, begin, SEEK_HOLE) : -1;
    if (at < 0) return {whole};
    const Range part = Range{static_cast<uint64_t>(begin), static_cast<uint64_t>(at)}.Within(whole);
    if (!part.empty()) parts.push_back(part);
  }
  return parts;
}

Error MappedFile::Overlay(uint64_t offset, Bytes bytes) {
  RETURN_IF_ERROR(TableIn<uint8_t>(bytes_, offset, bytes.size(), "a header").takeError());
  auto* start = const_cast<uint8_t*>(bytes_.data());
  const Range pages = Range::Sized(offset, bytes.size()).Outward(getpagesize());
  if (mprotect(start + pages.begin, pages.size(), PROT_READ | PROT_WRITE) != 0)
    return Fail("cannot map: ", LastSystemError());
  std::copy(bytes.begin(), bytes.end(), start + offset);
  overlaid_ = true;
  return Ok();
}

int MappedFile::Reopen() const {
  if (overlaid_) return -1;
  const int fd = open(path_.c_str(), kOpenFlags);
  if (fd < 0) return -1;
  struct stat status {};
  if (fstat(fd, &status) == 0 && Inode{status.st_dev, status.st_ino} == inode()) return fd;
  close(fd);
  return -1;
}

}  // namespace sold

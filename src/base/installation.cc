#include "base/installation.h"

#include <fcntl.h>
#include <llvm/ADT/STLExtras.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <climits>
#include <csignal>

#include "base/output_file.h"
#include "base/path.h"

namespace sold {
namespace {

// Changes to folders, which are undone unless they are committed. No signal can come between.
class Transaction {
 public:
  Transaction() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &signals_before_);
  }
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;

  ~Transaction() {
    for (const Replacement& file : llvm::reverse(replacements_)) {
      if (!committed_ && !file.earlier.empty()) {
        // If even this fails, the earlier file at least stays under its hidden name.
        if (rename(file.earlier.c_str(), file.path.c_str()) != 0) continue;
      } else if (!committed_ && file.placed) {
        unlink(file.path.c_str());
      }
      unlink(file.earlier.c_str());
      unlink(file.staged.c_str());
    }
    for (const std::string& folder : llvm::reverse(new_folders_)) rmdir(folder.c_str());
    pthread_sigmask(SIG_SETMASK, &signals_before_, nullptr);
  }

  Error MakeFolder(const std::string& folder) { return MakeFolders(folder, &new_folders_); }

  // The hidden name under which the caller is to create what will replace `path`.
  std::string Stage(const std::string& path) {
    replacements_.push_back({path, SiblingName(FolderOf(path)), "", false});
    return replacements_.back().staged;
  }

  void Add(const Move& move) { replacements_.push_back({move.to, move.from, "", false}); }

  Error Commit() {
    for (Replacement& file : replacements_) {
      // Nothing can fail after the last rename, so that one needs no way back.
      const bool ready = &file == &replacements_.back() || SetAside(file);
      file.placed = ready && rename(file.staged.c_str(), file.path.c_str()) == 0;
      if (!file.placed) return Fail(file.path, ": cannot write: ", LastSystemError());
    }
    committed_ = true;
    new_folders_.clear();
    return Ok();
  }

 private:
  struct Replacement {
    std::string path;
    std::string staged;
    std::string earlier;  // the hidden name of what was at `path`, if anything was
    bool placed;
  };

  // With a second link, `path` never goes missing. Not every file system or owner allows one.
  static bool SetAside(Replacement& file) {
    const char* path = file.path.c_str();
    const std::string name = SiblingName(FolderOf(file.path));
    if (linkat(AT_FDCWD, path, AT_FDCWD, name.c_str(), 0) != 0 && rename(path, name.c_str()) != 0) {
      return errno == ENOENT;
    }
    file.earlier = name;
    return true;
  }

  sigset_t signals_before_{};
  std::vector<Replacement> replacements_;
  std::vector<std::string> new_folders_;
  bool committed_ = false;
};

Error CreateStandIn(const StandIn& stand_in, const std::string& name) {
  if (stand_in.link_target.empty()) {
    ASSIGN_OR_RETURN(const std::unique_ptr<OutputFile> file,
                     StageFile(stand_in.path, stand_in.contents, 0755));
    return file->CloseAs(name);
  }
  if (symlink(stand_in.link_target.c_str(), name.c_str()) == 0) return Ok();
  return Fail(stand_in.path, ": cannot create: ", LastSystemError());
}

constexpr int kStopSignals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU};

// The paths of the staging folders that exist. A command has at most three.
std::array<std::atomic<const char*>, 16> live_folders;

void ReplaceLiveFolder(const char* old_path, const char* new_path) {
  for (std::atomic<const char*>& slot : live_folders) {
    const char* expected = old_path;
    if (slot.compare_exchange_strong(expected, new_path)) return;
  }
}

// A program that uses sold as a library may have other plans for a signal.
bool WouldEndProcess(int signal) {
  struct sigaction action {};
  return sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_DFL;
}

}  // namespace

Error Installation::AddText(const std::string& path, const std::string& text) {
  return path.empty() ? Ok() : StageFile(path, BytesOf(text), 0644).moveInto(files.emplace_back());
}

Error CheckFolderCanAppear(const std::string& name) {
  const std::string folder = RealPath(name);
  const std::optional<Inode> inode = InodeOf(folder);
  if (!inode) return Ok();
  if (!IsFolder(folder)) return Fail(name, ": is not a folder");
  if (!FileNamesIn(folder).empty())
    return Fail(name, ": is not empty", Detail("hint", "remove it, or name a new folder"));
  if (inode->first != InodeOf(FolderOf(folder)).value_or(*inode).first)
    return Fail(name, ": is a mount point", Detail("hint", "name a new folder within it"));
  return Ok();
}

Error Install(const Installation& installation) {
  for (const std::unique_ptr<OutputFile>& file : installation.files) {
    if (file->to_device()) RETURN_IF_ERROR(file->Stream());
  }
  Transaction transaction;
  for (const std::string& folder : installation.folders)
    RETURN_IF_ERROR(transaction.MakeFolder(folder));
  for (const auto& [path, text] : installation.texts) {
    RETURN_IF_ERROR(transaction.MakeFolder(FolderOf(path)));
    ASSIGN_OR_RETURN(const std::unique_ptr<OutputFile> file, StageFile(path, BytesOf(text), 0644));
    RETURN_IF_ERROR(file->CloseAs(transaction.Stage(path)));
  }
  for (const StandIn& stand_in : installation.stand_ins) {
    RETURN_IF_ERROR(transaction.MakeFolder(FolderOf(stand_in.path)));
    RETURN_IF_ERROR(CreateStandIn(stand_in, transaction.Stage(stand_in.path)));
  }
  for (const std::unique_ptr<OutputFile>& file : installation.files) {
    if (!file->to_device()) RETURN_IF_ERROR(file->CloseAs(transaction.Stage(file->path())));
  }
  for (const Move& move : installation.moves) {
    if (IsFolder(move.to)) return Fail(move.to, ": cannot write: it is a directory (a folder)");
    RETURN_IF_ERROR(transaction.MakeFolder(FolderOf(move.to)));
    transaction.Add(move);
  }
  if (!installation.folder.to.empty()) transaction.Add(installation.folder);
  return transaction.Commit();
}

StagingFolder::StagingFolder() {
  sigset_t held;
  sigemptyset(&held);
  for (const int signal : kStopSignals) {
    if (WouldEndProcess(signal)) sigaddset(&held, signal);
  }
  pthread_sigmask(SIG_BLOCK, &held, &signals_before_);
}

StagingFolder::~StagingFolder() {
  ReplaceLiveFolder(path_.c_str(), nullptr);
  if (!path_.empty()) RemoveTree(path_.c_str());
  for (const std::string& parent : llvm::reverse(new_parents_)) rmdir(parent.c_str());
  pthread_sigmask(SIG_SETMASK, &signals_before_, nullptr);
}

Expected<std::unique_ptr<StagingFolder>> StagingFolder::CreateIn(const std::string& parent) {
  auto folder = std::make_unique<StagingFolder>();
  RETURN_IF_ERROR(MakeFolders(parent, &folder->new_parents_));
  const std::string path = SiblingName(RealPath(parent));
  if (mkdir(path.c_str(), S_IRWXU) != 0) return Fail(parent, ": cannot write: ", LastSystemError());
  folder->path_ = path;
  ReplaceLiveFolder(nullptr, folder->path_.c_str());
  return folder;
}

void StagingFolder::RemoveAll() {
  for (const char* path : live_folders) {
    // Other threads may still be filling it, and cannot find it under another name.
    char aside[PATH_MAX];
    if (path == nullptr || snprintf(aside, sizeof aside, "%s~", path) >= PATH_MAX) continue;
    RemoveTree(rename(path, aside) == 0 ? aside : path);
  }
}

Error StagingFolder::CheckNotInterrupted() const {
  sigset_t pending;
  sigpending(&pending);
  for (const int signal : kStopSignals) {
    if (sigismember(&pending, signal) == 1 && WouldEndProcess(signal))
      return Fail("interrupted while writing to ", FolderOf(path_));
  }
  return Ok();
}

}  // namespace sold

// A file is known by its inode. Each one seen under the name is kept open until the reader has left
// it, so that it can be read to its end even if it is renamed or deleted.
#include "lowtide/engine/real/disk_file.h"

#include <fcntl.h>

#include <filesystem>
#include <list>
#include <mutex>

#include "lowtide/engine/real/descriptor.h"

namespace lowtide::real {
namespace {

FileId inode_at(const std::string& path) {
  struct stat status {};
  return ::stat(path.c_str(), &status) == 0 ? status.st_ino : kNoFile;
}

bool is_read_only(const struct stat& status) {
  return (status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) == 0;
}

class DiskFile final : public FileIo {
 public:
  explicit DiskFile(std::string path) : path_(std::move(path)) { files_.emplace_back(path_); }

  FileStatus status(FileId file) override {
    const std::scoped_lock lock(mutex_);
    const FileId named = inode_at(path_);
    if (named != kNoFile && held(named) == files_.end()) files_.emplace_back(path_);
    const auto at = find(file);
    if (at == files_.end()) return {.next = files_.front().id};
    // The one before it stays, for a bundle that is tried again.
    if (at != files_.begin()) files_.erase(files_.begin(), std::prev(at));

    const auto next = std::next(at);
    if (next == files_.end())
      return {.read_only = named == file && is_read_only(at->open.status())};
    const struct stat status = next->open.status();
    const bool begun = status.st_size > 0 || is_read_only(status) || next->id != files_.back().id;
    return {.next = begun ? next->id : kNoFile};
  }

  Bytes read(FileId file, std::int64_t offset, std::int64_t most) override {
    const std::scoped_lock lock(mutex_);
    const auto at = held(file);
    return at == files_.end() ? Bytes() : at->open.read(offset, most);
  }

 private:
  struct Held {
    explicit Held(const std::string& path) : open(path, O_RDONLY), id(open.status().st_ino) {}
    Descriptor open;
    FileId id;
  };

  std::list<Held>::iterator held(FileId file) { return std::ranges::find(files_, file, &Held::id); }

  /// A file that was rotated while no run was watching is looked for beside the name.
  std::list<Held>::iterator find(FileId file) {
    if (file == kNoFile || held(file) != files_.end()) return held(file);
    std::error_code error;
    const std::filesystem::path folder = std::filesystem::absolute(path_).parent_path();
    for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
      const bool is_version =
          entry.path().stem().string().starts_with(std::filesystem::path(path_).stem().string());
      if (!is_version || inode_at(entry.path()) != file) continue;
      files_.emplace_front(entry.path());
      break;
    }
    return held(file);
  }

  const std::string path_;
  std::mutex mutex_;
  std::list<Held> files_;  ///< Oldest first, and never empty.
};

}  // namespace

std::shared_ptr<FileIo> open_disk_file(const std::string& path) {
  return std::make_shared<DiskFile>(path);
}

}  // namespace lowtide::real

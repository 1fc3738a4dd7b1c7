// An open regular file. Every failure is an InputError that names it and the cause.
#pragma once

#include <sys/stat.h>

#include <string_view>

#include "lowtide/engine/seam/types.h"

namespace lowtide::real {

class Descriptor {
 public:
  /// `flags` are those of open(2).
  Descriptor(std::string path, int flags);
  ~Descriptor();
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  const std::string& path() const { return path_; }
  struct stat status() const;
  /// Fewer than `most` bytes only at the end of the file.
  Bytes read(std::int64_t offset, std::int64_t most) const;
  /// Returns once the bytes are on the disk.
  void write(std::int64_t offset, std::string_view bytes) const;

 private:
  [[noreturn]] void refuse(const char* verb) const;

  std::string path_;
  int fd_;
};

/// Returns once the name of the file or directory at `path` is on the disk. Syncing a new file does
/// not sync the directory that names it.
void sync_name(const std::string& path);

}  // namespace lowtide::real

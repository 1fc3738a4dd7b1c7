#include "lowtide/engine/real/descriptor.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <system_error>

#include "lowtide/engine/events/errors.h"

namespace lowtide::real {

// O_NONBLOCK, or opening a pipe would wait for its other end.
Descriptor::Descriptor(std::string path, int flags)
    : path_(std::move(path)), fd_(::open(path_.c_str(), flags | O_CLOEXEC | O_NONBLOCK, 0666)) {
  if (fd_ < 0) refuse("open");
  if (S_ISREG(status().st_mode)) return;
  ::close(fd_);
  throw InputError(path_ + ": is not a regular file");
}

Descriptor::~Descriptor() { ::close(fd_); }

struct stat Descriptor::status() const {
  struct stat status {};
  if (::fstat(fd_, &status) != 0) refuse("examine");
  return status;
}

Bytes Descriptor::read(std::int64_t offset, std::int64_t most) const {
  const std::int64_t size = std::clamp<std::int64_t>(status().st_size - offset, 0, most);
  Bytes bytes(static_cast<std::size_t>(size), '\0');
  std::size_t done = 0;
  while (done < bytes.size()) {
    const ssize_t count =
        ::pread(fd_, &bytes[done], bytes.size() - done, offset + static_cast<off_t>(done));
    if (count == 0) break;
    if (count < 0 && errno != EINTR) refuse("read");
    done += static_cast<std::size_t>(std::max<ssize_t>(count, 0));
  }
  bytes.resize(done);
  return bytes;
}

void Descriptor::write(std::int64_t offset, std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::pwrite(fd_, bytes.data(), bytes.size(), offset);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) refuse("write");
    bytes.remove_prefix(static_cast<std::size_t>(count));
    offset += count;
  }
  if (::fdatasync(fd_) != 0) refuse("write");
}

void Descriptor::refuse(const char* verb) const {
  const std::string cause = std::generic_category().message(errno);
  throw InputError(path_ + ": cannot " + verb + ": " + cause);
}

void sync_name(const std::string& path) {
  const std::string directory = std::filesystem::weakly_canonical(path).parent_path();
  const int fd = ::open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  const int error = fd < 0 || ::fsync(fd) != 0 ? errno : 0;
  if (fd >= 0) ::close(fd);
  // A directory that may not be listed cannot be synced, nor can any on some file systems.
  if (error == 0 || error == EACCES || error == EINVAL || error == EROFS) return;
  throw InputError(directory + ": cannot sync: " + std::generic_category().message(error));
}

}  // namespace lowtide::real

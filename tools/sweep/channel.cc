// Each message is its length in eight bytes, low first, and then itself.
#include "lowtide/tools/sweep/channel.h"

#include <endian.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <system_error>
#include <utility>

namespace lowtide::tools {

int checked_call(int result, const char* what) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), what);
  return result;
}

Bytes framed(std::string_view message) {
  const std::uint64_t size = htole64(message.size());
  return Bytes(reinterpret_cast<const char*>(&size), sizeof size).append(message);
}

std::pair<Channel, Channel> Channel::make_pair() {
  std::array<int, 2> fds{};
  checked_call(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, fds.data()), "socketpair");
  return {Channel(fds[0]), Channel(fds[1])};
}

Channel::Channel(Channel&& other) noexcept
    : fd_(std::exchange(other.fd_, -1)), arrived_(std::move(other.arrived_)) {}

void Channel::close() {
  if (fd_ >= 0) ::close(std::exchange(fd_, -1));
}

void Channel::send(std::string_view message) const {
  const Bytes frame = framed(message);
  for (std::string_view rest = frame; !rest.empty();) {
    const ssize_t sent = ::send(fd_, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return;
    if (sent > 0) rest.remove_prefix(sent);
  }
}

bool Channel::fill() {
  std::array<char, 65536> buffer;
  const ssize_t size = read(fd_, buffer.data(), buffer.size());
  if (size > 0) arrived_.append(buffer.data(), size);
  return size > 0 || (size < 0 && errno == EINTR);
}

std::optional<Bytes> Channel::take() {
  std::uint64_t size = 0;
  if (arrived_.size() < sizeof size) return {};
  std::memcpy(&size, arrived_.data(), sizeof size);
  size = le64toh(size);
  if (arrived_.size() - sizeof size < size) return {};
  Bytes message = arrived_.substr(sizeof size, size);
  arrived_.erase(0, sizeof size + size);
  return message;
}

}  // namespace lowtide::tools

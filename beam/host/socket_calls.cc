#include "lowtide/beam/host/socket_calls.h"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>

namespace lowtide::beam {
namespace {

using Kind = Destination::Kind;

constexpr std::array kResolverSockets{"/nscd/", "/systemd/resolve/", "/avahi-daemon/"};
constexpr std::size_t kDnsHeaderBytes = 12;

bool read_memory(pid_t thread, std::uint64_t from, void* into, std::size_t size) {
  const iovec ours{into, size};
  const iovec theirs{reinterpret_cast<void*>(from), size};  // NOLINT(performance-no-int-to-ptr)
  return process_vm_readv(thread, &ours, 1, &theirs, 1, 0) == static_cast<ssize_t>(size);
}

Destination read_destination(pid_t thread, std::uint64_t pointer, socklen_t size) {
  if (pointer == 0 || size == 0) return {};
  sockaddr_storage address{};
  if (!read_memory(thread, pointer, &address, std::min<std::size_t>(size, sizeof address - 1))) {
    return {Kind::kUnknown};
  }
  return destination_of(address);
}

Message read_message(pid_t thread, std::uint64_t pointer) {
  const auto number = [](const void* address) { return reinterpret_cast<std::uint64_t>(address); };
  msghdr header{};
  if (!read_memory(thread, pointer, &header, sizeof header)) return {{Kind::kUnknown}};
  iovec first{};
  if (header.msg_iovlen > 0) read_memory(thread, number(header.msg_iov), &first, sizeof first);
  return {read_destination(thread, number(header.msg_name), header.msg_namelen),
          number(first.iov_base), first.iov_len};
}

template <typename Address>
Address as(const sockaddr_storage& storage) {
  Address address{};
  std::memcpy(&address, &storage, sizeof address);
  return address;
}

std::string text_of(int family, const void* address) {
  std::array<char, INET6_ADDRSTRLEN> text{};
  return inet_ntop(family, address, text.data(), text.size());
}

Destination ipv4_destination(const void* address, in_port_t port) {
  const std::string text = text_of(AF_INET, address);
  return {Kind::kInternet, text, ntohs(port), text.starts_with("127.") || text == "0.0.0.0"};
}

}  // namespace

Destination destination_of(const sockaddr_storage& address) {
  switch (address.ss_family) {
    case AF_INET: {
      const auto v4 = as<sockaddr_in>(address);
      return ipv4_destination(&v4.sin_addr, v4.sin_port);
    }
    case AF_INET6: {
      const auto v6 = as<sockaddr_in6>(address);
      if (IN6_IS_ADDR_V4MAPPED(&v6.sin6_addr)) {
        return ipv4_destination(&v6.sin6_addr.s6_addr[12], v6.sin6_port);
      }
      const std::string text = text_of(AF_INET6, &v6.sin6_addr);
      return {Kind::kInternet, text, ntohs(v6.sin6_port), text == "::1" || text == "::"};
    }
    case AF_UNIX: {
      const auto local = as<sockaddr_un>(address);
      const std::string_view path(local.sun_path, sizeof local.sun_path);
      const auto is_in_path = [&](const char* part) { return path.find(part) != path.npos; };
      return {std::ranges::any_of(kResolverSockets, is_in_path) ? Kind::kResolver : Kind::kLocal};
    }
    case AF_NETLINK:
    case AF_UNSPEC:  // It disconnects a socket.
      return {Kind::kLocal};
    default:
      return {Kind::kUnknown};
  }
}

std::vector<Message> SocketCall::messages() const {
  switch (number) {
    case SYS_connect:
      return {{read_destination(thread, arguments[1], static_cast<socklen_t>(arguments[2]))}};
    case SYS_sendto:
      return {{read_destination(thread, arguments[4], static_cast<socklen_t>(arguments[5])),
               arguments[1], arguments[2]}};
    case SYS_sendmsg:
      return {read_message(thread, arguments[1])};
    default:
      std::vector<Message> all;
      const auto count = std::min<unsigned>(static_cast<unsigned>(arguments[2]), UIO_MAXIOV);
      for (unsigned index = 0; index < count; ++index) {
        all.push_back(read_message(thread, arguments[1] + index * sizeof(mmsghdr)));
      }
      return all;
  }
}

// RFC 1035, 4.1: the question follows the header, as labels that each start with their length.
std::string SocketCall::queried_name(const Message& message) const {
  std::string query(std::min<std::uint64_t>(message.size, 512), '\0');
  if (!read_memory(thread, message.payload, query.data(), query.size())) return {};
  const auto byte = [&](std::size_t at) { return static_cast<unsigned char>(query[at]); };
  const bool over_tcp = query.size() > 2 && byte(0) * 256U + byte(1) + 2 == query.size();
  std::string name;
  for (std::size_t at = kDnsHeaderBytes + (over_tcp ? 2 : 0); at < query.size();
       at += byte(at) + 1U) {
    if (byte(at) == 0) return name;
    if (!name.empty()) name += '.';
    for (const unsigned char c : query.substr(at + 1, byte(at))) {
      name += std::isgraph(c) != 0 && c < 128 ? static_cast<char>(std::tolower(c)) : '?';
    }
  }
  return {};
}

std::string SocketCall::socket_name() const {
  std::error_code gone;
  return std::filesystem::read_symlink(
      fmt::format("/proc/{}/fd/{}", thread, static_cast<int>(arguments[0])), gone);
}

std::string SocketCall::other_program() const {
  std::error_code gone;
  std::string command;
  if (!std::filesystem::exists(fmt::format("/proc/self/task/{}", thread), gone)) {
    std::getline(std::ifstream(fmt::format("/proc/{}/comm", thread)), command);
  }
  return command;
}

}  // namespace lowtide::beam

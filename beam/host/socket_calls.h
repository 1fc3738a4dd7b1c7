// Reads, from another thread's memory, where its call on a socket is going.
#pragma once

#include <sys/socket.h>

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace lowtide::beam {

struct Destination {
  enum class Kind : std::uint8_t {
    kPeer,      ///< The call names no address: the socket is connected.
    kLocal,     ///< A Unix socket, or the kernel.
    kResolver,  ///< The Unix socket of a daemon that looks up names for its clients.
    kInternet,
    kUnknown,  ///< Another family, or memory that cannot be read.
  };

  Kind kind = Kind::kPeer;
  std::string address{};
  std::uint16_t port = 0;
  bool loopback = false;
};

/// IPv4 addresses that are mapped to IPv6 come out as IPv4.
Destination destination_of(const sockaddr_storage& address);

struct Message {
  Destination to{};
  std::uint64_t payload = 0;  ///< Its address in the caller. 0 for `connect`.
  std::uint64_t size = 0;
};

/// A call of connect, sendto, sendmsg or sendmmsg.
struct SocketCall {
  pid_t thread = 0;
  int number = 0;
  std::array<std::uint64_t, 6> arguments{};

  std::vector<Message> messages() const;
  /// The name that a DNS query asks for, in lower case. Empty if the payload is no query.
  std::string queried_name(const Message& message) const;
  /// The same for all descriptors of one socket.
  std::string socket_name() const;
  /// The caller's command, if it is not a thread of this process.
  std::string other_program() const;
};

}  // namespace lowtide::beam

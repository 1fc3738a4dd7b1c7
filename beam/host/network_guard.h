// Keeps a thread, and all the threads and processes that it starts, from reaching beyond loopback.
//
// A seccomp filter holds each call that names a destination, and a thread of the guard's own lets
// it go on or fails it: see seccomp_unotify(2). A new network namespace would also hide the user's
// own servers on loopback. The guard stops accidents, and is no sandbox: docs/offline.md says more.
#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <set>
#include <thread>

#include "lowtide/beam/host/socket_calls.h"
#include "lowtide/replay/process/run_channel.h"

namespace lowtide::beam {

class NetworkGuard {
 public:
  struct Allowed {
    std::set<std::string> addresses{};
    std::vector<std::string> names{};
    std::set<std::string> queries{};  ///< The names, also with each of the resolver's suffixes.
  };

  struct Refusal {
    std::string host{};  ///< Empty for a lookup of an unknown name.
    std::uint16_t port = 0;
    std::string program{};  ///< Empty if it is this process.

    friend auto operator<=>(const Refusal&, const Refusal&) = default;
  };

  /// Calls `on_refusal` on its own thread, before the refused call returns. Throws
  /// std::system_error if the system has no such filters, or forbids them.
  NetworkGuard(Allowed allowed, std::function<void()> on_refusal);
  /// The filter stays for good, and fails every call that it holds, until there is a new guard.
  ~NetworkGuard();

  void allow(std::string address);
  std::set<Refusal> take_refusals();

 private:
  void serve(int listener);
  bool permits(const SocketCall& call, const Message& message);
  bool permits_lookup(const SocketCall& call, const Message& message);
  bool is_allowed(const std::string& address);
  void resolve_allowed_names();
  bool refuse(const SocketCall& call, std::string host, std::uint16_t port);

  std::mutex mutex_;  ///< For the addresses and the refusals.
  Allowed allowed_;
  std::set<Refusal> refusals_;
  std::set<std::string> lookup_sockets_;
  std::function<void()> on_refusal_;
  replay::Descriptor stop_;
  std::optional<replay::Descriptor> listener_;
  std::thread thread_;
};

}  // namespace lowtide::beam

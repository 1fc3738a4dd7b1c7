#include "lowtide/beam/host/network_guard.h"

#include <netdb.h>
#include <poll.h>
#include <seccomp.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>

#include <csignal>
#include <cstring>
#include <future>
#include <utility>

namespace lowtide::beam {
namespace {

using Kind = Destination::Kind;

constexpr std::uint16_t kDnsPort = 53;

void check(int result) {
  if (result < 0) throw std::system_error(-result, std::generic_category(), "seccomp");
}

/// Returns the descriptor on which the held calls arrive.
int load_filter(bool holds_every_send) {
  seccomp_reset(nullptr, SCMP_ACT_ALLOW);  // It remembers the listener of an earlier filter.
  const std::unique_ptr<void, decltype(&seccomp_release)> owner(seccomp_init(SCMP_ACT_ALLOW),
                                                                seccomp_release);
  void* filter = owner.get();
  check(seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ALLOW));
  check(seccomp_attr_set(filter, SCMP_FLTATR_API_SYSRAWRC, 1));
  check(seccomp_attr_set(filter, SCMP_FLTATR_CTL_SSB, 1));  // Or all code would run slower.
  for (const int call : {SYS_connect, SYS_sendmsg, SYS_sendmmsg}) {
    check(seccomp_rule_add_array(filter, SCMP_ACT_NOTIFY, call, 0, nullptr));
  }
  const scmp_arg_cmp has_address{.arg = 4, .op = SCMP_CMP_NE};
  check(seccomp_rule_add_array(filter, SCMP_ACT_NOTIFY, SYS_sendto, holds_every_send ? 0 : 1,
                               &has_address));
  // Its operations pass no filter. Libraries then use the plain calls.
  check(seccomp_rule_add_array(filter, SCMP_ACT_ERRNO(ENOSYS), SYS_io_uring_setup, 0, nullptr));
  check(seccomp_load(filter));
  const int listener = seccomp_notify_fd(filter);
  check(listener);
  return listener;
}

}  // namespace

NetworkGuard::NetworkGuard(Allowed allowed, std::function<void()> on_refusal)
    : allowed_(std::move(allowed)),
      on_refusal_(std::move(on_refusal)),
      stop_(eventfd(0, EFD_CLOEXEC)) {
  // API level 6 came with Linux 5.7. Before 5.5, a call that is held cannot go on.
  if (seccomp_api_get() < 6) check(-ENOSYS);
  // The thread starts before the filter, so that it can look up the allowed names.
  std::promise<int> listener;
  thread_ = std::thread([this, loaded = listener.get_future()]() mutable { serve(loaded.get()); });
  pthread_setname_np(thread_.native_handle(), "lowtide-guard");
  try {
    listener.set_value(listener_.emplace(load_filter(!allowed_.names.empty())).get());
  } catch (const std::system_error&) {
    listener.set_value(-1);
    thread_.join();
    throw;
  }
}

NetworkGuard::~NetworkGuard() {
  eventfd_write(stop_.get(), 1);
  thread_.join();
}

void NetworkGuard::allow(std::string address) {
  const std::lock_guard lock(mutex_);
  allowed_.addresses.insert(std::move(address));
}

std::set<NetworkGuard::Refusal> NetworkGuard::take_refusals() {
  const std::lock_guard lock(mutex_);
  return std::exchange(refusals_, {});
}

void NetworkGuard::serve(int listener) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
  seccomp_notif* request = nullptr;
  seccomp_notif_resp* response = nullptr;
  if (listener < 0 || seccomp_notify_alloc(&request, &response) != 0) return;
  std::array<pollfd, 2> sources{{{listener, POLLIN, 0}, {stop_.get(), POLLIN, 0}}};
  while (TEMP_FAILURE_RETRY(poll(sources.data(), sources.size(), -1)) > 0 &&
         sources[0].revents == POLLIN && sources[1].revents == 0) {
    *request = {};
    if (seccomp_notify_receive(listener, request) != 0) continue;  // The caller was interrupted.
    SocketCall call{static_cast<pid_t>(request->pid), request->data.nr};
    std::ranges::copy(request->data.args, call.arguments.begin());
    *response = {.id = request->id};
    const auto is_permitted = [&](const Message& message) { return permits(call, message); };
    if (std::ranges::all_of(call.messages(), is_permitted)) {
      response->flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
    } else {
      response->error = -ENETUNREACH;
    }
    seccomp_notify_respond(listener, response);
  }
  seccomp_notify_free(request, response);
}

bool NetworkGuard::permits(const SocketCall& call, const Message& message) {
  const Destination& to = message.to;
  switch (to.kind) {
    case Kind::kPeer:
      return lookup_sockets_.empty() || !lookup_sockets_.contains(call.socket_name()) ||
             permits_lookup(call, message);
    case Kind::kLocal:
      return true;
    case Kind::kResolver:
      return false;  // The C library then asks a name server itself, if it was after a host.
    case Kind::kUnknown:
      return refuse(call, "an address that cannot be told", 0);
    case Kind::kInternet:
      break;
  }
  // A name server on loopback passes the question on.
  if (to.port == kDnsPort) return permits_lookup(call, message);
  if (to.loopback || is_allowed(to.address)) return true;
  resolve_allowed_names();
  return is_allowed(to.address) || refuse(call, to.address, to.port);
}

bool NetworkGuard::permits_lookup(const SocketCall& call, const Message& message) {
  if (is_allowed(message.to.address)) return true;
  if (call.number == SYS_connect && !allowed_.names.empty()) {
    lookup_sockets_.insert(call.socket_name());
    return true;
  }
  std::string name = call.queried_name(message);
  return allowed_.queries.contains(name) || refuse(call, std::move(name), 0);
}

bool NetworkGuard::is_allowed(const std::string& address) {
  const std::lock_guard lock(mutex_);
  return allowed_.addresses.contains(address);
}

void NetworkGuard::resolve_allowed_names() {
  for (const std::string& name : allowed_.names) {
    addrinfo* found = nullptr;
    if (getaddrinfo(name.c_str(), nullptr, nullptr, &found) != 0) continue;
    for (const addrinfo* each = found; each != nullptr; each = each->ai_next) {
      sockaddr_storage address{};
      std::memcpy(&address, each->ai_addr, each->ai_addrlen);
      allow(destination_of(address).address);
    }
    freeaddrinfo(found);
  }
}

bool NetworkGuard::refuse(const SocketCall& call, std::string host, std::uint16_t port) {
  Refusal refusal{std::move(host), port, call.other_program()};
  const std::lock_guard lock(mutex_);
  if (refusals_.insert(std::move(refusal)).second) on_refusal_();
  return false;
}

}  // namespace lowtide::beam

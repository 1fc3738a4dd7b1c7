#include "lowtide/beam/java/native/jvm_pool.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <filesystem>
#include <list>

#include "lowtide/beam/host/run_folder.h"

namespace lowtide::beam::java {
namespace {

/// Forks a process that leads a new session, and holds only its end of a new socket.
std::pair<pid_t, std::unique_ptr<replay::Descriptor>> fork_server(
    const std::function<void(int)>& main) {
  constexpr int kSocketFd = 3;
  std::array<int, 2> ends{-1, -1};
  socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data());
  auto ours = std::make_unique<replay::Descriptor>(ends[0]);
  const replay::Descriptor theirs(ends[1]);
  const pid_t pid = fork();
  if (pid < 0) throw std::system_error(errno, std::generic_category(), "starting a JVM's host");
  if (pid != 0) return {pid, std::move(ours)};
  setsid();
  dup3(theirs.get(), kSocketFd, O_CLOEXEC);
  closefrom(kSocketFd + 1);
  const int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
  for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(nothing, fd);
  [&]() noexcept { main(kSocketFd); }();
  _exit(0);
}

/// Runs with one key may share a JVM. Which classes are the user's depends on the class named.
std::string key_of(const replay::Input& input) {
  return fmt::format("{}\n{}\n{}\n{}\n{}", input.directory, input.classpath,
                     input.path.substr(0, input.path.find_first_of("#$")), input.offline,
                     fmt::join(input.allowed_hosts, " "));
}

class Host {
 public:
  Host(std::string program, const HostOptions& options)
      : key(std::move(program)), folder_(options.folder) {
    std::tie(pid_, socket) = fork_server([&options](int fd) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      host_jvm(fd, options);
    });
  }
  ~Host() {
    kill(pid_, SIGKILL);  // It may not yet lead its group.
    kill(-pid_, SIGKILL);
    while (waitpid(-pid_, nullptr, 0) > 0 || errno == EINTR) {
    }
    waitpid(pid_, nullptr, 0);
    remove_folder(folder_);
  }
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;

  std::string key;
  std::unique_ptr<replay::Descriptor> socket;
  std::unique_ptr<replay::Request> request;  ///< Null while it is idle.

 private:
  std::string folder_;
  pid_t pid_ = 0;
};

class Dispatcher {
 public:
  Dispatcher(int socket, HostOptions options) : socket_(socket), options_(std::move(options)) {}

  void serve() {
    for (;;) {
      std::vector<pollfd> watched = {{socket_, POLLIN, 0}};
      for (const Host& host : hosts_) {
        watched.push_back({host.socket->get(), POLLIN, 0});
        // Only a hang-up is asked for: whoever wanted the run has gone.
        watched.push_back({host.request ? host.request->trace() : -1, 0, 0});
      }
      if (poll(watched.data(), watched.size(), -1) < 0) continue;
      std::size_t at = 0;
      hosts_.remove_if([&](Host& host) {
        at += 2;
        return !hear(host) || (host.request && watched[at].revents != 0);
      });
      if (watched[0].revents == 0) continue;
      std::unique_ptr<replay::Request> request = replay::Request::receive(socket_);
      if (!request) return;
      dispatch(std::move(request));
    }
  }

 private:
  /// Returns whether the host lives.
  static bool hear(Host& host) {
    char news = 0;
    const ssize_t size = recv(host.socket->get(), &news, 1, MSG_DONTWAIT);
    if (size > 0) host.request.reset();
    return size > 0 || (size < 0 && errno == EAGAIN);
  }

  void dispatch(std::unique_ptr<replay::Request> request) try {
    const std::string key = key_of(request->spec().input);
    hosts_.remove_if([&key](const Host& host) { return !host.request && host.key != key; });
    auto host = std::ranges::find(hosts_, nullptr, [](const Host& it) { return it.request.get(); });
    if (host == hosts_.end() || request->wants().isolation) {
      HostOptions options = options_;
      options.folder = make_temporary_folder();
      host = hosts_.emplace(hosts_.end(), key, options);
    }
    request->pass_to(host->socket->get());
    host->request = std::move(request);
  } catch (const std::exception& error) {
    request->answer(error);
  }

  int socket_;
  HostOptions options_;
  std::list<Host> hosts_;
};

}  // namespace

JvmPool::JvmPool(const HostOptions& options) {
  std::tie(pid_, socket_) = fork_server([&options](int fd) {
    // So that it can wait for a JVM whose host has died.
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGCHLD, SIG_DFL);
    Dispatcher(fd, options).serve();
  });
}

JvmPool::~JvmPool() {
  shutdown(socket_->get(), SHUT_RDWR);  // Forked processes may hold it too.
  TEMP_FAILURE_RETRY(waitpid(pid_, nullptr, 0));
}

}  // namespace lowtide::beam::java

// Forking, and cleaning up after it.
#include "lowtide/tools/sweep/child.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

namespace lowtide::tools {
namespace {

void reopen(int fd, const std::string& path, int flags) {
  const int opened = open(path.c_str(), flags, 0666);
  if (opened < 0 || opened == fd) return;
  dup2(opened, fd);
  close(opened);
}

/// noexcept, so that an exception cannot unwind into the child's copy of the owner's stack.
[[noreturn]] void live_as_child(const std::function<void(Channel&)>& main,
                                Channel& channel) noexcept {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  std::signal(SIGINT, SIG_DFL);
  std::signal(SIGTERM, SIG_DFL);
  reopen(STDIN_FILENO, "/dev/null", O_RDONLY);
  main(channel);
  _exit(0);
}

}  // namespace

Child::Child(const std::function<void(Channel&)>& main) : ends_(Channel::make_pair()) {
  std::fflush(nullptr);
  pid_ = checked_call(fork(), "fork");
  if (pid_ == 0) {
    ends_.first.close();
    live_as_child(main, ends_.second);
  }
  setpgid(pid_, pid_);  // On both sides, since either may run first.
  ends_.second.close();
}

Child::~Child() {
  if (pid_ != 0) reap();
}

bool Child::has_exited() const {
  siginfo_t info{};
  return waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

std::string Child::reap() {
  kill(-pid_, SIGKILL);
  int status = 0;
  while (waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
  }
  pid_ = 0;
  if (WIFSIGNALED(status)) return strsignal(WTERMSIG(status));
  return "exit code " + std::to_string(WEXITSTATUS(status));
}

void redirect_output(const std::string& path) {
  std::fflush(nullptr);
  reopen(STDOUT_FILENO, path, O_WRONLY | O_CREAT | O_TRUNC);
  dup2(STDOUT_FILENO, STDERR_FILENO);
}

}  // namespace lowtide::tools

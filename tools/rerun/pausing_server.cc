#include "lowtide/tools/rerun/pausing_server.h"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

#include <csignal>

#include "lowtide/scenarios/driver/pause.h"
#include "lowtide/tools/cli/step_limit.h"

namespace lowtide::tools {
namespace {

/// Returns only in the processes that it forks, each with a request.
std::unique_ptr<replay::Request> fork_for_each_request(int socket) {
  itimerval step_timer{};  // A fork does not inherit it.
  getitimer(ITIMER_VIRTUAL, &step_timer);
  while (std::unique_ptr<replay::Request> request = replay::Request::receive(socket)) {
    if (fork() != 0) continue;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setitimer(ITIMER_VIRTUAL, &step_timer, nullptr);
    return request;
  }
  _exit(0);
}

void serve_pauses(scenarios::Frontend& frontend, int socket) {
  std::signal(SIGCHLD, SIG_IGN);
  std::unique_ptr<replay::Request> request = fork_for_each_request(socket);
  scenarios::on_pause = [&request] {
    request->announce_pause();
    request = fork_for_each_request(request->trace());
    return request->spec();
  };
  try {
    const replay::Outcome outcome = run_with_step_limit(frontend, request->spec(), nullptr);
    request->answer(outcome);
  } catch (const std::exception& error) {
    request->answer(error);
  }
}

}  // namespace

PausingServer::PausingServer(scenarios::Frontend& frontend, const replay::RunSpec& spec) {
  const char* wanted = std::getenv("LOWTIDE_CHECKPOINTS");
  if (wanted != nullptr && std::string_view(wanted) == "0") return;
  socket_ = frontend.pausing_server(spec);
  if (socket_ != nullptr || !frontend.runs_may_fork()) return;
  std::array<int, 2> ends{};
  checked_call(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()), "socketpair");
  socket_ = &own_socket_.emplace(ends[0]);
  const replay::Descriptor far_end(ends[1]);
  process_.emplace([&](Channel& /*unused*/) { serve_pauses(frontend, far_end.get()); });
}

}  // namespace lowtide::tools

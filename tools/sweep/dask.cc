// Starts the relay, and reads from it the replies that `lowtide sweep-part` wrote on the cluster.
#include "lowtide/tools/sweep/dask.h"

#include <poll.h>
#include <unistd.h>

#include "lowtide/engine/events/errors.h"
#include "lowtide/tools/cli/python.h"
#include "lowtide/tools/sweep/child.h"

namespace lowtide::tools {
namespace {

constexpr const char* kRelayModule = "lowtide.dask_relay";

std::vector<std::string> relay_arguments(const Subject& subject, const Routes& routes,
                                         const std::string& address) {
  const Seeds& seeds = routes.seeds;
  std::vector<std::string> options = subject.options.words();
  options.insert(options.end(), {"--identity", std::to_string(subject.identity())});
  if (subject.draw_drain) options.push_back("--drain-moments=" + subject.drain_moments.text());
  if (subject.horizon_us) options.push_back("--horizon-us=" + std::to_string(*subject.horizon_us));
  if (subject.guided) options.emplace_back("--guided");
  if (subject.stops_at_suspicion) options.emplace_back("--stop-at-suspicion");
  for (const Route& route : routes.listed) options.push_back("--route=" + route.text());
  const std::vector<std::string> part = command_words("sweep-part", subject.base.input, options);
  std::vector<std::string> arguments = {address, std::to_string(seeds.first),
                                        std::to_string(seeds.stride), std::to_string(seeds.count)};
  arguments.insert(arguments.end(), part.begin() + 2, part.end());
  return arguments;
}

}  // namespace

void run_on_dask(const Batch& batch, const Subject& subject, const Routes& routes,
                 const std::string& address) {
  Child relay([&](Channel& channel) {
    dup2(channel.fd(), STDOUT_FILENO);
    exec_python_module(kRelayModule, relay_arguments(subject, routes, address));
    channel.send(
        "!it needs Lowtide's Python package. In Lowtide's source folder, run: pip install "
        "'.[dask]'");
  });
  Channel& channel = relay.channel();
  std::uint64_t taken = 0;
  while (taken < batch.count && batch.go_on()) {
    pollfd fd{channel.fd(), POLLIN, 0};
    if (poll(&fd, 1, 100) <= 0) continue;
    if (!channel.fill()) throw InputError("--dask: the relay ended early: " + relay.reap());
    while (std::optional<Bytes> message = channel.take()) {
      // No trial starts so: its first byte is an exit code.
      if (message->starts_with('!')) throw InputError("--dask: " + message->substr(1));
      if (!batch.take(taken++, {.bytes = std::move(*message)})) return;
    }
  }
}

}  // namespace lowtide::tools

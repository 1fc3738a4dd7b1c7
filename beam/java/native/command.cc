#include "lowtide/beam/java/native/command.h"

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>

#include "lowtide/beam/java/native/java_frontend.h"
#include "lowtide/beam/java/native/java_run.h"
#include "lowtide/tools/cli/command_line.h"
#include "lowtide/tools/cli/exit_code.h"
#include "lowtide/tools/library/run_of_seed.h"

namespace lowtide::beam::java {
namespace {

/// That JVM's clocks are real, so the simulation's start at the real time.
tools::ExitCode serve_jvm(const std::string& seed, const std::string& faults) try {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  replay::RunSpec spec{.input = {.kind = "java", .path = "pipeline", .hosted = true},
                       .plan = {.start_us = now / std::chrono::microseconds(1)}};
  Link link(STDIN_FILENO, STDOUT_FILENO);
  NetworkWatch network(replay::Input{});
  JavaRun run(link, network,
              tools::run_of_seed(std::move(spec), std::stoull(seed), faults == "true"), nullptr);
  run.run();
  return tools::exit_code(run.finish().verdict);
} catch (const JvmLost& lost) {
  return tools::exit_code(lost.verdict);
} catch (const std::exception& error) {
  fmt::print(stderr, "lowtide: {}\n", error.what());
  return tools::ExitCode::kBadInput;
}

}  // namespace

int run_command_line(const std::vector<std::string>& arguments,
                     std::vector<scenarios::Frontend*> frontends,
                     const std::function<void()>& hand_to_python) {
  const std::string command = arguments.empty() ? "" : arguments.front();
  if (command == "serve-jvm" && arguments.size() == 3) {
    return static_cast<int>(serve_jvm(arguments[1], arguments[2]));
  }
  const auto java = java_frontend(/*keeps_files=*/command == "run" || command == "replay");
  frontends.push_back(java.get());
  return tools::run_command_line(arguments, frontends, hand_to_python);
}

}  // namespace lowtide::beam::java

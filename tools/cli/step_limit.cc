#include "lowtide/tools/cli/step_limit.h"

#include <fmt/core.h>
#include <sys/time.h>
#include <unistd.h>

#include <csignal>

#include "lowtide/engine/events/errors.h"
#include "lowtide/scenarios/driver/heartbeat.h"
#include "lowtide/tools/cli/exit_code.h"
#include "lowtide/tools/cli/files.h"
#include "lowtide/tools/cli/summary.h"

namespace lowtide::tools {
namespace {

constexpr int kTicksInALimit = 10;

/// Made beforehand, since a signal handler cannot allocate.
struct EndlessStepAnswer {
  pid_t command = 0;
  int json_fd = -1;
  std::string json;
  std::string text;
  const scenarios::Heartbeat* heartbeat = nullptr;
  std::uint64_t beats = 0;
  int still_ticks = 0;
};
EndlessStepAnswer endless_step;

constexpr double kComputingFactor = 30;

void count_step_tick(int /*signal*/) {
  EndlessStepAnswer& answer = endless_step;
  const std::string* transform = answer.heartbeat->transform;
  const std::uint64_t beats = answer.heartbeat->beats;
  answer.still_ticks = transform != nullptr && beats == answer.beats ? answer.still_ticks + 1 : 0;
  answer.beats = beats;
  if (answer.still_ticks < kTicksInALimit) return;
  write_all(STDERR_FILENO, "lowtide: inconclusive: ");
  write_all(STDERR_FILENO, *transform);
  write_all(STDERR_FILENO, answer.text);
  if (answer.command != 0 && answer.command != getpid()) _exit(kEndlessStepExit);
  write_all(answer.json_fd, answer.json);
  _exit(static_cast<int>(ExitCode::kInconclusive));
}

/// It counts processor time, so neither a busy machine nor a debugger's prompt uses up the limit.
class StepTimer {
 public:
  explicit StepTimer(double limit_seconds) {
    endless_step.heartbeat = &scenarios::heartbeat;
    endless_step.still_ticks = 0;
    if (endless_step.text.empty())
      endless_step.text = ": slow-call: " + endless_step_blame().detail + "\n";
    struct sigaction ticking {};
    ticking.sa_handler = count_step_tick;
    ticking.sa_flags = SA_RESTART;
    sigaction(SIGVTALRM, &ticking, nullptr);
    const auto tick_us = static_cast<Micros>(limit_seconds * kSecond / kTicksInALimit);
    set({tick_us / kSecond, tick_us % kSecond});
  }
  ~StepTimer() { set({}); }
  StepTimer(const StepTimer&) = delete;
  StepTimer& operator=(const StepTimer&) = delete;

 private:
  static void set(timeval tick) {
    const itimerval timer{tick, tick};
    setitimer(ITIMER_VIRTUAL, &timer, nullptr);
  }
};

}  // namespace

replay::Blame endless_step_blame() {
  return {
      .cause = "slow-call",
      .detail =
          "one step computed for 30 times LOWTIDE_BLOCKED_SECONDS (10 by default). It may be an "
          "endless loop, or only slow: raise that variable to wait longer"};
}

double blocked_seconds() {
  const char* text = std::getenv("LOWTIDE_BLOCKED_SECONDS");
  if (text == nullptr || *text == 0) return 10;
  char* end = nullptr;
  const double seconds = std::strtod(text, &end);
  if (*end != 0 || !(seconds > 0)) {
    throw InputError(
        fmt::format("LOWTIDE_BLOCKED_SECONDS is '{}': expected a number of seconds above 0", text));
  }
  return std::clamp(seconds, 1e-3, 1e7);
}

void answer_endless_step_on(const Console& console) {
  const Json answer = verdictless_json()
                          .set("verdict", "inconclusive")
                          .set("blame", blame_json({endless_step_blame()}));
  endless_step.command = getpid();
  endless_step.json_fd = console.stdout_fd();
  endless_step.json = console.json() ? answer.dump() + "\n" : "";
}

replay::Outcome run_with_step_limit(scenarios::Frontend& frontend, const replay::RunSpec& spec,
                                    replay::TraceSink* sink) {
  if (spec.input.hosted) return frontend.run(spec, sink);
  const StepTimer timer(kComputingFactor * blocked_seconds());
  return frontend.run(spec, sink);
}

}  // namespace lowtide::tools

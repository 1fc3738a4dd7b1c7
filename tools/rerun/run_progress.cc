#include "lowtide/tools/rerun/run_progress.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lowtide/replay/text/values.h"
#include "lowtide/scenarios/driver/gauge.h"
#include "lowtide/tools/cli/console.h"
#include "lowtide/tools/sweep/progress.h"

namespace lowtide::tools {
namespace {

constexpr int kQuietMs = 2000;
constexpr int kRedrawMs = 250;

std::string gauge_text(const scenarios::Gauge& gauge) {
  if (gauge.step == 0) return "";
  const Micros whole_seconds_us = gauge.elapsed_us / kSecond * kSecond;
  return fmt::format("{}step {}, {} simulated",
                     gauge.runs > 1 ? fmt::format("run {}, ", gauge.runs.load()) : "",
                     gauge.step.load(), replay::format_duration(whole_seconds_us));
}

void draw_until_told(Channel& channel, const std::string& title, pid_t command_group) {
  const Progress::Clock::time_point start = Progress::Clock::now();
  pollfd told{channel.fd(), POLLIN, 0};
  if (poll(&told, 1, kQuietMs) != 0) return;
  Progress line(title, start);
  std::optional<std::uint64_t> shown_step;
  do {
    // A run that stands still may be at a debugger's prompt, which a new line would wipe.
    const std::uint64_t step = scenarios::gauge->step;
    if (std::exchange(shown_step, step) == step) continue;
    // Not over the shell's prompt, if the command has been stopped or put in the background.
    const pid_t foreground = tcgetpgrp(STDERR_FILENO);
    if (foreground < 0 || foreground == command_group)
      line.show_waiting(gauge_text(*scenarios::gauge));
  } while (poll(&told, 1, kRedrawMs) == 0);
}

}  // namespace

RunProgress::RunProgress(const std::string& title) {
  if (!is_terminal(STDERR_FILENO)) return;
  if (scenarios::gauge == nullptr) {
    void* shared = mmap(nullptr, sizeof(scenarios::Gauge), PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) return;
    scenarios::gauge = new (shared) scenarios::Gauge;
  }
  scenarios::gauge->runs = scenarios::gauge->step = 0;
  drawer_.emplace(
      [&title, group = getpgrp()](Channel& channel) { draw_until_told(channel, title, group); });
}

RunProgress::~RunProgress() {
  if (!drawer_) return;
  drawer_->channel().send("");
  drawer_->channel().fill();  // It exits once it has wiped its line.
}

}  // namespace lowtide::tools

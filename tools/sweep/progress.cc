// Draws the progress line.
#include "lowtide/tools/sweep/progress.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>

#include "lowtide/replay/text/values.h"
#include "lowtide/tools/cli/console.h"
#include "lowtide/tools/cli/files.h"

namespace lowtide::tools {

Progress::Progress(std::string title, Clock::time_point start)
    : title_(std::move(title)), visible_(is_terminal(STDERR_FILENO)), start_(start) {}

Progress::~Progress() {
  if (visible_) draw("");
}

bool Progress::due() {
  if (!visible_ || Clock::now() - drawn_ < std::chrono::milliseconds(100)) return false;
  drawn_ = Clock::now();
  return true;
}

void Progress::show(double share_done, std::uint64_t runs, std::uint64_t failures) {
  if (!due()) return;
  constexpr int kBarWidth = 24;
  const auto filled = static_cast<std::size_t>(std::clamp(share_done, 0.0, 1.0) * kBarWidth);
  const double elapsed_s = std::chrono::duration<double>(drawn_ - start_).count();
  draw(fmt::format("[{:<{}}] {} runs, {:.0f}/s, {} failed  {}", std::string(filled, '#'), kBarWidth,
                   runs, static_cast<double>(runs) / std::max(elapsed_s, 0.1), failures, title_));
}

void Progress::show_waiting(const std::string& detail) {
  if (!due()) return;
  const auto seconds = (drawn_ - start_) / std::chrono::seconds(1);
  // A long title is cut off, and not the detail.
  draw(detail.empty() ? fmt::format("{} ({}s)", title_, seconds)
                      : fmt::format("[{}s, {}] {}", seconds, detail, title_));
}

void Progress::draw(const std::string& line) {
  winsize size{};
  const bool known = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 4;
  // A line that wraps cannot be redrawn.
  write_all(STDERR_FILENO, "\r" + replay::printable(line, known ? size.ws_col - 4 : 76) + "\x1b[K");
}

}  // namespace lowtide::tools

#include "lowtide/tools/real/live_view.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "lowtide/replay/state/work_text.h"
#include "lowtide/replay/text/describe.h"
#include "lowtide/tools/cli/console.h"
#include "lowtide/tools/cli/files.h"

namespace lowtide::tools {
namespace {

constexpr std::chrono::milliseconds kTerminalPeriod{500};
constexpr std::chrono::milliseconds kLogPeriod{3000};

std::string holder_of(StageId id, const replay::Work* lowest, const replay::RunState& state) {
  const Timestamp output = state.stage(id).output.value;
  if (output >= kPlusInfinity) return "complete";
  const std::vector<StageId>& inputs = state.stages()[id].inputs;
  const auto output_of = [&state](StageId input) { return state.stage(input).output.value; };
  const auto slowest = std::ranges::min_element(inputs, {}, output_of);
  const Timestamp upstream = slowest == inputs.end() ? kPlusInfinity : output_of(*slowest);
  if (lowest != nullptr && lowest->hold <= upstream) return "held by " + describe(*lowest, state);
  if (upstream >= kPlusInfinity) return "";
  return "waits for " + replay::label_of(*slowest, state.stages());
}

std::vector<std::string> watermark_table(const replay::RunState& state) {
  std::vector<const replay::Work*> lowest(state.stages().size());
  for (const replay::Work* work : state.open_work()) {
    if (lowest[work->place.stage] == nullptr) lowest[work->place.stage] = work;
  }
  std::size_t width = 0;
  for (const StageInfo& stage : state.stages()) width = std::max(width, stage.label.size());
  std::vector<std::string> lines = {std::string(replay::name_of(state.job().state))};
  for (StageId id = 0; id < state.stages().size(); ++id) {
    const std::string line = fmt::format("  {:{}}  {:12}  {}", state.stages()[id].label, width,
                                         replay::format_timestamp(state.stage(id).output.value),
                                         holder_of(id, lowest[id], state));
    lines.push_back(Text(line).plain());
  }
  return lines;
}

}  // namespace

LiveView::LiveView()
    : terminal_(is_terminal(STDERR_FILENO)),
      due_(std::chrono::steady_clock::now() + 2 * kTerminalPeriod) {}

LiveView::~LiveView() { write_all(STDERR_FILENO, erasure()); }

void LiveView::look(const replay::RunState& state) {
  const auto now = std::chrono::steady_clock::now();
  if (now < due_ || has_ended(state.job().state)) return;
  due_ = now + (terminal_ ? kTerminalPeriod : kLogPeriod);
  lines_ = watermark_table(state);
}

void LiveView::show() {
  if (lines_ == shown_) return;
  shown_ = lines_;
  std::string text = erasure();
  std::size_t rows = lines_.size();
  if (winsize size{};
      terminal_ && ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row > 1) {
    rows = std::min<std::size_t>(rows, size.ws_row - 1U);
  }
  // With wrapping off, each line takes one row, and so can be erased.
  if (terminal_) text += "\x1b[?7l";
  for (std::size_t row = 0; row < rows; ++row) text += lines_[row] + '\n';
  if (terminal_) text += "\x1b[?7h";
  rows_on_screen_ = terminal_ ? rows : 0;
  write_all(STDERR_FILENO, text);
}

std::string LiveView::erasure() const {
  return rows_on_screen_ == 0 ? "" : fmt::format("\x1b[{}F\x1b[J", rows_on_screen_);
}

}  // namespace lowtide::tools

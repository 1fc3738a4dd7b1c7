// The built-in windows. Each is cut off at -inf and at the end of the global window.
#include "lowtide/engine/windowing/window_fn.h"

#include <fmt/core.h>

#include "lowtide/engine/events/errors.h"

namespace lowtide {
namespace {

constexpr Millis kMostWindowsPerRecord = 1'000'000;

/// A longer span would cover no more of event time, and sums of such spans cannot overflow.
Millis checked_span(std::string_view what, Millis span_ms) {
  if (span_ms <= 0) {
    throw InputError(fmt::format("a window's {} must be positive, not {} ms", what, span_ms));
  }
  return std::min(span_ms, 4 * kPlusInfinity);
}

Window window_from(Timestamp start, Millis size_ms) {
  return {as_hold(start), as_hold(start + size_ms - 1)};
}

class GlobalWindows final : public WindowFn {
 public:
  std::vector<Window> assign(Timestamp /*timestamp*/) const override { return {Window{}}; }
  Window side_window(const Window& /*main*/) const override { return {}; }
};

/// Fixed windows are those whose period is their size.
class PeriodicWindows final : public WindowFn {
 public:
  PeriodicWindows(Millis size_ms, Millis period_ms, Millis offset_ms)
      : size_ms_(checked_span("size", size_ms)),
        period_ms_(checked_span("period", period_ms)),
        offset_ms_(offset_ms % period_ms_) {
    if (size_ms_ / period_ms_ > kMostWindowsPerRecord) {
      throw InputError(
          fmt::format("a size of {} ms and a period of {} ms put a record in more than "
                      "{} windows",
                      size_ms, period_ms, kMostWindowsPerRecord));
    }
  }

  std::vector<Window> assign(Timestamp timestamp) const override {
    timestamp = as_hold(timestamp);
    std::vector<Window> windows;
    for (Timestamp start = start_after(timestamp - size_ms_); start <= timestamp;
         start += period_ms_) {
      Window window = window_from(start, size_ms_);
      if (windows.empty() || windows.back() != window) windows.push_back(std::move(window));
    }
    return windows;
  }

  /// The first window to end no earlier than `main`.
  Window side_window(const Window& main) const override {
    return window_from(start_after(as_hold(main.last) - size_ms_), size_ms_);
  }

 private:
  Timestamp start_after(Timestamp time) const {
    const Millis past_ms = ((time - offset_ms_) % period_ms_ + period_ms_) % period_ms_;
    return time - past_ms + period_ms_;
  }

  Millis size_ms_;
  Millis period_ms_;
  Millis offset_ms_;
};

class SessionWindows final : public WindowFn {
 public:
  explicit SessionWindows(Millis gap_ms) : gap_ms_(checked_span("gap", gap_ms)) {}

  std::vector<Window> assign(Timestamp timestamp) const override {
    return {window_from(as_hold(timestamp), gap_ms_)};
  }

  bool merging() const override { return true; }

  /// Windows that only touch stay apart.
  std::vector<Merge> merge(const std::vector<Window>& windows) const override {
    std::vector<Merge> merges;
    for (auto first = windows.begin(); first != windows.end();) {
      Window session = *first;
      auto end = first + 1;
      for (; end != windows.end() && end->start <= session.last; ++end) {
        session.last = std::max(session.last, end->last);
      }
      if (end - first > 1) merges.push_back({{first, end}, std::move(session)});
      first = end;
    }
    return merges;
  }

  Window side_window(const Window& /*main*/) const override {
    throw InputError("a collection in session windows cannot be a side input");
  }

 private:
  Millis gap_ms_;
};

}  // namespace

WindowFnPtr global_windows() {
  static const WindowFnPtr kWindows = std::make_shared<GlobalWindows>();
  return kWindows;
}

WindowFnPtr fixed_windows(Millis size_ms, Millis offset_ms) {
  return sliding_windows(size_ms, size_ms, offset_ms);
}

WindowFnPtr sliding_windows(Millis size_ms, Millis period_ms, Millis offset_ms) {
  return std::make_shared<PeriodicWindows>(size_ms, period_ms, offset_ms);
}

WindowFnPtr session_windows(Millis gap_ms) { return std::make_shared<SessionWindows>(gap_ms); }

}  // namespace lowtide

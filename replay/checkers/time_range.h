// Every watermark, hold and due time lies between the infinities, and none has wrapped around.
#pragma once

#include "lowtide/replay/checkers/inspection.h"

namespace lowtide::replay {

class TimeRange {
 public:
  static void on(const event::WatermarkMoved& moved, const Inspection& in) {
    check(moved.stage, "a watermark", moved.value, in);
    const Timestamp before = in.state.stage(moved.stage).at(moved.edge).value;
    if (wrapped(before, moved.value)) flag(moved.stage, "a watermark", moved.value, in);
  }

  static void on(const event::HoldsReported& report, const Inspection& in) {
    check(report.place.stage, "a reported hold", report.input_hold, in);
    check(report.place.stage, "a reported hold", report.output_hold, in);
  }

  static void on(const event::TimerSet& timer, const Inspection& in) {
    check(timer.place.stage, "a timer's hold", timer.hold, in);
    if (timer.due < kMinusInfinity) flag(timer.place.stage, "a timer's due time", timer.due, in);
  }

  static void on(const event::ElementsQueued& work, const Inspection& in) { check(work, in); }
  static void on(const event::MessageQueued& work, const Inspection& in) { check(work, in); }
  static void on(const event::SplitQueued& work, const Inspection& in) { check(work, in); }

 private:
  static bool wrapped(Timestamp before, Timestamp value) {
    return before > kPlusInfinity / 2 && value < kMinusInfinity / 2;
  }

  template <typename Opened>
  static void check(const Opened& work, const Inspection& in) {
    check(work.place.stage, "a hold", work.hold, in);
  }

  static void check(StageId stage, const char* what, Timestamp value, const Inspection& in) {
    if (value < kMinusInfinity || value > kPlusInfinity) flag(stage, what, value, in);
  }

  static void flag(StageId stage, const char* what, Timestamp value, const Inspection& in) {
    in.flag(stage, cause::kEndOfTimeOverflow,
            fmt::format("{} has overflowed, to {} ms", what, value));
  }
};

}  // namespace lowtide::replay

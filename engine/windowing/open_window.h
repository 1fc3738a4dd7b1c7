// One key's window while a bundle works on it.
//
// From its first record until it expires, a window has exactly one event timer: at its end, then at
// its expiry. That timer's hold is no later than any pane of the window that can still be on time.
#pragma once

#include "lowtide/engine/model/processor.h"
#include "lowtide/engine/windowing/window_status.h"

namespace lowtide {

/// What all the windows of one bundle share.
struct GroupingContext {
  const WindowingStrategy& strategy;
  const TriggerMachine& trigger;
  Bundle& bundle;
  Timestamp input_watermark = kMinusInfinity;
  Timestamp output_watermark = kMinusInfinity;
  Timestamp now = kMinusInfinity;  ///< Read only for a trigger that needs it.

  // To be reported at the end of the bundle.
  std::uint32_t dropped_expired = 0;
  std::uint32_t dropped_finished = 0;
  bool accepted_late = false;
  bool merged = false;

  bool expired(const Window& window) const {
    return input_watermark > window.expiry(strategy.allowed_lateness_ms);
  }
};

class OpenWindow {
 public:
  /// Loads the window, or starts it. Finish with `add` or `on_timer`, or have another absorb it.
  OpenWindow(GroupingContext& context, Bytes key, Window window);

  /// Takes over the other's values and trigger, and deletes it.
  void absorb(OpenWindow&& other);
  /// Whether a merging window has yet to be given a cell for its values.
  bool needs_bag() const { return status_.bags.empty(); }
  void give_bag(std::uint64_t bag) { status_.bags.push_back(bag); }

  void add(std::span<Record* const> records);
  /// Returns whether the window is still open.
  bool on_timer(const Timer& timer);

 private:
  bool finished() const { return context_.trigger.finished(status_.trigger); }
  bool ready() const { return context_.trigger.ready(status_.trigger, clock_); }
  Timestamp end() const { return as_hold(cell_.window.last); }

  void accept(const Record& record);
  void hold_output_at(Timestamp time);
  void fire();
  void emit_pane(bool last);
  PaneTiming timing() const;
  void drop_new_values();

  const Cell& cell(std::string_view name);
  template <typename Visit>
  void each_bag(Visit visit);
  Bytes read_values();
  void clear_values();

  void save(Timestamp wake_time);
  void set_event_timer();
  void erase();

  GroupingContext& context_;
  Cell cell_;  ///< Renamed for each use, so that the key is copied once.
  TriggerClock clock_;
  Bytes stored_status_;
  WindowStatus status_;
  Bytes unsaved_values_;
};

}  // namespace lowtide

// A trigger as a state machine. Only leaves and end-of-window nodes keep state: whether a composite
// has finished follows from its children, so that merging two states is merging their nodes.
#pragma once

#include "lowtide/engine/windowing/strategy.h"

namespace lowtide {

struct TriggerNodeState {
  std::int64_t records = 0;
  Timestamp due = kPlusInfinity;  ///< In processing time.
  bool fired = false;
  friend bool operator==(const TriggerNodeState&, const TriggerNodeState&) = default;
};

/// One window's progress through a trigger. Empty if the trigger has nothing to remember.
using TriggerState = std::vector<TriggerNodeState>;

struct TriggerClock {
  bool window_ended = false;  ///< Whether the input watermark has passed the window.
  Timestamp now = kMinusInfinity;
};

class TriggerMachine {
 public:
  /// Throws InputError for a malformed trigger.
  explicit TriggerMachine(const Trigger& trigger);

  bool reads_processing_time() const { return reads_processing_time_; }
  TriggerState start() const { return TriggerState(stateless_ ? 0 : nodes_.size()); }

  void on_record(TriggerState& state, TriggerClock clock, std::size_t at = 0) const;
  bool ready(const TriggerState& state, TriggerClock clock, std::size_t at = 0) const;
  /// The trigger must be ready.
  void fire(TriggerState& state, TriggerClock clock, std::size_t at = 0) const;
  bool finished(const TriggerState& state, std::size_t at = 0) const;
  /// The clock is that of the merged window.
  void merge(TriggerState& into, const TriggerState& from, TriggerClock clock) const;
  /// The next processing time at which it may become ready, or +inf.
  static Timestamp next_wake(const TriggerState& state, Timestamp now);

 private:
  /// In preorder: a node's descendants lie between it and `end`.
  struct Node {
    Trigger::Kind kind{};
    std::int64_t count = 0;
    Millis delay_ms = 0;
    Millis align_period_ms = 0;
    Millis align_offset_ms = 0;
    std::vector<std::size_t> children{};
    std::size_t end = 0;

    Timestamp due_after(Timestamp arrival) const;
  };

  std::size_t add(const Trigger& trigger);
  /// The child that an end-of-window or after-each node listens to now.
  std::size_t current_child(const TriggerState& state, std::size_t at) const;
  void fire_end_of_window(TriggerState& state, TriggerClock clock, std::size_t at) const;
  void fire_repeating(TriggerState& state, TriggerClock clock, std::size_t at) const;
  void reset(TriggerState& state, std::size_t at) const;

  std::vector<Node> nodes_;
  bool reads_processing_time_ = false;
  bool stateless_ = false;
};

}  // namespace lowtide

// A piece of pending work, which is what owns a hold, and the history that led to it.
#pragma once

#include "lowtide/replay/trace.h"

namespace lowtide::replay {

struct OpenElements : event::ElementsQueued {};

struct OpenMessage : event::MessageQueued {
  bool delivered = false;
};

/// A job may have millions, so those that were set one after another share what they have in
/// common.
struct OpenTimer {
  struct Shared {
    Window window{};
    std::string name{};
    TimeDomain domain = TimeDomain::kEvent;
    std::uint64_t unbounded_rounds = 0;
    Stamp began{};  ///< Of those rounds, if there are any.
  };

  const Window& window() const { return shared->window; }
  const std::string& name() const { return shared->name; }
  TimeDomain domain() const { return shared->domain; }
  /// How often in a row its key's timers have set one another with nothing to bring that to an end:
  /// after the input has ended, or without moving on in event time.
  std::uint64_t unbounded_rounds() const { return shared->unbounded_rounds; }

  Bytes key{};
  Timestamp due = 0;
  std::shared_ptr<const Shared> shared{};
};

/// Of all the residuals that led to a split. A round is a bundle that left one.
struct SplitHistory {
  Stamp began{};
  std::uint64_t rounds = 0;
  std::uint64_t claiming_rounds = 0;
  std::uint64_t idle_rounds = 0;      ///< Since the last claim.
  std::uint64_t held_rounds = 0;      ///< Since its hold last moved.
  std::uint64_t draining_rounds = 0;  ///< Since the drain began.
  /// Those that the reader ended by itself, and of these, those in or after which it paused.
  std::uint64_t own_rounds = 0;
  std::uint64_t paused_rounds = 0;
  double paused_us = 0;
  Stamp last_claim{};
  Stamp hold_moved{};
  double first_remaining = -1;
};

struct OpenSplit : event::SplitQueued {
  SplitHistory history{};
};

struct Work {
  WorkId id = kNoWork;
  Place place{};
  Timestamp hold = kMinusInfinity;
  Stamp since{};
  /// A split is several times the size of the others.
  std::variant<OpenElements, OpenMessage, OpenTimer, std::shared_ptr<const OpenSplit>> what{};

  /// Null unless the work is of this kind.
  template <typename Kind>
  const Kind* as() const {
    if constexpr (std::is_same_v<Kind, OpenSplit>) {
      const auto* split = std::get_if<std::shared_ptr<const OpenSplit>>(&what);
      return split != nullptr ? split->get() : nullptr;
    } else {
      return std::get_if<Kind>(&what);
    }
  }
  /// Which of its stage's watermarks it holds.
  event::Edge edge() const {
    return as<OpenElements>() != nullptr ? event::Edge::kInput : event::Edge::kOutput;
  }
};

/// When the work, or the earliest that it continues, began to hold a watermark as it does now.
inline const Stamp& held_since(const Work& work) {
  if (const auto* split = work.as<OpenSplit>()) return split->history.hold_moved;
  const auto* timer = work.as<OpenTimer>();
  return timer != nullptr && timer->unbounded_rounds() != 0 ? timer->shared->began : work.since;
}

}  // namespace lowtide::replay

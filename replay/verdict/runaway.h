// Watches for work that makes progress and yet will never be done: a timer that keeps setting
// itself, or a restriction with no end in reach.
#pragma once

#include "lowtide/replay/state/topology.h"

namespace lowtide::replay {

class Runaway {
 public:
  /// In order of gravity.
  enum class Kind : std::uint8_t {
    kNone,
    kSuspect,
    kLongSource,     ///< It will end, or may, but not within a default budget.
    kEndlessStream,  ///< Nothing says that it must end.
    kUnstoppedSource,
    kTimerLoop,
  };

  explicit Runaway(const RunSpec& spec) : revision_1_(spec.plan.revision == 1) {}

  /// Call it once `state` has the event. Returns whether matters have become graver.
  bool add(const RunState& state, const StageSet& needed, const Event& event);
  /// Gives sources a fresh start, as after an order to drain.
  void reprieve() {
    culprit_ = kNoWork;
    kind_ = Kind::kNone;
    grace_rounds_ = kGraceRounds;
  }

  /// The gravest case, or null.
  const Work* culprit(const RunState& state) const { return state.find(culprit_); }
  /// The timer that was last set by a loop of threshold::kUnprovedRounds, or null.
  const Work* suspected_timer(const RunState& state) const { return state.find(suspected_); }
  Kind kind(const RunState& state) const { return culprit(state) != nullptr ? kind_ : Kind::kNone; }

 private:
  static constexpr std::uint64_t kGraceRounds = 500;

  Kind kind_of_split(const Work& work, const RunState& state);
  static Kind kind_by_pace(const Work& work, const RunState& state, std::uint64_t rounds);
  static Kind kind_in_revision_1(const Work& work, const RunState& state, std::uint64_t rounds);

  bool revision_1_;
  WorkId culprit_ = kNoWork;
  WorkId suspected_ = kNoWork;
  Kind kind_ = Kind::kNone;
  std::uint64_t grace_rounds_ = 0;
};

}  // namespace lowtide::replay

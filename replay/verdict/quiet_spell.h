// The time since a job last got anywhere, and what it has done instead.
//
// A round is one fruitless try: a bundle, a sleep within one, or a few steps without either. Once
// there have been many, idle time is stretched, so that a few more cover years. Whatever waits for
// the clock then gets its turn, and what is still stuck after that waits for nothing. Code that
// reads the clock could miss its moment in such a jump, so it keeps the true clock far longer.
#pragma once

#include <unordered_set>

#include "lowtide/replay/state/topology.h"

namespace lowtide::replay {

class QuietSpell {
 public:
  enum class Pattern : std::uint8_t {
    kTooEarly,
    kRepeats,    ///< The same few rounds, over and over.
    kChurns,     ///< Ever new state, and nothing comes of it.
    kKeepsTime,  ///< Watermarks move, but no data does.
  };

  explicit QuietSpell(const RunSpec& spec)
      : may_stretch_(!spec.true_clock), revision_1_(spec.plan.revision == 1) {}

  void restart(const Stamp& now);
  /// Whether a drain or a cancel is still to come.
  void expect_order(bool pending) { order_pending_ = pending; }
  /// Call it before `state` has the event. What happens outside `needed` does not count.
  void add(const RunState& state, const StageSet& needed, const Stamp& now, const Event& event);
  void add(const Stamp& now, const sim::Fault& fault);
  /// Counts steps in which no bundle ran, and looks for anything that is due later still.
  void review(const RunState& state, const Stamp& now);

  bool suspicious() const;
  /// Whether it has gone on for threshold::kUnprovedRounds, and a verdict needs far more.
  bool needs_long_proof() const;
  Micros stretch_us() const { return stretch_us_; }
  /// Whether the spell has yet to cover the years that a verdict needs, and will by stretching.
  bool will_stretch(const Stamp& now) const {
    return may_stretch_ && suspicious() && !long_enough(now);
  }
  /// What the spell comes to, if it has gone on long enough since the last fault ended.
  Pattern pattern(const Stamp& now) const;

  /// Whether the code that gets nowhere uses the outside or chance, which may yet let it move on.
  bool depends_on_outside() const { return suspicious() && lately(outside_round_); }

  const Stamp& since() const { return since_; }
  std::uint64_t rounds() const { return rounds_; }
  /// Some hundreds of rounds ago.
  const Stamp& settled() const { return settled_; }

 private:
  void count_rounds(const Stamp& now, std::uint64_t rounds);
  void observe(event::Activity activity);
  void add_failure(const event::BundleFailed& failed, const RunningBundle* bundle);
  /// Returns whether the spell has not seen it before.
  bool note(Place place, std::uint64_t digest);
  /// The runner has thrown the bundle away, so its code starts over through no fault of its own.
  void forget(const RunningBundle& bundle);
  static bool shows_progress(const RunState& state, const StageSet& needed, const Event& event);
  bool long_enough(const Stamp& now) const;

  bool lately(std::uint64_t round) const;
  std::uint64_t true_clock_rounds() const;

  bool may_stretch_;
  bool revision_1_;
  bool order_pending_ = false;
  Stamp since_{};
  Stamp settled_{};
  Stamp next_settled_{};
  sim::Step last_round_step_ = 0;
  Micros faults_end_us_ = 0;
  Micros stretch_us_ = 0;
  bool awaits_wakeup_ = false;

  std::uint64_t rounds_ = 0;
  // Each is the value of `rounds_` at the last such thing, or 0.
  std::uint64_t fault_round_ = 0;  ///< Moved on by the sleeps of bundles that were thrown away.
  std::uint64_t novel_round_ = 0;
  std::uint64_t busy_round_ = 0;  ///< New state, or one more sleep within a bundle.
  std::uint64_t failure_round_ = 0;
  std::uint64_t watermark_round_ = 0;
  std::uint64_t clock_round_ = 0;
  std::uint64_t outside_round_ = 0;
  std::unordered_set<std::uint64_t> digests_{};
};

}  // namespace lowtide::replay

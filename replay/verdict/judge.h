// Decides what a job came to, from its events and from what the simulator knows of itself.
#pragma once

#include "lowtide/replay/trace.h"

namespace lowtide::replay {

class RunState;

struct Ruling {
  Verdict verdict = Verdict::kInconclusive;
  Grade grade = Grade::kNone;
  std::vector<Blame> blame{};
  std::vector<std::string> evidence{};
  bool broke_invariant = false;
  bool unproved = false;  ///< See RunSpec::stops_at_suspicion.
};

/// The same findings as inconclusive, because idle time was stretched from this step on.
Ruling in_doubt_of_stretching(Ruling ruling, sim::Step step);

/// What events cannot tell.
struct Situation {
  Stamp now{};
  bool healed = false;            ///< No fault is in effect or still to come.
  bool idle = false;              ///< Nothing can ever run.
  bool order_pending = false;     ///< A drain or a cancel is still to come.
  bool caller_may_order = false;  ///< Whoever runs the job will soon get it back, and may end it.
  bool caller_waits = false;      ///< The same, however long it has been polling.
};

/// Judges one job. The first event is its JobPlanned.
class Judge {
 public:
  /// The longest that a host may go without a review. Hosts review at the multiples of it, so that
  /// a ruling does not depend on how the run is cut into calls.
  static constexpr sim::Step kReviewSteps = 64;

  Judge(const RunSpec& spec, const Stamp& start);
  ~Judge();

  void event(const Stamp& stamp, const Event& event);
  void decision(const Stamp& stamp, const sim::Decision& decision);
  /// Whether the last event calls for a review once its step has ended.
  bool urgent() const;
  /// Gives the ruling, if there is one by now.
  std::optional<Ruling> review(const Situation& situation);
  /// Starts the budget and all suspicions afresh, because an order has changed the job's course.
  void reprieve(const Stamp& now);

  /// Whether the judge waits for the world to heal. It asks for that well before it looks at
  /// `healed`, so a run is judged alike whether its faults were drawn or scripted.
  bool wants_calm() const;
  /// What to pass to World::stretch_idle_time.
  Micros idle_stretch_us() const;
  /// When data last moved.
  const Stamp& last_progress() const;
  /// The step and the time since the start at which the budget is spent.
  Budget deadline() const;

  const RunState& state() const;
  JobState job_state() const;
  /// Discarded timers, unflushed state and dropped records. They are legal, but if the job's result
  /// is wrong they are the likely reason.
  std::vector<Blame> losses() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace lowtide::replay

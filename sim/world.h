// A simulated cluster on one thread: nodes on fibers, a clock, a network, storage and faults.
//
// Exactly one task runs at a time, and what it observes depends on the plan alone. Messages and
// small writes take no time, so that the scheduler decides every race. Each step takes a tick, so
// that a busy loop cannot stop the clock. When no task is ready, time jumps to the next timer.
#pragma once

#include "lowtide/engine/seam/runtime.h"
#include "lowtide/sim/plan.h"

namespace lowtide::sim {

inline constexpr Micros kTick = 50;

/// Hears of what the simulator decides. It must not block.
class Observer {
 public:
  virtual ~Observer() = default;
  /// A fault as it strikes, a choice other than 0 or a deviation, in a form that repeats it.
  virtual void decided(const Decision& decision) = 0;
};

/// How to draw one kind of the user's own faults.
struct FaultKind {
  std::string name;
  std::int64_t min_amount = 0;
  std::int64_t max_amount = 0;
};

/// A site of Runtime::choose that has been asked about an entity.
struct OfferedChoice {
  std::string site;
  std::uint32_t entity = 0;
  bool varied = false;  ///< Whether any answer was other than 0.
};

enum class Halt : std::uint8_t {
  kStopped,    ///< World::stop was called.
  kStepLimit,  ///< Call `run` again to go on.
  kTimeLimit,  ///< Likewise.
  kIdle,       ///< No task is ready, and no timer or message is pending: nothing can ever run.
};

class World {
 public:
  explicit World(Plan plan, Observer* observer = nullptr);
  ~World();
  World(const World&) = delete;
  World& operator=(const World&) = delete;

  /// Nodes are numbered from 0. `main` runs again from the top after each crash.
  NodeId add_node(NodeMain main);
  /// Starts one more task on the calling task's node. It shares the node's Runtime and its fate.
  void spawn(std::function<void()> task);
  /// Unwinds and forgets all nodes, messages and storage. Time, steps and draws carry on.
  void clear();

  /// Runs until `last_step` has run or the time since the start reaches `limit_us`. How a run is
  /// cut into calls has no effect on it. An exception that escapes a task is rethrown here. A
  /// failed check of Lowtide's own is an InternalError.
  Halt run(Step last_step, Micros limit_us = kForever);
  /// Runs one step of a node's first task at the given time, to follow a schedule made elsewhere.
  /// No timer fires, and storage answers within the step. False if the task is not ready.
  bool dictate_step(NodeId node, Micros elapsed_us);
  /// Makes `run` return once the current step ends.
  void stop();

  Step step() const;
  Micros elapsed_us() const;
  /// True once no fault is in effect, none that is scripted for a time or step is still to come,
  /// and the schedule is fair. After that no more is drawn, but for `draw_burst`. Liveness is
  /// judged only then.
  bool healed() const;
  /// Draws no more faults and makes the schedule fair. Faults in effect run their course.
  void stop_faults();
  /// Draws faults densely for the next few steps, if the plan draws any. Call it at a moment that
  /// matters. The seed and `key` decide the kinds and their rates.
  void draw_burst(std::uint64_t key);
  /// Follows `plan` from now on, between two calls of `run`. It must be a plan that would have
  /// given the steps so far: the first one with another branch, other detours, or fewer scripted
  /// decisions, none of them yet due.
  void redirect(const Plan& plan);
  /// Moves the clock on to this time since the start. Only after `run` has returned kIdle.
  void pass_idle_time(Micros until_us);
  /// From now on, a jump of idle time lasts at least this long, as if the whole cluster had been
  /// suspended, but never passes `run`'s limit. 0 turns it off.
  void stretch_idle_time(Micros span_us);

  /// From outside the cluster, and so free of faults. A message to a node that is down is lost.
  void post(NodeId to, MessagePtr message);
  void store(const std::vector<Row>& writes);

  /// Runtime::choose, for code that is not on a node.
  std::uint32_t choose(const ChoiceSite& site, std::uint32_t entity, std::uint32_t options);
  /// In the order of their first use. Empty for a plan that neither draws nor scripts a choice.
  const std::vector<OfferedChoice>& offered_choices() const;
  /// Declares a kind of fault that the caller injects. Returns its handle for `strikes`. Throws
  /// std::invalid_argument for one of the names in `fault`.
  std::uint32_t add_fault_kind(const FaultKind& kind);
  /// One chance for such a fault. Returns its amount if it strikes.
  std::optional<std::int64_t> strikes(std::uint32_t kind, std::uint32_t entity);

  /// Calls `action` on the stack of the thread that called `run`, within the current step. It is
  /// for code that cannot live on a fiber's stack. `action` must not block; it may throw.
  void on_host_stack(const std::function<void()>& action);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace lowtide::sim

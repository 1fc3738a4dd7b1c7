// One thread of control on a simulated node.
#pragma once

#include <boost/intrusive/list.hpp>
#include <functional>

#include "lowtide/sim/kernel/fiber.h"
#include "lowtide/sim/kernel/timers.h"
#include "lowtide/sim/plan.h"

namespace lowtide::sim {

struct Task {
  using Hook = boost::intrusive::list_member_hook<
      boost::intrusive::link_mode<boost::intrusive::auto_unlink>>;

  /// A node's first task has the node's number, in every life, so that a Deviation keeps its
  /// meaning when a crash is taken out of the plan.
  std::uint32_t id = 0;
  NodeId node = 0;
  std::function<void()> body;
  std::unique_ptr<Fiber> fiber;  ///< From its first step on.
  Timers::Handle alarm = 0;

  bool blocked = false;
  bool frozen = false;
  bool halted = false;

  Hook in_ready_queue;
  Hook in_node;  ///< The kernel unlinks it when the body ends.
  Step ready_since = 0;
  std::size_t slot = 0;  ///< For the scheduler's own use.
};

template <Task::Hook Task::*kHook>
using TaskList =
    boost::intrusive::list<Task, boost::intrusive::member_hook<Task, Task::Hook, kHook>,
                           boost::intrusive::constant_time_size<false>>;

}  // namespace lowtide::sim

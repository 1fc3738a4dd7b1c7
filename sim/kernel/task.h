// One thread of control on a simulated node.
#pragma once

#include <boost/intrusive/list_hook.hpp>

#include "lowtide/sim/kernel/fiber.h"
#include "lowtide/sim/kernel/timers.h"
#include "lowtide/sim/plan.h"

namespace lowtide::sim {

/// The hook is linked while the task is in the ready queue.
struct Task : boost::intrusive::list_base_hook<> {
  /// A node's first task has the node's number, in every life, so that a Deviation keeps its
  /// meaning when a crash is taken out of the plan.
  std::uint32_t id = 0;
  NodeId node = 0;
  std::function<void()> body;
  std::unique_ptr<Fiber> fiber;  ///< From its first step on.
  Timers::Handle alarm;

  bool blocked = false;
  bool frozen = false;
  bool halted = false;

  Step ready_since = 0;
  std::size_t slot = 0;  ///< For the scheduler's own use.
};

}  // namespace lowtide::sim

// Runs tasks one step at a time, and moves the clock.
//
// A task that blocks or ends picks its successor and switches straight to it. The host, which is
// whoever called `run`, gets the processor back only to return, to unwind halted tasks or to do an
// errand.
#pragma once

#include <boost/container/deque.hpp>

#include "lowtide/sim/schedulers/ready_queue.h"

namespace lowtide::sim {

class Kernel {
 public:
  /// Called once before each step is picked, with the node that ran the last one, if any, until it
  /// returns false.
  using BetweenSteps = std::function<bool(NodeId)>;

  static constexpr Step kNoStep = ~Step{0};

  Kernel(const Plan& plan, Progress& progress, BetweenSteps between_steps);

  Timers& timers() { return timers_; }
  ReadyQueue& ready() { return ready_; }
  /// Null between steps.
  Task* current() const { return current_; }
  /// Whether the running task is halted.
  bool unwinding() const { return current_ != nullptr && current_->halted; }

  Task& start(std::uint32_t id, NodeId node, std::function<void()>&& body);
  /// These two suspend the running task, and throw NodeHalted if it is halted meanwhile.
  void yield();
  void block_until(Micros due_us);
  /// The same, but returns false instead of throwing.
  [[nodiscard]] bool block_unless_halted(Micros due_us);
  /// Does nothing to a task that is not blocked.
  void wake(Task& task);

  // These take a task that is not running.
  void freeze(Task& task);
  void thaw(Task& task);
  /// The task takes no further step. It is unwound before any other takes one.
  void halt(Task& task);

  /// Only on the host's stack.
  void unwind_halted();

  Halt run(Step last_step, Micros limit_us);
  bool dictate_step(std::uint32_t task_id, Micros elapsed_us);
  bool dictated() const { return dictated_; }
  /// Calls BetweenSteps again, although it has returned false.
  void resume_between_steps() { tells_ = true; }
  /// Calls `action` once this step has run, ahead of BetweenSteps. It replaces an earlier request.
  void after_step(Step step, std::function<void()> action) {
    awaited_step_ = step;
    awaited_action_ = std::move(action);
  }
  void stop() { stopped_ = true; }
  void stretch_idle_time(Micros span_us) { min_jump_us_ = span_us; }
  void on_host_stack(const std::function<void()>& action);

 private:
  Task& running();
  /// Whether the task may go on.
  bool hand_over(Task& task);
  void end_step(const Task& task);
  Task* begin_step();
  std::optional<Halt> limit_reached() const;
  Stack& stack_of(Task& task);
  Stack& run_bodies();
  void run_body(Task& task);
  void enter(Task& task);
  void retire(Task& task);

  Progress& progress_;
  BetweenSteps between_steps_;
  bool tells_ = true;  ///< Whether it still wants to be called.
  Step awaited_step_ = kNoStep;
  std::function<void()> awaited_action_;
  Timers timers_;
  using ManyToABlock = boost::container::deque_options_t<boost::container::block_size<32>>;
  boost::container::deque<Task, void, ManyToABlock> tasks_;
  TaskList<&Task::in_ready_queue> retired_;  ///< For reuse.
  ReadyQueue ready_;
  std::vector<Task*> halted_;

  Task* current_ = nullptr;
  std::optional<NodeId> last_node_ = kNoNode;  ///< Empty once `between_steps_` has been told.

  Stack host_;
  bool on_host_ = true;
  std::function<void()> errand_;

  Step last_step_ = 0;
  Micros limit_us_ = 0;
  Micros min_jump_us_ = 0;
  bool stopped_ = false;
  bool dictated_ = false;
  std::optional<Halt> halt_;
};

}  // namespace lowtide::sim

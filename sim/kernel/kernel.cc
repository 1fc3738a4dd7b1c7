#include "lowtide/sim/kernel/kernel.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "lowtide/engine/seam/check.h"

namespace lowtide::sim {

Kernel::Kernel(const Plan& plan, Progress& progress, BetweenSteps between_steps)
    : progress_(progress), between_steps_(std::move(between_steps)), ready_(plan, progress) {}

Task& Kernel::start(std::uint32_t id, NodeId node, std::function<void()>&& body) {
  Task& task = retired_.empty() ? tasks_.emplace_back() : retired_.back();
  task.in_ready_queue.unlink();
  task.blocked = task.frozen = task.halted = false;
  task.id = id;
  task.node = node;
  task.body.swap(body);
  ready_.add(task);
  return task;
}

Task& Kernel::running() {
  if (on_host_) throw std::logic_error("a blocking call was made outside a simulated task");
  if (current_->halted) throw NodeHalted{};
  return *current_;
}

void Kernel::yield() {
  Task& task = running();
  ready_.add(task);
  if (!hand_over(task)) throw NodeHalted{};
}

void Kernel::block_until(Micros due_us) {
  if (!block_unless_halted(due_us)) throw NodeHalted{};
}

bool Kernel::block_unless_halted(Micros due_us) {
  Task& task = running();
  LOWTIDE_CHECK(!task.blocked && !task.frozen && !task.in_ready_queue.is_linked());
  task.blocked = true;
  task.alarm = timers_.set(due_us, [this, &task] { wake(task); });
  return hand_over(task);
}

void Kernel::wake(Task& task) {
  if (!std::exchange(task.blocked, false)) return;
  LOWTIDE_CHECK(&task != current_ && !task.in_ready_queue.is_linked());
  timers_.cancel(task.alarm);
  if (!task.frozen) ready_.add(task);
}

void Kernel::freeze(Task& task) {
  task.frozen = true;
  if (task.in_ready_queue.is_linked()) ready_.remove(task);
}

void Kernel::thaw(Task& task) {
  if (std::exchange(task.frozen, false) && !task.blocked) ready_.add(task);
}

void Kernel::halt(Task& task) {
  freeze(task);
  timers_.cancel(task.alarm);
  task.halted = true;
  halted_.push_back(&task);
}

// The latest first, since a task may refer to the stack of the one that started it.
void Kernel::unwind_halted() {
  host_ = Stack::current();
  while (!halted_.empty()) {
    Task& task = *halted_.back();
    halted_.pop_back();
    if (task.fiber) {
      enter(task);
    } else {
      retire(task);
    }
  }
}

Halt Kernel::run(Step last_step, Micros limit_us) {
  if (current_ != nullptr) throw std::logic_error("World::run was called from one of its tasks");
  last_step_ = last_step;
  limit_us_ = limit_us;
  stopped_ = false;
  halt_.reset();
  host_ = Stack::current();
  while (!halt_) {
    if (Task* task = begin_step()) enter(*task);
    unwind_halted();
  }
  if (progress_.failure) std::rethrow_exception(std::exchange(progress_.failure, nullptr));
  return *halt_;
}

bool Kernel::dictate_step(std::uint32_t task_id, Micros elapsed_us) {
  Task* task = ready_.find(task_id);
  if (task == nullptr) return false;
  ready_.remove(*task);
  last_step_ = ++progress_.step;
  progress_.elapsed_us = elapsed_us;
  host_ = Stack::current();
  dictated_ = true;
  enter(*task);
  dictated_ = false;
  if (progress_.failure) std::rethrow_exception(std::exchange(progress_.failure, nullptr));
  return true;
}

void Kernel::on_host_stack(const std::function<void()>& action) {
  if (on_host_) return action();
  std::exception_ptr thrown;
  errand_ = [&] {
    try {
      action();
    } catch (...) {
      thrown = std::current_exception();
    }
  };
  current_->fiber->switch_to(host_);
  if (thrown) std::rethrow_exception(thrown);
}

bool Kernel::hand_over(Task& task) {
  end_step(task);
  Task* next = begin_step();
  if (next != &task) task.fiber->switch_to(next != nullptr ? stack_of(*next) : host_);
  return !task.halted;
}

void Kernel::end_step(const Task& task) {
  current_ = nullptr;
  last_node_ = task.node;
  progress_.elapsed_us = after(progress_.elapsed_us, kTick);
}

std::optional<Halt> Kernel::limit_reached() const {
  if (stopped_ || progress_.failure) return Halt::kStopped;
  if (progress_.step >= last_step_) return Halt::kStepLimit;
  if (progress_.elapsed_us >= limit_us_) return Halt::kTimeLimit;
  return {};
}

// Null if the host is needed first. Limits are checked before anything is done, so that a run cut
// here takes up again at the very same point.
Task* Kernel::begin_step() {
  for (;;) {
    halt_ = limit_reached();
    if (halt_) return nullptr;
    if (progress_.step >= awaited_step_) {
      awaited_step_ = kNoStep;
      std::exchange(awaited_action_, nullptr)();
    }
    if (tells_ && last_node_) tells_ = between_steps_(*std::exchange(last_node_, std::nullopt));
    timers_.fire_until(progress_.elapsed_us);
    if (!halted_.empty()) return nullptr;
    if (!ready_.empty()) break;
    if (timers_.next_us() == kForever) {
      halt_ = Halt::kIdle;
      return nullptr;
    }
    LOWTIDE_CHECK(timers_.next_us() > progress_.elapsed_us);
    const Micros earliest_us = after(progress_.elapsed_us, min_jump_us_);
    progress_.elapsed_us = std::min(std::max(timers_.next_us(), earliest_us), limit_us_);
  }
  LOWTIDE_CHECK(current_ == nullptr);
  ++progress_.step;
  current_ = &ready_.take();
  LOWTIDE_CHECK(!current_->blocked && !current_->frozen && !current_->halted);
  return current_;
}

Stack& Kernel::stack_of(Task& task) {
  if (!task.fiber) task.fiber = Fiber::acquire([this]() -> Stack& { return run_bodies(); });
  return *task.fiber;
}

// A task that ends leaves its fiber to the next, if that has none yet. Otherwise the fiber is back
// in the pool while it still runs, which is safe as nothing is taken from there before the switch.
Stack& Kernel::run_bodies() {
  for (;;) {
    Task& task = *current_;
    run_body(task);
    Task* next = nullptr;
    try {
      if (!task.halted) {
        end_step(task);
        next = begin_step();
      }
    } catch (...) {
      progress_.fail();
    }
    const bool inherits = next != nullptr && !next->fiber;
    if (inherits) next->fiber = std::move(task.fiber);
    retire(task);
    if (!inherits) return next != nullptr ? *next->fiber : host_;
  }
}

void Kernel::run_body(Task& task) {
  try {
    task.body();
  } catch (const NodeHalted&) {  // NOLINT(bugprone-empty-catch): the task is now unwound.
  } catch (...) {
    progress_.fail();
  }
  task.in_node.unlink();
  task.body = nullptr;
}

// Returns when the host is needed for more than an errand, perhaps many steps later.
void Kernel::enter(Task& task) {
  current_ = &task;
  for (;;) {
    Stack& stack = stack_of(*current_);
    on_host_ = false;
    host_.switch_to(stack);
    on_host_ = true;
    if (!errand_) break;
    std::exchange(errand_, nullptr)();
  }
  current_ = nullptr;
}

void Kernel::retire(Task& task) {
  if (task.fiber) Fiber::release(std::move(task.fiber));
  task.body = nullptr;
  retired_.push_back(task);
}

}  // namespace lowtide::sim

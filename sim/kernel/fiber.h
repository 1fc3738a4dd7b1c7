// Boost.Fiber contexts, handed the processor by name and kept for reuse.
//
// The contexts are never attached to Boost's own run queue. Its dispatcher reads the wall clock,
// takes a turn in every round, and at the thread's exit waits for ever for a fiber that is parked.
#pragma once

#include <absl/functional/any_invocable.h>

#include <cstddef>
#include <memory>

namespace boost::fibers {
class context;
}

namespace lowtide::sim {

/// Something that can be switched from and back to.
class Stack {
 public:
  /// Whatever is running now.
  static Stack current();

  /// Suspends this stack, which must be the running one, until something switches back to it.
  void switch_to(Stack& next);

 protected:
  /// Completes a switch, on the stack that was switched to.
  void arrive();

  boost::fibers::context* context_ = nullptr;
  // For AddressSanitizer, which must be told of each switch.
  const void* bottom_ = nullptr;
  std::size_t size_ = 0;
  void* fake_stack_ = nullptr;
  Stack* previous_ = nullptr;
};

/// A guarded stack that runs one body after another.
class Fiber : public Stack {
 public:
  /// Returns the stack to switch to once it is done.
  using Body = absl::AnyInvocable<Stack&()>;

  /// A fiber that will run `body` when it is next switched to.
  static std::unique_ptr<Fiber> acquire(Body body);
  /// Takes back a fiber whose body has returned, or is about to. It outlives the call.
  static void release(std::unique_ptr<Fiber> fiber);

  Fiber();
  ~Fiber();
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;

 private:
  Body body_;
};

}  // namespace lowtide::sim

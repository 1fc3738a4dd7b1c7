#include "lowtide/sim/kernel/fiber.h"

#include <boost/context/protected_fixedsize_stack.hpp>
#include <boost/fiber/context.hpp>
#include <vector>

#if defined(__SANITIZE_ADDRESS__)
#define LOWTIDE_ASAN
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define LOWTIDE_ASAN
#endif
#endif

#ifdef LOWTIDE_ASAN
#include <sanitizer/asan_interface.h>
#endif

namespace lowtide::sim {
namespace {

// Only the pages that a task touches cost memory.
constexpr std::size_t kStackBytes = std::size_t{1} << 20U;
constexpr std::size_t kMaxIdleFibers = 4096;
/// Stacks that all began at the same place in a page would compete for the same few cache lines.
/// Boost aligns what it puts at the top to 256 bytes.
constexpr std::size_t kStaggerBytes = 256;
constexpr std::size_t kStaggers = 16;

/// Lends Boost a stack that the Fiber owns.
struct LentStack {
  boost::context::stack_context stack;
  boost::context::stack_context allocate() const { return stack; }
  void deallocate(boost::context::stack_context& /*stack*/) const {}
};

std::vector<std::unique_ptr<Fiber>>& idle_fibers() {
  thread_local std::vector<std::unique_ptr<Fiber>> fibers;
  return fibers;
}

}  // namespace

Stack Stack::current() {
  Stack stack;
  stack.context_ = boost::fibers::context::active();
  return stack;
}

void Stack::switch_to(Stack& next) {
#ifdef LOWTIDE_ASAN
  next.previous_ = this;
  __sanitizer_start_switch_fiber(&fake_stack_, next.bottom_, next.size_);
#endif
  next.context_->resume();
  arrive();
}

void Stack::arrive() {  // NOLINT(readability-convert-member-functions-to-static)
#ifdef LOWTIDE_ASAN
  __sanitizer_finish_switch_fiber(fake_stack_, &previous_->bottom_, &previous_->size_);
#endif
}

Fiber::Fiber() {
  thread_local std::size_t made = 0;
  auto stack = boost::context::protected_fixedsize_stack(kStackBytes).allocate();
  size_ = stack.size;
  bottom_ = static_cast<char*>(stack.sp) - stack.size;
  const std::size_t stagger = made++ % kStaggers * kStaggerBytes;
  stack.sp = static_cast<char*>(stack.sp) - stagger;
  stack.size -= stagger;
  context_ =
      boost::fibers::make_worker_context(boost::fibers::launch::post, LentStack{stack}, [this] {
        arrive();
        for (;;) switch_to(body_());
      }).detach();
}

// Between bodies, nothing on the stack owns anything, the context at its top included.
Fiber::~Fiber() {
#ifdef LOWTIDE_ASAN
  __asan_unpoison_memory_region(bottom_, size_);
#endif
  boost::context::stack_context stack;
  stack.size = size_;
  stack.sp = static_cast<char*>(const_cast<void*>(bottom_)) + size_;
  boost::context::protected_fixedsize_stack(kStackBytes).deallocate(stack);
}

std::unique_ptr<Fiber> Fiber::acquire(Body body) {
  auto& idle = idle_fibers();
  if (idle.empty()) idle.push_back(std::make_unique<Fiber>());
  std::unique_ptr<Fiber> fiber = std::move(idle.back());
  idle.pop_back();
  fiber->body_ = std::move(body);
  return fiber;
}

void Fiber::release(std::unique_ptr<Fiber> fiber) {
  auto& idle = idle_fibers();
  if (idle.size() == kMaxIdleFibers) idle.pop_back();
  idle.push_back(std::move(fiber));
}

}  // namespace lowtide::sim

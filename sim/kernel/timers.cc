#include "lowtide/sim/kernel/timers.h"

#include <algorithm>
#include <stdexcept>

#include "lowtide/engine/seam/check.h"

namespace lowtide::sim {

void Timers::add_slot() {
  if (slots_.size() == kLastSlot || last_serial_ == kLastSerial) {
    throw std::length_error("the simulator has too many timers");
  }
  slots_.push_back({slots_.size() + 1});
}

void Timers::pop() {
  Key* const heap = heap_.data();
  const std::size_t last = heap_.size() - 1;
  std::size_t hole = 0;
  for (std::size_t child = 1; child + 1 < last; child = 2 * hole + 1) {
    child += static_cast<std::size_t>(heap[child + 1] < heap[child]);
    heap[hole] = heap[child];
    hole = child;
  }
  if (2 * hole + 2 == last) {  // An only child.
    heap[hole] = heap[last - 1];
    hole = last - 1;
  }
  rise(hole, heap[last]);
  heap_.pop_back();
}

void Timers::sweep_out_cancelled() {
  std::erase_if(heap_, [this](Key key) { return !is_set(static_cast<Handle>(key)); });
  LOWTIDE_CHECK(heap_.size() == pending_);
  std::make_heap(heap_.begin(), heap_.end(), std::greater{});
}

Timers::Action Timers::remove(Handle handle) {
  constexpr std::size_t kSpareKeys = 16;
  Slot& slot = slots_[handle & kLastSlot];
  slot.handle = std::exchange(first_free_, handle & kLastSlot);
  if (heap_.size() > 2 * --pending_ + kSpareKeys) sweep_out_cancelled();
  while (!heap_.empty() && !is_set(static_cast<Handle>(heap_.front()))) pop();
  return std::move(slot.action);
}

// The slots stay, so that a handle from before can still be cancelled.
void Timers::clear() {
  while (!heap_.empty()) remove(static_cast<Handle>(heap_.front()));
}

}  // namespace lowtide::sim

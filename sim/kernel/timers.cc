#include "lowtide/sim/kernel/timers.h"

namespace lowtide::sim {

void Timers::pop() {
  const std::size_t last = heap_.size() - 1;
  std::size_t hole = 0;
  for (std::size_t child = 1; child < last; child = 2 * hole + 1) {
    child += static_cast<std::size_t>(FiresLater{}(heap_[child], heap_[child + 1]));
    if (child == last) break;
    heap_[hole] = heap_[child];
    hole = child;
  }
  rise(hole, heap_[last]);
  heap_.pop_back();
}

std::function<void()> Timers::remove(Handle handle) {
  Slot& slot = slots_[handle.slot];
  slot.serial = 0;
  free_slots_.push_back(handle.slot);

  constexpr std::size_t kSpareEntries = 16;
  if (heap_.size() > 2 * (slots_.size() - free_slots_.size()) + kSpareEntries) {
    std::erase_if(heap_, [this](const Entry& entry) { return !is_set(entry.handle); });
    std::make_heap(heap_.begin(), heap_.end(), FiresLater{});
  }
  while (!heap_.empty() && !is_set(heap_.front().handle)) pop();
  return std::exchange(slot.action, nullptr);
}

// The slots stay, so that a handle from before can still be cancelled.
void Timers::clear() {
  while (!heap_.empty()) remove(heap_.front().handle);
}

}  // namespace lowtide::sim

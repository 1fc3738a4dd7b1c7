// What is to happen at a later simulated time. Timers of one instant fire in the order of setting.
//
// A cancelled timer stays in the heap until it reaches the top, or until such timers are the most.
#pragma once

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include "lowtide/engine/seam/types.h"

namespace lowtide::sim {

class Timers {
 public:
  /// Names one timer. It is harmless to cancel one that has fired.
  struct Handle {
    std::uint64_t serial = 0;  ///< From 1.
    std::size_t slot = 0;
  };

  /// A timer for kForever is not set, so that it does not hide a deadlock.
  template <typename Action>
  Handle set(Micros due_us, Action&& action) {
    if (due_us == kForever) return {};
    if (free_slots_.empty()) {
      free_slots_.push_back(slots_.size());
      slots_.emplace_back();
    }
    const Handle handle{++last_serial_, free_slots_.back()};
    free_slots_.pop_back();
    slots_[handle.slot].serial = handle.serial;
    slots_[handle.slot].action = std::forward<Action>(action);
    heap_.emplace_back();
    rise(heap_.size() - 1, {due_us, handle});
    return handle;
  }

  void cancel(Handle& handle) {
    if (handle.serial != 0 && is_set(handle)) remove(handle);
    handle = {};
  }

  /// kForever if there is none.
  Micros next_us() const { return heap_.empty() ? kForever : heap_.front().due_us; }

  void fire_until(Micros now_us) {
    while (!heap_.empty() && heap_.front().due_us <= now_us) remove(heap_.front().handle)();
  }

  void clear();

 private:
  struct Slot {
    std::uint64_t serial = 0;
    std::function<void()> action;
  };
  struct Entry {
    Micros due_us;
    Handle handle;
  };
  struct FiresLater {
    /// One wide comparison needs no branch, and which way a heap branches cannot be predicted.
    static __int128_t order(const Entry& entry) {
      return __int128_t{entry.due_us} << 64U | entry.handle.serial;
    }
    bool operator()(const Entry& a, const Entry& b) const { return order(a) > order(b); }
  };

  bool is_set(const Handle& handle) const { return slots_[handle.slot].serial == handle.serial; }
  /// These two do the work of std::push_heap and std::pop_heap, with fewer branches and copies.
  void rise(std::size_t hole, const Entry entry) {
    for (; hole != 0 && FiresLater{}(heap_[(hole - 1) / 2], entry); hole = (hole - 1) / 2) {
      heap_[hole] = heap_[(hole - 1) / 2];
    }
    heap_[hole] = entry;
  }
  void pop();
  /// Returns its action. Afterwards the top of the heap is again a timer that is set.
  std::function<void()> remove(Handle handle);

  std::vector<Entry> heap_;
  std::vector<Slot> slots_;
  std::vector<std::size_t> free_slots_;
  std::uint64_t last_serial_ = 0;
};

}  // namespace lowtide::sim

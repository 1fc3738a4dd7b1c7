// What is to happen at a later simulated time. Timers of one instant fire in the order of setting.
//
// A cancelled timer stays in the heap until it reaches the top, or until such timers are the most.
#pragma once

#include <absl/functional/any_invocable.h>

#include <utility>
#include <vector>

#include "lowtide/engine/seam/types.h"

namespace lowtide::sim {

class Timers {
 public:
  /// Names one timer: its serial number, from 1, above the number of its slot. 0 names none. It is
  /// harmless to cancel one that has fired.
  using Handle = std::uint64_t;

  /// A timer for kForever is not set, so that it does not hide a deadlock. Throws std::length_error
  /// if 2^24 timers are pending, or 2^40 have been set.
  template <typename Action>
  Handle set(Micros due_us, Action&& action) {
    if (due_us == kForever) return 0;
    if (first_free_ == slots_.size() || last_serial_ == kLastSerial) add_slot();
    const Handle handle = ++last_serial_ << kSlotBits | first_free_;
    Slot& slot = slots_[first_free_];
    first_free_ = std::exchange(slot.handle, handle);
    slot.action = std::forward<Action>(action);
    ++pending_;
    heap_.emplace_back();
    rise(heap_.size() - 1, Key{due_us} << 64U | handle);
    return handle;
  }

  void cancel(Handle& handle) {
    if (handle != 0 && is_set(handle)) remove(handle);
    handle = 0;
  }

  /// kForever if there is none.
  Micros next_us() const { return heap_.empty() ? kForever : due_us(heap_.front()); }

  void fire_until(Micros now_us) {
    while (!heap_.empty() && due_us(heap_.front()) <= now_us) {
      remove(static_cast<Handle>(heap_.front()))();
    }
  }

  void clear();

 private:
  using Action = absl::AnyInvocable<void()>;
  /// The due time above the handle. One wide comparison needs no branch, and which way a heap
  /// branches cannot be predicted. std::pop_heap would branch.
  using Key = __int128_t;
  struct Slot {
    Handle handle = 0;  ///< In a free slot, the number of the next free one.
    Action action;
  };
  static constexpr unsigned kSlotBits = 24;
  static constexpr Handle kLastSlot = (Handle{1} << kSlotBits) - 1;
  static constexpr Handle kLastSerial = ~Handle{0} >> kSlotBits;

  static Micros due_us(Key key) { return static_cast<Micros>(key >> 64U); }
  bool is_set(Handle handle) const { return slots_[handle & kLastSlot].handle == handle; }
  void add_slot();
  void rise(std::size_t hole, Key key) {
    for (; hole != 0 && key < heap_[(hole - 1) / 2]; hole = (hole - 1) / 2) {
      heap_[hole] = heap_[(hole - 1) / 2];
    }
    heap_[hole] = key;
  }
  void pop();
  void sweep_out_cancelled();
  /// Afterwards the top of the heap is again a timer that is set.
  Action remove(Handle handle);

  std::vector<Key> heap_;
  std::vector<Slot> slots_;
  std::size_t first_free_ = 0;  ///< The number of slots, if none is free.
  std::size_t pending_ = 0;
  Handle last_serial_ = 0;
};

}  // namespace lowtide::sim

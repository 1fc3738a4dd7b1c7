// What is to happen at a later simulated time. Timers of one instant fire in the order of setting.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "lowtide/engine/seam/types.h"

namespace lowtide::sim {

class Timers {
  using Queue = std::multimap<Micros, std::function<void()>>;

 public:
  /// Whoever keeps one must reset it when its timer fires.
  using Handle = std::optional<Queue::iterator>;

  /// A timer for kForever is not set, so that it does not hide a deadlock.
  Handle set(Micros due_us, std::function<void()> action) {
    if (due_us == kForever) return {};
    return queue_.emplace(due_us, std::move(action));
  }

  void cancel(Handle& handle) {
    if (handle) queue_.erase(*handle);
    handle.reset();
  }

  /// kForever if there is none.
  Micros next_us() const { return queue_.empty() ? kForever : queue_.begin()->first; }

  void fire_until(Micros now_us) {
    while (!queue_.empty() && queue_.begin()->first <= now_us) {
      queue_.extract(queue_.begin()).mapped()();
    }
  }

  void clear() { queue_.clear(); }

 private:
  Queue queue_;
};

}  // namespace lowtide::sim

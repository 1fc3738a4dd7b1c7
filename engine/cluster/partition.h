// All that is pending at one place, in its owner's memory.
//
// Invariant: there is one entry in the hold sets for each piece of pending work, and no other.
#pragma once

#include <absl/container/btree_map.h>

#include <boost/container/flat_map.hpp>
#include <list>
#include <map>
#include <set>

#include "lowtide/engine/cluster/protocol.h"
#include "lowtide/engine/seam/check.h"
#include "lowtide/engine/seam/packed.h"

namespace lowtide::cluster {

class HoldSet {
 public:
  void add(Timestamp hold) {
    LOWTIDE_CHECK(hold == as_hold(hold));
    ++counts_[hold];
  }
  void remove(Timestamp hold) {
    const auto entry = counts_.find(hold);
    LOWTIDE_CHECK(entry != counts_.end());
    if (--entry->second == 0) counts_.erase(entry);
  }
  Timestamp earliest() const { return counts_.empty() ? kPlusInfinity : counts_.begin()->first; }

 private:
  absl::btree_map<Timestamp, std::uint32_t> counts_;
};

struct Elements {
  WorkId id = kNoWork;
  Batch batch;
};

/// An encoded timer under its id. Its key is its cell.
using PendingTimer = Packed<WorkId>;

struct StateHead {
  std::uint32_t chunks = 0;  ///< Each append is a row of its own, so that it costs only its size.
};

/// Elements of one window that wait for their side inputs.
struct Blocked {
  std::vector<Window> side_windows;
  std::list<Elements> elements;
};

/// What one bundle is to work on. A retry starts from it.
struct Task {
  enum class Kind : std::uint8_t { kElements, kTimers, kSplit };
  Kind kind = Kind::kElements;
  std::uint32_t size = 0;  ///< The first so many ready batches, or at most so many timers.
  std::uint32_t order = 0;
  WorkId split = kNoWork;
};

struct Partition {
  using TimerQueue = absl::btree_map<std::pair<Timestamp, WorkId>, const PendingTimer::Row*>;

  explicit Partition(Place where) : place(where), reported{where} {}

  TimerQueue& queue(TimeDomain domain) {
    return domain == TimeDomain::kEvent ? event_timers : processing_timers;
  }

  Place place;
  HoldSet input_holds;
  HoldSet output_holds;

  // Elements go from `arrived`, through `blocked` if need be, to `ready`.
  std::list<Elements> arrived;
  std::map<Window, Blocked> blocked;
  std::list<Elements> ready;
  std::uint64_t ready_records = 0;
  std::uint64_t unadmitted_batches = 0;  ///< Those that Shard::admissions still has.

  PackedTable<WorkId> timers;  ///< By encoded cell. Never iterate it.
  TimerQueue event_timers;
  TimerQueue processing_timers;
  std::map<WorkId, Split> splits;
  std::set<std::pair<Micros, WorkId>> split_queue;
  std::set<WorkId> untruncated_splits;
  PackedTable<StateHead> state;  ///< As `timers`.
  std::map<std::pair<std::uint32_t, Window>, std::vector<Batch>> side_inputs;

  std::uint64_t unacked_batches = 0;
  std::uint64_t unacked_records = 0;
  /// Receipts kept back while the queue is full, and whom each is for.
  boost::container::flat_map<WorkId, std::pair<NodeId, Receipt>> withheld;

  // The worker's own bookkeeping. None of it is durable.
  bool running = false;
  bool side_inputs_moved = false;
  bool on_agenda = false;
  bool dirty = false;
  bool needs_watermarks = false;  ///< Report it even if unchanged: the answer brings them.
  bool elements_ran_last = false;
  Micros alarm_us = kForever;
  Micros not_before_us = 0;
  std::optional<Task> retry;
  std::uint32_t failures = 0;
  std::uint64_t timer_bundles = 0;
  PlaceReport reported;
  event::PlaceWaiting waiting;
};

}  // namespace lowtide::cluster

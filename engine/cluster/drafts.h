// A bundle's changes to state and timers, laid over its partition until it commits.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

#include "lowtide/engine/cluster/shard.h"

namespace lowtide::cluster {

class StateDraft {
 public:
  explicit StateDraft(Partition& partition) : partition_(partition) {}

  Bytes read(const Cell& cell);
  void append(const Cell& cell, std::string_view bytes);
  void clear(const Cell& cell);
  void expire(const Cell& cell) { expired_.push_back(encoded(cell)); }

  /// Of the writes; 0 if there are none.
  std::uint64_t digest() const;
  void apply(Shard& shard);

 private:
  struct Edit {
    bool cleared = false;
    Bytes appended{};
  };
  using Edits = absl::node_hash_map<Bytes, Edit>;

  /// Valid until the next call.
  const Bytes& encoded(const Cell& cell);
  Edit& edit(const Cell& cell);

  Partition& partition_;
  Edits edits_;
  std::vector<Edits::value_type*> order_;
  std::vector<Bytes> expired_;
  Bytes last_cell_;
};

class TimerDraft {
 public:
  /// `fires` says whether `fire` will be called.
  TimerDraft(Partition& partition, bool fires);

  void set(Timer&& timer);
  void clear(const Cell& cell);
  /// Ends and returns the domain's earliest timer, if its `due_time` is within the horizon, and
  /// within `now` if it is never early.
  std::optional<Timer> fire(TimeDomain domain, Timestamp horizon, Timestamp now);
  void apply(Shard& shard);

 private:
  struct Edit {
    Bytes cell;
    std::unique_ptr<Timer> timer;  ///< Null ends the cell's timer.
    event::TimerEnd end = event::TimerEnd::kCleared;
  };
  /// The timers of one domain in firing order: the committed ones and those set here.
  struct Queue {
    Partition::TimerQueue::const_iterator committed;
    std::set<std::pair<Timestamp, std::size_t>> drafted{};
  };

  void add(Edit&& edit);
  Queue& queue(TimeDomain domain) { return domain == TimeDomain::kEvent ? event_ : processing_; }

  Partition& partition_;
  bool fires_;
  std::vector<Edit> edits_;
  absl::flat_hash_map<Bytes, std::size_t> last_edit_;
  Queue event_;
  Queue processing_;
};

}  // namespace lowtide::cluster

// The real Runtime: a thread for each node, the wall clock, and a Store.
//
// Nodes compute in parallel, but their calls are made one at a time. A turn is a run of calls by
// one node, during which the clock stands still. Given the turns, every answer follows from the
// calls before it, so they are all that a replay needs to know of the threads and the clock.
#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>

#include "lowtide/engine/cluster/job.h"
#include "lowtide/engine/real/store.h"

namespace lowtide::real {

struct Turn {
  std::uint64_t step = 0;  ///< From 1.
  Micros elapsed_us = 0;
  NodeId node = kNoNode;
  /// Calls of the Runtime but `self` and `choose`, events outside a commit, and calls of `in_turn`.
  /// A `receive` or a `sleep` counts once more each time it wakes.
  std::int64_t calls = 0;
};

/// Hears of all that happens, one call at a time. If it throws, the cluster fails.
class Witness {
 public:
  virtual ~Witness() = default;
  /// A durable event comes from within its commit.
  virtual void event(const Turn& turn, const Event& event) = 0;
  virtual void turn_ended(const Turn& turn) = 0;
};

class Cluster {
 public:
  using Main = std::function<void(Runtime&, EventSink&)>;

  /// The clocks read `start_us` now.
  Cluster(Store& store, Witness& witness, Micros start_us);
  ~Cluster();
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;

  /// Makes the nodes. Until `start`, they only collect messages.
  void add_nodes(NodeId count);
  void start(const Main& main);
  /// Whether the coordinator has returned, by the end of the span. Rethrows a failure.
  bool wait(Micros span_us);
  /// Unwinds every node and waits for its thread.
  void halt();

  /// Calls `action` with the last turn, while no node is in one.
  void between_turns(const std::function<void(const Turn&)>& action);
  /// Only from within `between_turns`.
  void give(const Command& command);
  Micros elapsed_us() const;

  // These two are for code on a node's thread, and may throw NodeHalted.

  /// Calls `action` as one call of the node's.
  void in_turn(NodeId node, const std::function<void(const Turn&)>& action);
  /// Halts the cluster for the exception in flight, which leaves the job as it is in the store.
  [[noreturn]] void abandon();

 private:
  class Node;

  template <class Action>
  bool call(NodeId node, const Action& action);
  void end_turn();
  void stop(std::exception_ptr failure);

  Store& store_;
  Witness& witness_;
  const Micros start_us_;
  const std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  std::vector<std::unique_ptr<Node>> nodes_;

  std::mutex mutex_;  ///< Guards the store, the witness, the inboxes and all below.
  std::condition_variable stopping_;
  Turn turn_;
  bool in_turn_ = false;
  bool stopped_ = false;
  std::exception_ptr failure_;
};

}  // namespace lowtide::real

// The coordinator's conversations with its workers: what each has yet to confirm, and which have
// fallen silent.
//
// There are no heartbeats. A worker is asked for a word only when it has something to learn or is
// known to be busy, so that a quiet job takes no steps and a stuck one is a plain deadlock.
#pragma once

#include <boost/container/flat_map.hpp>

#include "lowtide/engine/cluster/watermarks.h"

namespace lowtide::cluster {

class Roster {
 public:
  Roster(const Job& job, Runtime& runtime);

  /// The latest life heard from; 0 if none.
  Life life(NodeId worker) const { return link(worker).life; }
  void assume_life(NodeId worker, Life life);
  bool silent(NodeId worker) const { return link(worker).silent; }
  /// Whether a worker has started anew, fallen silent or come back since the last call.
  bool take_change();

  /// Schedules the answer to a report. True if the report is new, and for this coordinator.
  bool hear(NodeId worker, const Report& report, Epoch coordinator, Micros now_us);
  /// Puts a stage's watermarks into the worker's updates until it has seen them.
  void mention(NodeId worker, StageId stage);
  /// Sends the worker an update, and again until it replies.
  void prompt(NodeId worker, Micros now_us);
  void prompt_all(Micros now_us);
  /// Whether every worker has seen all it was prompted with.
  bool caught_up() const;

  /// Resends, probes and gives up on workers as their times come.
  void check(Micros now_us, const std::function<bool(NodeId)>& is_busy);
  Micros deadline_us() const { return check_us_; }
  /// Sends each scheduled update: `common`, with the worker's own part filled in.
  void flush(const Update& common, const Watermarks& watermarks);

 private:
  struct Link {
    Life life = 0;
    std::uint64_t acked = 0;
    std::uint64_t version = 0;  ///< Of the last update sent.
    std::uint64_t seen = 0;
    std::uint64_t must_see = 0;
    /// The first version that has each.
    boost::container::flat_map<StageId, std::uint64_t> mentions;
    bool scheduled = false;
    bool silent = false;
    Micros prompted_us = 0;
    Backoff resend;
    Micros probe_gap_us = 0;
    Micros probe_us = kForever;

    bool owes_reply() const { return seen < must_see; }
  };

  Link& link(NodeId worker) { return links_[worker - 1]; }
  const Link& link(NodeId worker) const { return links_[worker - 1]; }
  void schedule(NodeId worker);

  Runtime& runtime_;
  std::vector<Link> links_;
  std::vector<NodeId> scheduled_;
  Micros silence_us_;
  Micros check_us_ = kForever;
  bool changed_ = false;
};

}  // namespace lowtide::cluster

// Links between nodes. Without faults, each delivers at once, in order and exactly once.
#pragma once

#include <map>

#include "lowtide/sim/faults/injector.h"
#include "lowtide/sim/kernel/timers.h"

namespace lowtide::sim {

class Network {
 public:
  using Deliver = std::function<void(NodeId to, Envelope)>;

  Network(const Progress& progress, Timers& timers, Injector& injector, Deliver deliver)
      : progress_(progress), timers_(timers), injector_(injector), deliver_(std::move(deliver)) {}

  void send(NodeId from, NodeId to, MessagePtr message);
  /// Loses all that goes from one to the other until then. Either may be kAny.
  void cut(NodeId from, NodeId to, Micros until_us);
  void clear();

 private:
  using LinkTimes = std::map<std::pair<NodeId, NodeId>, Micros>;

  Micros until_us(const LinkTimes& times, NodeId from, NodeId to) const;
  bool is_cut(NodeId from, NodeId to) const;
  void deliver_at(Micros due_us, NodeId to, const Envelope& envelope);

  const Progress& progress_;
  Timers& timers_;
  Injector& injector_;
  Deliver deliver_;
  LinkTimes cut_until_us_;
  LinkTimes held_until_us_;
  Micros clear_from_us_ = 0;  ///< When the last cut or delay ends.
};

}  // namespace lowtide::sim

// Makes the simulated nodes take a real run's turns and get its answers.
//
// A node counts its calls as engine/real/cluster.h does, and ends its step when it has made as many
// as the turn had. Once the playback lets go, each node carries on from wherever it stands, on the
// simulator's own schedule and with the sources' histories for its input.
#pragma once

#include "lowtide/scenarios/driver/simulation.h"
#include "lowtide/scenarios/real/tape.h"

namespace lowtide::scenarios {

class Playback {
 public:
  /// The sink, which may be null, gets the observations again.
  Playback(const Tape& tape, replay::TraceSink* sink) : tape_(tape), sink_(sink) {}

  NodeWrapper wrapper();
  Exchange exchange(NodeId node);

  /// Follows the tape up to `last_step`, or until the nodes depart from it, and then lets go.
  void play(Simulation& simulation, sim::Step last_step);

 private:
  class Puppet;

  bool play_turn(sim::World& world, const replay::Stamp& stamp, std::int64_t calls);
  void pass_on();
  /// Waits for the node's turn, and counts one call. False once the playback has let go.
  bool call(Runtime& runtime);

  const Tape& tape_;
  replay::TraceSink* sink_;
  std::map<NodeId, Runtime*> runtimes_;
  std::size_t next_ = 0;  ///< The first observation that has not been passed on.
  bool following_ = true;
  std::int64_t calls_left_ = 0;
  std::int64_t entries_left_ = std::numeric_limits<std::int64_t>::max();
};

}  // namespace lowtide::scenarios

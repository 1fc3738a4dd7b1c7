// One simulated machine: its tasks, inbox and clock, through crashes and pauses.
//
// A crash fences first and unwinds later: from the moment its tasks are halted, nothing that they
// still do, in destructors or handlers, reaches the world.
#pragma once

#include <deque>

#include "lowtide/sim/cluster/network.h"
#include "lowtide/sim/cluster/storage.h"
#include "lowtide/sim/faults/chooser.h"

namespace lowtide::sim {

/// What all nodes share.
struct Surroundings {
  Micros start_us;
  const Progress& progress;
  Kernel& kernel;
  Network& network;
  Storage& storage;
  Chooser& chooser;
};

class Node final : public Runtime {
 public:
  Node(NodeId id, NodeMain main, const Surroundings& surroundings);

  /// False once all its tasks have returned by themselves.
  bool in_service() const { return down_ || !tasks_.empty(); }
  void start_task(std::uint32_t task_id, std::function<void()>&& body);
  void deliver(Envelope envelope);

  void crash(Micros until_us);
  void pause(Micros until_us);
  /// Returns how long the clock will stand still.
  Micros skew_clock(Micros offset_us);

  NodeId self() const override { return id_; }
  Micros now_us() override;
  void sleep(Micros span_us) override;
  void send(NodeId to, MessagePtr message) override;
  std::optional<Envelope> receive(Micros deadline_us) override;
  std::optional<Envelope> linger() override { return await(kForever); }
  CommitStatus commit(const Transaction& transaction) override;
  std::optional<Row> read(TableId table, const Bytes& key) override;
  std::optional<std::vector<Row>> scan(TableId table) override;
  std::uint32_t choose(const ChoiceSite& site, std::uint32_t entity,
                       std::uint32_t options) override;

 private:
  void boot();
  bool fenced() const { return around_.kernel.unwinding(); }
  /// Gives nothing at the deadline, and once the task is halted.
  std::optional<Envelope> await(Micros deadline_us);
  Micros raw_clock_us() const;
  Micros elapsed_at(Micros reading_us) const;

  NodeId id_;
  NodeMain main_;
  Surroundings around_;
  TaskList<&Task::in_node> tasks_;
  std::vector<Task*> receivers_;
  std::deque<Envelope> inbox_;

  bool down_ = false;
  Micros down_until_us_ = 0;
  Micros paused_until_us_ = 0;
  Micros skew_us_ = 0;
  Micros latest_reading_us_ = 0;
};

}  // namespace lowtide::sim

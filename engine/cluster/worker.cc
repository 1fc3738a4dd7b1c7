#include "lowtide/engine/cluster/worker.h"

#include <utility>

#include "lowtide/engine/cluster/open_bundles.h"
#include "lowtide/engine/cluster/planner.h"

namespace lowtide::cluster {
namespace {

/// Counts this start of the worker in storage, so that its reports cannot pass for older ones.
Life begin_life(Node node) {
  const Bytes key = std::to_string(node.runtime.self());
  const auto life = static_cast<Life>(blob_number(read_row(node, kLivesTable, key)) + 1);
  write_row(node, {kLivesTable, key, number_blob(life)});
  return life;
}

class Worker {
 public:
  Worker(const Job& job, Node node, Life life)
      : runtime_(node.runtime), life_(life), holdings_(job, node), reporter_(holdings_, life) {}

  /// Returns when told to stop.
  void work() {
    Micros wait_until_us = 0;
    while (serve(wait_until_us)) {
      open_bundles_.wake_due();
      planner_.ring_alarms();
      Partition* partition = planner_.next_place();
      reporter_.flush();
      if (partition != nullptr) run(*partition);
      wait_until_us = holdings_.agenda.empty() || holdings_.failure ? planner_.deadline_us() : 0;
      wait_until_us = std::min(wait_until_us, open_bundles_.deadline_us());
    }
    open_bundles_.abort_all();
    executor_.close_processors();
  }

 private:
  /// Waits for mail until the deadline at most, then does all but run bundles and report. False
  /// once the worker is to stop.
  bool serve(Micros deadline_us) {
    deadline_us = std::min({deadline_us, reporter_.deadline_us(), shuffle_.deadline_us()});
    for (auto mail = runtime_.receive(deadline_us); mail; mail = runtime_.receive(0)) {
      view_.now_us = runtime_.now_us();
      read(std::move(*mail));
    }
    if (stopping_) return false;
    view_.now_us = runtime_.now_us();
    shuffle_.store_arrivals();
    shuffle_.resend_overdue();
    return true;
  }

  void read(Envelope mail) {
    if (const auto* update = body_if<Update>(mail.message)) {
      if (reporter_.accept(*update)) learn(*update);
    } else if (const auto* receipt = body_if<Receipt>(mail.message)) {
      shuffle_.take(*receipt);
    } else if (body_if<Delivery>(mail.message) != nullptr) {
      shuffle_.take(std::move(mail));
    } else if (body_if<Stop>(mail.message) != nullptr) {
      stopping_ = true;
    }
  }

  void run(Partition& partition) {
    const std::shared_ptr<Shard> shard = holdings_.shards.at(partition.place.shard);
    if (view_.discards_timers(partition) && !view_.timer_due(partition, TimeDomain::kProcessing)) {
      executor_.discard_timers(*shard, partition);
    } else if (holdings_.job.rules() == Rules::kCurrent) {
      open_bundles_.start(shard, partition, planner_.plan(partition));
    } else {
      run_alone(*shard, partition);
    }
  }

  void run_alone(Shard& shard, Partition& partition) {
    executor_.run(shard, partition, planner_.plan(partition), [&](Micros span_us) {
      const Micros wake_us = after(view_.now_us, span_us);
      do {
        reporter_.flush();
        if (!serve(wake_us) || shard.lost) throw BundleAborted{};
      } while (view_.now_us < wake_us);
    });
  }

  void learn(const Update& update) {
    const bool drain_begins = update.draining && !view_.draining;
    if (drain_begins) holdings_.node.emit(event::DrainSeen{});
    if (drain_begins || update.script_clock_us != view_.script_clock_us ||
        update.script_turn > view_.script_turn) {
      for (auto& [id, shard] : holdings_.shards) touch_all(*shard);
    }
    view_.draining = view_.draining || update.draining;
    view_.script_clock_us = update.script_clock_us;
    view_.script_turn = std::max(view_.script_turn, update.script_turn);
    for (const StageWatermarks& watermarks : update.watermarks) learn(watermarks);

    // First, so that a shard that has moved on sends no receipt for what the coordinator ignored.
    if (update.assignment != view_.assignment) follow(update.assignment);
    for (auto& [id, shard] : holdings_.shards) {
      if (shard->first_report == 0 || shard->first_report > reporter_.acked()) continue;
      shard->first_report = 0;
      touch_all(*shard);
    }
    shuffle_.admit();
  }

  void learn(const StageWatermarks& watermarks) {
    const StageId stage = watermarks.stage;
    if (watermarks.input > view_.input[stage]) {
      view_.input[stage] = watermarks.input;
      for (auto& [id, shard] : holdings_.shards) {
        if (Partition* partition = shard->find(stage)) holdings_.touch(*partition);
      }
    }
    if (watermarks.output <= view_.output[stage]) return;
    view_.output[stage] = watermarks.output;
    for (const Graph::Reader& reader : holdings_.job.graph().readers(stage)) {
      if (!reader.side_index) continue;
      for (auto& [id, shard] : holdings_.shards) {
        if (Partition* partition = shard->find(reader.stage)) {
          partition->side_inputs_moved = true;
          holdings_.touch(*partition);
        }
      }
    }
  }

  void follow(const std::shared_ptr<const Assignment>& assignment) {
    const auto former = std::exchange(view_.assignment, assignment);
    for (auto entry = holdings_.shards.begin(); entry != holdings_.shards.end();) {
      Shard& shard = *(entry++)->second;
      if (assignment->owners[shard.id()].epoch == shard.epoch()) continue;
      holdings_.node.mark("shard-taken-away");
      holdings_.drop(shard);
    }
    if (former) shuffle_.follow(*former);
    for (ShardId id = 0; id < assignment->owners.size(); ++id) {
      const Owner& owner = assignment->owners[id];
      const bool mine = owner.worker == runtime_.self() && owner.life == life_;
      if (mine && (!former || former->owners[id].epoch != owner.epoch)) load(id, owner.epoch);
    }
  }

  void load(ShardId id, Epoch epoch) {
    const Job& job = holdings_.job;
    const Node node = holdings_.node;
    if (epoch > 1) node.mark("shard-recovery-begins");
    const auto shard = Shard::load(node, job.graph(), id, job.options().shard_count(), epoch);
    view_.now_us = runtime_.now_us();
    if (!shard) return node.mark("shard-moved-on-before-load");
    LOWTIDE_CHECK(!holdings_.shards.contains(id));
    node.emit(event::ShardLoaded{id, epoch});
    if (epoch > 1 && !shard->partitions().empty()) node.reach(RarePath::kShardRecoveredWithWork);
    if (!shard->outbox().empty()) node.mark("shard-recovered-with-messages");
    if (view_.draining) node.reach(RarePath::kShardLoadedInDrain);
    holdings_.shards[id] = shard;
    shard->first_report = reporter_.request();
    shuffle_.send_all(*shard);
  }

  void touch_all(Shard& shard) {
    for (auto& [stage, partition] : shard.partitions()) holdings_.touch(partition);
  }

  Runtime& runtime_;
  Life life_;
  Holdings holdings_;
  View& view_ = holdings_.view;
  Reporter reporter_;
  Shuffle shuffle_{holdings_, reporter_};
  Planner planner_{holdings_};
  Executor executor_{holdings_, shuffle_};
  OpenBundles open_bundles_{holdings_, executor_};
  bool stopping_ = false;
};

}  // namespace

void run_worker(const Job& job, Node node) {
  Worker(job, node, begin_life(node)).work();
  node.runtime.send(kCoordinator, packet(Stopped{}));
  while (const std::optional<Envelope> mail = node.runtime.linger()) {
    if (body_if<Stop>(mail->message) != nullptr) node.runtime.send(kCoordinator, packet(Stopped{}));
  }
}

}  // namespace lowtide::cluster

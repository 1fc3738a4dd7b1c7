// Defects in how a job drains, flushes and stops.
#include <map>
#include <set>

#include "lowtide/scenarios/defects/runtime_interceptor.h"

namespace lowtide::scenarios::defects {
namespace {

/// Recovery reads a shard back without its timers.
class PendingWorkDropped final : public RuntimeInterceptor {
 public:
  using RuntimeInterceptor::RuntimeInterceptor;

  std::optional<std::vector<Row>> scan(TableId table) override {
    std::optional<std::vector<Row>> rows = RuntimeInterceptor::scan(table);
    const auto is_timer = [](const Row& row) {
      return cluster::RowKind{row.key[0]} == cluster::RowKind::kTimer;
    };
    if (rows && self() != kCoordinator && std::erase_if(*rows, is_timer) != 0) strike();
    return rows;
  }
};

/// A bundle that leaves nothing for later takes a failed commit for a good one.
class FinalCommitSkipped final : public RuntimeInterceptor {
 public:
  using RuntimeInterceptor::RuntimeInterceptor;

  CommitStatus commit(const Transaction& transaction) override {
    const CommitStatus status = RuntimeInterceptor::commit(transaction);
    if (status != CommitStatus::kFailed || !leaves_nothing(transaction)) return status;
    // The head alone goes in, so that the worker is not fenced by its own next commit.
    const CommitStatus head =
        RuntimeInterceptor::commit({transaction.guard, {transaction.writes.back()}, {}});
    if (head == CommitStatus::kApplied) strike();
    return head;
  }

 private:
  bool leaves_nothing(const Transaction& transaction) const {
    return self() != kCoordinator && transaction.guard &&
           std::all_of(transaction.writes.begin(), transaction.writes.end() - 1,
                       [](const Row& row) { return row.value == nullptr; });
  }
};

/// Elements that wait for a side input count against the queue, so their sender is held back.
class WaitCycle final : public RuntimeInterceptor {
 public:
  using RuntimeInterceptor::RuntimeInterceptor;

  std::optional<Envelope> receive(Micros deadline_us) override {
    std::optional<Envelope> mail = RuntimeInterceptor::receive(deadline_us);
    const auto* sent = mail ? cluster::body_if<cluster::Delivery>(mail->message) : nullptr;
    if (sent != nullptr && sent->batch.cargo == cluster::Cargo::kElements) {
      destinations_[sent->id] = sent->batch.to;
    }
    return mail;
  }

  void send(NodeId to, MessagePtr message) override {
    if (const auto* receipt = cluster::body_if<cluster::Receipt>(message)) {
      const auto place = destinations_.find(receipt->id);
      if (place != destinations_.end() && waiting_.contains(place->second)) {
        strike();
        return;
      }
    }
    RuntimeInterceptor::send(to, std::move(message));
  }

 private:
  void overhear(const Event& event) override {
    if (const auto* waits = std::get_if<event::PlaceWaiting>(&event)) {
      waiting_.erase(waits->place);
      if (waits->wait == event::Wait::kSideInput) waiting_.insert(waits->place);
    }
  }

  std::map<WorkId, Place> destinations_;
  std::set<Place> waiting_;
};

/// The coordinator says "stop" to each worker once, and then waits.
class StopHandshakeStuck final : public RuntimeInterceptor {
 public:
  using RuntimeInterceptor::RuntimeInterceptor;

  void send(NodeId to, MessagePtr message) override {
    if (cluster::body_if<cluster::Stop>(message) != nullptr && !told_.insert(to).second) {
      strike();
      return;
    }
    RuntimeInterceptor::send(to, std::move(message));
  }

 private:
  std::set<NodeId> told_;
};

/// The drain is announced to the workers that are up at the time, and to no later ones.
class DrainNotDelivered final : public RuntimeInterceptor {
 public:
  using RuntimeInterceptor::RuntimeInterceptor;

  std::optional<Envelope> receive(Micros deadline_us) override {
    std::optional<Envelope> mail = RuntimeInterceptor::receive(deadline_us);
    if (!mail) return mail;
    rewrite<cluster::Update>(mail->message, [this](cluster::Update& update) {
      up_before_drain_ = up_before_drain_ || !update.draining;
      if (up_before_drain_) return;
      update.draining = false;
      strike();
    });
    return mail;
  }

 private:
  bool up_before_drain_ = false;
};

}  // namespace

Defect pending_work_dropped() { return on_every_node<PendingWorkDropped>(); }
Defect final_commit_skipped() { return on_every_node<FinalCommitSkipped>(); }
Defect wait_cycle() { return on_every_node<WaitCycle>(); }
Defect stop_handshake_stuck() { return on_every_node<StopHandshakeStuck>(); }
Defect drain_not_delivered() { return on_every_node<DrainNotDelivered>(); }

}  // namespace lowtide::scenarios::defects

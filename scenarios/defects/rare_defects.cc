// Defects that show only when three or more mishaps coincide. Seeds alone seldom find them.
#include <map>
#include <set>
#include <utility>

#include "lowtide/engine/cluster/store.h"
#include "lowtide/scenarios/defects/runtime_interceptor.h"

namespace lowtide::scenarios::defects {
namespace {

/// A worker acts on an update that a later one has overtaken. It matters if a shard came to the
/// worker between the two, and the coordinator then has no reason to send another.
class StaleUpdateAccepted final : public RuntimeInterceptor {
 public:
  using RuntimeInterceptor::RuntimeInterceptor;

  std::optional<Envelope> receive(Micros deadline_us) override {
    std::optional<Envelope> mail = RuntimeInterceptor::receive(deadline_us);
    if (!mail) return mail;
    rewrite<cluster::Update>(mail->message, [this](cluster::Update& update) {
      const std::pair arrived{update.coordinator, update.version};
      if (arrived.first == latest_.first && arrived < latest_) {
        update.version = latest_.second * kGap + ++stale_;
        strike();
        return;
      }
      if (arrived > latest_) stale_ = 0;
      latest_ = std::max(latest_, arrived);
      update.version *= kGap;
    });
    return mail;
  }

  void send(NodeId to, MessagePtr message) override {
    rewrite<cluster::Report>(message, [](cluster::Report& report) { report.seen_version /= kGap; });
    RuntimeInterceptor::send(to, std::move(message));
  }

 private:
  /// The worker sees versions this far apart, so that there is room for the stale ones.
  static constexpr std::uint64_t kGap = 1'000'000;

  std::pair<Epoch, std::uint64_t> latest_;
  std::uint64_t stale_ = 0;
};

/// A shard's new owner has a commit in doubt, fails to read the head, and takes that for a fence.
class DoubtTakenForFence final : public RuntimeInterceptor {
 public:
  using RuntimeInterceptor::RuntimeInterceptor;

  std::optional<Row> read(TableId table, const Bytes& key) override {
    std::optional<Row> row = RuntimeInterceptor::read(table, key);
    if (row || !recovered_.contains(table)) return row;
    strike();
    return Row{table, key, nullptr};
  }

  CommitStatus commit(const Transaction& transaction) override {
    const CommitStatus status = RuntimeInterceptor::commit(transaction);
    if (status == CommitStatus::kApplied && transaction.guard)
      recovered_.erase(transaction.guard->table);
    return status;
  }

 private:
  void overhear(const Event& event) override {
    const auto* loaded = std::get_if<event::ShardLoaded>(&event);
    if (loaded != nullptr && loaded->epoch > 1)
      recovered_.insert(cluster::shard_table(loaded->shard));
  }

  std::set<TableId> recovered_;  ///< Until their first sure commit.
};

/// A recovery whose scan fails twice resumes it too far on, after the unacknowledged deliveries.
class ScanResumedTooLate final : public RuntimeInterceptor {
 public:
  using RuntimeInterceptor::RuntimeInterceptor;

  std::optional<std::vector<Row>> scan(TableId table) override {
    std::optional<std::vector<Row>> rows = RuntimeInterceptor::scan(table);
    const std::uint32_t failed = std::exchange(failures_, rows ? 0 : failures_ + 1);
    if (!rows || failed < 2 || self() == kCoordinator) return rows;
    const auto is_message = [](const Row& row) {
      return cluster::RowKind{row.key[0]} == cluster::RowKind::kMessage;
    };
    if (std::erase_if(*rows, is_message) != 0) strike();
    return rows;
  }

 private:
  std::uint32_t failures_ = 0;
};

/// A delivery that was recovered from storage, and has then followed its receiving shard to a third
/// worker, is sent there once and never again.
class ResendsStopAfterTwoMoves final : public RuntimeInterceptor {
 public:
  using RuntimeInterceptor::RuntimeInterceptor;

  void send(NodeId to, MessagePtr message) override {
    const auto* delivery = cluster::body_if<cluster::Delivery>(message);
    if (delivery != nullptr && !made_here_.contains(delivery->id)) {
      std::set<NodeId>& receivers = receivers_[delivery->id];
      if (!receivers.insert(to).second && receivers.size() > 2) return strike();
    }
    RuntimeInterceptor::send(to, std::move(message));
  }

 private:
  void overhear(const Event& event) override {
    if (const auto* queued = std::get_if<event::MessageQueued>(&event)) {
      made_here_.insert(queued->work);
    } else if (const auto* acked = std::get_if<event::MessageAcked>(&event)) {
      made_here_.erase(acked->work);
      receivers_.erase(acked->work);
    }
  }

  std::set<WorkId> made_here_;
  std::map<WorkId, std::set<NodeId>> receivers_;
};

/// A coordinator refuses a report that was meant for its predecessor, but takes an older one.
class FormerReportAccepted final : public RuntimeInterceptor {
 public:
  using RuntimeInterceptor::RuntimeInterceptor;

  void send(NodeId to, MessagePtr message) override {
    if (const auto* update = cluster::body_if<cluster::Update>(message))
      epoch_ = update->coordinator;
    RuntimeInterceptor::send(to, std::move(message));
  }

  std::optional<Envelope> receive(Micros deadline_us) override {
    std::optional<Envelope> mail = RuntimeInterceptor::receive(deadline_us);
    if (!mail) return mail;
    rewrite<cluster::Report>(mail->message, [this](cluster::Report& report) {
      if (report.coordinator == 0 || report.coordinator + 1 >= epoch_) return;
      report.coordinator = epoch_;
      strike();
    });
    return mail;
  }

 private:
  Epoch epoch_ = 0;
};

}  // namespace

Defect stale_update_accepted() { return on_every_node<StaleUpdateAccepted>(); }
Defect doubt_taken_for_fence() { return on_every_node<DoubtTakenForFence>(); }
Defect scan_resumed_too_late() { return on_every_node<ScanResumedTooLate>(); }
Defect resends_stop_after_two_moves() { return on_every_node<ResendsStopAfterTwoMoves>(); }
Defect former_report_accepted() { return on_every_node<FormerReportAccepted>(); }

}  // namespace lowtide::scenarios::defects

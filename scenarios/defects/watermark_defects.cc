// Defects in how watermarks are reported, summed and announced.
#include <deque>
#include <map>
#include <set>
#include <utility>

#include "lowtide/scenarios/defects/runtime_interceptor.h"

namespace lowtide::scenarios::defects {
namespace {

template <typename Change>
void change_places(cluster::Report& report, const Change& change) {
  for (cluster::ShardReport& shard : report.shards) {
    for (cluster::PlaceReport& place : shard.places) change(place);
  }
}

/// A bundle pins the watermark while it runs, and its error path forgets to let go.
class LeakedHold final : public RuntimeInterceptor {
 public:
  using RuntimeInterceptor::RuntimeInterceptor;

  void send(NodeId to, MessagePtr message) override {
    rewrite<cluster::Report>(message, [this](cluster::Report& report) {
      change_places(report, [this](cluster::PlaceReport& place) {
        held_[place.place] = std::min(place.input_hold, place.output_hold);
        if (const auto leak = leaked_.find(place.place); leak != leaked_.end()) {
          place.output_hold = std::min(place.output_hold, leak->second);
        }
      });
    });
    RuntimeInterceptor::send(to, std::move(message));
  }

 private:
  void overhear(const Event& event) override {
    const auto* failed = std::get_if<event::BundleFailed>(&event);
    if (failed == nullptr) return;
    const auto hold = held_.find(failed->place);
    if (hold != held_.end() && hold->second < kPlusInfinity && leaked_.insert(*hold).second)
      strike();
  }

  std::map<Place, Timestamp> held_;
  std::map<Place, Timestamp> leaked_;
};

/// The job's first source reads to its end, and goes on reporting the watermark that it last had.
class FinishedSourceHold final : public RuntimeInterceptor {
 public:
  using RuntimeInterceptor::RuntimeInterceptor;

  void send(NodeId to, MessagePtr message) override {
    rewrite<cluster::Report>(message, [this](cluster::Report& report) {
      change_places(report, [this](cluster::PlaceReport& place) {
        if (place.place.stage != kFirstSource) return;
        const Timestamp hold = std::min(place.input_hold, place.output_hold);
        if (hold < kPlusInfinity) {
          last_[place.place] = hold;
        } else if (last_.contains(place.place)) {
          place.output_hold = last_.at(place.place);
          strike();
        }
      });
    });
    RuntimeInterceptor::send(to, std::move(message));
  }

 private:
  static constexpr StageId kFirstSource = 0;

  void overhear(const Event& event) override {
    const auto* started = std::get_if<event::BundleStarted>(&event);
    if (started != nullptr) last_.try_emplace(started->place, kMinusInfinity);
  }

  std::map<Place, Timestamp> last_;
};

/// News of a watermark that comes while a bundle commits is acknowledged, and not acted on.
class MissedWakeup final : public RuntimeInterceptor {
 public:
  using RuntimeInterceptor::RuntimeInterceptor;

  CommitStatus commit(const Transaction& transaction) override {
    const CommitStatus status = RuntimeInterceptor::commit(transaction);
    if (!std::exchange(in_bundle_, false)) return status;
    while (std::optional<Envelope> mail = RuntimeInterceptor::receive(0)) {
      rewrite<cluster::Update>(mail->message, [this](cluster::Update& update) {
        if (!update.wants_reply || update.watermarks.empty()) return;
        update.watermarks.clear();
        strike();
      });
      read_while_busy_.push_back(std::move(*mail));
    }
    return status;
  }

  std::optional<Envelope> receive(Micros deadline_us) override {
    if (read_while_busy_.empty()) return RuntimeInterceptor::receive(deadline_us);
    Envelope mail = std::move(read_while_busy_.front());
    read_while_busy_.pop_front();
    return mail;
  }

 private:
  void overhear(const Event& event) override {
    in_bundle_ = in_bundle_ || std::holds_alternative<event::BundleStarted>(event);
  }

  bool in_bundle_ = false;
  std::deque<Envelope> read_while_busy_;
};

/// A new owner's first report is merged into its predecessor's, when it should replace it.
class InactiveInput final : public RuntimeInterceptor {
 public:
  using RuntimeInterceptor::RuntimeInterceptor;

  std::optional<Envelope> receive(Micros deadline_us) override {
    std::optional<Envelope> mail = RuntimeInterceptor::receive(deadline_us);
    if (!mail) return mail;
    rewrite<cluster::Report>(mail->message, [this](cluster::Report& report) {
      for (cluster::ShardReport& shard : report.shards) {
        if (std::exchange(shard.complete, false) && leaves_a_hold(shard)) strike();
      }
    });
    return mail;
  }

 private:
  bool leaves_a_hold(const cluster::ShardReport& report) const {
    return std::ranges::any_of(holding_, [&report](Place place) {
      return place.shard == report.shard &&
             std::ranges::count(report.places, place, &cluster::PlaceReport::place) == 0;
    });
  }

  void overhear(const Event& event) override {
    if (const auto* holds = std::get_if<event::HoldsReported>(&event)) {
      holding_.erase(holds->place);
      if (std::min(holds->input_hold, holds->output_hold) < kPlusInfinity) {
        holding_.insert(holds->place);
      }
    }
  }

  std::set<Place> holding_;
};

/// A receiver sends its receipt once it has stored a delivery, before the coordinator knows of it.
class PrematureWatermark final : public RuntimeInterceptor {
 public:
  /// The elements that wait anywhere in the job, to tell when a watermark has passed some.
  using Waiting = std::map<WorkId, event::ElementsQueued>;

  PrematureWatermark(NodeAccess node, std::shared_ptr<Waiting> waiting)
      : RuntimeInterceptor(std::move(node)), waiting_(std::move(waiting)) {}

  std::optional<Envelope> receive(Micros deadline_us) override {
    std::optional<Envelope> mail = RuntimeInterceptor::receive(deadline_us);
    if (const auto* sent = mail ? cluster::body_if<cluster::Delivery>(mail->message) : nullptr) {
      owed_[sent->id] = {mail->from, cluster::packet(cluster::Receipt{
                                         sent->id, sent->batch.from.shard, sent->batch.to.shard})};
    }
    return mail;
  }

  CommitStatus commit(const Transaction& transaction) override {
    const CommitStatus status = RuntimeInterceptor::commit(transaction);
    for (const WorkId message : std::exchange(stored_, {})) {
      if (const auto owed = owed_.extract(message)) send(owed.mapped().from, owed.mapped().message);
    }
    return status;
  }

 private:
  void overhear(const Event& event) override {
    if (const auto* queued = std::get_if<event::ElementsQueued>(&event)) {
      (*waiting_)[queued->work] = *queued;
      stored_.push_back(queued->message);
    } else if (const auto* taken = std::get_if<event::ElementsTaken>(&event)) {
      waiting_->erase(taken->work);
    } else if (const auto* moved = std::get_if<event::WatermarkMoved>(&event)) {
      const auto passed = [moved](const auto& entry) {
        return entry.second.place.stage == moved->stage && entry.second.hold < moved->value;
      };
      if (std::ranges::any_of(*waiting_, passed)) strike();
    }
  }

  std::shared_ptr<Waiting> waiting_;
  std::map<WorkId, Envelope> owed_;
  std::vector<WorkId> stored_;
};

/// Holds are rounded up in microseconds, in which the millisecond after +inf does not fit.
class EndOfTimeOverflow final : public RuntimeInterceptor {
 public:
  using RuntimeInterceptor::RuntimeInterceptor;

  void send(NodeId to, MessagePtr message) override {
    rewrite<cluster::Report>(message, [this](cluster::Report& report) {
      change_places(report, [this](cluster::PlaceReport& place) {
        const std::uint64_t end_us = static_cast<std::uint64_t>(place.output_hold + 1) * 1000;
        const Timestamp rounded = static_cast<std::int64_t>(end_us) / 1000 - 1;
        if (std::exchange(place.output_hold, rounded) != rounded) strike();
      });
    });
    RuntimeInterceptor::send(to, std::move(message));
  }
};

}  // namespace

Defect leaked_hold() { return on_every_node<LeakedHold>(); }
Defect finished_source_holds_watermark() { return on_every_node<FinishedSourceHold>(); }
Defect missed_wakeup() { return on_every_node<MissedWakeup>(); }
Defect inactive_input_pins_watermark() { return on_every_node<InactiveInput>(); }
Defect end_of_time_overflow() { return on_every_node<EndOfTimeOverflow>(); }

Defect premature_watermark() {
  return [waiting = std::make_shared<PrematureWatermark::Waiting>()](NodeAccess node) {
    return std::make_unique<PrematureWatermark>(std::move(node), waiting);
  };
}

}  // namespace lowtide::scenarios::defects

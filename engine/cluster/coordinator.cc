#include "lowtide/engine/cluster/coordinator.h"

#include <array>
#include <set>

#include "lowtide/engine/cluster/job_record.h"
#include "lowtide/engine/cluster/roster.h"
#include "lowtide/engine/cluster/shard.h"

namespace lowtide::cluster {
namespace {

constexpr ChoiceSite kKeyPlacementSite{"key-placement"};
constexpr ChoiceSite kWatermarkLagSite{"watermark-lag"};

/// Tells every worker to stop until each has answered.
void stop_workers(const Job& job, Node node) {
  std::set<NodeId> running;
  for (NodeId worker = 1; worker < job.node_count(); ++worker) running.insert(worker);
  const MessagePtr stop = packet(Stop{});
  for (const NodeId worker : running) node.runtime.send(worker, stop);
  Backoff resend;
  resend.start(node.runtime.now_us());
  while (!running.empty()) {
    const std::optional<Envelope> mail = node.runtime.receive(resend.due_us());
    if (!mail) {
      node.reach(RarePath::kStopResent);
      resend.repeat(node.runtime.now_us());
      for (const NodeId worker : running) node.runtime.send(worker, stop);
    } else if (body_if<Stopped>(mail->message) != nullptr && running.erase(mail->from) != 0) {
      node.emit(event::WorkerStopped{mail->from});
    }
  }
}

class Coordinator {
 public:
  Coordinator(const Job& job, Node node, JobRecord record)
      : job_(job),
        node_(node),
        journal_(node, kJobTable, record.head),
        status_(std::move(record.status)),
        assignment_(std::make_shared<const Assignment>(std::move(record.assignment))),
        watermarks_(job, node),
        roster_(job, node.runtime),
        active_workers_(job.options().workers) {
    for (const StageWatermarks& stored : record.watermarks) watermarks_.restore(stored);
    for (const Owner& owner : assignment_->owners) roster_.assume_life(owner.worker, owner.life);
    for (StageId stage = 0; stage < job.graph().size(); ++stage) {
      if (job.graph().stage(stage).info.scripted) scripts_.push_back(stage);
    }
  }

  void run() {
    if (has_ended(status_.state)) return;
    now_us_ = node_.runtime.now_us();
    if (status_.coordinator++ == 0) {
      begin_job();
    } else {
      node_.reach(status_.state == JobState::kDraining ? RarePath::kCoordinatorRecoveredInDrain
                                                       : RarePath::kCoordinatorRecovered);
    }
    save_status();
    roster_.prompt_all(now_us_);
    obey_commands();
    while (settle()) read_mail();

    stop_workers(job_, node_);
    change_state(status_.ending);
    commit();
  }

 private:
  void begin_job() {
    Assignment first{std::vector<Owner>(job_.options().shard_count()), {}};
    for (StageId id = 0; id < job_.graph().size(); ++id) {
      const bool keyed = job_.graph().stage(id).keyed();
      first.salts.push_back(
          keyed ? node_.runtime.choose(kKeyPlacementSite, job_.graph().choice_entity(id), 16) : 0);
    }
    assignment_ = std::make_shared<const Assignment>(std::move(first));
    change_state({JobState::kRunning});
    assign_shards();
    for (StageId id = 0; id < job_.graph().size(); ++id) {
      if (job_.graph().stage(id).inputs.empty()) {
        write_impulse(journal_, id, job_.options().shard_count());
      }
    }
  }

  bool stopping() const { return status_.state == JobState::kStopping; }

  void save_status() {
    save(journal_, status_);
    uncommitted_ = true;
  }

  void change_state(const event::JobChanged& change) {
    status_.state = change.state;
    journal_.note(change);
    save_status();
  }

  void end_job(event::JobChanged ending) {
    if (stopping()) return;
    status_.ending = std::move(ending);
    change_state({JobState::kStopping});
  }

  void commit() {
    if (!journal_.commit()) throw std::runtime_error("another coordinator has taken over the job");
    uncommitted_ = false;
    now_us_ = node_.runtime.now_us();
  }

  void obey_commands() {
    for (const Row& row : scan_table(node_, kCommandTable)) {
      if (row.key == kCancelCommand) {
        end_job({JobState::kCancelled});
      } else if (row.key == kDrainCommand && status_.state == JobState::kRunning) {
        change_state({JobState::kDraining});
        roster_.prompt_all(now_us_);
      } else if (row.key == kRescaleCommand) {
        active_workers_ = static_cast<std::uint32_t>(
            std::clamp<std::uint64_t>(blob_number(row.value), 1, job_.options().all_workers()));
        assign_shards();
      }
    }
  }

  void read_mail() {
    Runtime& runtime = node_.runtime;
    auto mail = runtime.receive(std::min(roster_.deadline_us(), lag_until_us_.value_or(kForever)));
    now_us_ = runtime.now_us();
    for (; mail; mail = runtime.receive(0)) {
      if (const auto* report = body_if<Report>(mail->message)) take(mail->from, *report);
      if (body_if<Nudge>(mail->message) != nullptr) obey_commands();
    }
    roster_.check(now_us_, [this](NodeId worker) { return busy(worker); });
    if (roster_.take_change()) assign_shards();
  }

  void take(NodeId worker, const Report& report) {
    if (report.life < roster_.life(worker)) node_.mark("report-of-former-life");
    if (report.coordinator != 0 && report.coordinator != status_.coordinator)
      node_.mark("report-to-former-coordinator");
    if (!roster_.hear(worker, report, status_.coordinator, now_us_)) return;
    if (report.failure) {
      end_job({JobState::kFailed, report.failure->transform, report.failure->message});
    }
    for (const ShardReport& shard : report.shards) {
      if (shard.epoch != assignment_->owners[shard.shard].epoch) {
        node_.reach(RarePath::kStaleReportIgnored);
        continue;
      }
      watermarks_.take(shard);
      for (const PlaceReport& place : shard.places) {
        inform(place, needs_waking(place));
        if (place.script_clock_us <= status_.script_clock_us) continue;
        status_.script_clock_us = place.script_clock_us;
        save_status();
        roster_.prompt_all(now_us_);
      }
    }
  }

  bool needs_waking(const PlaceReport& place) const {
    return place.awaits_side_input ||
           place.wake_at_input <= watermarks_.of(place.place.stage).input;
  }

  /// Lets a place's owner know the watermarks that bear on it: at once, or with its next update.
  void inform(const PlaceReport& place, bool at_once) {
    const NodeId worker = assignment_->owners[place.place.shard].worker;
    roster_.mention(worker, place.place.stage);
    for (const StageId side : job_.graph().stage(place.place.stage).info.side_inputs) {
      roster_.mention(worker, side);
    }
    if (at_once) roster_.prompt(worker, now_us_);
  }

  bool busy(NodeId worker) const {
    for (ShardId shard = 0; shard < assignment_->owners.size(); ++shard) {
      if (assignment_->owners[shard].worker == worker && watermarks_.busy(shard)) return true;
    }
    return false;
  }

  /// A shard goes to its home worker or, while that is silent, to the next one that is not.
  NodeId best_owner(ShardId shard) const {
    for (std::uint32_t skipped = 0; skipped < active_workers_; ++skipped) {
      const NodeId worker = (shard + skipped) % active_workers_ + 1;
      if (!roster_.silent(worker)) return worker;
    }
    return shard % active_workers_ + 1;
  }

  void assign_shards() {
    std::optional<Assignment> next;
    for (ShardId shard = 0; shard < assignment_->owners.size(); ++shard) {
      const Owner& former = assignment_->owners[shard];
      const NodeId worker = best_owner(shard);
      roster_.assume_life(worker, 1);
      if (worker == former.worker && roster_.life(worker) == former.life) continue;
      if (former.epoch != 0 && roster_.silent(former.worker)) {
        node_.reach(RarePath::kSilentWorkerReplaced);
      }
      if (!next) next = *assignment_;
      const Owner& owner = next->owners[shard] = {worker, roster_.life(worker), former.epoch + 1};
      journal_.write(Journal::fence(shard_table(shard), owner.epoch));
      journal_.note(event::ShardAssigned{shard, worker, owner.epoch});
    }
    if (!next) return;
    assignment_ = std::make_shared<const Assignment>(std::move(*next));
    save(journal_, *assignment_);
    uncommitted_ = true;
    roster_.prompt_all(now_us_);
  }

  /// Draws the consequences of all that was heard, and tells the workers. False once the job is
  /// stopping.
  bool settle() {
    if (!stopping() && watermarks_.informed() && !lagging()) {
      advance_watermarks();
      give_script_a_turn();
      end_if_finished();
    }
    if (uncommitted_) commit();
    if (stopping()) return false;

    Update common{.coordinator = status_.coordinator,
                  .draining = status_.state == JobState::kDraining,
                  .assignment = assignment_,
                  .script_turn = script_turn_};
    if (script_running()) common.script_clock_us = status_.script_clock_us;
    roster_.flush(common, watermarks_);
    return true;
  }

  bool lagging() {
    constexpr std::array<Micros, 4> kLags = {0, kMillisecond, 10 * kMillisecond,
                                             100 * kMillisecond};
    const std::optional<StageId> stale = watermarks_.first_stale();
    if (!stale) return false;
    if (!lag_until_us_) {
      const std::uint32_t entity = job_.graph().choice_entity(*stale);
      lag_until_us_ =
          now_us_ + kLags[node_.runtime.choose(kWatermarkLagSite, entity, kLags.size())];
    }
    if (now_us_ < *lag_until_us_) return true;
    lag_until_us_.reset();
    return false;
  }

  void advance_watermarks() {
    const bool script_was_running = script_running();
    for (const StageId stage : watermarks_.advance(journal_)) {
      save(journal_, watermarks_.of(stage));
      uncommitted_ = true;
      for (const PlaceReport& place : watermarks_.places(stage)) {
        if (place.wake_at_input <= watermarks_.of(stage).input) inform(place, true);
      }
      for (const Graph::Reader& reader : job_.graph().readers(stage)) {
        if (!reader.side_index) continue;
        for (const PlaceReport& place : watermarks_.places(reader.stage)) {
          if (place.awaits_side_input) inform(place, true);
        }
      }
    }
    if (script_was_running && !script_running()) roster_.prompt_all(now_us_);
  }

  bool script_running() const {
    return std::ranges::any_of(scripts_, [this](StageId id) { return !watermarks_.finished(id); });
  }

  /// A script takes its next turn only when all that its last one set off has come to rest.
  void give_script_a_turn() {
    if (scripts_.empty() || watermarks_.any_busy() || !roster_.caught_up()) return;
    for (ShardId shard = 0; shard < assignment_->owners.size(); ++shard) {
      if (watermarks_.reported_epoch(shard) != assignment_->owners[shard].epoch) return;
    }
    std::vector<const PlaceReport*> waiting;
    for (const StageId stage : scripts_) {
      for (const PlaceReport& place : watermarks_.places(stage)) {
        if (place.script_turn != 0) waiting.push_back(&place);
      }
    }
    const auto first = std::ranges::min_element(waiting, {}, &PlaceReport::script_turn);
    if (first == waiting.end() || (*first)->script_turn <= script_turn_) return;
    script_turn_ = (*first)->script_turn;
    for (const PlaceReport* place : waiting) inform(*place, true);
  }

  void end_if_finished() {
    const std::vector<StageId>& until = job_.options().until;
    const auto finished = [this](StageId stage) { return watermarks_.finished(stage); };
    if (!until.empty() && std::ranges::all_of(until, finished)) {
      end_job({JobState::kReached});
    } else if (watermarks_.all_finished()) {
      end_job({status_.state == JobState::kDraining ? JobState::kDrained : JobState::kDone});
    }
  }

  const Job& job_;
  Node node_;
  Journal journal_;
  bool uncommitted_ = false;
  JobStatus status_;
  std::shared_ptr<const Assignment> assignment_;
  Watermarks watermarks_;
  Roster roster_;
  std::uint32_t active_workers_;
  std::vector<StageId> scripts_;
  std::uint32_t script_turn_ = 0;
  std::optional<Micros> lag_until_us_;
  Micros now_us_ = 0;
};

}  // namespace

void run_coordinator(const Job& job, Node node) {
  Coordinator(job, node, read_job_record(node)).run();
}

}  // namespace lowtide::cluster

#include "lowtide/replay/state/run_state.h"

#include <tuple>

#include "lowtide/replay/state/fault_names.h"

namespace lowtide::replay {
namespace {

template <typename T>
T& grown_to(std::vector<T>& items, std::size_t index) {
  if (index >= items.size()) items.resize(index + 1);
  return items[index];
}

template <typename T>
const T& item_or_blank(const std::vector<T>& items, std::size_t index) {
  static const T blank;
  return index < items.size() ? items[index] : blank;
}

}  // namespace

struct RunState::Applier {
  RunState& run;
  const Stamp& now;

  PlaceState& place(Place at) const { return grown_to(run.stages_[at.stage].places, at.shard); }
  /// Events from outside the cluster go to the coordinator's slot, where nobody looks.
  NodeState& node(NodeId id) const { return grown_to(run.nodes_, id == kNoNode ? 0 : id); }

  /// Only its id must stay as it is.
  static Work& changeable(const Work& work) { return const_cast<Work&>(work); }

  template <typename Kind>
  void open(const auto& opened, Kind what) const {
    Work& work = changeable(*run.work_.lazy_emplace(
        opened.work, [&](const auto& construct) { construct(Work{.id = opened.work}); }));
    work.place = opened.place;
    work.hold = opened.hold;
    work.since = now;
    work.what.template emplace<Kind>(std::move(what));
  }

  void mark_delivered(WorkId id) const {
    const auto found = id == kNoWork ? run.work_.end() : run.work_.find(id);
    if (found == run.work_.end()) return;
    if (auto* message = std::get_if<OpenMessage>(&changeable(*found).what))
      message->delivered = true;
  }

  void forget_reports() const {
    for (StageState& stage : run.stages_) {
      for (PlaceState& state : stage.places) state.report = {};
    }
  }

  RunningBundle* bundle_at(Place at) const {
    std::vector<RunningBundle>& bundles = node(now.node).bundles;
    const auto found = std::ranges::find(bundles, at, &RunningBundle::place);
    return found == bundles.end() ? nullptr : &*found;
  }

  void end_bundle(Place at) const {
    std::erase_if(node(now.node).bundles, [at](const auto& bundle) { return bundle.place == at; });
    // A former owner that learns of its loss says nothing about the new owner's bundle.
    if (run.shard(at.shard).worker == now.node) place(at).bundle_open = false;
  }

  void operator()(const event::JobPlanned& plan) const {
    RunState fresh;
    fresh.now_ = fresh.job_since_ = now;
    fresh.start_us_ = run.start_us_;
    fresh.sleeps_hold_up_workers_ = run.sleeps_hold_up_workers_;
    fresh.plan_ = plan;
    fresh.stages_.assign(plan.stages.size(), {{kMinusInfinity, now}, {kMinusInfinity, now}});
    fresh.transitions_.resize(plan.stages.size());
    run = std::move(fresh);
  }

  void operator()(const event::JobChanged& changed) const {
    run.job_ = changed;
    run.job_since_ = now;
    if (changed.state == JobState::kDraining && !run.drain_) run.drain_ = now;
  }

  void operator()(const event::ShardAssigned& assigned) const {
    grown_to(run.shards_, assigned.shard) = {assigned.worker, assigned.epoch, false, now};
    for (StageState& stage : run.stages_) {
      if (assigned.shard >= stage.places.size()) continue;
      stage.places[assigned.shard].waiting = {};
      stage.places[assigned.shard].bundle_open = false;
    }
  }

  void operator()(const event::ShardLoaded& loaded) const {
    ShardState& shard = grown_to(run.shards_, loaded.shard);
    shard.loaded = shard.loaded || shard.epoch == loaded.epoch;
  }

  void operator()(const event::DrainSeen& /*seen*/) const { node(now.node).drain_seen = true; }
  void operator()(const event::WorkerStopped& stop) const { node(stop.worker).stopped = true; }

  void operator()(const event::RarePathReached& reached) const {
    if (reached.path == RarePath::kDeliveryResent) node(now.node).resent = now;
  }

  void operator()(const event::HoldsReported& report) const {
    PlaceState& state = place(report.place);
    const auto holds = [](const event::HoldsReported& of) {
      return std::tie(of.epoch, of.input_hold, of.output_hold);
    };
    if (holds(state.report) != holds(report)) state.reported = now;
    state.report = report;
  }

  void operator()(const event::WatermarkMoved& moved) const {
    StageState& stage = run.stages_[moved.stage];
    (moved.edge == event::Edge::kInput ? stage.input : stage.output) = {moved.value, now};
    std::vector<Transition>& recent = run.transitions_[moved.stage];
    recent.reserve(kRecentTransitions);
    if (recent.size() == kRecentTransitions) recent.erase(recent.begin());
    recent.push_back({now, moved});
  }

  void operator()(const event::BundleStarted& started) const {
    std::vector<RunningBundle>& bundles = node(now.node).bundles;
    std::erase_if(bundles, [&](const RunningBundle& bundle) {
      const bool sleeps = bundle.slept.step != 0 && !run.sleeps_hold_up_workers_;
      if (sleeps && bundle.place.stage != started.place.stage) return false;
      if (place(bundle.place).bundle_open) place(bundle.place).bundle_vanished = true;
      return true;
    });
    bundles.push_back({started.place, now});
    if (run.shard(started.place.shard).worker == now.node) place(started.place).bundle_open = true;
  }

  void operator()(const event::BundleSlept& slept) const {
    RunningBundle* bundle = bundle_at(slept.place);
    if (bundle == nullptr)
      bundle = &node(now.node).bundles.emplace_back(RunningBundle{slept.place, now});
    ++bundle->sleeps;
    bundle->slept_us = after(bundle->slept_us, std::max<Micros>(slept.span_us, 0));
    bundle->slept = now;
    bundle->wakes_us = after(now.elapsed_us, std::max<Micros>(slept.span_us, 0));
  }

  void operator()(const event::CodeObserved& observed) const {
    RunningBundle* bundle = bundle_at(observed.place);
    if (bundle != nullptr && observed.activity == event::Activity::kTookElement) bundle->sleeps = 0;
  }

  void operator()(const event::CallBlocked& call) const {
    if (RunningBundle* bundle = bundle_at(call.place)) bundle->call = call;
  }

  void operator()(const event::BundleCommitted& commit) const {
    const RunningBundle* bundle = bundle_at(commit.place);
    run.commit_.slept_us = bundle != nullptr ? bundle->slept_us : 0;
    end_bundle(commit.place);
    PlaceState& state = place(commit.place);
    state.committed = now;
    state.failures = 0;
    state.lost_after_running = false;
    run.commit_.split.reset();
    run.commit_.fired.clear();
  }

  void operator()(const event::BundleFailed& failed) const {
    end_bundle(failed.place);
    if (failed.failure == event::Failure::kAborted) return;
    PlaceState& state = place(failed.place);
    if (failed.failure == event::Failure::kTransient &&
        failed.message != job_fault::kBundleFailureBefore) {
      state.lost_after_running = true;
    }
    if (state.failures++ == 0) state.first_failed = now;
    state.last_failed = now;
    state.failure = failed;
  }

  void operator()(const event::PlaceWaiting& waiting) const {
    place(waiting.place).waiting = waiting;
  }

  void operator()(const event::ElementsQueued& queued) const {
    mark_delivered(queued.message);
    open(queued, OpenElements{queued});
  }
  void operator()(const event::ElementsTaken& taken) const { run.work_.erase(taken.work); }
  void operator()(const event::SideInputStored& stored) const { mark_delivered(stored.message); }
  void operator()(const event::MessageQueued& queued) const { open(queued, OpenMessage{queued}); }
  void operator()(const event::MessageAcked& acked) const { run.work_.erase(acked.work); }

  /// Whether nothing will stop a timer that was set when one due at `fired_due` fired.
  bool unbounded(const event::TimerSet& timer, Timestamp fired_due) const {
    const bool input_ended = run.stages_[timer.place.stage].input.value > kGlobalWindowEnd;
    if (timer.domain == TimeDomain::kProcessing) return input_ended;
    if (timer.due <= fired_due) return true;
    const bool window_ends_it = !timer.window.is_global() && timer.due - 1 <= timer.window.last;
    return input_ended && !window_ends_it;
  }

  void operator()(const event::TimerSet& set) const {
    const auto& chains = run.commit_.fired;
    const auto fired = chains.empty() ? chains.end() : chains.find(set.key);
    const bool loops = fired != chains.end() && unbounded(set, fired->second.due);
    open(set, OpenTimer{set.key, set.due,
                        loops ? std::make_shared<const OpenTimer::Shared>(OpenTimer::Shared{
                                    set.window, set.name, set.domain, fired->second.rounds + 1,
                                    fired->second.began})
                              : shared_part(set)});
  }

  std::shared_ptr<const OpenTimer::Shared> shared_part(const event::TimerSet& set) const {
    auto& recent = run.recent_timers_;
    for (const auto& each : recent) {
      if (each && each->domain == set.domain && each->window == set.window &&
          each->name == set.name) {
        return each;
      }
    }
    std::shift_right(recent.begin(), recent.end(), 1);
    return recent.front() = std::make_shared<const OpenTimer::Shared>(
               OpenTimer::Shared{set.window, set.name, set.domain});
  }

  void operator()(const event::TimerEnded& ended) const {
    const auto closed = run.work_.find(ended.work);
    if (closed == run.work_.end()) return;
    const auto* timer = closed->as<OpenTimer>();
    if (timer != nullptr && ended.end == event::TimerEnd::kFired) {
      const bool in_event_time = timer->domain() == TimeDomain::kEvent;
      run.commit_.fired[timer->key] = {timer->unbounded_rounds(), held_since(*closed),
                                       in_event_time ? timer->due : kMinusInfinity};
    }
    run.work_.erase(closed);
  }

  void count_pause(SplitHistory& history, const event::SplitQueued& queued) const {
    // The engine itself delays a residual that claimed nothing by a millisecond.
    const Micros delay_us =
        queued.progress.advanced || queued.delay_us > kMillisecond ? queued.delay_us : 0;
    const Micros pause_us = after(run.commit_.slept_us, std::max<Micros>(delay_us, 0));
    ++history.own_rounds;
    history.paused_rounds += pause_us > 0 ? 1 : 0;
    history.paused_us += static_cast<double>(pause_us);
  }

  void operator()(const event::SplitQueued& queued) const {
    const std::shared_ptr<const OpenSplit>& parent = run.commit_.split;
    const bool continues = parent && queued.message == kNoWork;
    mark_delivered(queued.message);
    SplitHistory history = continues ? parent->history : SplitHistory{.began = now};
    if (history.first_remaining < 0) history.first_remaining = queued.progress.remaining;
    ++history.rounds;
    history.held_rounds = continues && queued.hold <= parent->hold ? history.held_rounds + 1 : 0;
    if (history.held_rounds == 0) history.hold_moved = now;
    history.draining_rounds += run.drain_ ? 1 : 0;
    history.idle_rounds = queued.progress.advanced ? 0 : history.idle_rounds + 1;
    if (queued.progress.advanced) {
      ++history.claiming_rounds;
      history.last_claim = now;
    }
    if (!queued.progress.cut_short && queued.message == kNoWork) count_pause(history, queued);
    open(queued, std::make_shared<const OpenSplit>(OpenSplit{queued, history}));
  }

  void operator()(const event::SplitEnded& ended) const {
    const auto closed = run.work_.find(ended.work);
    if (closed == run.work_.end()) return;
    if (const auto* split = std::get_if<std::shared_ptr<const OpenSplit>>(&closed->what)) {
      run.commit_.split = *split;
    }
    run.work_.erase(closed);
  }

  template <typename Other>
  void operator()(const Other& /*event*/) const {}
};

const RunningBundle* NodeState::bundle(StageId stage) const {
  const auto found =
      std::ranges::find(bundles, stage, [](const auto& each) { return each.place.stage; });
  return found == bundles.end() ? nullptr : &*found;
}

void RunState::begin(const RunSpec& spec) {
  start_us_ = spec.plan.start_us;
  sleeps_hold_up_workers_ = spec.plan.revision == 1;
}

void RunState::event(const Stamp& stamp, const Event& event) {
  now_ = stamp;
  std::visit(Applier{*this, stamp}, event);
}

void RunState::decision(const Stamp& stamp, const sim::Decision& decision) {
  now_ = stamp;
  const auto* fault = std::get_if<sim::Fault>(&decision);
  if (fault == nullptr) return;
  if (fault->amount == kForever) lasting_fault_ = *fault;
  if (fault->kind != sim::fault::kCrash || fault->entity > options().all_workers()) return;
  const Applier apply{*this, stamp};
  if (fault->entity == kCoordinator) apply.forget_reports();
  NodeState& crashed = apply.node(fault->entity);
  for (const RunningBundle& bundle : crashed.bundles) {
    PlaceState& place = apply.place(bundle.place);
    place.bundle_open = false;
    // A bundle that does not sleep can be struck only while it commits.
    place.lost_after_running = place.lost_after_running || bundle.slept_us == 0;
  }
  crashed = {.stopped = crashed.stopped, .crashes = crashed.crashes + 1};
}

const PlaceState& RunState::place(Place place) const {
  return item_or_blank(stages_[place.stage].places, place.shard);
}

const ShardState& RunState::shard(ShardId id) const { return item_or_blank(shards_, id); }

const NodeState& RunState::node(NodeId id) const { return item_or_blank(nodes_, id); }

std::vector<Transition> RunState::transitions(StageId id) const { return transitions_[id]; }

const Work* RunState::find(WorkId id) const {
  const auto found = work_.find(id);
  return found == work_.end() ? nullptr : &*found;
}

std::vector<const Work*> RunState::open_work() const {
  std::vector<const Work*> all;
  all.reserve(work_.size());
  for (const Work& work : work_) all.push_back(&work);
  std::sort(all.begin(), all.end(), [](const Work* left, const Work* right) {
    return std::tie(left->place.stage, left->hold, left->id) <
           std::tie(right->place.stage, right->hold, right->id);
  });
  return all;
}

}  // namespace lowtide::replay

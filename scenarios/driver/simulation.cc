#include "lowtide/scenarios/driver/simulation.h"

#include <fmt/format.h>

#include <utility>

#include "lowtide/engine/cluster/inventory.h"
#include "lowtide/engine/cluster/job.h"
#include "lowtide/replay/verdict/outcome_log.h"
#include "lowtide/replay/warnings/warning_log.h"
#include "lowtide/scenarios/defects/defects.h"
#include "lowtide/scenarios/driver/caller_waits.h"
#include "lowtide/scenarios/driver/exposure_log.h"
#include "lowtide/scenarios/driver/fault_bursts.h"
#include "lowtide/scenarios/driver/gauge.h"
#include "lowtide/scenarios/driver/heartbeat.h"
#include "lowtide/scenarios/driver/job_faults.h"
#include "lowtide/scenarios/driver/orders.h"
#include "lowtide/scenarios/driver/own_checkers.h"
#include "lowtide/scenarios/driver/pause.h"
#include "lowtide/scenarios/driver/settling.h"
#include "lowtide/scenarios/driver/sight_log.h"
#include "lowtide/scenarios/driver/sinks.h"

namespace lowtide::scenarios {
namespace {

using replay::Verdict;

constexpr ChoiceSite kEndTimersSite("end-timers");

}  // namespace

JobOptions job_options(const replay::RunSpec& spec, const Graph& graph, JobOptions options) {
  options.workers = spec.workers.value_or(options.workers);
  options.spare_workers = std::max(options.spare_workers, kSpareWorkers);
  options.mode = spec.mode.value_or(options.mode);
  options.retries = spec.retries.value_or(options.retries);
  options.end_timers = spec.end_timers.value_or(options.end_timers);
  if (!spec.until.empty()) options.until.clear();
  for (const std::string& name : spec.until) options.until.push_back(graph.find(name));
  return options;
}

struct Simulation::Parts final : EventSink, sim::Observer {
  Parts(const replay::RunSpec& run_spec, replay::TraceSink* trace_sink)
      : spec(run_spec),
        sink(trace_sink),
        log(spec.plan.seed, spec.input.hosted),
        warnings(spec),
        world(spec.plan, this),
        services(world, spec.input.feeds, spec.plan.start_us),
        bursts(spec.plan, world) {
    if (spec.keeps_sights) sights.emplace();
    if (gauge != nullptr && !spec.pause_step) ++gauge->runs;
  }
  // The nodes use the other members until they have unwound.
  ~Parts() override { retire_job(); }

  bool revision_1() const { return spec.plan.revision == 1; }

  replay::Stamp stamp(NodeId node = kNoNode) const {
    return {world.step(), world.elapsed_us(), node};
  }

  void decided(const sim::Decision& decision) override {
    const replay::Stamp now = stamp();
    log.decision(now, decision);
    if (sink != nullptr) sink->decision(now, decision);
    if (!judge) return;
    exposures.decision(judge->state(), decision);
    judge->decision(now, decision);
  }

  void emit(NodeId node, const Event& event) override {
    if (!judge || (revision_1() && std::holds_alternative<event::CodeObserved>(event))) return;
    if (std::holds_alternative<event::ElementsSeen>(event) ||
        std::holds_alternative<event::BufferChanged>(event)) {
      return warnings.event(judge->state(), event);
    }
    const replay::Stamp now = stamp(node);
    log.event(now, event);
    if (sink != nullptr) sink->event(now, event);
    judge->event(now, event);
    warnings.event(judge->state(), event);
    exposures.event(event);
    if (sights) sights->event(judge->state(), now, event);
    collect(event);
    drain_if_settled(event);
    bursts.event(event);
    follow_stretch();
    if (!objection && !checkers.empty()) objection = consult(checkers, now, event);
    if (judge->urgent() || rescale_to || objection) world.stop();
  }

  void mark(NodeId node, std::string_view name) override {
    if (sights && judge) sights->mark(judge->state(), stamp(node), name);
  }

  void collect(const Event& event) {
    if (const auto* result_event = std::get_if<event::Published>(&event)) {
      published.push_back(*result_event);
    } else if (const auto* started = std::get_if<event::BundleStarted>(&event)) {
      heartbeat.transform.store(&job->graph().stage(started->place.stage).info.label,
                                std::memory_order_relaxed);
    } else if (std::holds_alternative<event::BundleCommitted>(event) && !rescale_to) {
      rescale_to = faults->rescale();
    }
  }

  /// The drain is the only order of a job that is settling.
  void drain_if_settled(const Event& event) {
    if (!settling || orders.empty() || !std::holds_alternative<event::SplitQueued>(event)) return;
    if (!settling->settled(judge->state(), services, timed_wait)) return;
    settling.reset();
    orders.front().at.value = world.elapsed_us();
    if (Settling::waits_for_the_drain(judge->state())) orders.clear();
    world.stop();
  }

  void follow_stretch() {
    const Micros wanted_us = judge->idle_stretch_us();
    if (wanted_us == std::exchange(stretch_us, wanted_us)) return;
    world.stretch_idle_time(wanted_us);
    if (wanted_us != 0 && !revision_1()) log.time_was_stretched(world.step());
  }

  JobOptions override_options(const Graph& graph, JobOptions options, bool fixed_end_timers) {
    options = job_options(spec, graph, std::move(options));
    if (!spec.end_timers && !fixed_end_timers && options.end_timers == EndTimers::kWait) {
      options.end_timers = static_cast<EndTimers>(world.choose(kEndTimersSite, 0, 3));
    }
    return options;
  }

  void give(const Command& command) {
    if (!judge) return;
    world.store(command.writes);
    world.post(kCoordinator, command.nudge);
  }

  void give_order(const Command& command) {
    if (!judge) return;
    give(command);
    judge->reprieve(stamp());
    follow_stretch();
    bursts.keep_calm(false);
    bursts.order();
  }

  void give_due_orders() {
    if (rescale_to) give(Command::rescale(*std::exchange(rescale_to, std::nullopt)));
    for (auto order = orders.begin(); order != orders.end();) {
      if (order->due(stamp())) {
        give_order(order->make());
        order = orders.erase(order);
      } else {
        ++order;
      }
    }
  }

  /// Runs until the next review or order is due, or until `until_us`.
  sim::Halt advance(Micros until_us) {
    constexpr sim::Step kPeriod = replay::Judge::kReviewSteps;
    replay::Budget limit = judge->deadline();
    limit.steps = std::min(limit.steps, (world.step() / kPeriod + 1) * kPeriod);
    limit.time_us = std::min(limit.time_us, until_us);
    for (const PendingOrder& order : orders) order.bound(limit);
    // A pause leaves no mark on the run: it goes on to the same limit, without a review.
    for (;;) {
      const sim::Step last = std::min(limit.steps, spec.stop_step.value_or(limit.steps));
      const sim::Halt halt =
          world.run(std::min(last, spec.pause_step.value_or(last)), limit.time_us);
      if (world.step() != spec.pause_step) return halt;
      pause();
      if (halt != sim::Halt::kStepLimit) return halt;
    }
  }

  void pause() {
    spec.pause_step.reset();
    if (!on_pause) return;
    replay::RunSpec next = on_pause();
    world.redirect(next.plan);
    spec.plan = std::move(next.plan);
    spec.stop_step = next.stop_step;
    spec.pause_step = next.pause_step;
    if (gauge != nullptr && !spec.pause_step) ++gauge->runs;
  }

  void review(sim::Halt halt, bool caller_may_order) {
    const replay::Stamp now = stamp();
    const bool idle = halt == sim::Halt::kIdle;
    const bool periodic = now.step % replay::Judge::kReviewSteps == 0 && now.step != reviewed_step;
    const replay::Budget deadline = judge->deadline();
    const bool spent = now.step >= deadline.steps || now.elapsed_us >= deadline.time_us;
    if (!idle && !periodic && !spent && !judge->urgent()) return;
    reviewed_step = now.step;

    std::optional<replay::Ruling> ruling =
        judge->review({now, world.healed(), idle, !orders.empty(), caller_may_order, timed_wait});
    if (judge->wants_calm()) world.stop_faults();
    bursts.keep_calm(judge->wants_calm());
    if (periodic) bursts.review();
    follow_stretch();
    if (!ruling) return;
    const bool stuck =
        ruling->verdict == Verdict::kHang || ruling->verdict == Verdict::kInconclusive;
    if (stuck && !orders.empty() && !settling) {
      give_next_order_early();
    } else {
      conclude(std::move(*ruling));
    }
  }

  /// Runs to the next review. Returns false once the caller's wait is over.
  bool run_a_while(Micros until_us) {
    heartbeat.beats.fetch_add(1, std::memory_order_relaxed);
    if (gauge != nullptr) {
      gauge->step = world.step();
      gauge->elapsed_us = world.elapsed_us();
    }
    give_due_orders();
    const bool exhausted = !revision_1() && waits.exhausted(judge->last_progress().step);
    if (exhausted) log.time_was_stretched(world.step());
    const bool limited = until_us != kForever && !exhausted;
    const sim::Halt halt = advance(limited ? until_us : kForever);
    if (objection) return false;
    if (halt == sim::Halt::kIdle && orders.empty() && limited) {
      if (!revision_1()) world.pass_idle_time(until_us);
      if (!revision_1() || ++idle_waits < CallerWaits::kIdleWaitsOfRevision1) return false;
    }
    review(halt, limited && !revision_1() && waits.may_order(world.step()));
    return !limited || world.elapsed_us() < until_us;
  }

  void give_next_order_early() {
    const PendingOrder order = orders.front();
    orders.erase(orders.begin());
    log.note(
        fmt::format("the {} came early, at step {}, as the job would have been judged before it",
                    order.name, world.step()));
    give_order(order.make());
  }

  void conclude(replay::Ruling ruling) {
    result = JobResult{ruling.verdict, judge->job_state(), std::move(published)};
    if (spec.plan.draw_choices)
      log.add_exposures(exposures.end_job(world, judge->state().stages()));
    warnings.end_job(judge->state(), judge->losses());
    if (spec.inspects_elements()) add_sink_rows(services, warnings.results());
    services.readers().clear();
    log.end_job(*judge, std::move(ruling));
    retire_job();
  }

  replay::Outcome outcome() const {
    if (!judge) return log.outcome(stamp());
    replay::OutcomeLog so_far = log;
    so_far.adopt(objection.value_or(
        replay::Ruling{.evidence = {"the run ended while its job was still running"}}));
    replay::Outcome outcome = so_far.outcome(stamp());
    outcome.state = judge->job_state();
    return outcome;
  }

  void retire_job() {
    if (objection) log.adopt(*std::exchange(objection, std::nullopt));
    heartbeat.transform = nullptr;
    judge.reset();
    world.clear();
    world.stretch_idle_time(stretch_us = 0);
    job.reset();
    published.clear();
    orders.clear();
    settling.reset();
    rescale_to.reset();
    waits = {};
    idle_waits = 0;
    bursts.keep_calm(false);
  }

  replay::RunSpec spec;  ///< Only a pause changes it.
  replay::TraceSink* const sink;
  replay::OutcomeLog log;
  replay::WarningLog warnings;
  sim::World world;
  services::Services services;
  FaultBursts bursts;
  ExposureLog exposures;
  std::optional<SightLog> sights;
  std::optional<JobFaults> faults;
  std::vector<Checker> checkers;

  // Of the current job. There is a judge exactly while it runs.
  std::optional<Job> job;
  std::optional<replay::Judge> judge;
  std::vector<PendingOrder> orders;
  std::optional<Settling> settling;
  bool timed_wait = false;
  std::optional<std::uint32_t> rescale_to;
  std::vector<event::Published> published;
  std::optional<replay::Ruling> objection;  ///< Of one of `checkers`.
  std::optional<JobResult> result;
  sim::Step reviewed_step = 0;
  Micros stretch_us = 0;
  CallerWaits waits;
  std::uint64_t idle_waits = 0;
};

Simulation::Simulation(const replay::RunSpec& spec, replay::TraceSink* sink)
    : parts_(std::make_unique<Parts>(spec, sink)) {
  if (sink != nullptr) sink->begin(spec);
}

Simulation::~Simulation() = default;

const replay::RunSpec& Simulation::spec() const { return parts_->spec; }

sim::World& Simulation::world() { return parts_->world; }

services::Services& Simulation::services() { return parts_->services; }

std::vector<replay::Sink> Simulation::sinks() const { return sinks_of(parts_->services, true); }

void Simulation::add_checker(Checker checker) { parts_->checkers.push_back(std::move(checker)); }

void Simulation::start(Graph graph, JobOptions options, const NodeWrapper& wrapper,
                       bool fixed_end_timers) {
  Parts& parts = *parts_;
  const std::string& defect = parts.spec.defect;
  const NodeWrapper planted = defect.empty() ? wrapper : plant_defect(defect, parts.world);
  parts.retire_job();
  parts.result.reset();
  options = parts.override_options(graph, std::move(options), fixed_end_timers);
  if (!parts.faults) parts.faults.emplace(parts.world, options.all_workers());
  parts.faults->infect(graph, !parts.revision_1() && !parts.spec.input.hosted);
  const Rules rules = parts.revision_1() ? Rules::kRevision1 : Rules::kCurrent;
  const Job& job = parts.job.emplace(std::move(graph), std::move(options), rules);

  if (parts.spec.drain) parts.orders.push_back({"drain", *parts.spec.drain, &Command::drain});
  if (parts.spec.cancel) parts.orders.push_back({"cancel", *parts.spec.cancel, &Command::cancel});
  if (parts.orders.empty() && !parts.services.readers().empty()) {
    parts.orders.push_back({"drain", {sim::Moment::Unit::kTime, kForever}, &Command::drain});
    parts.settling.emplace();
  }
  parts.exposures.begin_job(parts.world, job.graph().size());
  parts.judge.emplace(parts.spec, parts.stamp());
  parts.emit(kNoNode, job.plan());

  const auto main = [&job](Runtime& runtime, EventSink& events) {
    job.run_node(runtime, events);
    if (runtime.self() != kCoordinator) throw NodeHalted{};  // So that a wrapper is unwound too.
  };
  for (NodeId node = 0; node < job.node_count(); ++node) {
    parts.world.add_node([&parts, &job, main, planted](Runtime& runtime) {
      planted ? planted(runtime, parts, main) : job.run_node(runtime, parts);
    });
  }
}

std::optional<JobResult> Simulation::run(Micros span_us) {
  Parts& parts = *parts_;
  if (!parts.judge && !parts.result)
    throw std::logic_error("Simulation::run was called without a job");
  const Micros until_us = after(parts.world.elapsed_us(), span_us);
  parts.timed_wait = until_us != kForever;
  if (parts.judge && parts.timed_wait)
    parts.waits.begin(parts.world.step(), parts.judge->last_progress().step);
  while (parts.judge && !parts.objection) {
    if (parts.spec.stop_step && parts.world.step() >= *parts.spec.stop_step) {
      parts.conclude(
          {.evidence = {fmt::format("stopped at step {}, as asked", parts.world.step())}});
      break;
    }
    if (!parts.run_a_while(until_us)) break;
  }
  if (parts.objection) parts.conclude(*parts.objection);
  return parts.result;
}

const std::vector<event::Published>& Simulation::published() const {
  return parts_->result ? parts_->result->published : parts_->published;
}

void Simulation::restore(const std::vector<Row>& rows) {
  parts_->world.store(rows);
  for (const Event& event : inventory_of(rows, parts_->spec.plan.start_us))
    parts_->emit(kNoNode, event);
}

void Simulation::reprieve() {
  if (parts_->judge) parts_->judge->reprieve(parts_->stamp());
}

void Simulation::drain() { parts_->give_order(Command::drain()); }

void Simulation::cancel() { parts_->give_order(Command::cancel()); }

void Simulation::report(Verdict verdict, replay::Blame blame) {
  parts_->log.adopt({verdict, replay::Grade::kNone, {std::move(blame)}});
}

void Simulation::withdraw_verdict() {
  parts_->retire_job();
  parts_->log.withdraw();
}

void Simulation::note(std::string text) { parts_->log.note(std::move(text)); }

replay::WarningLog& Simulation::warnings() { return parts_->warnings; }

replay::Outcome Simulation::outcome() const {
  replay::Outcome outcome = parts_->outcome();
  if (!outcome.blame.empty()) parts_->warnings.put_in_user_terms(outcome);
  return outcome;
}

replay::Outcome Simulation::finish() {
  replay::Outcome last = parts_->outcome();
  last.sinks = sinks_of(parts_->services, parts_->spec.keeps_sink_rows);
  std::ranges::move(parts_->services.notes(), std::back_inserter(last.notes));
  last.detours = parts_->spec.plan.detours;
  if (parts_->sights) last.sights = parts_->sights->sights();
  parts_->warnings.complete(last);
  parts_->retire_job();
  if (parts_->sink != nullptr) parts_->sink->end(last);
  return last;
}

}  // namespace lowtide::scenarios

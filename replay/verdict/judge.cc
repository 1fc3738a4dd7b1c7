#include "lowtide/replay/verdict/judge.h"

#include <fmt/format.h>

#include "lowtide/replay/blame/causes.h"
#include "lowtide/replay/blame/findings.h"
#include "lowtide/replay/checkers/invariants.h"
#include "lowtide/replay/checkers/ledger.h"
#include "lowtide/replay/text/describe.h"
#include "lowtide/replay/verdict/quiet_spell.h"
#include "lowtide/replay/verdict/runaway.h"
#include "lowtide/replay/verdict/still_loops.h"
#include "lowtide/replay/verdict/thresholds.h"

namespace lowtide::replay {
namespace {

constexpr const char* kDrainHint =
    "the stream may be healthy: end it with --drain-at to see whether the job then finishes";

std::string rough_duration(Micros span_us) {
  return span_us < 2 * kYear ? format_duration(span_us) : fmt::format("{} years", span_us / kYear);
}

bool blames(const Ruling& ruling, std::string_view cause) {
  return !ruling.blame.empty() && ruling.blame.front().cause == cause;
}

}  // namespace

Ruling in_doubt_of_stretching(Ruling ruling, sim::Step step) {
  ruling.evidence.push_back(
      fmt::format("idle time was stretched from step {} on, which may be why this looks like '{}'; "
                  "to settle it, "
                  "run again with --true-clock and a large --max-steps",
                  step, name_of(ruling.verdict)));
  ruling.verdict = Verdict::kInconclusive;
  ruling.grade = Grade::kNone;
  return ruling;
}

struct Judge::Parts {
  Parts(const RunSpec& spec, const Stamp& now)
      : budget(spec.budget),
        most_effort(spec.input.hosted ? threshold::kHostedEffort : threshold::kEffort),
        revision_1(spec.plan.revision == 1),
        stops_at_suspicion(spec.stops_at_suspicion),
        start(now),
        spell(spec),
        runaway(spec) {
    state.begin(spec);
    spell.restart(now);
  }

  Budget deadline() const {
    constexpr sim::Step kMostSteps = std::numeric_limits<sim::Step>::max() / 2;
    return {
        start.step + (budget.steps != 0 ? std::min(budget.steps, kMostSteps) : threshold::kSteps),
        budget.time_us > 0 ? after(start.elapsed_us, budget.time_us) : kForever};
  }

  bool has_budget() const { return budget.steps != 0 || budget.time_us != 0; }

  bool spent(const Stamp& now) const {
    return now.step >= deadline().steps || now.elapsed_us >= deadline().time_us ||
           (budget.steps == 0 && effort >= most_effort);
  }

  Ruling rule(Verdict verdict, Grade grade, const std::optional<Stamp>& settled,
              std::vector<std::string> evidence) const {
    return {verdict, grade, blame_of(find_causes(state, settled)), std::move(evidence)};
  }

  std::optional<Ruling> rule_on_end() const {
    const event::JobChanged& job = state.job();
    if (!has_ended(job.state)) return std::nullopt;
    if (job.state != JobState::kFailed) return Ruling{Verdict::kOk};
    const char* cause = assertion_failed ? cause::kAssertionFailed : cause::kUserError;
    Blame blame{job.transform, cause, job.message};
    if (failed_when_rerun) blame.advice = advice::kBearRetries;
    return Ruling{Verdict::kWrong, Grade::kNone, {std::move(blame)}};
  }

  Ruling rule_on_idleness(const Stamp& now) const {
    const std::string idle =
        fmt::format("nothing can run after step {}, and no timer or message is pending", now.step);
    if (const auto& fault = state.lasting_fault()) {
      return {Verdict::kInconclusive, Grade::kNone, {}, {idle, lasting_text(*fault)}};
    }
    return rule(Verdict::kHang, Grade::kDeadlock, now, {idle});
  }

  static std::string lasting_text(const sim::Fault& fault) {
    return "the world never heals, so liveness is not judged; " + describe(sim::Decision(fault));
  }

  /// A stream without end is a hang only if something waits for its end.
  Ruling rule_on_endless(StageId source, const std::optional<Stamp>& settled,
                         std::string going) const {
    const std::optional<StageId> waiter = waiter_for(state, source);
    if (!waiter) {
      Ruling ruling = rule(Verdict::kInconclusive, Grade::kNone, settled, {std::move(going)});
      if (blames(ruling, cause::kSourceNotStopped)) ruling.evidence.emplace_back(kDrainHint);
      if (blames(ruling, cause::kStalledSourceWatermark)) {
        ruling.evidence.emplace_back(
            "windows wait for a watermark that does not move, and will fire only if the job is "
            "drained");
      }
      return ruling;
    }
    return rule(Verdict::kHang, Grade::kStalled, settled,
                {std::move(going),
                 fmt::format("{} cannot complete until {} ends; try --drain-at",
                             label_of(*waiter, state.stages()), label_of(source, state.stages()))});
  }

  std::optional<Ruling> rule_on_spell(const Situation& situation) const {
    using Pattern = QuietSpell::Pattern;
    const Micros quiet_us = situation.now.elapsed_us - spell.since().elapsed_us;
    if (state.lasting_fault() && spell.suspicious() && quiet_us >= threshold::kQuietUs) {
      return Ruling{
          Verdict::kInconclusive, Grade::kNone, {}, {lasting_text(*state.lasting_fault())}};
    }
    const Pattern pattern = spell.pattern(situation.now);
    if (pattern == Pattern::kTooEarly || !situation.healed) return std::nullopt;
    const std::string quiet =
        fmt::format("no data has moved since step {}: {} tries in {} of simulated time",
                    spell.since().step, spell.rounds(), rough_duration(quiet_us));
    if (pattern == Pattern::kRepeats) {
      return rule(Verdict::kHang, Grade::kLivelock, spell.settled(), {quiet, "the state repeats"});
    }
    if (pattern == Pattern::kChurns) {
      return rule(Verdict::kHang, Grade::kStalled, spell.settled(),
                  {quiet, "the state keeps changing, but no watermark or position moves"});
    }
    const std::vector<Finding> findings = find_causes(state, spell.settled());
    if (findings.empty()) return std::nullopt;
    const auto healthy = std::ranges::find(findings, Rank::kHealthy, &Finding::rank);
    if (healthy == findings.end()) {
      return rule(Verdict::kHang, Grade::kStalled, spell.settled(), {quiet});
    }
    return rule_on_endless(healthy->place->stage, spell.settled(), quiet);
  }

  std::optional<Ruling> rule_on_runaway(const Situation& situation) const {
    using Kind = Runaway::Kind;
    const Kind kind = runaway.kind(state);
    if (kind <= Kind::kSuspect) return std::nullopt;
    const Work& culprit = *runaway.culprit(state);
    if (!situation.healed && faults_could_explain(culprit)) return std::nullopt;
    const std::string label = label_of(culprit.place.stage, state.stages());
    if (kind == Kind::kTimerLoop) {
      // It may be waiting for a deadline, which stretched time soon brings.
      const bool on_clock = faults_could_explain(culprit);
      if (!revision_1 && on_clock && spell.will_stretch(situation.now)) return std::nullopt;
      return rule_against(culprit, label + " goes on firing timers where it must end");
    }
    const auto& split = *culprit.as<OpenSplit>();
    const bool certain =
        revision_1 && kind == Kind::kUnstoppedSource && reach_of(split) == Reach::kAstronomical;
    if (lets_sources_run(situation, certain)) return std::nullopt;
    if (kind == Kind::kUnstoppedSource) {
      Ruling ruling = rule_against(culprit, label + " goes on reading where it must end");
      if (split.truncated && ends_in_centuries(split)) {
        ruling.evidence.push_back(
            fmt::format("the clock paces it, and it would end in {:.2g} years: `truncate` has left "
                        "it that range",
                        years_to_end(split)));
      }
      return ruling;
    }
    if (kind == Kind::kEndlessStream) {
      const bool too_early =
          !revision_1 && split.history.claiming_rounds < threshold::kAwaitedStreamRounds;
      if (too_early && waiter_for(state, culprit.place.stage)) return std::nullopt;
      return rule_on_endless(culprit.place.stage, {},
                             label + " keeps reading, with no end in reach");
    }
    return rule(Verdict::kInconclusive, Grade::kNone, {},
                {label + " is still reading, and may yet end; --max-steps gives it a budget"});
  }

  std::optional<Ruling> rule_on_still_loop(const Situation& situation) const {
    if (!situation.healed || situation.order_pending || situation.caller_waits) return {};
    const Work* culprit = still_loops.culprit(state);
    if (culprit == nullptr) return std::nullopt;
    Ruling ruling = rule_against(*culprit, label_of(culprit->place.stage, state.stages()) +
                                               " goes on firing timers where it must end");
    ruling.evidence.emplace_back(
        "a round changes neither its state nor its memory, so every later round is the same");
    return ruling;
  }

  std::optional<Ruling> rule_on_suspicion(const Situation& situation) const {
    if (!stops_at_suspicion || lets_sources_run(situation)) return std::nullopt;
    std::optional<Ruling> ruling;
    if (const Work* timer = runaway.suspected_timer(state)) {
      ruling = rule_against(*timer, "it looks stuck");
    } else if (situation.healed && spell.needs_long_proof()) {
      ruling = rule(Verdict::kHang, Grade::kStalled, spell.settled(), {"it looks stuck"});
    }
    if (ruling) ruling->unproved = true;
    return ruling;
  }

  /// Whoever names a drain or a budget expects a source to run until then.
  bool lets_sources_run(const Situation& situation, bool ignoring_budget = false) const {
    const bool budgeted = !ignoring_budget && has_budget();
    return (situation.order_pending || situation.caller_may_order || budgeted) &&
           !spent(situation.now);
  }

  /// A call that emits and sleeps by turns is a source in all but name, and it names no end.
  std::optional<Ruling> rule_on_emitting_call(const Situation& situation) const {
    if (emitting_worker == kNoNode || lets_sources_run(situation)) return std::nullopt;
    const RunningBundle* bundle = state.node(emitting_worker).bundle(emitting_stage);
    if (bundle == nullptr || bundle->sleeps < threshold::kEmittingSleeps) return std::nullopt;
    return rule(Verdict::kInconclusive, Grade::kNone, {},
                {fmt::format("{} has emitted and slept {} times for one element, and may yet end; "
                             "--max-steps gives it a budget",
                             label_of(bundle->place.stage, state.stages()), bundle->sleeps)});
  }

  /// A fault can put a clock out or keep a drain away. It cannot make other work go on, and a busy
  /// loop would take millions of rounds to outlast it.
  bool faults_could_explain(const Work& culprit) const {
    if (const auto* timer = culprit.as<OpenTimer>())
      return timer->domain() == TimeDomain::kProcessing;
    return state.drain() && !culprit.as<OpenSplit>()->truncated;
  }

  Ruling rule_against(const Work& culprit, std::string evidence) const {
    std::vector<Finding> findings = find_causes(state, std::nullopt);
    std::ranges::stable_partition(findings, [&culprit](const Finding& finding) {
      return finding.place && finding.place->stage == culprit.place.stage;
    });
    return {Verdict::kHang, Grade::kStalled, blame_of(findings), {std::move(evidence)}};
  }

  Ruling rule_on_budget(const Situation& situation) const {
    Ruling ruling = rule(Verdict::kInconclusive, Grade::kNone, {},
                         {fmt::format("the budget was spent at step {}; data last moved at step {}",
                                      situation.now.step, spell.since().step)});
    if (!ruling.blame.empty()) return ruling;
    for (const Work* work : state.open_work()) {
      const StageInfo& info = state.stages()[work->place.stage];
      if (work->as<OpenSplit>() == nullptr || info.bounded || state.drain()) continue;
      ruling.blame.push_back({info.label, cause::kSourceNotStopped, "it is still open"});
      ruling.evidence.emplace_back(kDrainHint);
      break;
    }
    return ruling;
  }

  /// No number of fruitless polls shows that the outside will never answer.
  std::optional<Ruling> with_outside(std::optional<Ruling> ruling) const {
    if (!ruling || ruling->verdict != Verdict::kHang || !spell.depends_on_outside()) return ruling;
    if (has_budget()) return std::nullopt;
    ruling->verdict = Verdict::kInconclusive;
    ruling->grade = Grade::kNone;
    ruling->evidence.emplace_back(
        "the code that waits uses a file, a socket, a process or chance, so it may yet move on; "
        "--max-steps gives it a budget");
    return ruling;
  }

  std::optional<Ruling> rule_on_course(const Situation& situation) {
    if (auto ruling = rule_on_end()) return ruling;
    if (situation.idle) return rule_on_idleness(situation.now);
    spell.expect_order(situation.order_pending);
    spell.review(state, situation.now);
    if (auto ruling = with_outside(rule_on_spell(situation))) return ruling;
    if (auto ruling = with_outside(rule_on_runaway(situation))) return ruling;
    if (auto ruling = with_outside(rule_on_still_loop(situation))) return ruling;
    if (auto ruling = rule_on_emitting_call(situation)) return ruling;
    if (spent(situation.now)) return rule_on_budget(situation);
    return rule_on_suspicion(situation);
  }

  /// Code that acts on the clock may have missed its moment while time was stretched. A timer loop
  /// needs no stretching to be called a hang, once it has had its rounds on the true clock.
  Ruling with_stretching(Ruling ruling) const {
    if (ruling.verdict != Verdict::kHang || !read_stretched_clock) return ruling;
    if (blames(ruling, cause::kEndlessTimerLoop) && spell.rounds() >= threshold::kTimerRounds)
      return ruling;
    return in_doubt_of_stretching(std::move(ruling), first_stretched_step);
  }

  void observe(const Stamp& stamp, const event::CodeObserved& observed) {
    if (observed.activity == event::Activity::kReadClock) {
      read_stretched_clock = first_stretched_step != 0;
    } else if (observed.activity == event::Activity::kEmitted) {
      const RunningBundle* bundle = state.node(stamp.node).bundle(observed.place.stage);
      if (bundle == nullptr || bundle->sleeps < threshold::kEmittingSleeps) return;
      emitting_worker = stamp.node;
      emitting_stage = observed.place.stage;
    }
  }

  /// A broken invariant outweighs whatever the job came to after it.
  Ruling with_violations(Ruling ruling) const {
    const std::vector<Violation> violations = invariants.violations(state);
    if (violations.empty()) return ruling;
    Ruling wrong{.verdict = Verdict::kWrong, .broke_invariant = true, .unproved = ruling.unproved};
    for (const Violation& violation : violations) wrong.blame.push_back(violation.blame);
    wrong.evidence = {"an invariant broke at " + describe(violations.front().stamp)};
    if (ruling.verdict == Verdict::kWrong) wrong.blame.push_back(ruling.blame.front());
    if (ruling.verdict != Verdict::kHang) return wrong;
    wrong.evidence.insert(wrong.evidence.end(), ruling.evidence.begin(), ruling.evidence.end());
    // A time that wraps to the past makes no result wrong: it only pins a watermark.
    if (violations.size() == 1 && wrong.blame.front().cause == cause::kEndOfTimeOverflow) {
      wrong.verdict = Verdict::kHang;
      wrong.grade = ruling.grade;
    }
    return wrong;
  }

  const Budget budget;
  const std::uint64_t most_effort;
  const bool revision_1;
  const bool stops_at_suspicion;
  Stamp start;
  std::uint64_t effort = 0;
  bool urgent = false;
  bool sources_may_run = false;  ///< As of the last review.
  bool assertion_failed = false;
  bool failed_when_rerun = false;  ///< Of the last failure in the user's code.
  sim::Step first_stretched_step = 0;
  bool read_stretched_clock = false;
  NodeId emitting_worker = kNoNode;
  StageId emitting_stage = 0;
  std::optional<sim::Step> broken_step;

  RunState state;
  StageSet needed;
  Invariants invariants;
  Ledger ledger;
  QuietSpell spell;
  Runaway runaway;
  StillLoops still_loops;
};

Judge::Judge(const RunSpec& spec, const Stamp& start)
    : parts_(std::make_unique<Parts>(spec, start)) {}
Judge::~Judge() = default;

void Judge::event(const Stamp& stamp, const Event& event) {
  Parts& parts = *parts_;
  parts.invariants.check(parts.state, stamp, event);
  parts.ledger.add(parts.state, event);
  parts.spell.add(parts.state, parts.needed, stamp, event);
  parts.state.event(stamp, event);
  if (parts.runaway.add(parts.state, parts.needed, event)) parts.urgent = true;
  parts.still_loops.add(parts.state, parts.needed, event);

  parts.effort +=
      std::holds_alternative<event::BundleStarted>(event) ? threshold::kBundleEffort : 1;
  if (std::holds_alternative<event::JobPlanned>(event)) {
    parts.needed = needed_stages(parts.state);
  } else if (const auto* failed = std::get_if<event::BundleFailed>(&event)) {
    if (failed->failure == event::Failure::kAssertion) parts.assertion_failed = true;
    if (failed->failure == event::Failure::kUserError) {
      parts.failed_when_rerun = parts.state.place(failed->place).lost_after_running;
    }
  } else if (const auto* observed = std::get_if<event::CodeObserved>(&event)) {
    parts.observe(stamp, *observed);
  }
  if (parts.first_stretched_step == 0 && parts.spell.stretch_us() != 0)
    parts.first_stretched_step = stamp.step;
}

void Judge::decision(const Stamp& stamp, const sim::Decision& decision) {
  const auto* fault = std::get_if<sim::Fault>(&decision);
  if (fault == nullptr) return;
  parts_->state.decision(stamp, decision);
  parts_->spell.add(stamp, *fault);
}

bool Judge::urgent() const { return parts_->urgent || has_ended(job_state()); }

std::optional<Ruling> Judge::review(const Situation& situation) {
  Parts& parts = *parts_;
  parts.urgent = false;
  parts.sources_may_run = parts.lets_sources_run(situation);
  if (auto ruling = parts.rule_on_course(situation))
    return parts.with_violations(parts.with_stretching(*ruling));
  if (!parts.invariants.broken()) return std::nullopt;
  if (!parts.broken_step) parts.broken_step = situation.now.step;
  if (situation.now.step - *parts.broken_step < threshold::kStepsAfterViolation)
    return std::nullopt;
  return parts.with_violations({});
}

void Judge::reprieve(const Stamp& now) {
  parts_->start = now;
  parts_->effort = 0;
  parts_->spell.restart(now);
  parts_->runaway.reprieve();
}

bool Judge::wants_calm() const {
  const Parts& parts = *parts_;
  if (parts.spell.suspicious() || parts.still_loops.recognised()) return true;
  if (parts.runaway.kind(parts.state) == Runaway::Kind::kNone) return false;
  return parts.revision_1 || !parts.sources_may_run ||
         parts.faults_could_explain(*parts.runaway.culprit(parts.state));
}

Micros Judge::idle_stretch_us() const { return parts_->spell.stretch_us(); }

Budget Judge::deadline() const { return parts_->deadline(); }

const Stamp& Judge::last_progress() const { return parts_->spell.since(); }

const RunState& Judge::state() const { return parts_->state; }

JobState Judge::job_state() const { return parts_->state.job().state; }

std::vector<Blame> Judge::losses() const { return parts_->ledger.losses(parts_->state); }

}  // namespace lowtide::replay

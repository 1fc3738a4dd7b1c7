// The causes in the user's pipeline. Each shows in what the work itself keeps doing.
#include <fmt/format.h>

#include <set>

#include "lowtide/replay/blame/causes.h"
#include "lowtide/replay/blame/inquiry.h"
#include "lowtide/replay/blame/reach.h"
#include "lowtide/replay/state/work_text.h"
#include "lowtide/replay/text/describe.h"

namespace lowtide::replay {
namespace {

const Work* first_work_at(const Inquiry& in, Place place) {
  const auto found = std::ranges::find(in.work, place, &Work::place);
  return found == in.work.end() ? nullptr : *found;
}

void add_blocked_call(Inquiry& in, NodeId worker, const RunningBundle& bundle) {
  const Work* owner = first_work_at(in, bundle.place);
  const std::string detail = fmt::format(
      "a bundle on {} has not returned since step {}: {}", format_node(worker), bundle.since.step,
      bundle.wakes_us >= kEndOfPatienceUs ? "it waits for ever"
                                          : fmt::format("it has slept {} times", bundle.sleeps));
  if (owner != nullptr) {
    in.add(*owner, cause::kBlockedCall, detail, Rank::kBlocksWorker);
  } else {
    in.add(bundle.place, kPlusInfinity, cause::kBlockedCall, detail, Rank::kBlocksWorker);
  }
  if (const std::optional<event::CallBlocked>& call = bundle.call) {
    in.findings.back().blame = {call->transform, cause::kBlockedCall, call->detail, call->file,
                                call->line};
  }
}

void find_blocked_calls(Inquiry& in) {
  for (NodeId worker = 1; worker <= in.state.options().all_workers(); ++worker) {
    for (const RunningBundle& bundle : in.state.node(worker).bundles) {
      if (in.blocked(bundle)) add_blocked_call(in, worker, bundle);
    }
  }
}

void find_retry_loops(Inquiry& in) {
  std::set<Place> seen;
  for (const Work* work : in.work) {
    const PlaceState& place = in.state.place(work->place);
    const bool looping = in.settled
                             ? place.failures > 1 && place.last_failed.step > in.settled->step
                             : place.failures >= Inquiry::kLoopRounds;
    if (!looping || !seen.insert(work->place).second) continue;
    in.add(*work, cause::kPoisonRetryLoop,
           fmt::format("its bundle has failed {} times in a row since step {}:\n{}", place.failures,
                       place.first_failed.step, place.failure.message));
    const std::string& transform = place.failure.transform;
    if (!transform.empty()) in.findings.back().blame.transform = transform;
    if (place.lost_after_running) in.findings.back().blame.advice = advice::kBearRetries;
  }
}

void examine_timer(Inquiry& in, const Work& work, const OpenTimer& timer) {
  if (timer.unbounded_rounds() >= Inquiry::kLoopRounds && !in.stuck(work)) {
    const bool ended = in.state.stage(work.place.stage).input.value > kGlobalWindowEnd;
    in.add(work, cause::kEndlessTimerLoop,
           fmt::format("{}, has set itself again {} times since step {}, {}",
                       describe(work, in.state), timer.unbounded_rounds(), held_since(work).step,
                       ended ? "after its input ended" : "never for a later time"));
  } else if (in.settled && wake_time_us(work, in.state) == kForever) {
    in.add(work, cause::kBufferWithoutHold, describe(work, in.state) + ", will never be due",
           Rank::kVictim);
  }
}

/// Whether anything downstream of a source would move on if only its watermark did.
bool windows_wait_for(const Inquiry& in, StageId source) {
  const StageSet downstream = downstream_of(in.state, source);
  return std::ranges::any_of(in.work, [&](const Work* work) {
    if (!downstream[work->place.stage]) return false;
    const event::PlaceWaiting& waiting = in.state.place(work->place).waiting;
    if (waiting.wait == event::Wait::kSideInput) return !waiting.side_window.is_global();
    const auto* timer = work->as<OpenTimer>();
    return timer != nullptr && timer->domain() == TimeDomain::kEvent &&
           timer->due < kGlobalWindowEnd;
  });
}

std::string why_it_must_end(const RunState& state) {
  return state.drain() ? fmt::format("the drain began at step {}", state.drain()->step)
                       : "its collection is declared bounded";
}

void examine_claiming_split(Inquiry& in, const Work& work, const OpenSplit& split) {
  const Reach reach = reach_of(split);
  if (split.history.claiming_rounds < Inquiry::kLoopRounds ||
      (reach == Reach::kNear && !ends_in_centuries(split)))
    return;
  const std::string going = fmt::format(
      "{} has claimed in {} bundles, with {}", describe(work, in.state),
      split.history.claiming_rounds,
      reach == Reach::kUnknown ? "no end in sight"
                               : fmt::format("{:.3g} positions left", split.progress.remaining));
  if (must_end(work, in.state)) {
    const bool lets_it_run = in.state.drain() && split.progress.bounded;
    in.add(work, cause::kSourceNotStopped,
           fmt::format(
               "{}, although {}{}", going, why_it_must_end(in.state),
               lets_it_run ? "; a drain lets a restriction that claims to be bounded run" : ""));
    in.findings.back().blame.advice = in.state.drain() ? advice::kTruncate : advice::kLetItFinish;
  } else if (split.history.held_rounds >= Inquiry::kLoopRounds &&
             windows_wait_for(in, work.place.stage)) {
    in.add(work, cause::kStalledSourceWatermark,
           fmt::format("{}, but its watermark stays at {}", going, format_timestamp(work.hold)));
  } else {
    in.add(work, cause::kSourceNotStopped, going, Rank::kHealthy);
  }
}

const char* idleness_cause(const Work& work, const OpenSplit& split, const RunState& state) {
  // It has read all that it has, and never says so.
  if (split.progress.remaining == 0) return cause::kStalledSourceWatermark;
  const bool names_end = split.progress.remaining > 0 && reach_of(split) != Reach::kAstronomical;
  if (split.progress.bounded && names_end) return cause::kUnreachableEndOffset;
  const bool ever_claimed = split.history.claiming_rounds != 0;
  if (state.stages()[work.place.stage].bounded && !ever_claimed) return cause::kPoisonRetryLoop;
  return must_end(work, state) ? cause::kSourceNotStopped : cause::kStalledSourceWatermark;
}

void examine_idle_split(Inquiry& in, const Work& work, const OpenSplit& split) {
  const SplitHistory& history = split.history;
  const bool asleep = wake_time_us(work, in.state) == kForever;
  const std::string idle = fmt::format(
      "{} has claimed nothing since step {}, {}", describe(work, in.state),
      std::max(history.last_claim.step, history.began.step),
      asleep ? "and will not look again" : "in " + format_count(history.idle_rounds, "bundle"));
  const char* cause = idleness_cause(work, split, in.state);
  const bool keeps_time = !asleep && history.held_rounds < history.idle_rounds / 2;
  if (keeps_time && std::string_view(cause) == cause::kStalledSourceWatermark) {
    in.add(work, cause::kSourceNotStopped, idle + ", though its watermark moves", Rank::kHealthy);
  } else {
    in.add(work, cause,
           fmt::format("{}; it holds the watermark at {}", idle, format_timestamp(work.hold)));
  }
}

void examine_split(Inquiry& in, const Work& work, const OpenSplit& split) {
  const bool asleep = wake_time_us(work, in.state) == kForever;
  if (in.state.drain() && !split.truncated) {
    if (!in.stuck(work) && split.history.draining_rounds < Inquiry::kLoopRounds) return;
    const NodeId worker = in.state.shard(work.place.shard).worker;
    const bool seen = in.state.node(worker).drain_seen;
    // A split that cannot run for another reason has had no chance to be drained.
    const PlaceState& place = in.state.place(work.place);
    if (seen && (place.waiting.wait != event::Wait::kNothing || place.failures != 0)) return;
    in.add(work, cause::kDrainNotDelivered,
           fmt::format("{}, but was never applied to {}; {} has {} of it in this life",
                       why_it_must_end(in.state), describe(work, in.state), format_node(worker),
                       seen ? "heard" : "not heard"));
  } else if (asleep || (!in.stuck(work) &&
                        split.history.idle_rounds >= (in.settled ? 2 : Inquiry::kLoopRounds))) {
    examine_idle_split(in, work, split);
  } else if (!in.stuck(work)) {
    examine_claiming_split(in, work, split);
  }
}

/// The best finding at or upstream of a stage.
std::optional<Finding> best_finding_for(const Inquiry& in, StageId stage) {
  std::optional<Finding> best;
  for (const Finding& finding : in.findings) {
    if (!finding.place || (best && best->rank <= finding.rank)) continue;
    if (downstream_of(in.state, finding.place->stage)[stage]) best = finding;
  }
  return best;
}

/// Whoever waits for a side input is a victim. If its source is healthy, the flaw is that the
/// source is read in a window that never closes.
void find_side_waits(Inquiry& in) {
  std::set<StageId> seen;
  for (const Work* work : in.work) {
    const event::PlaceWaiting& waiting = in.state.place(work->place).waiting;
    if (waiting.wait != event::Wait::kSideInput) continue;
    const Timestamp side_output = in.state.stage(waiting.side_stage).output.value;
    if (side_output > waiting.side_window.last || !seen.insert(work->place.stage).second) continue;

    const std::optional<Finding> source = best_finding_for(in, waiting.side_stage);
    if (!source && !in.settled) continue;
    if (source && source->rank == Rank::kHealthy) {
      if (!waiting.side_window.is_global()) continue;
      in.add(*source->owner, cause::kSideInputNeverReady,
             fmt::format("it never ends, and {} waits for its global window as a side input",
                         label_of(work->place.stage, in.state.stages())));
    }
    in.add(
        *work, cause::kSideInputNeverReady,
        fmt::format("it waits for window {} of {}, whose output is at {}",
                    format_window(waiting.side_window),
                    label_of(waiting.side_stage, in.state.stages()), format_timestamp(side_output)),
        Rank::kVictim);
  }
}

}  // namespace

void find_user_causes(Inquiry& in) {
  find_blocked_calls(in);
  if (in.state.job().state == JobState::kStopping) return;
  find_retry_loops(in);
  // A stage with a million looping keys needs no more words than one with a few.
  constexpr std::size_t kMostForStage = 64;
  std::map<StageId, std::size_t> found;
  for (const Work* work : in.work) {
    if (in.held_up(work->place) || found[work->place.stage] >= kMostForStage) continue;
    const std::size_t before = in.findings.size();
    if (const auto* timer = work->as<OpenTimer>()) examine_timer(in, *work, *timer);
    const auto* split = work->as<OpenSplit>();
    if (split != nullptr && !in.state.stages()[work->place.stage].scripted) {
      examine_split(in, *work, *split);
    }
    found[work->place.stage] += in.findings.size() - before;
  }
  find_side_waits(in);
}

}  // namespace lowtide::replay

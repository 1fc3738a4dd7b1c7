#include "lowtide/replay/verdict/quiet_spell.h"

#include "lowtide/engine/seam/runtime.h"
#include "lowtide/replay/state/fault_names.h"
#include "lowtide/replay/verdict/thresholds.h"

namespace lowtide::replay {
namespace {

constexpr std::uint64_t kRoundsToSettle = threshold::kRepeatingRounds / 4;
constexpr sim::Step kStepsInRound = 8;
constexpr std::size_t kMostDigests = 1 << 14;

/// Whether something that was already waiting at `settled` was not yet due then.
bool anything_due_after(const RunState& state, const Stamp& settled) {
  const auto later = [&settled](const Stamp& since, Micros wake_us) {
    return since.step <= settled.step && wake_us > settled.elapsed_us && wake_us < kEndOfPatienceUs;
  };
  for (NodeId worker = 1; worker <= state.options().all_workers(); ++worker) {
    for (const RunningBundle& bundle : state.node(worker).bundles) {
      if (later(bundle.slept, bundle.wakes_us)) return true;
    }
  }
  return std::ranges::any_of(state.open_work(), [&](const Work* work) {
    return later(work->since, wake_time_us(*work, state).value_or(0));
  });
}

bool is_runners_doing(const event::BundleFailed& failed) {
  if (failed.failure == event::Failure::kAborted) return true;
  return failed.failure == event::Failure::kTransient &&
         (failed.message == "bundle-retry" || job_fault::fails_a_bundle(failed.message));
}

}  // namespace

void QuietSpell::restart(const Stamp& now) {
  since_ = settled_ = next_settled_ = now;
  last_round_step_ = now.step;
  stretch_us_ = 0;
  awaits_wakeup_ = false;
  rounds_ = fault_round_ = novel_round_ = busy_round_ = failure_round_ = watermark_round_ = 0;
  clock_round_ = outside_round_ = 0;
  if (!digests_.empty()) digests_ = {};
}

bool QuietSpell::shows_progress(const RunState& state, const StageSet& needed, const Event& event) {
  const auto closes_needed = [&](WorkId id) {
    const Work* work = state.find(id);
    return work != nullptr && needed[work->place.stage] ? work : nullptr;
  };
  if (const auto* commit = std::get_if<event::BundleCommitted>(&event)) {
    return needed[commit->place.stage] && (commit->consumed != 0 || commit->emitted != 0);
  }
  if (const auto* split = std::get_if<event::SplitQueued>(&event)) {
    const StageId stage = split->place.stage;
    return needed[stage] && (split->progress.advanced || state.stages()[stage].scripted);
  }
  if (const auto* ended = std::get_if<event::SplitEnded>(&event)) {
    return ended->end != event::SplitEnd::kContinued && closes_needed(ended->work) != nullptr;
  }
  if (const auto* ended = std::get_if<event::TimerEnded>(&event)) {
    const Work* work = ended->end == event::TimerEnd::kFired ? closes_needed(ended->work) : nullptr;
    return work != nullptr && !wake_time_us(*work, state);
  }
  if (const auto* queued = std::get_if<event::ElementsQueued>(&event)) {
    return needed[queued->place.stage];
  }
  if (const auto* observed = std::get_if<event::CodeObserved>(&event)) {
    return needed[observed->place.stage] && observed->activity <= event::Activity::kEmitted;
  }
  if (const auto* result = std::get_if<event::Published>(&event)) return needed[result->stage];
  return std::holds_alternative<event::JobChanged>(event);
}

void QuietSpell::add(const RunState& state, const StageSet& needed, const Stamp& now,
                     const Event& event) {
  if (shows_progress(state, needed, event)) {
    restart(now);
  } else if (const auto* started = std::get_if<event::BundleStarted>(&event)) {
    count_rounds(now, needed[started->place.stage] ? 1 : 0);
  } else if (const auto* slept = std::get_if<event::BundleSlept>(&event)) {
    if (!needed[slept->place.stage]) return;
    count_rounds(now, 1);
    const RunningBundle* bundle = state.node(now.node).bundle(slept->place.stage);
    if (bundle != nullptr && note(slept->place, bundle->sleeps)) busy_round_ = rounds_;
  } else if (const auto* commit = std::get_if<event::BundleCommitted>(&event)) {
    if (!needed[commit->place.stage] || commit->state_digest == 0) return;
    if (note(commit->place, commit->state_digest)) busy_round_ = rounds_;
  } else if (const auto* split = std::get_if<event::SplitQueued>(&event)) {
    if (needed[split->place.stage]) note(split->place, split->digest);
  } else if (const auto* failed = std::get_if<event::BundleFailed>(&event)) {
    const StageId stage = failed->place.stage;
    if (needed[stage]) add_failure(*failed, state.node(now.node).bundle(stage));
  } else if (const auto* moved = std::get_if<event::WatermarkMoved>(&event)) {
    if (needed[moved->stage]) watermark_round_ = rounds_;
  } else if (const auto* observed = std::get_if<event::CodeObserved>(&event)) {
    if (needed[observed->place.stage]) observe(observed->activity);
  }
}

void QuietSpell::observe(event::Activity activity) {
  if (activity == event::Activity::kReadClock) clock_round_ = rounds_;
  if (activity == event::Activity::kReadOutside) outside_round_ = rounds_;
}

void QuietSpell::add_failure(const event::BundleFailed& failed, const RunningBundle* bundle) {
  if (bundle != nullptr && is_runners_doing(failed)) forget(*bundle);
  if (failed.failure == event::Failure::kAborted) return;
  note(failed.place, ChoiceSite(failed.message).hash);
  failure_round_ = rounds_;
}

void QuietSpell::add(const Stamp& now, const sim::Fault& fault) {
  faults_end_us_ =
      std::max(faults_end_us_, after(now.elapsed_us, std::max<Micros>(fault.amount, 0)));
  fault_round_ = rounds_;
  if (!revision_1_ && fault.kind == sim::fault::kCrash) digests_.clear();
}

// Choices never heal, so a loop of short bundles is retried again and again, and must still be seen
// to repeat. The few sleeps that each of those repeats are too few to mislead.
void QuietSpell::forget(const RunningBundle& bundle) {
  if (revision_1_ || bundle.sleeps < threshold::kSuspiciousRounds) return;
  digests_.clear();
  fault_round_ = std::min(rounds_, fault_round_ + bundle.sleeps);
}

bool QuietSpell::note(Place place, std::uint64_t digest) {
  // Most spells end within a round or two, and should cost nothing.
  if (rounds_ < kStepsInRound) return false;
  if (digests_.size() == kMostDigests) digests_.clear();
  const std::uint64_t where = (std::uint64_t{place.stage} << 32U) | place.shard;
  const bool novel = digests_.insert(digest ^ (where * 0x9e3779b97f4a7c15U)).second;
  if (novel) novel_round_ = rounds_;
  return novel;
}

void QuietSpell::count_rounds(const Stamp& now, std::uint64_t rounds) {
  if (rounds == 0) return;
  if ((rounds_ + rounds) / kRoundsToSettle != rounds_ / kRoundsToSettle) {
    settled_ = next_settled_;
    next_settled_ = now;
  }
  rounds_ += rounds;
  last_round_step_ = now.step;
  if (now.elapsed_us <= faults_end_us_) fault_round_ = rounds_;

  // Code that is busy with its own state may be counting ticks, so its clock is left alone.
  const bool busy = busy_round_ != 0 && rounds_ - busy_round_ < threshold::kSuspiciousRounds &&
                    rounds_ < threshold::kChurningRounds;
  const bool stretches = may_stretch_ && rounds_ >= true_clock_rounds() && !busy &&
                         now.elapsed_us - since_.elapsed_us < kEndOfPatienceUs &&
                         (!long_enough(now) || awaits_wakeup_);
  stretch_us_ = stretches ? (now.elapsed_us - since_.elapsed_us) / threshold::kStretchDivisor : 0;
}

bool QuietSpell::lately(std::uint64_t round) const {
  return round != 0 && rounds_ - round < threshold::kRepeatingRounds / 2;
}

std::uint64_t QuietSpell::true_clock_rounds() const {
  using namespace threshold;
  if (revision_1_) return kSuspiciousRounds;
  if (order_pending_ || lately(clock_round_)) return kTrueClockRounds;
  const bool unseen = lately(outside_round_) || lately(failure_round_);
  return (unseen ? kUnseenCauseRounds : kRepeatingRounds) - kStretchedRounds;
}

void QuietSpell::review(const RunState& state, const Stamp& now) {
  const sim::Step silent_steps = now.step - last_round_step_;
  if (silent_steps >= kStepsInRound * kStepsInRound)
    count_rounds(now, silent_steps / kStepsInRound);
  awaits_wakeup_ = false;
  if (pattern(now) != Pattern::kTooEarly) awaits_wakeup_ = anything_due_after(state, settled_);
}

bool QuietSpell::suspicious() const { return rounds_ >= threshold::kSuspiciousRounds; }

bool QuietSpell::needs_long_proof() const {
  return rounds_ - fault_round_ >= threshold::kUnprovedRounds && !depends_on_outside() &&
         (lately(novel_round_) || lately(failure_round_));
}

bool QuietSpell::long_enough(const Stamp& now) const {
  return now.elapsed_us - std::max(since_.elapsed_us, faults_end_us_) >= threshold::kQuietUs;
}

QuietSpell::Pattern QuietSpell::pattern(const Stamp& now) const {
  using namespace threshold;
  const std::uint64_t rounds = rounds_ - fault_round_;
  // A loop that never sleeps gives time no chance to jump.
  const bool waited = long_enough(now) || (may_stretch_ && rounds >= 2 * kChurningRounds);
  if (rounds < kRepeatingRounds || !waited || awaits_wakeup_) return Pattern::kTooEarly;
  if (lately(busy_round_) && rounds < kChurningRounds) return Pattern::kTooEarly;
  if ((lately(failure_round_) || lately(outside_round_)) && rounds < kUnseenCauseRounds)
    return Pattern::kTooEarly;
  if (lately(watermark_round_)) {
    return rounds < kTimekeepingRounds ? Pattern::kTooEarly : Pattern::kKeepsTime;
  }
  if (!lately(novel_round_)) return Pattern::kRepeats;
  return rounds < kChurningRounds ? Pattern::kTooEarly : Pattern::kChurns;
}

}  // namespace lowtide::replay

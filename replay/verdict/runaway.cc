#include "lowtide/replay/verdict/runaway.h"

#include "lowtide/replay/verdict/thresholds.h"

namespace lowtide::replay {
namespace {

/// Suspicion comes early, so that most of the rounds are run without faults.
Runaway::Kind after_rounds(std::uint64_t rounds, std::uint64_t limit, Runaway::Kind kind) {
  if (rounds >= limit) return kind;
  return rounds >= limit / 4 ? Runaway::Kind::kSuspect : Runaway::Kind::kNone;
}

}  // namespace

Runaway::Kind Runaway::kind_of_split(const Work& work, const RunState& state) {
  const auto& split = *work.as<OpenSplit>();
  if (!split.progress.advanced || state.stages()[work.place.stage].scripted) return Kind::kNone;
  if (grace_rounds_ != 0) {
    --grace_rounds_;
    return Kind::kNone;
  }
  const SplitHistory& history = split.history;
  const std::uint64_t rounds = state.drain()
                                   ? std::min(history.claiming_rounds, history.draining_rounds)
                                   : history.claiming_rounds;
  return revision_1_ ? kind_in_revision_1(work, state, rounds) : kind_by_pace(work, state, rounds);
}

// A reader that goes as fast as it can may come to an end of its own, whatever range it names.
Runaway::Kind Runaway::kind_by_pace(const Work& work, const RunState& state, std::uint64_t rounds) {
  using namespace threshold;
  const auto& split = *work.as<OpenSplit>();
  if (state.drain() && ends_in_centuries(split)) {
    return after_rounds(rounds, kMustEndRounds, Kind::kUnstoppedSource);
  }
  const Reach reach = reach_of(split);
  if (reach == Reach::kNear) return Kind::kNone;
  if (reach == Reach::kFar) return after_rounds(rounds, kUnknownEndRounds, Kind::kLongSource);
  if (state.drain() && !split.truncated) {
    return after_rounds(rounds, kMustEndRounds, Kind::kUnstoppedSource);
  }
  if (must_end(work, state)) {
    const bool endless = state.drain() && reach == Reach::kUnknown && is_paced(split);
    return after_rounds(rounds, kUnknownEndRounds,
                        endless ? Kind::kUnstoppedSource : Kind::kLongSource);
  }
  if (rounds < kEndlessStreamRounds) return after_rounds(rounds, kEndlessStreamRounds, Kind::kNone);
  if (!is_paced(split)) return after_rounds(rounds, kUnknownEndRounds, Kind::kLongSource);
  if (reach == Reach::kUnknown)
    return after_rounds(rounds, kUnknownEndRounds, Kind::kEndlessStream);
  return Kind::kEndlessStream;
}

Runaway::Kind Runaway::kind_in_revision_1(const Work& work, const RunState& state,
                                          std::uint64_t rounds) {
  using namespace threshold;
  const auto& split = *work.as<OpenSplit>();
  const Reach reach = reach_of(split);
  if (reach == Reach::kNear) return Kind::kNone;
  if (reach == Reach::kFar) return after_rounds(rounds, kUnknownEndRounds, Kind::kLongSource);

  const bool ends = must_end(work, state);
  const bool missed_drain = state.drain() && !split.truncated;
  std::uint64_t limit = kUnknownEndRounds;
  if (reach == Reach::kAstronomical || missed_drain) {
    limit = ends ? kMustEndRounds : kEndlessStreamRounds;
  }
  return after_rounds(rounds, limit, ends ? Kind::kUnstoppedSource : Kind::kEndlessStream);
}

bool Runaway::add(const RunState& state, const StageSet& needed, const Event& event) {
  const Work* work = nullptr;
  Kind found = Kind::kNone;
  if (const auto* timer = std::get_if<event::TimerSet>(&event)) {
    work = state.find(timer->work);
    const std::uint64_t rounds = work->as<OpenTimer>()->unbounded_rounds();
    if (rounds >= threshold::kUnprovedRounds && needed[work->place.stage]) suspected_ = work->id;
    found = after_rounds(rounds, threshold::kTimerRounds, Kind::kTimerLoop);
  } else if (const auto* split = std::get_if<event::SplitQueued>(&event)) {
    work = state.find(split->work);
    found = kind_of_split(*work, state);
  }
  if (found == Kind::kNone || !needed[work->place.stage] || found < kind(state)) return false;
  const bool graver = found > kind_;
  culprit_ = work->id;
  kind_ = found;
  return graver;
}

}  // namespace lowtide::replay

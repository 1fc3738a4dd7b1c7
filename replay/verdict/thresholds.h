// How long the judge waits before it says anything. docs/hangs.md gives the same numbers.
#pragma once

#include "lowtide/replay/blame/reach.h"

namespace lowtide::replay::threshold {

// Rounds in which nothing moves.
inline constexpr std::uint64_t kSuspiciousRounds = 200;
inline constexpr std::uint64_t kRepeatingRounds = 2'000;
/// What a bundle depends on is out of sight if it fails or reads the outside, so its sameness
/// proves less.
inline constexpr std::uint64_t kUnseenCauseRounds = 20'000;
inline constexpr std::uint64_t kTimekeepingRounds = 20'000;
inline constexpr std::uint64_t kChurningRounds = 100'000;
/// The last so many of the rounds that a verdict needs run on stretched time.
inline constexpr std::uint64_t kStretchedRounds = 1'000;
/// Code that reads the clock, and a job with a drain to come, keep the true clock for this long.
inline constexpr std::uint64_t kTrueClockRounds = 100'000;
inline constexpr Micros kQuietUs = 10 * kYear;
/// Each jump of idle time is this fraction of the quiet time so far, which is therefore also the
/// most by which anything comes late.
inline constexpr Micros kStretchDivisor = 64;

// Rounds of work that goes on and on.
inline constexpr std::uint64_t kTimerRounds = 100'000;
/// Enough for a loop whose state and memory are seen to stay as they are.
inline constexpr std::uint64_t kUnchangedTimerRounds = 250;
inline constexpr std::uint64_t kMustEndRounds = 1'000;
inline constexpr std::uint64_t kEndlessStreamRounds = 2'500;
inline constexpr std::uint64_t kAwaitedStreamRounds = 10'000;
inline constexpr std::uint64_t kUnknownEndRounds = 20'000;
/// Sleeps of a call that keeps emitting for one element.
inline constexpr std::uint64_t kEmittingSleeps = 200'000;

/// Of either kind, for RunSpec::stops_at_suspicion.
inline constexpr std::uint64_t kUnprovedRounds = 2'500;

// The default budget. Effort counts events, and a bundle as several, because a step may hold any
// amount of either.
inline constexpr sim::Step kSteps = 50'000'000;
inline constexpr std::uint64_t kBundleEffort = 20;
inline constexpr std::uint64_t kEffort = 100'000'000;
inline constexpr std::uint64_t kHostedEffort = 10'000'000;

/// A job runs on after it has broken an invariant, because what follows tells the cause.
inline constexpr sim::Step kStepsAfterViolation = 10'000;

}  // namespace lowtide::replay::threshold

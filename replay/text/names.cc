// Switches without a default, so that the compiler points here when an enumeration grows.
#include "lowtide/replay/text/names.h"

namespace lowtide::replay {

std::string_view name_of(Verdict verdict) {
  switch (verdict) {
    case Verdict::kOk:
      return "ok";
    case Verdict::kWrong:
      return "wrong";
    case Verdict::kHang:
      return "hang";
    case Verdict::kInconclusive:
      return "inconclusive";
    case Verdict::kUnsupported:
      return "unsupported";
  }
  return {};
}

std::string_view name_of(Grade grade) {
  switch (grade) {
    case Grade::kNone:
      return "none";
    case Grade::kDeadlock:
      return "deadlock";
    case Grade::kLivelock:
      return "livelock";
    case Grade::kStalled:
      return "stalled";
  }
  return {};
}

std::string_view name_of(JobState state) {
  switch (state) {
    case JobState::kRunning:
      return "RUNNING";
    case JobState::kDraining:
      return "DRAINING";
    case JobState::kStopping:
      return "STOPPING";
    case JobState::kDone:
      return "DONE";
    case JobState::kDrained:
      return "DRAINED";
    case JobState::kReached:
      return "REACHED";
    case JobState::kCancelled:
      return "CANCELLED";
    case JobState::kFailed:
      return "FAILED";
  }
  return {};
}

std::string_view name_of(StageKind kind) {
  switch (kind) {
    case StageKind::kStateless:
      return "stateless";
    case StageKind::kSplittable:
      return "splittable";
    case StageKind::kStateful:
      return "stateful";
    case StageKind::kGrouping:
      return "grouping";
  }
  return {};
}

std::string_view name_of(Mode mode) {
  switch (mode) {
    case Mode::kStreaming:
      return "streaming";
    case Mode::kBatch:
      return "batch";
  }
  return {};
}

std::string_view name_of(EndTimers end_timers) {
  switch (end_timers) {
    case EndTimers::kWait:
      return "wait";
    case EndTimers::kFire:
      return "fire";
    case EndTimers::kDiscard:
      return "discard";
  }
  return {};
}

std::string_view name_of(RetryPolicy retries) {
  switch (retries) {
    case RetryPolicy::kFourAttempts:
      return "four-attempts";
    case RetryPolicy::kForever:
      return "forever";
  }
  return {};
}

std::string_view name_of(TimeDomain domain) {
  switch (domain) {
    case TimeDomain::kEvent:
      return "event-time";
    case TimeDomain::kProcessing:
      return "processing-time";
  }
  return {};
}

std::string_view name_of(PaneTiming timing) {
  switch (timing) {
    case PaneTiming::kEarly:
      return "early";
    case PaneTiming::kOnTime:
      return "on-time";
    case PaneTiming::kLate:
      return "late";
    case PaneTiming::kUnknown:
      return "unknown";
  }
  return {};
}

std::string_view name_of(sim::Scheduling scheduling) {
  switch (scheduling) {
    case sim::Scheduling::kFifo:
      return "fifo";
    case sim::Scheduling::kUniform:
      return "uniform";
    case sim::Scheduling::kPct:
      return "pct";
  }
  return {};
}

std::string_view name_of(sim::Moment::Unit unit) {
  switch (unit) {
    case sim::Moment::Unit::kTime:
      return "time";
    case sim::Moment::Unit::kStep:
      return "step";
    case sim::Moment::Unit::kOccurrence:
      return "occurrence";
  }
  return {};
}

std::string_view name_of(event::Edge edge) {
  switch (edge) {
    case event::Edge::kInput:
      return "input";
    case event::Edge::kOutput:
      return "output";
  }
  return {};
}

std::string_view name_of(event::Limit limit) {
  switch (limit) {
    case event::Limit::kNothing:
      return "nothing";
    case event::Limit::kUpstream:
      return "upstream";
    case event::Limit::kOwnInput:
      return "own-input";
    case event::Limit::kShard:
      return "shard";
  }
  return {};
}

std::string_view name_of(event::Failure failure) {
  switch (failure) {
    case event::Failure::kUserError:
      return "user-error";
    case event::Failure::kAssertion:
      return "assertion";
    case event::Failure::kTransient:
      return "transient";
    case event::Failure::kAborted:
      return "aborted";
  }
  return {};
}

std::string_view name_of(event::Wait wait) {
  switch (wait) {
    case event::Wait::kNothing:
      return "nothing";
    case event::Wait::kSideInput:
      return "side-input";
    case event::Wait::kBackPressure:
      return "back-pressure";
  }
  return {};
}

std::string_view name_of(event::TimerEnd end) {
  switch (end) {
    case event::TimerEnd::kFired:
      return "fired";
    case event::TimerEnd::kReplaced:
      return "replaced";
    case event::TimerEnd::kCleared:
      return "cleared";
    case event::TimerEnd::kDiscarded:
      return "discarded";
  }
  return {};
}

std::string_view name_of(event::SplitEnd end) {
  switch (end) {
    case event::SplitEnd::kContinued:
      return "continued";
    case event::SplitEnd::kFinished:
      return "finished";
    case event::SplitEnd::kDrained:
      return "drained";
  }
  return {};
}

std::string_view name_of(event::DropReason reason) {
  switch (reason) {
    case event::DropReason::kWindowExpired:
      return "window-expired";
    case event::DropReason::kTriggerFinished:
      return "trigger-finished";
    case event::DropReason::kTriggerNeverFired:
      return "trigger-never-fired";
  }
  return {};
}

std::string_view name_of(event::Activity activity) {
  switch (activity) {
    case event::Activity::kTookElement:
      return "took-element";
    case event::Activity::kEmitted:
      return "emitted";
    case event::Activity::kReadClock:
      return "read-clock";
    case event::Activity::kReadOutside:
      return "read-outside";
    case event::Activity::kKeptMemory:
      return "kept-memory";
    case event::Activity::kChangedMemory:
      return "changed-memory";
  }
  return {};
}

std::string_view name_of(RunnerProfile profile) {
  switch (profile) {
    case RunnerProfile::kDataflow:
      return "dataflow";
    case RunnerProfile::kFlink:
      return "flink";
  }
  return {};
}

std::string_view name_of(RarePath path) {
  const auto index = static_cast<std::size_t>(path);
  return index < kRarePathNames.size() ? kRarePathNames[index] : std::string_view{};
}

}  // namespace lowtide::replay

#include "lowtide/replay/search/replay.h"

#include <fmt/format.h>

#include "lowtide/engine/events/errors.h"
#include "lowtide/replay/format/bytes.h"
#include "lowtide/replay/search/decisions.h"
#include "lowtide/replay/text/describe.h"

namespace lowtide::replay {
namespace {

/// It is called on the nodes' fibers, so it keeps what goes wrong until the run is over.
class ReplayChecker : public TraceSink {
 public:
  ReplayChecker(RecordingReader& recording, TraceSink* watcher)
      : recording_(recording), watcher_(watcher) {}

  void begin(const RunSpec& spec) override {
    if (watcher_ != nullptr) watcher_->begin(spec);
  }
  void event(const Stamp& stamp, const Event& event) override { check({stamp, event}); }
  void decision(const Stamp& stamp, const sim::Decision& decision) override {
    check({stamp, decision});
  }
  void observation(const Stamp& stamp, const Observation& observation) override {
    check({stamp, observation});
  }
  void end(const Outcome& outcome) override {
    if (watcher_ != nullptr) watcher_->end(outcome);
  }

  Replayed conclude(Outcome outcome, std::optional<sim::Step> stop_step) {
    if (damage_) std::rethrow_exception(damage_);
    result_.outcome = std::move(outcome);
    if (!result_.divergence) check_ending(stop_step && result_.outcome.steps >= *stop_step);
    return result_;
  }

 private:
  void check(const Entry& replayed) try {
    if (result_.divergence || damage_) return;
    if (watcher_ != nullptr) replayed.send_to(*watcher_);
    const Entry* recorded = result_.recording_is_cut ? nullptr : recording_.next();
    if (recorded == nullptr && !recording_.outcome()) {
      result_.recording_is_cut = true;
    } else if (recorded == nullptr) {
      diverge(replayed.stamp.step, describe_ending(*recording_.outcome()), line(replayed));
    } else if (!same_entry(*recorded, replayed)) {
      diverge(std::min(recorded->stamp.step, replayed.stamp.step), line(*recorded), line(replayed));
    } else {
      ++result_.entries_checked;
    }
  } catch (const InputError&) {
    damage_ = std::current_exception();
  }

  void check_ending(bool stopped) {
    const Outcome& replayed = result_.outcome;
    const Entry* left = result_.recording_is_cut ? nullptr : recording_.next();
    const std::optional<Outcome>& recorded = recording_.outcome();
    if (left != nullptr) {
      if (!stopped) diverge(replayed.steps, line(*left), describe_ending(replayed));
    } else if (!recorded) {
      result_.recording_is_cut = true;
    } else if (!stopped &&
               (recorded->digest != replayed.digest || recorded->verdict != replayed.verdict)) {
      diverge(replayed.steps, describe_ending(*recorded), describe_ending(replayed));
    }
  }

  std::string line(const Entry& entry) const { return describe(entry, recording_.stages()); }
  void diverge(sim::Step step, std::string recorded, std::string replayed) {
    if (recorded == replayed) replayed += " (with other details)";
    result_.divergence = {step, std::move(recorded), std::move(replayed)};
  }

  RecordingReader& recording_;
  TraceSink* watcher_;
  Replayed result_;
  std::exception_ptr damage_;
};

}  // namespace

void require_this_engine(const RecordingReader& recording, const std::string& name) {
  // The engine and the simulator can still do as each earlier revision did. An SDK's host cannot.
  const std::uint32_t oldest = recording.spec().input.hosted ? kEngineRevision : 1;
  if (oldest <= recording.engine_revision() && recording.engine_revision() <= kEngineRevision)
    return;
  throw InputError(fmt::format(
      "{}: was recorded by engine revision {}, and this is revision {}, which would take other "
      "steps. `lowtide why`, `view`, `diff` and `replay --tolerant` still read it",
      name, recording.engine_revision(), kEngineRevision));
}

Replayed replay_strictly(RecordingReader& recording, const Runner& runner, TraceSink* watcher,
                         std::optional<sim::Step> stop_step) {
  RunSpec spec = recording.spec();
  if (stop_step) spec.stop_step = stop_step;
  ReplayChecker checker(recording, watcher);
  return checker.conclude(runner(spec, &checker), stop_step);
}

Retried replay_tolerantly(RecordingReader& recording, const Input& input, const Runner& runner,
                          std::uint32_t tries) {
  DecisionLog log;
  recording.feed(log);
  RunSpec spec = recording.spec();
  spec.input = input;
  Retried result;
  while (result.runs < tries && !has_failed(result.outcome)) {
    if (result.runs == 0) {
      spec.plan = log.plan();
    } else {
      spec.plan = result.runs == 1 ? recording.spec().plan : rescheduled(log.plan(), result.runs);
    }
    if (input.hosted) spec.plan.revision = kEngineRevision;
    Outcome outcome = runner(spec, nullptr);
    const bool first_doubt =
        result.outcome.verdict == Verdict::kOk && outcome.verdict != Verdict::kOk;
    if (result.runs++ == 0 || first_doubt || has_failed(outcome)) {
      result.outcome = std::move(outcome);
      result.spec = spec;
    }
  }
  return result;
}

}  // namespace lowtide::replay

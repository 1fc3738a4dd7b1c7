// Runs one seed, and checks that it repeats.
#include "lowtide/tools/sweep/trial.h"

#include <fmt/core.h>

#include <chrono>
#include <set>

#include "lowtide/engine/events/errors.h"
#include "lowtide/replay/format/bytes.h"
#include "lowtide/tools/cli/step_limit.h"

namespace lowtide::tools {
namespace {

/// A prime, so that every shard of a sweep gets its share.
constexpr std::uint64_t kRepeatOneIn = 23;
/// Its second run shares no process with the first. That is slow, so short sweeps go without.
constexpr std::uint64_t kIsolatedSeed = kRepeatOneIn + 1;

Trial mishap(ExitCode code, std::uint64_t seed, replay::Blame blame) {
  const bool unsupported = code == ExitCode::kUnsupported;
  return {.code = code,
          .outcome = {.verdict = unsupported ? replay::Verdict::kUnsupported
                                             : replay::Verdict::kInconclusive,
                      .seed = seed,
                      .blame = {std::move(blame)}}};
}

/// Keeps enough of a run to say in which transform another run parts from it.
class CommitTrail : public replay::TraceSink {
 public:
  void event(const replay::Stamp& stamp, const Event& event) override {
    if (const auto* planned = std::get_if<event::JobPlanned>(&event)) {
      first_label_ = labels_.size();
      for (const StageInfo& stage : planned->stages) labels_.push_back(stage.label);
      for (const StageInfo& stage : planned->stages)
        fused_.insert(stage.members.begin(), stage.members.end());
      ++jobs_;
    } else if (const auto* commit = std::get_if<event::BundleCommitted>(&event)) {
      commits_.push_back({stamp.step, first_label_ + commit->place.stage, commit->output_digest,
                          commit->state_digest});
    }
  }

  /// The choices that give each transform of this run a stage to itself.
  std::vector<sim::Choice> fusion_breaks() const {
    std::vector<sim::Choice> breaks;
    for (const std::string& transform : fused_) {
      for (std::uint64_t job = 0; job < jobs_; ++job) {
        breaks.push_back({"fusion-break", transform_key(transform), job, 1});
      }
    }
    return breaks;
  }

  replay::Blame blame_difference(const CommitTrail& other) const {
    const auto first = std::ranges::mismatch(commits_, other.commits_).in1;
    replay::Blame blame{.cause = "nondeterministic",
                        .detail = "two runs of one seed gave different digests"};
    if (first != commits_.end()) {
      blame.transform = labels_.at(first->label);
      blame.detail += fmt::format(", first in the bundle committed at step {}", first->step);
    }
    return blame;
  }

 private:
  struct Commit {
    sim::Step step;
    std::size_t label;
    std::uint64_t output_digest;
    std::uint64_t state_digest;
    bool operator==(const Commit&) const = default;
  };

  std::vector<std::string> labels_;  ///< Of all the run's jobs.
  std::size_t first_label_ = 0;
  std::set<std::string> fused_;
  std::uint64_t jobs_ = 0;
  std::vector<Commit> commits_;
};

/// A stage is named for the first transform fused into it, so this looks again without fusion.
replay::Blame locate_difference(Subject subject, std::uint64_t seed, const CommitTrail& first,
                                const CommitTrail& second) {
  replay::Blame blame = first.blame_difference(second);
  subject.base.plan.choices = first.fusion_breaks();
  if (subject.base.plan.choices.empty()) return blame;
  CommitTrail first_unfused;
  CommitTrail second_unfused;
  run_once(subject, seed, &first_unfused);
  run_once(subject, seed, &second_unfused);
  const std::string transform = first_unfused.blame_difference(second_unfused).transform;
  if (!transform.empty()) blame.transform = transform;
  return blame;
}

Trial run_trial(const Subject& subject, std::uint64_t seed) {
  if (seed % kRepeatOneIn != 1) return run_once(subject, seed, nullptr);
  CommitTrail first_trail;
  Trial first = run_once(subject, seed, &first_trail);
  if (first.code != ExitCode::kOk) return first;  // It runs again to be recorded.
  if (seed == kIsolatedSeed) subject.frontend->isolate_next_run();
  CommitTrail second_trail;
  const Trial second = run_once(subject, seed, &second_trail);
  first.repeated = true;
  if (second.code != ExitCode::kOk || second.outcome.digest != first.outcome.digest) {
    first.code = ExitCode::kDiverged;
    first.outcome.verdict = replay::Verdict::kInconclusive;
    first.outcome.blame = {locate_difference(subject, seed, first_trail, second_trail)};
  }
  return first;
}

}  // namespace

Trial run_once(const Subject& subject, const replay::RunSpec& spec, replay::TraceSink* sink) {
  const std::uint64_t seed = spec.plan.seed;
  try {
    Trial trial{.outcome = run_with_step_limit(*subject.frontend, spec, sink)};
    trial.code = exit_code(trial.outcome.verdict);
    return trial;
  } catch (const InputError& error) {
    return mishap(ExitCode::kBadInput, seed, {"", "bad-input", error.what()});
  } catch (const UnsupportedError& error) {
    return mishap(ExitCode::kUnsupported, seed, {"", "unsupported", error.what()});
  } catch (const std::exception& error) {
    return mishap(ExitCode::kBug, seed, {"", "internal-error", error.what()});
  }
}

Batch batch_of_trials(const Subject& subject, Seeds seeds) {
  return {.count = seeds.count, .work = [&subject, seeds](std::uint64_t index) {
            const auto start = std::chrono::steady_clock::now();
            Trial trial = run_trial(subject, seeds.at(index));
            trial.real_us =
                (std::chrono::steady_clock::now() - start) / std::chrono::microseconds(1);
            return encode_trial(trial);
          }};
}

Bytes encode_trial(const Trial& trial) {
  return Bytes{static_cast<char>(trial.code), static_cast<char>(trial.repeated)} +
         std::to_string(trial.real_us) + ' ' + replay::encode(trial.outcome);
}

Trial decode_trial(const Reply& reply, std::uint64_t seed) {
  if (reply.crash == fmt::format("exit code {}", kEndlessStepExit)) {
    return mishap(ExitCode::kInconclusive, seed, endless_step_blame());
  }
  if (!reply.crash.empty()) {
    return mishap(ExitCode::kBug, seed, {"", "crashed", "the run's process ended: " + reply.crash});
  }
  const std::size_t space = reply.bytes.find(' ', 2);
  return {.code = static_cast<ExitCode>(reply.bytes.at(0)),
          .repeated = reply.bytes.at(1) != 0,
          .outcome = replay::decode_outcome(std::string_view(reply.bytes).substr(space + 1)),
          .real_us = std::stoll(reply.bytes.substr(2, space - 2))};
}

}  // namespace lowtide::tools

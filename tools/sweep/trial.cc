// Runs one seed, and checks that it repeats.
#include "lowtide/tools/sweep/trial.h"

#include <fmt/core.h>

#include <chrono>
#include <set>

#include "lowtide/engine/events/errors.h"
#include "lowtide/replay/format/bytes.h"
#include "lowtide/replay/process/checkpoints.h"
#include "lowtide/tools/cli/step_limit.h"
#include "lowtide/tools/rerun/pausing_server.h"

namespace lowtide::tools {
namespace {

/// A prime, so that every shard of a sweep gets its share.
constexpr std::uint64_t kRepeatOneIn = 23;
/// Its second run shares no process with the first. That is slow, so short sweeps go without.
constexpr std::uint64_t kIsolatedSeed = kRepeatOneIn + 1;

Trial mishap(ExitCode code, const Route& route, replay::Blame blame) {
  const bool unsupported = code == ExitCode::kUnsupported;
  return {.code = code,
          .outcome = {.verdict = unsupported ? replay::Verdict::kUnsupported
                                             : replay::Verdict::kInconclusive,
                      .seed = route.seed,
                      .blame = {std::move(blame)},
                      .detours = route.detours}};
}

Trial trial_of(const replay::RunSpec& spec, const std::function<replay::Outcome()>& run) {
  const Route route{spec.plan.seed, spec.plan.detours};
  try {
    Trial trial{.outcome = run()};
    trial.code = exit_code(trial.outcome.verdict);
    return trial;
  } catch (const InputError& error) {
    return mishap(ExitCode::kBadInput, route, {"", "bad-input", error.what()});
  } catch (const UnsupportedError& error) {
    return mishap(ExitCode::kUnsupported, route, {"", "unsupported", error.what()});
  } catch (const std::exception& error) {
    return mishap(ExitCode::kBug, route, {"", "internal-error", error.what()});
  }
}

replay::RunSpec spec_of_trial(const Subject& subject, const Route& route) {
  replay::RunSpec spec = subject.spec_of(route);
  spec.keeps_sights = subject.guided;
  spec.stops_at_suspicion = subject.stops_at_suspicion;
  return spec;
}

/// Runs that take their last detour from the same place come one after another, and share a
/// checkpoint there.
class Siblings {
 public:
  Trial run(const Subject& subject, const Route& route) {
    const replay::RunSpec spec = spec_of_trial(subject, route);
    if (route.detours.empty() || route.detours.back().step < kFarStep)
      return run_once(subject, spec, nullptr);
    return trial_of(spec, [&] {
      if (!server_) {
        checkpoints_.emplace(std::bind_front(run_with_step_limit, std::ref(*subject.frontend)),
                             server_.emplace(*subject.frontend, spec).socket());
      }
      Route parent = route;
      parent.detours.pop_back();
      if (parent != parent_) checkpoints_->follow(spec_of_trial(subject, parent_.emplace(parent)));
      return checkpoints_->run(spec, route.detours.back().step);
    });
  }

 private:
  std::optional<PausingServer> server_;
  std::optional<replay::Checkpoints> checkpoints_;
  std::optional<Route> parent_;
};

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
replay::Blame locate_difference(Subject subject, const Route& route, const CommitTrail& first,
                                const CommitTrail& second) {
  replay::Blame blame = first.blame_difference(second);
  subject.base.plan.choices = first.fusion_breaks();
  if (subject.base.plan.choices.empty()) return blame;
  CommitTrail first_unfused;
  CommitTrail second_unfused;
  run_once(subject, subject.spec_of(route), &first_unfused);
  run_once(subject, subject.spec_of(route), &second_unfused);
  const std::string transform = first_unfused.blame_difference(second_unfused).transform;
  if (!transform.empty()) blame.transform = transform;
  return blame;
}

Trial run_trial(const Subject& subject, const Route& route, Siblings& siblings) {
  if (route.number() % kRepeatOneIn != 1) return siblings.run(subject, route);
  const replay::RunSpec spec = spec_of_trial(subject, route);
  CommitTrail first_trail;
  Trial first = run_once(subject, spec, &first_trail);
  if (first.code != ExitCode::kOk) return first;  // It runs again to be recorded.
  if (route.number() == kIsolatedSeed) subject.frontend->isolate_next_run();
  CommitTrail second_trail;
  const Trial second = run_once(subject, spec, &second_trail);
  first.repeated = true;
  if (second.code != ExitCode::kOk || second.outcome.digest != first.outcome.digest) {
    first.code = ExitCode::kDiverged;
    first.outcome.verdict = replay::Verdict::kInconclusive;
    first.outcome.blame = {locate_difference(subject, route, first_trail, second_trail)};
  }
  return first;
}

}  // namespace

Trial run_once(const Subject& subject, const replay::RunSpec& spec, replay::TraceSink* sink) {
  return trial_of(spec, [&] { return run_with_step_limit(*subject.frontend, spec, sink); });
}

Batch batch_of_trials(const Subject& subject, Routes routes) {
  const std::uint64_t count = routes.seeds.count;
  return {.count = count,
          .work = [&subject, routes = std::move(routes),
                   siblings = std::make_shared<Siblings>()](std::uint64_t index) {
            const auto start = std::chrono::steady_clock::now();
            Trial trial = run_trial(subject, routes.at(index), *siblings);
            trial.real_us =
                (std::chrono::steady_clock::now() - start) / std::chrono::microseconds(1);
            return encode_trial(trial);
          }};
}

Bytes encode_trial(const Trial& trial) {
  return Bytes{static_cast<char>(trial.code), static_cast<char>(trial.repeated)} +
         std::to_string(trial.real_us) + ' ' + replay::encode(trial.outcome);
}

Trial decode_trial(const Reply& reply, const Route& route) {
  if (reply.crash == fmt::format("exit code {}", kEndlessStepExit)) {
    return mishap(ExitCode::kInconclusive, route, endless_step_blame());
  }
  if (!reply.crash.empty()) {
    return mishap(ExitCode::kBug, route,
                  {"", "crashed", "the run's process ended: " + reply.crash});
  }
  const std::size_t space = reply.bytes.find(' ', 2);
  Trial trial{.code = static_cast<ExitCode>(reply.bytes.at(0)),
              .repeated = reply.bytes.at(1) != 0,
              .outcome = replay::decode_outcome(std::string_view(reply.bytes).substr(space + 1)),
              .real_us = std::stoll(reply.bytes.substr(2, space - 2))};
  trial.outcome.detours = route.detours;  // A run that was abandoned does not say.
  return trial;
}

}  // namespace lowtide::tools

#include "lowtide/replay/search/bisect.h"

#include <cmath>

#include "lowtide/engine/events/errors.h"
#include "lowtide/replay/process/checkpoints.h"
#include "lowtide/sim/random.h"

namespace lowtide::replay {
namespace {

/// A probe is abandoned after this many times the length of the longest recovery. A hang takes far
/// longer to judge than a recovery takes to end, and a wrong guess is put right by the
/// confirmation.
constexpr sim::Step kProbePatience = 3;

// Of the continuations that confirm a stall, this many are judged. Each of the rest gets a share of
// the steps that the verdict took, and at least many times what any recovery has taken.
constexpr std::uint32_t kStallsJudged = 2;
constexpr sim::Step kShareOfAStall = 50;
constexpr sim::Step kStallPatience = 10;
// Some stalls take few steps, each with much work in it. They get a larger share, up to a point.
constexpr sim::Step kShareOfAShortStall = 4;
constexpr sim::Step kShortStallSteps = 2000;

class Bisector {
 public:
  Bisector(const RunSpec& spec, const Outcome& failure, const Runner& runner,
           const BisectOptions& options)
      : spec_(spec),
        last_step_(failure.steps),
        checkpoints_(runner, options.server),
        continuations_(std::max(options.continuations, 1U)),
        judged_(failure.grade == Grade::kStalled && !options.thorough ? kStallsJudged
                                                                      : continuations_) {
    checkpoints_.follow(spec);
  }

  Bisection search() {
    if (confirm_lost(0)) return result_;
    // Each round that is proved wrong moves `alive_` on, and probes harder in the next.
    for (;; samples_ = std::min(samples_ * 2, continuations_)) {
      if (alive_ >= last_step_) {
        throw InputError("the run ends ok when it is made again, so it is not deterministic");
      }
      const sim::Step lost = first_step_that_seems_lost();
      if (confirm_lost(lost) && !recovers_later(lost)) return result_;
    }
  }

 private:
  /// Every continuation has a seed of its own, so that none is tried twice. Gives nothing for one
  /// that was abandoned.
  std::optional<Verdict> continue_from(sim::Step step, std::optional<sim::Step> patience_steps) {
    RunSpec spec = spec_;
    sim::Random random(spec_.plan.seed, sim::key_of("continuation"), result_.runs++);
    spec.plan.branch = sim::Branch{step, random.below(std::uint64_t{1} << 53U)};
    if (patience_steps) spec.stop_step = step + *patience_steps;
    const Outcome outcome = checkpoints_.run(spec, step);
    result_.saved_steps = checkpoints_.saved_steps();
    if (outcome.verdict == Verdict::kOk) {
      alive_ = step;
      recovery_steps_ = std::max(recovery_steps_, outcome.steps - std::min(step, outcome.steps));
      spec.stop_step.reset();
      result_.witness = std::move(spec);
    }
    const bool stopped = patience_steps && outcome.steps >= step + *patience_steps;
    if (stopped && outcome.verdict == Verdict::kInconclusive) return {};
    return outcome.verdict;
  }

  bool probe(sim::Step step, std::uint32_t samples) {
    for (std::uint32_t i = 0; i < samples; ++i) {
      if (continue_from(step, kProbePatience * recovery_steps_) == Verdict::kOk) return true;
    }
    return false;
  }

  /// Gallops before it halves: most steps of a hang come long after it was lost.
  sim::Step first_step_that_seems_lost() {
    sim::Step lost = last_step_;
    for (sim::Step stride = recovery_steps_; lost - alive_ > 1;
         stride = std::min(stride * 2, lost)) {
      const sim::Step step = alive_ + std::min(stride, (lost - alive_) / 2);
      if (!probe(step, samples_)) lost = step;
    }
    return lost;
  }

  bool confirm_lost(sim::Step step) {
    result_.step = step;
    result_.verdicts.clear();
    result_.abandoned = 0;
    const sim::Step stall_steps = last_step_ - step;
    result_.patience_steps =
        std::max({stall_steps / kShareOfAStall, kStallPatience * recovery_steps_,
                  std::min(stall_steps / kShareOfAShortStall, kShortStallSteps)});
    for (std::uint32_t i = 0; i < continuations_; ++i) {
      const std::optional<Verdict> verdict =
          continue_from(step, i < judged_ ? std::nullopt : std::optional(result_.patience_steps));
      if (verdict == Verdict::kOk) return false;
      ++(verdict ? result_.verdicts[*verdict] : result_.abandoned);
    }
    return true;
  }

  bool recovers_later(sim::Step lost) {
    result_.later_steps_checked = 0;
    for (sim::Step distance = 1; distance < last_step_ - lost; distance *= 2) {
      if (probe(lost + distance, 1)) return true;
      ++result_.later_steps_checked;
    }
    return false;
  }

  const RunSpec& spec_;
  const sim::Step last_step_;
  Checkpoints checkpoints_;
  const std::uint32_t continuations_;
  const std::uint32_t judged_;
  Bisection result_;
  sim::Step alive_ = 0;  ///< The latest step from which a continuation has ended ok.
  sim::Step recovery_steps_ = 16;
  std::uint32_t samples_ = 4;
};

}  // namespace

Bisection bisect(const RunSpec& spec, const Outcome& failure, const Runner& runner,
                 const BisectOptions& options) {
  return Bisector(spec, failure, runner, options).search();
}

double recovery_bound(std::uint32_t failures) { return 1 - std::pow(0.05, 1.0 / failures); }

}  // namespace lowtide::replay

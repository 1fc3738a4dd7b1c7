#include "lowtide/replay/search/shrink.h"

#include <set>
#include <utility>

#include "lowtide/engine/events/errors.h"
#include "lowtide/replay/compare/baseline.h"
#include "lowtide/replay/process/checkpoints.h"
#include "lowtide/replay/search/ddmin.h"
#include "lowtide/replay/search/decisions.h"
#include "lowtide/sim/random.h"

namespace lowtide::replay {
namespace {

/// How many other schedules a cut may try. Taking one fault away moves every later step, so a
/// failure that needs a race is often lost by the cut and found again under another schedule.
constexpr std::uint64_t kFewSchedules = 2;
constexpr std::uint64_t kManySchedules = 24;
/// Deviations come by the thousand and matter least, so a pass over them gets no more runs.
constexpr std::uint64_t kRunsForDeviations = 300;

/// A cut may leave a job that runs for ever, such as a stream without its drain. A candidate is
/// abandoned after twice the steps that the failure took, and this many more.
constexpr sim::Step kSpareSteps = 50'000;

bool has_decisions(const sim::Plan& plan) {
  return !plan.faults.empty() || !plan.choices.empty() || !plan.deviations.empty();
}

/// Brings each fault forward a little, since a shorter run offers fewer chances.
void bring_faults_forward(sim::Plan& plan) {
  sim::Random random(plan.seed, sim::key_of("bring-forward"));
  for (sim::Fault& fault : plan.faults) {
    if (fault.at.unit != sim::Moment::Unit::kOccurrence || fault.at.value <= 0) continue;
    fault.at.value = random.between(fault.at.value / 3, fault.at.value);
  }
}

std::optional<std::uint64_t> count_records(const Input& input, const ShrinkOptions& options) {
  std::optional<std::uint64_t> count;
  if (options.count_records) count = options.count_records(input);
  for (const services::Feed& feed : input.feeds) count = count.value_or(0) + feed.messages.size();
  return count;
}

class Shrinker {
 public:
  Shrinker(const Runner& runner, const ShrinkOptions& options)
      : runner_(runner), options_(options), checkpoints_(runner, options.server) {}

  Shrunk shrink(const RunSpec& spec) {
    DecisionLog log;
    failure_ = run(spec, &log);
    adopt(spec, log, failure_);
    const RunSize before = size_;
    if (has_failed(failure_)) {
      cut_decisions(kFewSchedules);
      cut_orders();
      cut_faults(kManySchedules);
      if (options_.smaller) cut_input();
      cut_decisions(kManySchedules);
    }
    return conclude(before);
  }

 private:
  bool spent() const { return runs_ >= options_.most_runs || steps_ >= options_.most_steps; }

  Outcome run(const RunSpec& spec, TraceSink* sink) {
    Outcome outcome = runner_(spec, sink);
    count(outcome);
    return outcome;
  }

  void count(const Outcome& outcome) {
    ++runs_;
    steps_ += outcome.steps;
  }

  RunSpec cut_short(RunSpec spec) const {
    spec.stop_step = 2 * failure_.steps + kSpareSteps;
    return spec;
  }

  Outcome run_briefly(RunSpec spec, TraceSink* sink) {
    return run(cut_short(std::move(spec)), sink);
  }

  void adopt(const RunSpec& spec, const DecisionLog& log, const Outcome& outcome) {
    proven_ = spec;
    best_ = spec;
    best_.plan = log.plan();  // Without whatever never came to pass.
    size_ = {best_.plan.faults.size(),
             best_.plan.choices.size(),
             best_.plan.deviations.size(),
             count_records(spec.input, options_),
             log.workers(),
             outcome.steps};
    best_log_ = log;
    checkpoints_.follow(cut_short(best_));
  }

  /// Runs the candidate, and makes it the best if it fails alike.
  bool attempt(const RunSpec& candidate) {
    if (spent()) return false;
    DecisionLog log;
    const Outcome outcome = run_briefly(candidate, &log);
    if (!same_failure(outcome, failure_)) return false;
    adopt(candidate, log, outcome);
    return true;
  }

  /// The same for the best without some of its decisions. Most such cuts lose the failure, which a
  /// run from a checkpoint shows sooner.
  bool attempt_cut(const RunSpec& candidate) {
    const sim::Step shared = best_log_.last_step_shared_with(candidate.plan);
    if (spent() || !checkpoints_.reaches(shared)) return attempt(candidate);
    const Outcome outcome = checkpoints_.run(cut_short(candidate), shared);
    if (same_failure(outcome, failure_)) return attempt(candidate);
    count(outcome);
    return false;
  }

  bool attempt_other_schedules(RunSpec candidate, std::uint64_t schedules) {
    const sim::Plan plan = candidate.plan;
    // With nothing decided, the failure owes nothing to the schedule, and another will not help.
    for (std::uint64_t i = 0; i < schedules && has_decisions(best_.plan) && !spent(); ++i) {
      candidate.plan = rescheduled(plan, runs_);
      if (i % 4 >= 2) bring_faults_forward(candidate.plan);
      if (attempt(candidate)) return true;
    }
    return false;
  }

  template <typename T>
  void cut(std::vector<T> sim::Plan::*list, std::uint64_t schedules, std::uint64_t most_runs) {
    const std::uint64_t first_run = runs_;
    const auto size = [&] { return (best_.plan.*list).size(); };
    ddmin(size, [&](std::size_t begin, std::size_t end) {
      if (spent() || runs_ - first_run >= most_runs) return false;
      RunSpec candidate = best_;
      std::vector<T>& items = candidate.plan.*list;
      items.erase(items.begin() + static_cast<std::ptrdiff_t>(begin),
                  items.begin() + static_cast<std::ptrdiff_t>(end));
      return attempt_cut(candidate) || attempt_other_schedules(std::move(candidate), schedules);
    });
  }

  /// Until no single fault can go: one that had to stay may be free once another has gone.
  void cut_faults(std::uint64_t schedules) {
    for (std::uint64_t had = size_.faults + 1; size_.faults < had;) {
      had = size_.faults;
      cut(&sim::Plan::faults, schedules, options_.most_runs);
    }
  }

  /// A seed varies many sites, and a failure seldom needs more than one or two.
  void cut_choice_sites() {
    std::set<std::string> sites;
    for (const sim::Choice& choice : best_.plan.choices) sites.insert(choice.site);
    for (const std::string& site : sites) {
      RunSpec candidate = best_;
      const auto at_site = [&site](const sim::Choice& choice) { return choice.site == site; };
      if (std::erase_if(candidate.plan.choices, at_site) != 0) attempt_cut(candidate);
    }
  }

  void cut_decisions(std::uint64_t schedules) {
    if (!has_decisions(best_.plan) || attempt(with_plan(best_, plain_plan(best_.plan)))) return;
    // A failure that needs no race is far easier to shrink without its schedule.
    RunSpec in_turn = best_;
    in_turn.plan.deviations.clear();
    if (size_.deviations > 0) attempt(in_turn);
    cut_faults(schedules);
    cut_choice_sites();
    cut(&sim::Plan::choices, size_.deviations > 0 ? kFewSchedules : 0, options_.most_runs / 4);
    cut(&sim::Plan::deviations, 0, kRunsForDeviations);
  }

  void cut_orders() {
    for (const auto order : {&RunSpec::drain, &RunSpec::cancel}) {
      RunSpec candidate = best_;
      if (std::exchange(candidate.*order, std::nullopt)) attempt(candidate);
    }
  }

  static RunSpec with_plan(RunSpec spec, sim::Plan plan) {
    spec.plan = std::move(plan);
    return spec;
  }

  /// An input that is cut until it no longer meets its own expectations fails too, but for a reason
  /// of its own. So if the failure needed the runner's help, it must go on needing it.
  bool attempt_input(RunSpec candidate) try {
    if (spent()) return false;
    if (!candidate.baseline.empty()) {
      candidate.baseline = take_baseline(candidate, [this](const RunSpec& plain, TraceSink*) {
        return run_briefly(plain, nullptr);
      });
    }
    if (failure_.verdict == Verdict::kWrong && has_decisions(best_.plan) &&
        has_failed(run_briefly(with_plan(candidate, plain_plan(candidate.plan)), nullptr))) {
      return false;
    }
    return attempt(candidate) || attempt_other_schedules(candidate, kManySchedules / 2);
  } catch (const InputError&) {
    return false;  // The cut made no sense, such as a scripted fault on a worker that is gone.
  }

  bool cut_input_once() {
    RunSpec candidate = best_;
    for (Input& input : options_.smaller(best_.input)) {
      candidate.input = std::move(input);
      if (attempt_input(candidate)) return true;
    }
    return false;
  }

  void cut_feed(std::size_t feed) {
    const auto size = [&] { return best_.input.feeds[feed].messages.size(); };
    ddmin(size, [&](std::size_t begin, std::size_t end) {
      if (spent()) return false;
      RunSpec candidate = best_;
      std::vector<services::Message>& messages = candidate.input.feeds[feed].messages;
      messages.erase(messages.begin() + static_cast<std::ptrdiff_t>(begin),
                     messages.begin() + static_cast<std::ptrdiff_t>(end));
      return attempt_input(std::move(candidate));
    });
  }

  void cut_input() {
    for (std::size_t feed = 0; feed < best_.input.feeds.size(); ++feed) cut_feed(feed);
    while (cut_input_once()) {
    }
    RunSpec candidate = best_;
    for (std::uint32_t workers = 1; workers < size_.workers; workers *= 2) {
      candidate.workers = workers;
      if (attempt_input(candidate)) return;
    }
  }

  Shrunk conclude(const RunSize& before) {
    const bool budget_spent = spent();
    VariationLog log;
    Outcome outcome = run(best_, &log);
    if (!has_failed(failure_) || !same_failure(outcome, failure_)) {
      best_ = proven_;
      outcome = run(best_, &log);
    }
    size_.steps = outcome.steps;
    VariationLog plain;
    if (log.has_decisions()) run_briefly(with_plan(best_, plain_plan(best_.plan)), &plain);
    Variation variation = log.against(plain);
    narrow_suspects(variation, outcome);
    return {best_,     outcome, before,       size_,
            variation, runs_,   budget_spent, checkpoints_.saved_steps()};
  }

  const Runner& runner_;
  const ShrinkOptions& options_;
  Checkpoints checkpoints_;
  Outcome failure_;
  DecisionLog best_log_;
  RunSpec proven_;  ///< The best as it was run, perhaps with a schedule drawn from a seed.
  RunSpec best_;    ///< The same with its decisions spelled out.
  RunSize size_;
  std::uint64_t runs_ = 0;
  sim::Step steps_ = 0;
};

}  // namespace

Shrunk shrink(const RunSpec& spec, const Runner& runner, const ShrinkOptions& options) {
  return Shrinker(runner, options).shrink(spec);
}

}  // namespace lowtide::replay

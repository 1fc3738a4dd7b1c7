#include "scenarios/defects/study.h"

#include <fmt/core.h>

#include <ctime>
#include <utility>

#include "lowtide/replay/search/bisect.h"
#include "lowtide/replay/search/decisions.h"
#include "lowtide/replay/text/names.h"
#include "lowtide/scenarios/defects/defects.h"
#include "lowtide/scenarios/format/format.h"
#include "lowtide/scenarios/run/run.h"

namespace lowtide::scenarios {
namespace {

using replay::Outcome;
using replay::RunSpec;
using replay::Verdict;

constexpr std::uint64_t kMostSeeds = 1000;
constexpr std::uint64_t kMostFaultsLeft = 3;

/// Raises `slowest_s` to the processor time that passes while it lives.
class Stopwatch {
 public:
  explicit Stopwatch(double& slowest_s) : slowest_s_(slowest_s) {}
  ~Stopwatch() {
    slowest_s_ = std::max(slowest_s_, static_cast<double>(std::clock() - start_) / CLOCKS_PER_SEC);
  }

 private:
  double& slowest_s_;
  std::clock_t start_ = std::clock();
};

class Student {
 public:
  Student(Frontend& frontend, const std::string& path)
      : frontend_(frontend),
        base_(frontend.load(path, {})),
        expected_(read_scenario(base_.input).expect) {}

  Study study(const Effort& effort) {
    for (std::size_t i = 0; i < kSchedulers.size(); ++i) {
      std::vector<std::uint64_t> counts;
      for (std::uint64_t attempt = 0; attempt < effort.tries; ++attempt) {
        counts.push_back(sweep(kSchedulers[i], attempt * kMostSeeds));
        // Once most tries have failed at their first seed, the rest cannot move the median.
        if (std::cmp_greater(std::ranges::count(counts, 1U), effort.tries / 2)) break;
      }
      std::ranges::sort(counts);
      most_seeds_ = std::max(most_seeds_, counts.back());
      if (const std::uint64_t median = counts[counts.size() / 2]; median <= kMostSeeds) {
        study_.seeds_to_failure[i] = median;
      }
    }
    if (failures_.empty()) study_.misses.emplace_back("no seed fails");
    failures_.resize(std::min<std::size_t>(failures_.size(), effort.studies));
    for (auto failure = failures_.rbegin(); failure != failures_.rend(); ++failure)
      examine(*failure);
    return study_;
  }

 private:
  void miss(const RunSpec& spec, const std::string& what) {
    study_.misses.push_back(fmt::format("--faults --scheduler {} --seed {}: {}",
                                        replay::name_of(spec.plan.scheduling), spec.plan.seed,
                                        what));
  }

  /// Returns how many seeds it took, or more than kMostSeeds.
  std::uint64_t sweep(sim::Scheduling scheduler, std::uint64_t first_seed) {
    const Stopwatch stopwatch(study_.find_s);
    RunSpec spec = base_;
    spec.plan.draw_faults = spec.plan.draw_choices = true;
    spec.plan.scheduling = scheduler;
    for (std::uint64_t count = 1; count <= kMostSeeds; ++count) {
      spec.plan.seed = first_seed + count;
      const Outcome outcome = runner_(spec, nullptr);
      if (outcome.verdict == Verdict::kOk) continue;
      check_blame(spec, outcome);
      if (scheduler == sim::Scheduling::kUniform) failures_.push_back(spec);
      return count;
    }
    return kMostSeeds + 1;
  }

  void check_blame(const RunSpec& spec, const Outcome& outcome) {
    const replay::Blame& truth = expected_.blame.value();
    const replay::Blame root = outcome.blame.empty() ? replay::Blame{} : outcome.blame[0];
    if (outcome.verdict != expected_.verdict || root.cause != truth.cause ||
        (!truth.transform.empty() && root.transform != truth.transform)) {
      miss(spec, fmt::format("judged {}, blaming {} in {}", replay::name_of(outcome.verdict),
                             root.cause, root.transform));
    }
  }

  void examine(const RunSpec& spec) {
    std::vector<sim::Step> strikes;
    {
      const StrikeWatch watch;
      study_.failure = runner_(spec, nullptr);
      strikes = watch.steps;
    }
    check_bisect(spec, strikes);
    check_shrink(spec);
  }

  Verdict continue_from(RunSpec spec, sim::Step step, std::uint64_t seed) {
    spec.plan.branch = sim::Branch{step, seed};
    return runner_(spec, nullptr).verdict;
  }

  void check_bisect(const RunSpec& spec, const std::vector<sim::Step>& strikes) {
    const replay::Bisection found = [&] {
      const Stopwatch stopwatch(study_.bisect_s);
      return replay::bisect(spec, study_.failure, runner_);
    }();
    study_.lost_step = found.step;
    study_.lost_at_strike = std::ranges::count(strikes, found.step) != 0;
    if (found.step > 0 &&
        (!found.witness || runner_(*found.witness, nullptr).verdict != Verdict::kOk)) {
      miss(spec, "the witness does not end ok");
    }
    if (study_.lost_at_strike) return;
    // The user's own causes need no race: every sweep above failed at its first seed.
    if (found.step == 0 && most_seeds_ == 1) return;
    if (found.step > 0 && (strikes.empty() || found.step > strikes.back())) {
      miss(spec, fmt::format("bisect says step {}, which is after the defect struck", found.step));
    }
    for (std::uint64_t seed = 1; seed <= replay::kUsualContinuations; ++seed) {
      if (continue_from(spec, found.step, seed) != Verdict::kOk) continue;
      return miss(spec, fmt::format("bisect says step {}, from which a run recovers", found.step));
    }
  }

  void check_shrink(const RunSpec& spec) {
    replay::ShrinkOptions options;
    options.smaller = [this](const replay::Input& input) { return frontend_.smaller(input); };
    options.count_records = [this](const replay::Input& in) { return frontend_.count_records(in); };
    const replay::Shrunk shrunk = [&] {
      const Stopwatch stopwatch(study_.shrink_s);
      return replay::shrink(spec, runner_, options);
    }();
    study_.before = shrunk.before;
    study_.after = shrunk.after;
    if (shrunk.after.faults > kMostFaultsLeft) {
      miss(spec, fmt::format("shrink leaves {} faults", shrunk.after.faults));
    }
    const Scenario written =
        read_scenario({.path = "shrunk.yaml", .text = frontend_.write_out(shrunk.spec).value()});
    if (!replay::same_failure(run_scenario(written, spec_of(written)), study_.failure)) {
      miss(spec, "the scenario that shrink writes does not fail alike");
    }
  }

  Frontend& frontend_;
  const replay::Runner runner_ = [this](const RunSpec& spec, replay::TraceSink* sink) {
    return frontend_.run(spec, sink);
  };
  const RunSpec base_;
  const Expectation expected_;
  std::vector<RunSpec> failures_;
  std::uint64_t most_seeds_ = 0;
  Study study_;
};

}  // namespace

Study study_defect(Frontend& frontend, const std::string& path, const Effort& effort) {
  return Student(frontend, path).study(effort);
}

}  // namespace lowtide::scenarios

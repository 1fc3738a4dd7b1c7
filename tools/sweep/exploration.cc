#include "lowtide/tools/sweep/exploration.h"

#include "lowtide/engine/events/errors.h"
#include "lowtide/tools/sweep/dask.h"
#include "lowtide/tools/sweep/proofs.h"

namespace lowtide::tools {

Stop stop_for_failures(const PlannedInput& input, const Tally& tally) {
  constexpr std::uint64_t kMostFailures = 3;
  if (input.keep_going) return Stop::kNone;
  if (std::ranges::any_of(tally.earlier, &EarlierRun::failed)) return Stop::kEarlierFailure;
  // A guided sweep is for what is rare, and a second failure may be as long in coming as the first.
  return tally.failures() >= (tally.guide ? 1 : kMostFailures) ? Stop::kFailures : Stop::kNone;
}

void Exploration::run(Tally& tally) const {
  const Seeds& seeds = input.seeds;
  Subject subject = input.subject;
  Proofs proofs(artifacts);
  const auto wants_more = [&] { return stop_for_failures(input, tally) == Stop::kNone; };
  while (tally.runs() < seeds.count && wants_more() && artifacts.go_on()) {
    const std::uint64_t done = tally.runs();
    const Routes routes = tally.guide ? tally.guide->next_runs(seeds, done)
                                      : Routes{{seeds.at(done), seeds.stride, seeds.count - done}};
    subject.stops_at_suspicion = !proofs.misled();
    Batch batch = batch_of_trials(subject, routes);
    batch.go_on = artifacts.go_on;
    batch.take = [&](std::uint64_t index, const Reply& reply) {
      Trial trial = decode_trial(reply, routes.at(index));
      if (trial.code == ExitCode::kBadInput && is_only_input && tally.runs() == 0)
        throw InputError(trial.outcome.blame.at(0).detail);
      if (!proofs.settle(trial)) return false;
      if (tally.guide) tally.guide->learn(trial.outcome);
      tally.add(std::move(trial), input);
      return wants_more() && subject.stops_at_suspicion != proofs.misled();
    };
    if (options.dask_address.empty()) {
      run_in_processes(batch, options.jobs);
    } else {
      run_on_dask(batch, subject, routes, options.dask_address);
    }
  }
}

}  // namespace lowtide::tools

#include "lowtide/tools/sweep/earlier_failures.h"

namespace lowtide::tools {
namespace {

/// Shards deal out all seeds in turn, also those beyond their range.
bool is_in_shard(std::uint64_t seed, const Seeds& seeds) {
  return seed % seeds.stride == seeds.first % seeds.stride;
}

bool is_worth_keeping(ExitCode code) { return code == ExitCode::kWrong || code == ExitCode::kHang; }

}  // namespace

void try_earlier_failures(const FailureStore& store, const PlannedInput& input, Tally& tally,
                          std::uint32_t jobs, const std::function<bool()>& go_on) {
  std::vector<StoredFailure> failures = store.failures();
  std::erase_if(failures, [&](const StoredFailure& each) {
    return !is_in_shard(each.seed, input.seeds) ||
           std::ranges::count(tally.earlier, each.seed, &EarlierRun::seed) != 0;
  });
  const auto work = [&](std::uint64_t index) {
    const StoredFailure& failure = failures[index];
    return batch_of_trials(input.subject.drained_at(failure.drain), {{0, 1, 1}, {failure.route()}})
        .work(0);
  };
  const auto take = [&](std::uint64_t index, const Reply& reply) {
    const StoredFailure& failure = failures[index];
    const Trial trial = decode_trial(reply, failure.route());
    if (trial.code == ExitCode::kBadInput) return false;  // The sweep's first seed will tell.
    EarlierRun& run = tally.add_earlier(trial, input, input.subject.drained_at(failure.drain));
    run.was = failure.name;
    const bool changed = is_worth_keeping(trial.code) && run.failed() && run.now != run.was;
    if (trial.code == ExitCode::kOk || changed) run.forgotten = store.forget(failure);
    return true;
  };
  run_in_processes({failures.size(), work, take, go_on}, jobs);
}

void keep_new_failures(const FailureStore& store, const PlannedInput& input, const Tally& tally) {
  for (const FailureGroup& group : tally.groups) {
    const auto gives_it = [&](const EarlierRun& run) {
      return run.now == group.name && !run.forgotten;
    };
    const auto is_another_shards = [&](const StoredFailure& each) {
      return each.name == group.name && !is_in_shard(each.seed, input.seeds);
    };
    if (is_worth_keeping(group.code) && std::ranges::none_of(tally.earlier, gives_it) &&
        std::ranges::none_of(store.failures(), is_another_shards)) {
      store.add({.seed = group.outcome.seed,
                 .drain = group.drain,
                 .name = group.name,
                 .detours = group.outcome.detours});
    }
  }
}

}  // namespace lowtide::tools

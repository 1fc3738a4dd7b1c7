#include "lowtide/engine/cluster/executor.h"

namespace lowtide::cluster {
namespace {

constexpr ChoiceSite kInstanceReuseSite{"instance-reuse"};

constexpr std::uint32_t kMostAttempts = 4;

/// For what Beam's model calls best effort: nothing depends on its success.
template <typename Call>
void best_effort(const Call& call) {
  try {
    call();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
  }
}

}  // namespace

void Executor::run(Shard& shard, Partition& partition, const Task& task,
                   const RunningBundle::Sleeper& sleeper) {
  LOWTIDE_CHECK(!partition.running && !shard.lost && partition.place.shard == shard.id());
  const Node node = holdings_.node;
  const StageId stage = partition.place.stage;
  const std::uint32_t entity = holdings_.job.graph().choice_entity(stage);
  if (processors_.contains(stage) && node.runtime.choose(kInstanceReuseSite, entity, 2) != 0) {
    close_processor(stage);
  }
  node.emit(event::BundleStarted{partition.place, partition.failures + 1});
  RunningBundle bundle(holdings_.job, node, holdings_.view, shard, partition, task, sleeper);
  partition.running = true;
  const std::optional<event::BundleFailed> failed = attempt(bundle);
  partition.running = false;
  holdings_.view.now_us = node.runtime.now_us();
  if (!shard.lost) holdings_.touch(partition);
  if (failed) {
    fail(partition, task, *failed);
    return;
  }

  const RunningBundle::Sequel sequel = bundle.apply();
  if (!holdings_.commit(shard)) {
    node.emit(event::BundleFailed{partition.place, event::Failure::kAborted});
    return;
  }
  partition.retry.reset();
  partition.failures = 0;
  // Before the next report, so that the job cannot end with a finalization still to come.
  best_effort([&] { processors_.at(stage)->finalize(); });
  follow_up(shard, partition, sequel);
}

std::optional<event::BundleFailed> Executor::attempt(RunningBundle& bundle) {
  const Place place = bundle.place();
  const Stage& stage = holdings_.job.graph().stage(place.stage);
  try {
    auto found = processors_.find(place.stage);
    if (found == processors_.end()) {
      found = processors_.emplace(place.stage, stage.make_processor(holdings_.node.runtime.self()))
                  .first;
    }
    found->second->process(bundle);
    if (!bundle.failure()) return std::nullopt;
    return event::BundleFailed{place, event::Failure::kTransient, stage.info.label,
                               *bundle.failure()};
  } catch (const BundleAborted&) {
    return event::BundleFailed{place, event::Failure::kAborted};
  } catch (const TransientError& error) {
    return event::BundleFailed{place, event::Failure::kTransient, stage.info.label, error.what()};
  } catch (const UserError& error) {
    return event::BundleFailed{
        place, error.assertion ? event::Failure::kAssertion : event::Failure::kUserError,
        error.transform.empty() ? stage.info.label : error.transform, error.what()};
  } catch (const std::exception& error) {
    return event::BundleFailed{place, event::Failure::kUserError, stage.info.label, error.what()};
  }
}

void Executor::fail(Partition& partition, const Task& task, const event::BundleFailed& failed) {
  holdings_.node.emit(failed);
  if (failed.failure != event::Failure::kTransient) close_processor(partition.place.stage);
  if (failed.failure == event::Failure::kAborted) {
    holdings_.node.reach(RarePath::kBundleAborted);
    return;
  }
  partition.retry = task;
  if (failed.failure == event::Failure::kTransient) return;

  ++partition.failures;
  const Micros pause_us = (10 * kMillisecond) << std::min(partition.failures, 13U);
  partition.not_before_us = after(holdings_.view.now_us, std::min(pause_us, kMinute));
  const bool gives_up = holdings_.job.options().retries == RetryPolicy::kFourAttempts ||
                        failed.failure == event::Failure::kAssertion;
  if (gives_up && partition.failures >= kMostAttempts) {
    holdings_.failure = {failed.transform, failed.message};
  }
}

void Executor::follow_up(Shard& shard, Partition& partition, const RunningBundle::Sequel& sequel) {
  for (const auto message : sequel.messages) shuffle_.send(shard, message);
  for (const StageId reader : sequel.fed_stages) holdings_.touch(shard.at(reader));

  // There is more room in this place's queue now.
  shuffle_.release_receipts(partition);
  for (const StageId input : holdings_.job.graph().stage(partition.place.stage).info.inputs) {
    Partition* producer = shard.find(input);
    if (producer != nullptr && producer->waiting.wait == event::Wait::kBackPressure) {
      holdings_.touch(*producer);
    }
  }
}

void Executor::discard_timers(Shard& shard, Partition& partition) {
  while (!partition.processing_timers.empty()) {
    const Bytes cell(partition.processing_timers.begin()->second->key());
    shard.end_timer(partition, cell, event::TimerEnd::kDiscarded);
  }
  partition.retry.reset();
  if (holdings_.commit(shard)) holdings_.touch(partition);
}

void Executor::close_processor(StageId stage) {
  const auto entry = processors_.extract(stage);
  if (entry) best_effort([&] { entry.mapped()->close(); });
}

void Executor::close_processors() {
  while (!processors_.empty()) close_processor(processors_.begin()->first);
}

}  // namespace lowtide::cluster

// Whatever goes wrong, each record counts once and the job ends.
#include "engine/cluster/harness.h"

namespace lowtide::harness {
namespace {

using testing::Each;
using testing::EndsWith;
using testing::SizeIs;

void expect_exact_counts(const Played& run, int per_key) {
  ASSERT_EQ(run.outcome.verdict, replay::Verdict::kOk) << run.why();
  ASSERT_EQ(run.outcome.state, JobState::kDone) << run.why();
  ASSERT_THAT(run.published, SizeIs(5)) << run.why();
  ASSERT_THAT(run.published, Each(EndsWith("=" + std::to_string(per_key)))) << run.why();
}

std::vector<Stage> slow_count() { return {numbers(50, 5, kSecond), count_by_key(0)}; }

TEST(Recovery, EveryRecordCountsOnceUnderAnyFaults) {
  for (std::uint64_t seed = 0; seed < 400 && !HasFailure(); ++seed) {
    const JobOptions options{.workers = static_cast<std::uint32_t>(1 + seed % 5),
                             .queue_records = seed % 3 == 0 ? 2U : 100U};
    expect_exact_counts(
        Played({numbers(60, 7, seed % 4 * 300 * kMillisecond), pass("Pass", 0), count_by_key(1)},
               stormy(seed), options),
        12);
  }
}

TEST(Recovery, ACrashOfAnyNodeAtAnyStepLosesNothing) {
  const std::vector<Stage> stages = {numbers(10, 4), count_by_key(0)};
  const auto steps = static_cast<std::int64_t>(Played(stages, {}, {.workers = 2}).outcome.steps);
  for (NodeId node = 0; node <= 2; ++node) {
    for (std::int64_t step = 0; step < steps && !HasFailure(); ++step) {
      const sim::Fault crash{
          sim::fault::kCrash, node, sim::kAny, {sim::Moment::Unit::kStep, step}, 70};
      expect_exact_counts(Played(stages, with_fault(crash), {.workers = 2}), 2);
    }
  }
}

TEST(Recovery, ARestartedWorkerGetsItsShardUnderANewEpoch) {
  const Played run(slow_count(), with_fault({sim::fault::kCrash, 2, sim::kAny, at(2500000), 1000}));
  expect_exact_counts(run, 10);
  const event::ShardAssigned last = run.all<event::ShardAssigned>().back();
  EXPECT_EQ(last.worker, 2);
  EXPECT_EQ(last.epoch, 2);
}

TEST(Recovery, AWorkerPausedInABundleIsReplacedAndCommitsNothing) {
  const Stage slow = stage("Slow", StageKind::kStateless, {}, [](Bundle& bundle) {
    bundle.sleep(kSecond);
    bundle.publish({"done", "1"});
    bundle.emit(0, {});
  });
  const Stage later = stage("Later", StageKind::kStateless, {{0}},
                            [](Bundle& bundle) { bundle.sleep(2 * kMinute); });
  const Played run({slow, later},
                   with_fault({sim::fault::kPause, 1, sim::kAny, at(500000), kMinute}));
  EXPECT_EQ(run.outcome.verdict, replay::Verdict::kOk) << run.why();
  EXPECT_TRUE(run.reached("silent-worker-replaced"));
  EXPECT_THAT(run.published, SizeIs(1));
  EXPECT_GT(run.all<event::BundleCommitted>().front().epoch, 1);
}

TEST(Recovery, ACommitOfUnknownOutcomeAppliesOnce) {
  for (std::int64_t nth = 1; nth < 8; ++nth) {
    const sim::Moment moment{sim::Moment::Unit::kOccurrence, nth};
    const Played run(slow_count(),
                     with_fault({sim::fault::kUnknownCommit, 1, sim::kAny, moment, 1}));
    expect_exact_counts(run, 10);
    EXPECT_TRUE(run.reached("unknown-commit-had-applied"));
  }
}

TEST(Recovery, ALongSleepCostsFewStepsAndKeepsItsShard) {
  const Played run(
      {stage("Nap", StageKind::kStateless, {}, [](Bundle& b) { b.sleep(30 * kDay); })});
  EXPECT_EQ(run.outcome.verdict, replay::Verdict::kOk) << run.why();
  EXPECT_GE(run.outcome.elapsed_us, 30 * kDay);
  EXPECT_LT(run.outcome.steps, 200);
  EXPECT_FALSE(run.reached("silent-worker-replaced"));
}

TEST(Recovery, ADrainUnderFaultsCountsAllThatWasRead) {
  for (std::uint64_t seed = 0; seed < 200 && !HasFailure(); ++seed) {
    replay::RunSpec spec = stormy(seed);
    spec.drain = {sim::Moment::Unit::kStep, static_cast<std::int64_t>(seed * 3)};
    const Played run({numbers(-1, 4, kSecond), count_by_key(0)}, spec);
    ASSERT_EQ(run.outcome.verdict, replay::Verdict::kOk) << run.why();
    EXPECT_EQ(run.outcome.state, JobState::kDrained);
    std::uint32_t read = 0;
    for (const auto& bundle : run.all<event::BundleCommitted>()) read += bundle.emitted;
    int counted = 0;
    for (const std::string& count : run.published) counted += std::stoi(count.substr(2));
    EXPECT_EQ(counted, read) << run.why();
  }
}

}  // namespace
}  // namespace lowtide::harness

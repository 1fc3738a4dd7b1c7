// What the engine promises to a processor.
#include "engine/cluster/harness.h"
#include "lowtide/engine/cluster/job.h"
#include "lowtide/engine/events/errors.h"

namespace lowtide::harness {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// Sets timers for the one key of its impulse, and publishes the name of each that fires.
Stage timers(
    const std::vector<Timer>& first, const Body& on_fire = [](Bundle&) {}) {
  return stage("Timers", StageKind::kStateful, {}, [=](Bundle& bundle) {
    for (std::size_t i = 0; i < first.size() && !bundle.records().empty(); ++i) {
      bundle.set_timer(first[i]);
    }
    while (const std::optional<Timer> timer = bundle.next_timer()) {
      bundle.publish({timer->cell.name, std::to_string(timer->time)});
      if (timer->cell.name == "a") on_fire(bundle);
    }
  });
}

Timer event_timer(const char* name, Timestamp time) {
  return {.cell = {.name = name}, .time = time};
}

TEST(Model, TimersSetAndClearedInABundleCountInThatBundle) {
  const Played run({timers({event_timer("a", 10), event_timer("b", 20), event_timer("c", 30)},
                           [](Bundle& bundle) {
                             bundle.clear_timer({.name = "b"});
                             bundle.set_timer(event_timer("d", 25));
                             bundle.set_timer(event_timer("c", 15));
                           })});
  EXPECT_THAT(run.published, ElementsAre("a=10", "c=15", "d=25"));
}

TEST(Model, ProcessingTimersLeftAtTheEndFollowThePolicy) {
  const Stage hour =
      timers({{.cell = {.name = "p"}, .domain = TimeDomain::kProcessing, .time = 3600000}});
  const Played waits({hour}, {}, {.end_timers = EndTimers::kWait});
  EXPECT_THAT(waits.published, ElementsAre("p=3600000"));
  EXPECT_GE(waits.outcome.elapsed_us, kHour);

  const Played fires({hour}, {}, {.end_timers = EndTimers::kFire});
  EXPECT_THAT(fires.published, ElementsAre("p=3600000"));
  EXPECT_LT(fires.outcome.elapsed_us, kSecond);

  const Played discards({hour}, {}, {.end_timers = EndTimers::kDiscard});
  EXPECT_THAT(discards.published, IsEmpty());
  EXPECT_EQ(discards.all<event::TimerEnded>().at(0).end, event::TimerEnd::kDiscarded);
}

TEST(Model, AResidualHoldsItsStageWhateverItsEstimatorSays) {
  const Stage source = stage("Source", StageKind::kSplittable, {}, [](Bundle& bundle) {
    bundle.emit(0, {"k", "", kGlobalWindowEnd});
    if (!bundle.resumed()) bundle.defer({.watermark = kPlusInfinity, .delay_us = kHour});
  });
  EXPECT_THAT(Played({source, count_by_key(0)}).published, ElementsAre("k=2"));
}

TEST(Model, BatchModeMovesEachOutputOnlyToTheEnd) {
  const Played run({numbers(20, 2, kSecond), pass("Pass", 0)}, {}, {.mode = Mode::kBatch});
  std::vector<Timestamp> outputs;
  for (const auto& move : run.all<event::WatermarkMoved>()) {
    if (move.edge == event::Edge::kOutput) outputs.push_back(move.value);
  }
  EXPECT_THAT(outputs, ElementsAre(kPlusInfinity, kPlusInfinity));
}

TEST(Model, BatchModeRefusesAnUnboundedCollectionByName) {
  EXPECT_THAT([] { Job(graph_of({numbers(-1, 1)}), {.mode = Mode::kBatch}); },
              testing::ThrowsMessage<InputError>(HasSubstr("'Numbers'")));
}

TEST(Model, AFailedBundleLeavesNoTraceAndTheFourthFailureEndsTheJob) {
  for (const int failures : {3, 4}) {
    int attempts = 0;
    const Played run({stage("Flaky", StageKind::kStateful, {}, [&](Bundle& bundle) {
      bundle.append_state({}, "x");
      bundle.publish({"state", bundle.read_state({})});
      if (++attempts <= failures) throw std::runtime_error("no luck");
    })});
    EXPECT_EQ(attempts, 4);
    EXPECT_EQ(run.outcome.state, failures == 3 ? JobState::kDone : JobState::kFailed);
    EXPECT_EQ(run.published, std::vector<std::string>(failures == 3 ? 1 : 0, "state=x"));
  }
}

TEST(Model, ASourceMayFeedBothInputsOfAStageThroughSmallQueues) {
  Stage join = stage("Join", StageKind::kStateless, {{0}}, [](Bundle& bundle) {
    for (const Record& record : bundle.records()) {
      bundle.publish({record.key, std::to_string(bundle.side_input(0, {}).size())});
    }
  });
  join.side_inputs = {{.from = {0}}};
  for (std::uint64_t seed = 0; seed < 100 && !HasFailure(); ++seed) {
    const Played run({numbers(20, 3), join}, stormy(seed), {.queue_records = 2});
    EXPECT_EQ(run.outcome.verdict, replay::Verdict::kOk) << run.why();
    EXPECT_THAT(run.published, testing::SizeIs(20));
    EXPECT_THAT(run.published, testing::Each(testing::EndsWith("=20")));
  }
}

TEST(Model, ASlowReaderHoldsItsSourceBack) {
  Stage slow = stage("Slow", StageKind::kStateful, {{0}}, [](Bundle& b) { b.sleep(kSecond); });
  const Played run({numbers(300, 2), slow}, {}, {.workers = 2, .queue_records = 4});
  std::int64_t waiting = 0;
  std::int64_t most = 0;
  for (const auto& bundle : run.all<event::BundleCommitted>()) {
    waiting += std::int64_t{bundle.emitted} - bundle.consumed;
    most = std::max(most, waiting);
  }
  EXPECT_TRUE(run.reached("back-pressure"));
  EXPECT_LT(most, 30);
}

TEST(Model, AScriptTakesItsNextTurnOnlyWhenAllElseHasSettled) {
  Stage script = stage("Script", StageKind::kSplittable, {}, [](Bundle& bundle) {
    const auto turn =
        static_cast<std::uint32_t>(bundle.resumed() ? bundle.records()[0].timestamp : 0);
    bundle.emit(0, {"k", std::to_string(turn)});
    if (turn == 3) return;
    bundle.defer(
        {.record = {.timestamp = turn + 1}, .script = ScriptTurn{turn + 1, turn * kMinute}});
  });
  script.info.scripted = true;
  const Stage echo = stage("Echo", StageKind::kStateful, {{0}}, [](Bundle& bundle) {
    for (const Record& record : bundle.records()) {
      bundle.publish({"turn", record.value});
      if (record.value != "0") continue;
      bundle.set_timer({.cell = {"k"}, .domain = TimeDomain::kProcessing, .time = 90000});
    }
    while (bundle.next_timer())
      bundle.publish({"clock", std::to_string(bundle.now_us() / kMinute)});
  });
  for (std::uint64_t seed = 0; seed < 200 && !HasFailure(); ++seed) {
    const Played run({script, echo}, stormy(seed));
    ASSERT_THAT(run.published, testing::SizeIs(5)) << run.why();
    EXPECT_THAT(std::vector(run.published.begin(), run.published.begin() + 2),
                ElementsAre("turn=0", "turn=1"));
    EXPECT_THAT(std::vector(run.published.begin() + 2, run.published.begin() + 4),
                testing::UnorderedElementsAre("turn=2", "clock=2"))
        << run.why();
  }
}

TEST(Model, UntilEndsTheJobWhileOtherStagesGoOn) {
  Stage finite = numbers(3, 1);
  finite.info.label = "Finite";
  const Played run({numbers(-1, 1, kSecond), finite}, {.until = {"Finite"}});
  EXPECT_EQ(run.outcome.state, JobState::kReached);
}

TEST(Model, CancelInterruptsASleepingBundle) {
  const Played run({stage("Nap", StageKind::kStateless, {}, [](Bundle& b) { b.sleep(kDay); })},
                   {.cancel = at(kSecond)});
  EXPECT_EQ(run.outcome.state, JobState::kCancelled);
  EXPECT_LT(run.outcome.elapsed_us, kMinute);
  EXPECT_THAT(run.all<event::BundleCommitted>(), IsEmpty());
}

}  // namespace
}  // namespace lowtide::harness

// Each invariant, broken by a few events that a faulty engine might emit.
#include <gmock/gmock.h>

#include "lowtide/replay/checkers/live_owner.h"
#include "lowtide/replay/verdict/judge.h"

namespace lowtide::replay {
namespace {

using namespace event;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr Place kRead{0, 0};
constexpr Place kKeep{1, 0};
constexpr Place kGroup{2, 0};
constexpr WorkId kImpulse = 1;
constexpr WorkId kSent = 2;
constexpr WorkId kArrived = 3;
constexpr WorkId kAlarm = 4;

/// A job of three stages in a row, whose source has sent two records at time 10 to the second.
class Checkers : public testing::Test {
 protected:
  Checkers() {
    tell(JobPlanned{{{.label = "Read"},
                     {.label = "Keep", .kind = StageKind::kStateful, .inputs = {0}},
                     {.label = "Group", .kind = StageKind::kGrouping, .inputs = {1}}},
                    {.workers = 1}});
    tell(ShardAssigned{0, 1, 1}, ElementsQueued{kImpulse, kRead, 1, kMinusInfinity});
    tell(BundleCommitted{kRead, 1, 1, 2, 2}, ElementsTaken{kImpulse},
         MessageQueued{kSent, kRead, kKeep, 2, 10});
  }

  /// All in one step.
  template <typename... Events>
  void tell(const Events&... events) {
    ++now_.step;
    (judge_.event(now_, events), ...);
    (state_.event(now_, events), ...);
  }

  void deliver() { tell(ElementsQueued{kArrived, kKeep, 2, 10, kSent}, MessageAcked{kSent}); }
  template <typename... Events>
  void process(const Events&... effects) {
    deliver();
    tell(BundleCommitted{kKeep, 1, 2}, ElementsTaken{kArrived}, effects...);
  }
  /// Moves every watermark up to the output of `last`.
  void advance(StageId last, Timestamp to) {
    for (StageId stage = 0; stage <= last; ++stage) {
      tell(WatermarkMoved{stage, Edge::kInput, to}, WatermarkMoved{stage, Edge::kOutput, to});
    }
  }
  static TimerSet alarm(WorkId id, Timestamp due, Timestamp hold) {
    return {id, kKeep, "key", {}, "alarm-" + std::to_string(id), TimeDomain::kEvent, due, hold};
  }

  std::vector<std::string> end(JobState state = JobState::kCancelled) {
    tell(JobChanged{state});
    const Ruling ruling = judge_.review({now_, true}).value();
    EXPECT_EQ(ruling.verdict, ruling.blame.empty() ? Verdict::kOk : Verdict::kWrong);
    return names(ruling.blame);
  }
  static std::vector<std::string> names(const std::vector<Blame>& blame) {
    std::vector<std::string> found;
    found.reserve(blame.size());
    for (const Blame& each : blame) found.push_back(each.transform + ": " + each.cause);
    return found;
  }

  Stamp now_{0, 0, 1};
  Judge judge_{{}, now_};
  RunState state_;
};

TEST_F(Checkers, AJobThatDoesAllItsWorkBreaksNothing) {
  process();
  advance(2, kPlusInfinity);
  EXPECT_THAT(end(JobState::kDone), IsEmpty());
  EXPECT_THAT(judge_.losses(), IsEmpty());
}

TEST_F(Checkers, AWatermarkGoesBack) {
  advance(0, 7);
  tell(WatermarkMoved{0, Edge::kOutput, 6});
  EXPECT_THAT(end(), ElementsAre("Read: watermark-went-back"));
}

TEST_F(Checkers, AnOutputPassesItsInput) {
  tell(WatermarkMoved{0, Edge::kOutput, 5});
  EXPECT_THAT(end(), ElementsAre("Read: premature-watermark"));
}

TEST_F(Checkers, AnInputPassesTheOutputThatItReads) {
  tell(WatermarkMoved{2, Edge::kInput, 5});
  EXPECT_THAT(end(), ElementsAre("Group: premature-watermark"));
}

TEST_F(Checkers, AWatermarkPassesAMessageInFlight) {
  advance(0, 11);
  EXPECT_THAT(end(), ElementsAre("Read: premature-watermark"));
}

TEST_F(Checkers, AWatermarkPassesQueuedElements) {
  deliver();
  advance(1, 11);
  EXPECT_THAT(end(), ElementsAre("Keep: premature-watermark"));
}

TEST_F(Checkers, LateWorkMayBePassedButOnlyUpToTheHoldThatItCameFrom) {
  process(alarm(kAlarm, 50, 3));
  advance(1, 10);
  EXPECT_THAT(end(), IsEmpty());
  advance(1, 11);
  EXPECT_THAT(end(), ElementsAre("Keep: premature-watermark"));
}

TEST_F(Checkers, WhatASplitEmitsIsOnTimeEvenIfTheSplitEndsLast) {
  process(SplitQueued{5, 5, kKeep, 20});
  tell(BundleCommitted{kKeep, 1, 0, 1, 1}, MessageQueued{6, kKeep, kGroup, 1, 25}, SplitEnded{5});
  advance(1, 26);
  EXPECT_THAT(end(), ElementsAre("Keep: premature-watermark"));
}

TEST_F(Checkers, TheOutputReachesInfinityWithATimerLeft) {
  process(alarm(kAlarm, 50, 50));
  advance(2, kPlusInfinity);
  EXPECT_THAT(end(JobState::kDone), ElementsAre("Keep: pending-work-dropped"));
}

TEST_F(Checkers, TheJobEndsWithASplitLeft) {
  process(SplitQueued{5, 5, kKeep, 20});
  EXPECT_THAT(end(JobState::kDrained), ElementsAre("Keep: pending-work-dropped"));
}

TEST_F(Checkers, TheJobEndsBeforeItsWatermarksDo) {
  process();
  advance(1, kPlusInfinity);
  EXPECT_THAT(end(JobState::kDone), ElementsAre("Group: pending-work-dropped"));
}

TEST_F(Checkers, TheLastBundleNeverCommits) {
  deliver();
  tell(BundleStarted{kKeep});
  advance(2, kPlusInfinity);
  EXPECT_THAT(end(JobState::kDone), ElementsAre("Keep: final-commit-skipped"));
}

TEST_F(Checkers, AHoldOverflows) {
  tell(HoldsReported{kKeep, 1, kPlusInfinity, kMinusInfinity - 1});
  EXPECT_THAT(end(), ElementsAre("Keep: end-of-time-overflow"));
}

TEST_F(Checkers, AWatermarkWrapsAround) {
  process();
  advance(0, kGlobalWindowEnd);
  tell(WatermarkMoved{0, Edge::kInput, kMinusInfinity + 5});
  EXPECT_THAT(end(), ElementsAre("Read: end-of-time-overflow", "Read: watermark-went-back"));
}

TEST_F(Checkers, AHoldOutlivesItsOwner) {
  process(alarm(kAlarm, 50, 20));
  tell(HoldsReported{kKeep, 1, kPlusInfinity, 20});
  advance(1, 20);
  EXPECT_THAT(orphaned_holds(state_, now_.step), IsEmpty());

  tell(BundleCommitted{kKeep, 1}, TimerEnded{kAlarm, TimerEnd::kCleared});
  const Ruling ruling = judge_.review({.now = now_, .healed = true, .idle = true}).value();
  EXPECT_EQ(ruling.grade, Grade::kDeadlock);
  EXPECT_THAT(names(ruling.blame), ElementsAre("Keep: leaked-hold"));
}

TEST_F(Checkers, AMessageIsStoredTwice) {
  deliver();
  tell(ElementsQueued{9, kKeep, 2, 10, kSent});
  EXPECT_THAT(end(), ElementsAre("Keep: records-duplicated"));
}

TEST_F(Checkers, AMessageIsAcknowledgedAndNeverStored) {
  tell(MessageAcked{kSent});
  EXPECT_THAT(end(), ElementsAre("Read: records-lost"));
}

TEST_F(Checkers, ABundleTakesMoreThanItProcesses) {
  deliver();
  tell(BundleCommitted{kKeep, 1, 1}, ElementsTaken{kArrived});
  advance(2, kPlusInfinity);
  EXPECT_THAT(end(JobState::kDone), ElementsAre("Keep: records-lost"));
}

TEST_F(Checkers, AGroupingNeitherEmitsNorDropsARecord) {
  deliver();
  tell(BundleCommitted{kKeep, 1, 2, 2, 2}, ElementsTaken{kArrived},
       ElementsQueued{5, kGroup, 2, 10});
  tell(BundleCommitted{kGroup, 1, 2}, ElementsTaken{5}, PaneFired{.stage = 2, .records = 1});
  advance(2, kPlusInfinity);
  EXPECT_THAT(end(JobState::kDone), ElementsAre("Group: records-lost"));
}

TEST_F(Checkers, ALaterTimerOfAKeyFiresFirst) {
  process(alarm(4, 50, 50), alarm(5, 60, 60));
  tell(BundleCommitted{kKeep, 1}, TimerEnded{5});
  EXPECT_THAT(end(), ElementsAre("Keep: timers-out-of-order"));
}

TEST_F(Checkers, AWindowHasTwoOnTimePanes) {
  const PaneFired pane{2, "key", {0, 9}, {.timing = PaneTiming::kOnTime}};
  tell(pane, PaneFired{2, "other key", pane.window, pane.pane});
  EXPECT_THAT(end(), IsEmpty());
  tell(pane);
  EXPECT_THAT(end(), ElementsAre("Group: second-on-time-pane"));
}

TEST_F(Checkers, AStageEmitsAfterItsEnd) {
  process();
  advance(1, kPlusInfinity);
  tell(BundleCommitted{.place = kKeep, .epoch = 1, .emitted = 1});
  EXPECT_THAT(end(), ElementsAre("Keep: output-after-end"));
}

TEST_F(Checkers, AFencedWorkerCommits) {
  tell(ShardAssigned{0, 1, 2});
  process();
  EXPECT_THAT(end(), ElementsAre("Keep: fenced-commit"));
}

TEST_F(Checkers, WhatAJobLetsGoOfIsLegalButNoted) {
  process(alarm(kAlarm, 50, 50), StateChanged{kKeep, "key", {}, "batch", false},
          StateChanged{kKeep, "key", {}, "flushed", false});
  tell(TimerEnded{kAlarm, TimerEnd::kDiscarded}, StateChanged{kKeep, "key", {}, "flushed", true},
       RecordsDropped{2, DropReason::kTriggerFinished, 3});
  advance(2, kPlusInfinity);
  EXPECT_THAT(end(), IsEmpty());
  const std::vector<Blame> losses = judge_.losses();
  ASSERT_THAT(names(losses), ElementsAre("Group: trigger-drops-tail", "Keep: buffer-without-hold",
                                         "Keep: buffer-without-hold"));
  EXPECT_THAT(losses[1].detail, HasSubstr("discarded 1 timer"));
  EXPECT_THAT(losses[2].detail, testing::EndsWith(": 'batch' (1 cell)"));
}

TEST_F(Checkers, RecordsThatExpireAreBlamedOnTheBufferThatLetThemOutLate) {
  process(alarm(kAlarm, 50, 50));
  advance(2, 50);
  tell(BundleCommitted{kKeep, 1, 0, 2, 2}, TimerEnded{kAlarm},
       MessageQueued{5, kKeep, kGroup, 2, 10});
  tell(RecordsDropped{2, DropReason::kWindowExpired, 2});
  EXPECT_THAT(names(judge_.losses()),
              ElementsAre("Keep: buffer-without-hold", "Group: late-data-dropped"));
}

}  // namespace
}  // namespace lowtide::replay

// Where the line between a hang and a slow job lies, on the real engine.
#include "replay/verdict/judged.h"

namespace lowtide::replay {
namespace {

TEST(Verdicts, ASourceThatWillNeverLookAgainIsADeadlock) {
  const Stage asleep = polling(false, [](Bundle&, int) {
    return Residual{.delay_us = kForever, .progress = {.bounded = false}};
  });
  EXPECT_EQ(judged({asleep}), "hang deadlock: Poll stalled-source-watermark");
}

TEST(Verdicts, PollsThatRepeatAreALivelockWithinAFewThousandBundles) {
  int polls = 0;
  const Stage idle = polling(false, [&polls](Bundle&, int) { return ++polls, nothing_yet(); });
  EXPECT_EQ(judged({idle}), "hang livelock: Poll stalled-source-watermark");
  EXPECT_LT(polls, 2100);
}

TEST(Verdicts, ASourceMayPollForNineYears) {
  const Stage patient = polling(false, [](Bundle& bundle, int) {
    return bundle.now_us() < 9 * 365 * kDay ? std::optional(nothing_yet()) : std::nullopt;
  });
  EXPECT_EQ(judged({patient}), "ok");
}

TEST(Verdicts, PollsWhoseResidualChangesGetFarMoreRounds) {
  const Stage counting = polling(false, [](Bundle&, int round) {
    Residual rest = nothing_yet();
    rest.record.value = std::to_string(round);
    return round < 10'000 ? std::optional(rest) : std::nullopt;
  });
  EXPECT_EQ(judged({counting}), "ok");
}

TEST(Verdicts, ATimerThatIsDueInFiftyYearsIsWaitedFor) {
  bool fired = false;
  std::vector<Stage> stages =
      ticking({.domain = TimeDomain::kProcessing, .time = 50 * 365 * kDay / kMillisecond},
              [&fired](Bundle&, Timer&) { return fired = true, false; });
  stages.push_back(polling(false, [&fired](Bundle&, int) {
    return fired ? std::nullopt : std::optional(nothing_yet());
  }));
  EXPECT_EQ(judged(stages), "ok");
}

TEST(Verdicts, TheClockOfATimerThatCountsItsTicksIsNotStretched) {
  int ticks = 0;
  const auto until_an_hour = [&ticks](Bundle& bundle, Timer& timer) {
    bundle.append_state({timer.cell.key, {}, "ticks"}, std::to_string(++ticks));
    timer.time = bundle.now_us() / kSecond * 1000 + 1000;
    return bundle.now_us() < kHour;
  };
  EXPECT_EQ(judged(ticking({.domain = TimeDomain::kProcessing, .time = 1000}, until_an_hour)),
            "ok");
  EXPECT_EQ(ticks, 3600);
}

TEST(Verdicts, AProcessingTimeTimerThatOnlySetsItselfIsALivelock) {
  const auto again = [](Bundle& bundle, Timer& timer) {
    timer.time = bundle.now_us() / kMillisecond + 1000;
    return true;
  };
  EXPECT_EQ(judged(ticking({.domain = TimeDomain::kProcessing}, again)),
            "hang livelock: Tick endless-timer-loop");

  int ticks = 0;
  const auto moving_its_hold = [&](Bundle& bundle, Timer& timer) {
    timer.hold = ++ticks;
    return again(bundle, timer);
  };
  EXPECT_EQ(judged(ticking({.domain = TimeDomain::kProcessing, .hold = 0}, moving_its_hold)),
            "hang stalled: Tick endless-timer-loop");
  EXPECT_LT(ticks, 21'000);
}

TEST(Verdicts, AnEventTimerMayTickOftenTowardsTheEndOfItsWindow) {
  const auto again = [](Bundle&, Timer& timer) { return ++timer.time < 120'000; };
  EXPECT_EQ(judged(ticking({.cell = {.window = {0, 120'000}}}, again)), "ok");
  EXPECT_EQ(judged(ticking({}, again)), "hang stalled: Tick endless-timer-loop");
}

TEST(Verdicts, ABundleMaySleepOftenButNotWithoutEnd) {
  const auto sleeping = [](int times) {
    return stage("Call", StageKind::kStateless, {}, [times](Bundle& bundle) {
      for (int slept = 0; slept != times; ++slept) bundle.sleep(kMillisecond);
    });
  };
  EXPECT_EQ(judged({sleeping(5000)}), "ok");
  EXPECT_EQ(judged({sleeping(-1)}), "hang stalled: Call blocked-call");
}

TEST(Verdicts, ABundleMayFailThousandsOfTimesButNotAlways) {
  const auto failing = [](int times) {
    return stage("Call", StageKind::kStateless, {}, [left = std::make_shared<int>(times)](Bundle&) {
      if ((*left)-- != 0) throw std::runtime_error("unavailable");
    });
  };
  const RunSpec forever{.retries = RetryPolicy::kForever};
  EXPECT_EQ(judged({failing(5000)}, forever), "ok");
  EXPECT_EQ(judged({failing(-1)}, forever), "hang livelock: Call poison-retry-loop");
}

TEST(Verdicts, ASourceWithoutDataWhoseWatermarkFollowsTheClockIsAStream) {
  const auto quiet_for = [](Micros span_us) {
    return polling(false, [span_us](Bundle& bundle, int) {
      Residual rest = nothing_yet();
      rest.watermark = bundle.now_us() / kMillisecond;
      return bundle.now_us() < span_us ? std::optional(rest) : std::nullopt;
    });
  };
  EXPECT_EQ(judged({quiet_for(30 * kDay), assertion_on(0)}), "ok");
  EXPECT_EQ(judged({quiet_for(kForever)}), "inconclusive: Poll source-not-stopped");
}

TEST(Verdicts, ABoundedSourceRunsOnlyWhileItsEndIsInReach) {
  EXPECT_EQ(judged({claiming(true, 25'000)}), "ok");
  EXPECT_EQ(judged({claiming(true, 9e18)}), "inconclusive: Poll source-not-stopped");
  EXPECT_EQ(judged({claiming(true, 1e8)}), "inconclusive: Poll source-not-stopped");
}

TEST(Verdicts, AnEndlessStreamIsAHangOnlyIfSomethingWaitsForItsEnd) {
  const Stage stream = claiming(false, 9e18);
  EXPECT_EQ(judged({stream, harness::pass("Out", 0)}), "inconclusive: Poll source-not-stopped");
  EXPECT_EQ(judged({stream, assertion_on(0)}), "hang stalled: Poll source-not-stopped");
  EXPECT_EQ(judged({stream, harness::pass("Out", 0)}, {.until = {"Out"}}),
            "hang stalled: Poll source-not-stopped");
  EXPECT_EQ(judged({stream, harness::numbers(3, 1), assertion_on(1)}),
            "inconclusive: Poll source-not-stopped");
}

TEST(Verdicts, AStuckBranchIsFoundBesideAStreamThatUntilDoesNotNeed) {
  const Stage idle = polling(false, [](Bundle&, int) { return nothing_yet(); });
  EXPECT_EQ(judged({harness::numbers(-1, 1, kSecond), idle}, {.until = {"Poll"}}),
            "hang livelock: Poll stalled-source-watermark");
}

TEST(Verdicts, ASpentBudgetIsInconclusive) {
  EXPECT_EQ(judged({claiming(true, 500)}, {.budget = {.steps = 200}}), "inconclusive");
  EXPECT_EQ(judged({claiming(false, -1)}, {.budget = {.time_us = kMinute}}),
            "inconclusive: Poll source-not-stopped");
}

TEST(Verdicts, AWorldThatNeverHealsIsNotJudged) {
  const sim::Fault cut{sim::fault::kPartition, kCoordinator, sim::kAny, harness::at(kSecond),
                       kForever};
  EXPECT_EQ(judged({claiming(true, 5)}, harness::with_fault(cut)), "inconclusive");
}

TEST(Verdicts, AFailedJobIsWrong) {
  const auto failing = [](bool assertion) {
    return stage("Fused", StageKind::kStateless, {},
                 [assertion](Bundle&) { throw UserError("Parse", "no", assertion); });
  };
  EXPECT_EQ(judged({failing(false)}), "wrong: Parse user-error");
  EXPECT_EQ(judged({failing(true)}), "wrong: Parse assertion-failed");
}

}  // namespace
}  // namespace lowtide::replay

// The judge on jobs that wait for hours or months, and on those who poll them.
#include "lowtide/replay/blame/causes.h"
#include "lowtide/scenarios/builder/pipeline.h"
#include "replay/verdict/judged.h"

namespace lowtide::replay {
namespace {

/// It names a range of `positions`, and ends by itself after `rounds`.
Stage open_range(double positions, Micros pause_us, int rounds) {
  return polling(true, [=](Bundle&, int round) -> std::optional<Residual> {
    if (round == rounds) return {};
    return Residual{.delay_us = pause_us, .progress = {"", true, true, positions - round}};
  });
}

const RunSpec drained{.drain = harness::at(kSecond)};

TEST(Patience, ASourceThatMayEndByItselfIsNoHangAndABudgetLetsItFinish) {
  for (const RunSpec& spec : {RunSpec{}, drained}) {
    EXPECT_EQ(judged({open_range(9e18, 0, 5000)}, spec), "ok");
    EXPECT_EQ(judged({open_range(9e18, 0, 30'000)}, spec), "inconclusive: Poll source-not-stopped");
  }
  EXPECT_EQ(judged({open_range(9e18, kSecond, 30'000)}, {.budget = {.steps = 1'000'000}}), "ok");
}

TEST(Patience, ADrainThatTheClockMakesLastForCenturiesIsAHangWhateverThePeriod) {
  for (const Micros period_us : {kMillisecond, kHour, 30 * kDay}) {
    const double positions = 9e18 / static_cast<double>(period_us);
    const Outcome outcome = outcome_of({open_range(positions, period_us, -1)}, drained);
    EXPECT_EQ(outcome.verdict, Verdict::kHang) << period_us;
    EXPECT_NE(advice_for(outcome.blame.at(0)).find("`truncate`"), std::string::npos);
  }
  EXPECT_EQ(judged({open_range(5000, kDay, 5000)}, drained), "ok");
}

void observe(Bundle& bundle, event::Activity activity) {
  bundle.tell(event::CodeObserved{bundle.place(), activity});
}

/// Looks each minute for the ten minutes from `slot_us`.
Stage awaiting_slot(Micros slot_us) {
  return polling(true, [slot_us](Bundle& bundle, int) -> std::optional<Residual> {
    observe(bundle, event::Activity::kReadClock);
    if (slot_us <= bundle.now_us() && bundle.now_us() < slot_us + 10 * kMinute) return {};
    return Residual{.delay_us = kMinute};
  });
}

TEST(Patience, CodeThatReadsTheClockIsNeverCalledAHangOnStretchedTime) {
  EXPECT_EQ(judged({awaiting_slot(20 * kDay)}), "ok");
  const Outcome missed = outcome_of({awaiting_slot(100 * kDay)});
  EXPECT_EQ(missed.verdict, Verdict::kInconclusive);
  EXPECT_NE(missed.evidence.back().find("idle time was stretched"), std::string::npos);
  EXPECT_EQ(judged({awaiting_slot(100 * kDay)}, {.true_clock = true}), "ok");
}

TEST(Patience, AFailureAfterTimeWasStretchedIsInconclusive) {
  const Stage impatient = polling(true, [](Bundle& bundle, int round) -> std::optional<Residual> {
    if (round < 1500) return nothing_yet();
    if (bundle.now_us() > kHour) throw std::runtime_error("too late");
    return {};
  });
  Stage shared = impatient;  // A failure replaces the instance, which would count from 0 again.
  shared.make_processor = [one = std::shared_ptr(impatient.make_processor(1))](NodeId) {
    return stage("", {}, {}, [one](Bundle& bundle) { one->process(bundle); }).make_processor(1);
  };
  EXPECT_EQ(judged({shared}), "inconclusive: Poll user-error");
  EXPECT_EQ(judged({impatient}, {.true_clock = true}), "ok");
}

TEST(Patience, APollOfTheOutsideIsNeverAHangAndABudgetLetsItFinish) {
  const auto ready_at = [](int last) {
    return polling(true, [last](Bundle& bundle, int round) {
      observe(bundle, event::Activity::kReadOutside);
      return round == last ? std::nullopt : std::optional(nothing_yet());
    });
  };
  EXPECT_EQ(judged({ready_at(15'000)}), "ok");
  EXPECT_EQ(judged({ready_at(23'000)}), "inconclusive: Poll poison-retry-loop");
  EXPECT_EQ(judged({ready_at(23'000)}, {.budget = {.steps = 1'000'000}}), "ok");
}

/// Sleeps so many times for its one element, and uses the outside before the first few.
Stage sleeping(int sleeps, int outside_uses = 0) {
  return stage("Call", StageKind::kStateless, {}, [=](Bundle& bundle) {
    for (int slept = 0; slept != sleeps; ++slept) {
      if (slept < outside_uses) observe(bundle, event::Activity::kReadOutside);
      bundle.sleep(kSecond);
    }
  });
}

TEST(Patience, ALoopOfSleepsIsAHangOnlyIfTheLoopItselfLeavesTheOutsideAlone) {
  EXPECT_EQ(judged({sleeping(-1, 1'000'000)}), "inconclusive: Call blocked-call");
  EXPECT_EQ(judged({sleeping(-1, 300)}), "hang stalled: Call blocked-call");
}

TEST(Patience, SleepsThatTheRunnerMakesABundleRepeatAreNoLoop) {
  const RunSpec retried{.plan = {.choices = {{"bundle-retry", 0, 0, 1}}}};
  for (const int sleeps : {2600, 60'000}) {
    const Outcome outcome = outcome_of({sleeping(sleeps)}, retried);
    EXPECT_EQ(outcome.verdict, Verdict::kOk) << sleeps;
    EXPECT_GE(outcome.elapsed_us, kSecond * 2 * sleeps);
  }
  const sim::Fault crash{.kind = sim::fault::kCrash,
                         .entity = 1,
                         .at = harness::at(2500 * kSecond),
                         .amount = kSecond};
  EXPECT_EQ(judged({sleeping(2600)}, {.plan = {.faults = {crash}}}), "ok");
}

TEST(Patience, ALoopIsAHangHoweverOftenTheRunnerRetriesIt) {
  const Stage stuck = polling(true, [](Bundle& bundle, int) {
    bundle.sleep(kSecond);
    return nothing_yet();
  });
  RunSpec retried;
  for (std::uint64_t chance = 0; chance < 30'000; chance += 50)
    retried.plan.choices.push_back({"bundle-retry", 0, chance, 1});
  EXPECT_EQ(judged({stuck}, retried), "hang livelock: Poll poison-retry-loop");
}

TEST(Patience, ADoFnThatAsksItsContextForTheTimeKeepsTheTrueClock) {
  scenarios::Pipeline pipeline;
  pipeline.text("Read", "a\n").par_do("Wait", [](const Record&, scenarios::Context& context) {
    while (context.now_ms() >= 0) context.bundle().sleep(kMinute);
  });
  scenarios::Simulation simulation({}, nullptr);
  simulation.start(pipeline.build(), {.workers = 1});
  simulation.run();
  const Outcome outcome = simulation.finish();
  EXPECT_EQ(outcome.verdict, Verdict::kInconclusive);
  EXPECT_NE(outcome.evidence.back().find("idle time was stretched"), std::string::npos);
}

TEST(Patience, MovingOnWithinABundleIsProgress) {
  const auto calling = [](event::Activity activity, int times) {
    return stage("Call", StageKind::kStateless, {}, [=](Bundle& bundle) {
      for (int slept = 0; slept != times; ++slept) {
        observe(bundle, activity);
        bundle.sleep(kMillisecond);
      }
    });
  };
  EXPECT_EQ(judged({calling(event::Activity::kTookElement, 210'000)}), "ok");
  EXPECT_EQ(judged({calling(event::Activity::kEmitted, -1)}), "inconclusive: Call blocked-call");
}

TEST(Patience, AdviceFitsAFailureThatNeedsARetry) {
  const auto advice = [](bool lost_first) {
    const Stage once = stage("Charge", StageKind::kStateless, {},
                             [lost_first, runs = std::make_shared<int>(0)](Bundle&) {
                               if (++*runs == 1 && lost_first) throw TransientError("lost");
                               throw std::runtime_error("charged before");
                             });
    return std::string(advice_for(outcome_of({once}).blame.at(0)));
  };
  EXPECT_EQ(advice(true), advice::kBearRetries);
  EXPECT_NE(advice(false).find("dead-letter"), std::string::npos);
}

TEST(Patience, AStreamWhoseWindowsWaitOnAStillWatermarkIsNotCalledHealthy) {
  std::vector<Stage> stages = ticking({.time = 10'000}, [](Bundle&, Timer&) { return false; });
  stages[0] = polling(false, [](Bundle& bundle, int) {
    bundle.emit(0, {"0"});
    return Residual{.delay_us = kSecond, .progress = {"", true, false, 9e18}};
  });
  const Outcome outcome = outcome_of(stages);
  EXPECT_EQ(outcome.blame.at(0).cause, "stalled-source-watermark");
  for (const std::string& line : outcome.evidence)
    EXPECT_EQ(line.find("healthy"), std::string::npos);
}

TEST(Patience, ACallerThatPollsAJobSeesItsClockMoveAndGetsItsVerdictInTheEnd) {
  const auto polled = [](const Stage& source, Micros drain_us) {
    scenarios::Simulation simulation({}, nullptr);
    simulation.start(harness::graph_of({source}), {.workers = 1});
    while (!simulation.run(kSecond)) {
      if (simulation.world().elapsed_us() >= drain_us) simulation.drain();
    }
    return simulation.finish().verdict;
  };
  const auto every = [](Micros pause_us) {
    return polling(false, [pause_us](Bundle& bundle, int) {
      return bundle.must_truncate() ? std::nullopt : std::optional(Residual{.delay_us = pause_us});
    });
  };
  EXPECT_EQ(polled(every(kForever), 2 * kHour), Verdict::kOk);
  EXPECT_EQ(polled(every(kForever), kForever), Verdict::kHang);
  EXPECT_EQ(polled(every(kHour), kForever), Verdict::kHang);
  EXPECT_EQ(polled(harness::numbers(-1, 1, kSecond), 2 * kHour), Verdict::kOk);
}

}  // namespace
}  // namespace lowtide::replay

// What the driver adds to a run: orders, its own faults, and a digest that replay can repeat.
#include "engine/cluster/harness.h"
#include "lowtide/scenarios/driver/job_faults.h"

namespace lowtide::scenarios {
namespace {

using harness::count_by_key;
using harness::numbers;
using harness::Played;
using replay::Verdict;
using testing::Contains;
using testing::HasSubstr;

Stage idle_source(Micros poll_us) {
  Stage source = harness::stage("Idle", StageKind::kSplittable, {}, [poll_us](Bundle& bundle) {
    if (!bundle.must_truncate())
      bundle.defer({.delay_us = poll_us, .progress = {.bounded = false}});
  });
  source.info.bounded = false;
  return source;
}

/// Collects a run's decisions into a plan that draws nothing.
struct Scribe final : replay::TraceSink {
  void decision(const replay::Stamp& /*stamp*/, const sim::Decision& decision) override {
    if (const auto* fault = std::get_if<sim::Fault>(&decision)) plan.faults.push_back(*fault);
    if (const auto* choice = std::get_if<sim::Choice>(&decision)) plan.choices.push_back(*choice);
    if (const auto* turn = std::get_if<sim::Deviation>(&decision)) plan.deviations.push_back(*turn);
  }
  sim::Plan plan{.scheduling = sim::Scheduling::kFifo};
};

replay::Outcome play(const std::vector<Stage>& stages, const replay::RunSpec& spec,
                     replay::TraceSink* sink = nullptr, Micros slice_us = kForever) {
  Simulation simulation(spec, sink);
  simulation.start(harness::graph_of(stages), {.workers = 2});
  while (!simulation.run(slice_us)) {
  }
  return simulation.finish();
}

TEST(Simulation, ADrawnRunIsRepeatedByItsDecisionsAloneEvenIfItHangs) {
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    std::vector<Stage> stages = {numbers(12, 2, kSecond), count_by_key(0)};
    if (seed % 3 == 0) stages.push_back(idle_source(kSecond));
    Scribe scribe;
    const replay::Outcome drawn = play(stages, harness::stormy(seed), &scribe);
    const replay::Outcome scripted = play(stages, {.plan = scribe.plan});
    EXPECT_EQ(drawn.verdict, seed % 3 == 0 ? Verdict::kHang : Verdict::kOk) << seed;
    EXPECT_EQ(scripted.verdict, drawn.verdict) << seed;
    EXPECT_EQ(scripted.steps, drawn.steps) << seed;
    EXPECT_EQ(scripted.digest, drawn.digest) << seed;
  }
}

replay::Outcome checked(Checker checker) {
  Simulation simulation({}, nullptr);
  simulation.add_checker(std::move(checker));
  simulation.start(harness::graph_of({numbers(12, 2, kSecond), count_by_key(0)}), {.workers = 2});
  simulation.run();
  return simulation.finish();
}

TEST(Simulation, AUsersCheckerEndsTheJobAtTheStepToWhichItObjects) {
  using Objection = std::optional<replay::Blame>;
  const replay::Outcome whole =
      checked([](const replay::Stamp&, const Event&) { return Objection(); });
  EXPECT_EQ(whole.verdict, Verdict::kOk);

  sim::Step objected = 0;
  const replay::Outcome cut = checked([&](const replay::Stamp& now, const Event& event) {
    if (!std::holds_alternative<event::BundleCommitted>(event)) return Objection();
    objected = now.step;
    return Objection({"Numbers", "too-eager"});
  });
  EXPECT_EQ(cut.verdict, Verdict::kWrong);
  EXPECT_EQ(cut.blame.at(0).cause, "too-eager");
  EXPECT_EQ(cut.steps, objected);
  EXPECT_LT(cut.steps, whole.steps);
}

TEST(Simulation, AUsersCheckerSeesTheFirstEventAndTheLastAndMayThrow) {
  const replay::Outcome first =
      checked([](const replay::Stamp&, const Event&) { return replay::Blame{.cause = "at-once"}; });
  EXPECT_EQ(first.verdict, Verdict::kWrong);
  EXPECT_EQ(first.steps, 0U);

  const replay::Outcome last = checked([](const replay::Stamp&, const Event& event) {
    const auto* changed = std::get_if<event::JobChanged>(&event);
    if (changed != nullptr && has_ended(changed->state)) throw std::runtime_error("too few");
    return std::nullopt;
  });
  EXPECT_EQ(last.verdict, Verdict::kWrong);
  EXPECT_EQ(last.state, JobState::kDone);
  EXPECT_EQ(last.blame.at(0).detail, "too few");
}

TEST(Simulation, AnObjectionStandsEvenIfTheJobNeverRuns) {
  Simulation simulation({}, nullptr);
  simulation.add_checker([](const replay::Stamp&, const Event&) { return replay::Blame{}; });
  simulation.start(harness::graph_of({numbers(1, 1, kSecond)}), {});
  EXPECT_EQ(simulation.finish().verdict, Verdict::kWrong);
}

TEST(Simulation, OnlyTheCoordinatorReturnsToItsWrapper) {
  std::vector<NodeId> returned;
  Simulation simulation({}, nullptr);
  simulation.start(harness::graph_of({numbers(1, 1, kSecond)}), {},
                   [&](Runtime& runtime, EventSink& events, const auto& main) {
                     main(runtime, events);
                     returned.push_back(runtime.self());
                   });
  EXPECT_EQ(simulation.run().value().verdict, Verdict::kOk);
  EXPECT_THAT(returned, testing::Each(kCoordinator));
}

TEST(Simulation, TheDigestFollowsTheOutputAndNotHowTheRunIsCut) {
  const auto digest = [](int count, Micros slice_us) {
    return play({numbers(count, 20, kSecond)}, {}, nullptr, slice_us).digest;
  };
  EXPECT_EQ(digest(50, kForever), digest(50, kMillisecond));
  EXPECT_NE(digest(50, kForever), digest(51, kForever));
}

TEST(Simulation, ADrainComesAtItsTimeOrStep) {
  const std::vector<Stage> stream = {numbers(-1, 1, kSecond)};
  const Played timed(stream, {.drain = harness::at(kHour)});
  EXPECT_EQ(timed.outcome.state, JobState::kDrained);
  EXPECT_EQ(timed.outcome.elapsed_us / kSecond, kHour / kSecond);

  const Played stepped(stream, {.drain = sim::Moment{sim::Moment::Unit::kStep, 500}});
  EXPECT_EQ(stepped.outcome.state, JobState::kDrained);
  EXPECT_THAT(stepped.outcome.steps, testing::AllOf(testing::Gt(500), testing::Lt(650)));
}

TEST(Simulation, AJobIsNotCalledStuckWhileItsDrainIsStillToCome) {
  for (const Micros poll_us : {kForever, kSecond}) {
    const Played run({idle_source(poll_us)},
                     {.drain = sim::Moment{sim::Moment::Unit::kStep, 1 << 30}});
    EXPECT_EQ(run.outcome.state, JobState::kDrained);
    EXPECT_THAT(run.outcome.notes, Contains(HasSubstr("the drain came early")));
  }
}

TEST(Simulation, ACancelledJobIsOk) {
  const Played run({numbers(-1, 1, kSecond)}, {.cancel = harness::at(kMinute)});
  EXPECT_EQ(run.outcome.state, JobState::kCancelled);
  EXPECT_EQ(run.outcome.verdict, Verdict::kOk);
}

TEST(Simulation, ACallerWithADeadlineMayStillDrainAnIdleJob) {
  Simulation simulation({}, nullptr);
  simulation.start(harness::graph_of({idle_source(kForever)}), {});
  EXPECT_FALSE(simulation.run(kMinute));
  simulation.drain();
  EXPECT_EQ(simulation.run().value().state, JobState::kDrained);
  EXPECT_EQ(play({idle_source(kForever)}, {}, nullptr, kMinute).verdict, Verdict::kHang);
}

TEST(Simulation, BundleFailuresAndRescalesChangeNoResult) {
  const std::vector<Stage> stages = {numbers(20, 2, kSecond), count_by_key(0)};
  const Played calm(stages);
  for (const char* kind :
       {job_fault::kBundleFailureBefore, job_fault::kBundleFailureAfter, job_fault::kRescale}) {
    const Played run(stages,
                     harness::with_fault({kind, sim::kAny, sim::kAny, harness::at(kSecond), 6}));
    EXPECT_EQ(run.outcome.faults.at(kind), 1);
    EXPECT_THAT(run.published, testing::UnorderedElementsAreArray(calm.published));
    EXPECT_GT(run.all<event::BundleFailed>().size() + run.all<event::ShardAssigned>().size(),
              calm.all<event::ShardAssigned>().size());
  }
}

TEST(Simulation, EndTimersVaryOnlyWhereNobodyHasFixedThem) {
  struct Policy final : replay::TraceSink {
    void event(const replay::Stamp& /*stamp*/, const Event& event) override {
      seen = std::get<event::JobPlanned>(event).options.end_timers;
    }
    EndTimers seen{};
  };
  const auto policy = [](std::optional<EndTimers> in_spec, bool in_input) {
    Policy sink;
    Simulation simulation({.plan = {.choices = {{"end-timers", 0, 0, 2}}}, .end_timers = in_spec},
                          &sink);
    simulation.start(harness::graph_of({numbers(1, 1)}), {}, {}, in_input);
    return sink.seen;
  };
  EXPECT_EQ(policy({}, false), EndTimers::kDiscard);
  EXPECT_EQ(policy({}, true), EndTimers::kWait);
  EXPECT_EQ(policy(EndTimers::kFire, false), EndTimers::kFire);
}

}  // namespace
}  // namespace lowtide::scenarios

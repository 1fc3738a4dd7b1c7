// Seeded properties of whole runs, on a cluster that uses every call of the Runtime.
#include <map>
#include <set>

#include "lowtide/sim/random.h"
#include "sim/support.h"

namespace lowtide::sim {
namespace {

constexpr NodeId kNodes = 4;
constexpr ChoiceSite kTarget("target");
constexpr ChoiceSite kNap("nap");

/// Nodes that gossip and write for ever, and a log of all that they observe.
class Gossip {
 public:
  explicit Gossip(const Plan& plan) : world(plan, &decisions) {
    decisions.world = &world;
    hiccup_ = world.add_fault_kind({"hiccup", 1, 9});
    for (NodeId node = 0; node < kNodes; ++node) {
      world.add_node([this](Runtime& runtime) { gossip(runtime); });
    }
  }

  std::vector<std::pair<Step, std::uint64_t>> log;
  Decisions decisions;
  World world;

 private:
  void note(Runtime& runtime, std::int64_t value) {
    log.emplace_back(world.step(), Random(runtime.self(), runtime.now_us(), value).next());
  }

  void gossip(Runtime& runtime) {
    world.spawn([this, &runtime] {
      for (;;) {
        runtime.sleep(Micros{300} * (1 + runtime.choose(kNap, runtime.self(), 3)));
        note(runtime, world.strikes(hiccup_, runtime.self()).value_or(0));
      }
    });
    for (std::int64_t round = 0;; ++round) {
      const NodeId hop = 1 + runtime.choose(kTarget, runtime.self(), kNodes - 1);
      runtime.send((runtime.self() + hop) % kNodes, number(round));
      const auto envelope = runtime.receive(runtime.now_us() + 5 * kMillisecond);
      note(runtime, envelope ? value_of(*envelope) : -1);
      const Row row{0, std::to_string(round % 7), round % 3 == 0 ? nullptr : make_blob("x")};
      note(runtime, static_cast<int>(runtime.commit({.writes = {row}})));
      const auto rows = runtime.scan(0);
      note(runtime, rows ? std::ssize(*rows) : -1);
    }
  }

  std::uint32_t hiccup_ = 0;
};

Plan stormy(std::uint64_t seed) {
  return {.seed = seed,
          .scheduling = static_cast<Scheduling>(seed % 3),
          .draw_faults = true,
          .draw_choices = true};
}

TEST(Determinism, ASeedRepeatsItsRunHoweverItIsCutIntoCalls) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    Gossip whole(stormy(seed));
    whole.world.run(600);
    Gossip cut(stormy(seed));
    for (Random random(seed); cut.world.step() < 600;) {
      const Step last_step = std::min<Step>(600, cut.world.step() + random.below(9));
      cut.world.run(last_step, cut.world.elapsed_us() + random.log_uniform(1, kSecond));
    }
    ASSERT_EQ(whole.log, cut.log) << seed;
  }
}

TEST(Determinism, ARunsDecisionsRepeatItWithNothingDrawn) {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    Plan plan = stormy(seed);
    if (seed % 2 == 0) {
      plan.faults = {{fault::kPause, 1, kAny, at_time(kMillisecond), 900},
                     {fault::kCrash, 1, kAny, at_time(kMillisecond), 0},
                     {fault::kCrash, kAny, kAny, at_step(70), 500},
                     {fault::kPartition, 2, 3, at_step(90), 4000},
                     {fault::kDrop, kAny, 2, at_time(3 * kMillisecond)},
                     {"hiccup", kAny, kAny, at_chance(5), 4}};
    }
    Gossip drawn(plan);
    drawn.world.run(1000);
    Gossip repeated(drawn.decisions.plan);
    repeated.world.run(1000);
    ASSERT_EQ(drawn.log, repeated.log) << seed;
    ASSERT_EQ(drawn.decisions.plan.faults, repeated.decisions.plan.faults) << seed;
    ASSERT_EQ(drawn.decisions.plan.choices, repeated.decisions.plan.choices) << seed;
    ASSERT_EQ(drawn.decisions.plan.deviations, repeated.decisions.plan.deviations) << seed;
  }
}

TEST(Determinism, ABranchKeepsThePastAndCalmsTheFuture) {
  int changed = 0;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    const Step fork = Random(seed).below(300);
    Plan plan = stormy(seed);
    plan.faults = {{fault::kCrash, 0, kAny, at_step(200), 9},
                   {fault::kPause, 1, kAny, at_time(9000), 9}};
    Gossip trunk(plan);
    plan.branch = Branch{fork, seed + 1};
    Gossip branch(plan);
    trunk.world.run(fork);
    branch.world.run(fork);
    ASSERT_EQ(trunk.log, branch.log) << seed;

    const Plan before = branch.decisions.plan;
    trunk.world.run(600);
    branch.world.run(600);
    ASSERT_EQ(branch.decisions.plan.faults, before.faults) << seed;
    ASSERT_EQ(branch.decisions.plan.choices, before.choices) << seed;
    changed += static_cast<int>(trunk.log != branch.log);
  }
  EXPECT_EQ(changed, 100);
}

TEST(Swarm, NearlyEverySeedStrikesAShortRunAndEveryKindAndStretchIsStruck) {
  int struck = 0;
  std::set<std::string> kinds;
  std::set<std::set<std::string>> subsets;
  std::map<Step, int> by_tenth;
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    Gossip run(stormy(seed));
    run.world.run(300);
    std::set<std::string> subset;
    for (const Fault& fault : run.decisions.plan.faults) subset.insert(fault.kind);
    for (const Step step : run.decisions.fault_steps) ++by_tenth[step / 30];
    struck += static_cast<int>(!subset.empty());
    kinds.insert(subset.begin(), subset.end());
    subsets.insert(subset);
  }
  EXPECT_GE(struck, 380);
  EXPECT_EQ(kinds.size(), 13U);
  EXPECT_GE(subsets.size(), 100U);
  for (Step tenth = 0; tenth < 10; ++tenth) EXPECT_GE(by_tenth[tenth], 40) << tenth;
}

TEST(Swarm, OnlyTheNamedKindsAreDrawn) {
  std::set<std::string> kinds;
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    Gossip run({.seed = seed, .draw_faults = true, .fault_kinds = {"hiccup", fault::kDrop}});
    run.world.run(300);
    for (const Fault& fault : run.decisions.plan.faults) kinds.insert(fault.kind);
  }
  EXPECT_THAT(kinds, testing::ElementsAre("drop", "hiccup"));
}

TEST(Swarm, FaultsHealForGoodWhileChoicesGoOn) {
  Step latest_fault = 0;
  std::size_t later_choices = 0;
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    Gossip run(stormy(seed));
    EXPECT_FALSE(run.world.healed());
    run.world.run(20000);
    run.world.stretch_idle_time(kMinute);
    while (!run.world.healed()) {
      ASSERT_LT(run.world.step(), 1000000U) << seed;
      run.world.run(run.world.step() + 100);
    }
    const Plan before = run.decisions.plan;
    run.world.run(run.world.step() + 500);
    EXPECT_TRUE(run.world.healed());
    EXPECT_EQ(run.decisions.plan.faults, before.faults);
    later_choices += run.decisions.plan.choices.size() - before.choices.size();
    for (const Step step : run.decisions.fault_steps) latest_fault = std::max(latest_fault, step);
  }
  EXPECT_GT(latest_fault, 5000U);
  EXPECT_GT(later_choices, 0U);
}

}  // namespace
}  // namespace lowtide::sim

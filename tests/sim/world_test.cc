// What a node sees of each call and each fault.
#include <set>
#include <stdexcept>

#include "lowtide/sim/random.h"
#include "sim/support.h"

namespace lowtide::sim {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

/// Each message's value, and the whole seconds at which it arrived.
using Arrivals = std::vector<std::pair<std::int64_t, std::int64_t>>;

/// Node `from` sends 0, 1 and 2, ten seconds apart, to the other of two nodes.
Arrivals arrivals_under(const Fault& fault, NodeId from = 0) {
  Arrivals arrivals;
  World world(scripted({fault}));
  for (NodeId node = 0; node < 2; ++node) {
    world.add_node([&](Runtime& runtime) {
      for (int value = 0; runtime.self() == from && value < 3; ++value) {
        runtime.send(1 - from, number(value));
        runtime.sleep(10 * kSecond);
      }
      for (;;) {
        const Envelope envelope = runtime.receive(kForever).value_or(Envelope{});
        arrivals.emplace_back(value_of(envelope), world.elapsed_us() / kSecond);
      }
    });
  }
  EXPECT_EQ(world.run(kNoLimit), Halt::kIdle);
  return arrivals;
}

TEST(Network, EachMessageFaultDoesWhatItsNameSays) {
  EXPECT_EQ(arrivals_under({fault::kDrop, 0, 1, at_chance(1)}), (Arrivals{{0, 0}, {2, 20}}));
  EXPECT_EQ(arrivals_under({fault::kDrop, kAny, kAny, at_time(11 * kSecond)}),
            (Arrivals{{0, 0}, {1, 10}}));
  EXPECT_EQ(arrivals_under({fault::kDrop, 1, 0, at_step(0)}).size(), 3U);
  EXPECT_EQ(arrivals_under({fault::kDelay, 0, 1, at_step(0), 15 * kSecond}),
            (Arrivals{{0, 15}, {1, 15}, {2, 20}}));
  EXPECT_EQ(arrivals_under({fault::kReorder, 0, 1, at_step(0), 15 * kSecond}),
            (Arrivals{{1, 10}, {0, 15}, {2, 20}}));
  EXPECT_EQ(arrivals_under({fault::kDuplicate, 0, 1, at_step(0), 15 * kSecond}),
            (Arrivals{{0, 0}, {1, 10}, {0, 15}, {2, 20}}));
}

TEST(Network, APartitionCutsBothWaysUnlessItIsOneWay) {
  const Fault both{fault::kPartition, 0, kAny, at_time(5 * kSecond), 10 * kSecond};
  const Fault one_way{fault::kOneWayPartition, 0, 1, both.at, both.amount};
  const Arrivals middle_lost{{0, 0}, {2, 20}};
  EXPECT_EQ(arrivals_under(both, 0), middle_lost);
  EXPECT_EQ(arrivals_under(both, 1), middle_lost);
  EXPECT_EQ(arrivals_under(one_way, 0), middle_lost);
  EXPECT_EQ(arrivals_under(one_way, 1).size(), 3U);
}

TEST(Nodes, APausedNodeKeepsItsMessagesAndACrashedOneLosesThem) {
  EXPECT_EQ(arrivals_under({fault::kPause, 1, kAny, at_time(5 * kSecond), 10 * kSecond}),
            (Arrivals{{0, 0}, {1, 15}, {2, 20}}));
  EXPECT_EQ(arrivals_under({fault::kCrash, 1, kAny, at_time(5 * kSecond), 10 * kSecond}),
            (Arrivals{{0, 0}, {2, 20}}));
}

TEST(Nodes, ACrashUnwindsEveryTaskAndFencesWhatTheyDoOnTheWayOut) {
  std::vector<std::string> story;
  World world(scripted({{fault::kCrash, 0, kAny, at_time(kSecond), kDay}}));
  const auto doze = [&](Runtime& runtime, const std::string& name) {
    story.push_back(name + " starts");
    const std::shared_ptr<void> on_exit(nullptr, [&](void* /*nothing*/) {
      runtime.send(1, number(0));
      story.push_back(name + " unwinds");
    });
    runtime.sleep(kForever);
  };
  world.add_node([&](Runtime& runtime) {
    world.spawn([&] { doze(runtime, "helper"); });
    doze(runtime, "main");
  });
  world.add_node([&](Runtime& runtime) {
    if (runtime.receive(kForever)) story.emplace_back("a message escaped");
  });
  EXPECT_EQ(world.run(kNoLimit, kHour), Halt::kTimeLimit);
  EXPECT_FALSE(world.healed());
  EXPECT_EQ(world.run(kNoLimit), Halt::kIdle);
  EXPECT_TRUE(world.healed());
  EXPECT_THAT(story, ElementsAre("main starts", "helper starts", "helper unwinds", "main unwinds",
                                 "main starts", "helper starts"));
}

TEST(Nodes, ANodeThatLingersGetsItsMailAndIsFencedOnceItIsHalted) {
  std::vector<std::string> story;
  World world(scripted({{fault::kCrash, 0, kAny, at_time(kSecond), kForever}}));
  world.add_node([&](Runtime& runtime) {
    while (const auto mail = runtime.linger()) story.push_back(std::to_string(value_of(*mail)));
    runtime.send(1, number(0));
    story.emplace_back("returns");
  });
  world.add_node([&](Runtime& runtime) {
    runtime.send(0, number(7));
    if (runtime.receive(kForever)) story.emplace_back("a message escaped");
  });
  EXPECT_EQ(world.run(kNoLimit), Halt::kIdle);
  EXPECT_THAT(story, ElementsAre("7", "returns"));
}

TEST(Nodes, ASkewedClockMovesDeadlinesAndNeverGoesBack) {
  for (const Micros skew_us : {-5 * kSecond, 5 * kSecond}) {
    World world(scripted({{fault::kClockSkew, 0, kAny, at_time(3 * kSecond), skew_us}}));
    world.add_node([&](Runtime& runtime) {
      runtime.sleep(2 * kSecond);
      const Micros before_us = runtime.now_us();
      runtime.sleep(2 * kSecond);
      EXPECT_GE(runtime.now_us(), before_us);
      EXPECT_FALSE(runtime.receive(kMinute));
      EXPECT_EQ(runtime.now_us(), kMinute);
    });
    world.run(kNoLimit);
    EXPECT_EQ(world.elapsed_us(), kMinute - skew_us + kTick);
  }
}

struct Commits {
  int applied = 0;
  std::vector<CommitStatus> heard;
  Micros elapsed_us = 0;
};

/// One node commits one row in its first life.
Commits commit_under(std::vector<Fault> faults, std::size_t bytes = 1) {
  Commits commits;
  World world(scripted(std::move(faults)));
  world.add_node([&](Runtime& runtime) {
    if (world.step() > 1) return;
    commits.heard.push_back(runtime.commit({.writes = {{0, "k", make_blob(Bytes(bytes, 'x'))}},
                                            .on_applied = [&] { ++commits.applied; }}));
  });
  world.run(kNoLimit);
  commits.elapsed_us = world.elapsed_us();
  return commits;
}

TEST(Storage, ACrashCanLandOnEitherSideOfACommit) {
  for (const int steps : {1, 2}) {
    const Commits commits = commit_under({{fault::kCrash, 0, kAny, at_step(steps)}});
    EXPECT_EQ(commits.applied, steps - 1);
    EXPECT_THAT(commits.heard, IsEmpty());
  }
}

TEST(Storage, ACommitMayFailBeSlowOrHideItsOutcome) {
  const Commits failed = commit_under({{fault::kStorageError}});
  EXPECT_EQ(failed.applied, 0);
  EXPECT_THAT(failed.heard, ElementsAre(CommitStatus::kFailed));
  for (const int applied : {0, 1}) {
    const Commits unknown = commit_under({{.kind = fault::kUnknownCommit, .amount = applied}});
    EXPECT_EQ(unknown.applied, applied);
    EXPECT_THAT(unknown.heard, ElementsAre(CommitStatus::kUnknown));
  }
  EXPECT_EQ(commit_under({{.kind = fault::kSlowWrite, .amount = kMinute}}).elapsed_us / kSecond,
            60);
  EXPECT_EQ(commit_under({}, 5'000'000).elapsed_us / kMillisecond, 100);
}

TEST(Storage, GuardsRefuseAndScansComeInByteOrder) {
  std::vector<Bytes> keys;
  World world(scripted());
  world.store({{2, "\xff", make_blob("1")}, {2, "b", make_blob("2")}, {2, "gone", make_blob("3")}});
  world.add_node([&](Runtime& runtime) {
    Transaction change{.guard = Row{2, "b", make_blob("9")},
                       .writes = {{2, "a", make_blob("4")}, {2, "gone", nullptr}}};
    EXPECT_EQ(runtime.commit(change), CommitStatus::kRefused);
    change.guard = Row{2, "b", nullptr};
    EXPECT_EQ(runtime.commit(change), CommitStatus::kRefused);
    change.guard = runtime.read(2, "b");
    EXPECT_EQ(runtime.commit(change), CommitStatus::kApplied);
    for (const Row& row : runtime.scan(2).value_or(std::vector<Row>{})) keys.push_back(row.key);
  });
  world.run(kNoLimit);
  EXPECT_THAT(keys, ElementsAre("a", "b", "\xff"));
}

TEST(World, AQuietMonthOnAThousandNodesTakesTwoStepsEach) {
  World world({});
  for (int node = 0; node < 1000; ++node) {
    world.add_node([](Runtime& runtime) { runtime.sleep(30 * kDay); });
  }
  EXPECT_EQ(world.run(kNoLimit), Halt::kIdle);
  EXPECT_EQ(world.step(), 2000U);
  EXPECT_EQ(world.elapsed_us() / kDay, 30);
}

TEST(World, StretchedIdleTimeStopsAtTheLimit) {
  World world(scripted());
  world.add_node([](Runtime& runtime) {
    for (;;) runtime.sleep(kSecond);
  });
  world.stretch_idle_time(kDay);
  EXPECT_EQ(world.run(kNoLimit, 3 * kDay), Halt::kTimeLimit);
  EXPECT_EQ(world.step(), 3U);
  EXPECT_EQ(world.elapsed_us(), 3 * kDay);
}

TEST(World, AnErrandRunsOnTheHostsStackAndItsErrorComesBackThroughTheTask) {
  const auto frame = [] { return reinterpret_cast<std::intptr_t>(__builtin_frame_address(0)); };
  const std::intptr_t host = frame();
  World world(scripted());
  world.add_node([&](Runtime& /*runtime*/) {
    EXPECT_GT(std::abs(frame() - host), 100'000);
    world.on_host_stack([&] { EXPECT_LT(std::abs(frame() - host), 100'000); });
    world.on_host_stack([] { throw std::range_error("from the errand"); });
  });
  EXPECT_THROW(world.run(kNoLimit), std::range_error);
  EXPECT_EQ(world.step(), 1U);
}

TEST(World, ClearingForgetsNodesAndStorageButKeepsFaultsStillToCome) {
  World world(scripted({{fault::kCrash, 0, kAny, at_time(kHour)}}));
  world.store({{0, "k", make_blob("v")}});
  world.add_node([&](Runtime& runtime) {
    world.stop();
    runtime.sleep(kMinute);
  });
  EXPECT_EQ(world.run(kNoLimit), Halt::kStopped);
  world.clear();
  int lives = 0;
  world.add_node([&](Runtime& runtime) {
    ++lives;
    EXPECT_THAT(runtime.scan(0), testing::Optional(IsEmpty()));
    runtime.sleep(kForever);
  });
  EXPECT_EQ(world.run(kNoLimit), Halt::kIdle);
  EXPECT_EQ(lives, 2);
}

TEST(World, TheUsersOwnFaultsAreScriptedLikeAnyOther) {
  World world(scripted({{"jam", 7, kAny, at_chance(1), 11},
                        {"jam", kAny, kAny, at_time(3 * kSecond), 22},
                        {"jam", 7, kAny, at_step(6), 33}}));
  const std::uint32_t jam = world.add_fault_kind({"jam"});
  std::vector<std::pair<int, std::int64_t>> struck;
  world.add_node([&](Runtime& runtime) {
    for (int second = 0; second < 9; ++second, runtime.sleep(kSecond)) {
      if (const auto amount = world.strikes(jam, 7)) struck.emplace_back(second, *amount);
    }
  });
  world.run(kNoLimit);
  EXPECT_THAT(struck, ElementsAre(Pair(1, 11), Pair(3, 22), Pair(5, 33)));
}

/// The step at which the last of three busy nodes first runs.
Step longest_wait(const Plan& plan) {
  World world(plan);
  int started = 0;
  for (int node = 0; node < 3; ++node) {
    world.add_node([&](Runtime& runtime) {
      if (++started == 3) world.stop();
      for (;;) runtime.sleep(0);
    });
  }
  world.run(100'000);
  return world.step();
}

TEST(Schedulers, PctLetsATaskFallFarBehindButNotForEver) {
  Step pct = 0;
  Step uniform = 0;
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    pct = std::max(pct, longest_wait({.seed = seed, .scheduling = Scheduling::kPct}));
    uniform = std::max(uniform, longest_wait({.seed = seed}));
  }
  EXPECT_EQ(longest_wait(scripted()), 3U);
  EXPECT_THAT(uniform, testing::AllOf(testing::Gt(3U), testing::Lt(50U)));
  EXPECT_THAT(pct, testing::AllOf(testing::Gt(1000U), testing::Lt(20100U)));
}

TEST(Random, IsSplitMix64FromItsHashedSeed) {
  // The first output of SplitMix64 for state 0 is the state that seed 0 starts from.
  std::uint64_t bits = 0xe220a8397b1dcdafU + 0x9e3779b97f4a7c15U;
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
  EXPECT_EQ(Random(0).next(), bits ^ (bits >> 31U));
  EXPECT_NE(Random(0, 1, 2).next(), Random(0, 2, 1).next());
}

TEST(Random, RangesAreCoveredToBothEndsAndMagnitudesEvenly) {
  Random random(1);
  std::set<std::int64_t> even;
  std::set<std::int64_t> skewed;
  int small = 0;
  for (int draw = 0; draw < 2000; ++draw) {
    even.insert(random.between(-1, 1));
    skewed.insert(random.log_uniform(0, 4));
    small += static_cast<int>(random.log_uniform(1, (1 << 20) - 1) < 1024);
  }
  EXPECT_THAT(even, ElementsAre(-1, 0, 1));
  EXPECT_THAT(skewed, ElementsAre(0, 1, 2, 3, 4));
  EXPECT_NEAR(small, 1000, 100);
}

}  // namespace
}  // namespace lowtide::sim

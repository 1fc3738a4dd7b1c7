// What a few seeds in a row vary, and that a burst of faults can be scripted.
#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "lowtide/sim/world.h"

namespace lowtide::sim {
namespace {

TEST(Covering, TwentySeedsFromAnywhereVaryEachPairOfChoicesTogetherAndTryEachAnswer) {
  constexpr std::uint32_t kFactors = 24;
  for (const std::uint64_t first : {0, 5, 1001, 777'777}) {
    std::set<std::pair<std::uint32_t, std::uint32_t>> pairs;
    std::set<std::pair<std::uint32_t, std::uint32_t>> answers;
    for (std::uint64_t seed = first; seed < first + 20; ++seed) {
      World world({.seed = seed, .draw_choices = true});
      std::vector<std::uint32_t> varied;
      for (std::uint32_t factor = 0; factor < kFactors; ++factor) {
        const std::uint32_t answer =
            world.choose(ChoiceSite(factor % 2 == 0 ? "a" : "b"), factor / 2, 4);
        answers.emplace(factor, answer);
        if (answer != 0) varied.push_back(factor);
      }
      for (const std::uint32_t one : varied) {
        for (const std::uint32_t other : varied) pairs.emplace(one, other);
      }
    }
    EXPECT_EQ(pairs.size(), kFactors * kFactors) << first;
    EXPECT_EQ(answers.size(), kFactors * 4) << first;
  }
}

struct FaultLog final : Observer {
  void decided(const Decision& decision) override {
    if (const auto* fault = std::get_if<Fault>(&decision)) faults.push_back(*fault);
  }
  std::vector<Fault> faults;
};

/// When each message of a ring of three arrives, with a burst long after the horizon.
std::vector<Micros> arrivals(const Plan& plan, FaultLog& log) {
  std::vector<Micros> times;
  World world(plan, &log);
  for (NodeId node = 0; node < 3; ++node) {
    world.add_node([&times, node](Runtime& runtime) {
      for (;;) {
        runtime.send((node + 1) % 3, std::make_shared<Message>());
        runtime.send((node + 1) % 3, std::make_shared<Message>());
        runtime.sleep(100);
        while (runtime.receive(0)) times.push_back(runtime.now_us());
      }
    });
  }
  world.run(21'000);
  world.draw_burst(1);
  world.run(22'000);
  return times;
}

TEST(Bursts, StrikeAfterTheHorizonAndRepeatWhenScripted) {
  std::size_t late = 0;
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    FaultLog drawn;
    const std::vector<Micros> times =
        arrivals({.seed = seed, .scheduling = Scheduling::kFifo, .draw_faults = true}, drawn);
    late += std::ranges::count(drawn.faults, Moment::Unit::kTime,
                               [](const Fault& fault) { return fault.at.unit; });
    FaultLog scripted;
    EXPECT_TRUE(arrivals({.scheduling = Scheduling::kFifo, .faults = drawn.faults}, scripted) ==
                times)
        << seed;
  }
  EXPECT_GT(late, 30U);
}

TEST(Outage, OneSeedInFourOfAPlanThatListsCrashesHasOneAndItRepeatsWhenScripted) {
  const auto long_crashes = [](const FaultLog& log) {
    return std::ranges::count_if(log.faults, [](const Fault& fault) {
      return fault.kind == fault::kCrash && fault.amount > 30 * kSecond;
    });
  };
  std::size_t outages = 0;
  for (std::uint64_t seed = 0; seed < 16; ++seed) {
    Plan plan{.seed = seed,
              .scheduling = Scheduling::kFifo,
              .draw_faults = true,
              .fault_kinds = {fault::kCrash, fault::kDrop}};
    FaultLog drawn;
    const std::vector<Micros> times = arrivals(plan, drawn);
    if (long_crashes(drawn) == 0) continue;
    ++outages;
    FaultLog scripted;
    EXPECT_TRUE(arrivals({.scheduling = Scheduling::kFifo, .faults = drawn.faults}, scripted) ==
                times)
        << seed;
    plan.revision = 1;
    FaultLog of_revision_1;
    arrivals(plan, of_revision_1);
    EXPECT_EQ(long_crashes(of_revision_1), 0) << seed;
  }
  EXPECT_EQ(outages, 4U);
}

}  // namespace
}  // namespace lowtide::sim

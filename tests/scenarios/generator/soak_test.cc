// The quick share of the soak, and the generator that feeds it.
#include "lowtide/scenarios/generator/soak.h"

#include <filesystem>

#include <gmock/gmock.h>

#include <set>

#include "lowtide/scenarios/defects/defects.h"
#include "lowtide/scenarios/format/format.h"
#include "lowtide/scenarios/generator/generator.h"

namespace lowtide::scenarios {
namespace {

TEST(Soak, FindsNothingWrongAndReachesEveryFaultAndRarePath) {
  Soak soak;
  for (std::uint64_t number = 0; number < 1000; ++number) soak.run(number);
  for (const SoakFailure& failure : soak.failures) {
    ADD_FAILURE() << failure.name << ": " << failure.problem << "\n" << failure.scenario;
  }
  EXPECT_THAT(soak.unreached(), testing::IsEmpty());
  EXPECT_GT(soak.determined_sinks * 2, soak.sinks);
  EXPECT_GT(soak.modes["batch"], 300);
  EXPECT_GT(soak.end_states["DRAINED"], 100);
  EXPECT_GT(soak.reruns, 100);
}

TEST(Soak, KeepsAFailureAsAScenarioToRerun) {
  Scenario scenario;
  scenario.pipeline = {{"Stuck", kind::Sequence{.count = 3, .finishes = false}},
                       {"Out", kind::Sink{}, {{"Stuck"}}}};
  Soak soak;
  soak.check("stuck", scenario, /*rerun=*/false);
  ASSERT_EQ(soak.failures.size(), 1);
  EXPECT_THAT(soak.failures[0].problem, testing::StartsWith("hang"));
  EXPECT_EQ(read_scenario({.text = soak.failures[0].scenario}).pipeline[0].name, "Stuck");
  EXPECT_THAT(soak.unreached(), testing::IsSupersetOf({"crash", "windows-merged"}));
}

TEST(Soak, FindsEveryPlantedEngineDefect) {
  for (const auto& defect : defect_names()) {
    if (std::filesystem::exists("scenarios/catalogue/rare/" + defect + ".yaml")) continue;
    Soak soak;
    for (std::uint64_t number = 0; number < 1000 && soak.failures.empty(); ++number) {
      Scenario scenario = generate_scenario(number);
      scenario.defect = defect;
      soak.check("planted", scenario, /*rerun=*/false);
    }
    ASSERT_EQ(soak.failures.size(), 1) << defect;
    EXPECT_THAT(soak.failures[0].problem, testing::ContainsRegex("^(hang|wrong)")) << defect;
  }
}

TEST(Generator, GivesVariedScenariosThatReadBackUnchanged) {
  std::set<std::uint32_t> workers;
  std::set<std::string> texts;
  for (std::uint64_t number = 0; number < 300; ++number) {
    const Scenario scenario = generate_scenario(number);
    const std::string text = write_scenario(scenario);
    ASSERT_EQ(write_scenario(read_scenario({.text = text})), text);
    ASSERT_EQ(write_scenario(generate_scenario(number)), text);
    workers.insert(scenario.options.workers);
    texts.insert(write_scenario({.pipeline = scenario.pipeline}));
  }
  EXPECT_GT(texts.size(), 290);
  EXPECT_EQ(*workers.begin(), 1);
  EXPECT_EQ(*workers.rbegin(), 16);
}

}  // namespace
}  // namespace lowtide::scenarios

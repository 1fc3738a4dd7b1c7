// What makes a command quicker must not change what it finds.
#include <nlohmann/json.hpp>

#include "tools/invoke.h"

namespace lowtide::tools {
namespace {

class Shortcuts : public CommandTest {
 protected:
  nlohmann::json json_of(std::vector<std::string> words) const {
    words.insert(words.begin() + 1, "--json");
    return nlohmann::json::parse(lowtide(words).out);
  }

  /// Records a hang that needs one of several faults, some 10,000 steps into its run.
  void record_late_hang() const {
    write("late.yaml", R"(
      version: 1
      defect: leaked-hold
      pipeline:
        - {name: Read, kind: sequence, count: 600, keys: 3, every: 1s}
        - {name: Count, kind: combine, op: count}
        - {name: Out, kind: sink}
      cluster: {workers: 2}
      faults:
        script:
          - {kind: crash, node: worker-1, at: 200s, for: 1s}
          - {kind: drop, at: 400s}
          - {kind: bundle-failure-after, at: 590s}
    )");
    ASSERT_EQ(lowtide({"run", "late.yaml", "--scheduler", "fifo", "--record", "late.ltr"}).code, 3);
  }

  void expect_the_same_without_checkpoints(const std::vector<std::string>& words) {
    nlohmann::json forked = json_of(words);
    environment_["LOWTIDE_CHECKPOINTS"] = "0";
    const nlohmann::json from_the_top = json_of(words);
    EXPECT_GT(forked["saved_steps"], 5'000);
    forked["saved_steps"] = 0;
    EXPECT_EQ(forked, from_the_top);
  }

  /// Its timer counts its rounds, so only their number can convict it.
  void write_timer_loop(const std::string& more) const {
    write("loop.yaml", R"(
      version: 1
      pipeline:
        - {name: One, kind: create, records: [{key: a, value: 1, time: 0s}]}
        - {name: Tick, kind: ticker, domain: event, period: 1m)" +
                           more + "}\n");
  }
};

TEST_F(Shortcuts, BisectFindsTheSameStepFromCheckpoints) {
  record_late_hang();
  expect_the_same_without_checkpoints({"bisect", "late.ltr", "--continuations", "8"});
}

TEST_F(Shortcuts, ShrinkFindsTheSameRunFromCheckpoints) {
  record_late_hang();
  expect_the_same_without_checkpoints({"shrink", "late.ltr", "--runs", "25"});
}

TEST_F(Shortcuts, AHangIsProvedOnceForItsGroup) {
  write_timer_loop("");
  const nlohmann::json report = json_of({"sweep", "loop.yaml"});
  const nlohmann::json& group = report["inputs"][0]["failures"][0];
  EXPECT_EQ(group["count"], 3);
  EXPECT_EQ(group["unproved"], 2);
  EXPECT_THAT(group["blame"][0]["detail"], ::testing::ContainsRegex("again 10[0-9]{4} times"));
  EXPECT_EQ(json_of({"replay", group["recording"]})["digest"], group["digest"]);
  EXPECT_THAT(lowtide({"merge", "lowtide-out"}).out, ::testing::HasSubstr("2 of these stopped"));
}

TEST_F(Shortcuts, ALongLoopThatEndsIsNoHangThoughItLookedLikeOne) {
  write_timer_loop(", rounds: 6000");
  const nlohmann::json report = json_of({"sweep", "loop.yaml", "--seeds", "12", "--jobs", "1"});
  EXPECT_EQ(report["verdicts"], nlohmann::json({{"ok", 12}}));
  EXPECT_EQ(json_of({"sweep", "loop.yaml", "--seeds", "12", "--jobs", "3"}), report);
  EXPECT_FALSE(exists("lowtide-out/loop-0.ltr"));
}

}  // namespace
}  // namespace lowtide::tools

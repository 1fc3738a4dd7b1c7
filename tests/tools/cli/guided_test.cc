// `lowtide sweep --guided`.
#include <nlohmann/json.hpp>

#include "tools/invoke.h"

namespace lowtide::tools {
namespace {

class Guided : public CommandTest {
 protected:
  nlohmann::json json_of(std::vector<std::string> words) const {
    words.insert(words.begin() + 1, "--json");
    return nlohmann::json::parse(lowtide(words).out);
  }

  nlohmann::json sweep(const std::string& input, int runs,
                       std::vector<std::string> more = {}) const {
    more.insert(more.begin(), {"sweep", input, "--guided", "--seeds", std::to_string(runs)});
    return json_of(more);
  }

  /// Its words, if none is quoted.
  static std::vector<std::string> arguments_of(const std::string& command) {
    std::istringstream words(command.substr(command.find(' ')));
    return {std::istream_iterator<std::string>(words), {}};
  }
};

TEST_F(Guided, ItFindsEachRareDefectAndEachFindingRepeats) {
  for (const char* name :
       {"stale-update-accepted", "doubt-taken-for-fence", "scan-resumed-too-late",
        "resends-stop-after-two-moves", "former-report-accepted"}) {
    SCOPED_TRACE(name);
    std::filesystem::copy_file(catalogue(std::string("rare/") + name), folder_ / "job.yaml",
                               std::filesystem::copy_options::overwrite_existing);
    const nlohmann::json found = sweep("job.yaml", 100'000, {"--no-shrink"});
    ASSERT_THAT(found["verdict"], ::testing::AnyOf("hang", "wrong"));
    EXPECT_EQ(json_of(arguments_of(found["reproduce"]))["digest"], found["digest"]);
    const nlohmann::json replayed = json_of({"replay", found["recording"]});
    EXPECT_EQ(replayed["digest"], found["digest"]);
    EXPECT_EQ(replayed["verdict"], found["verdict"]);
    EXPECT_EQ(json_of({"shrink", found["recording"], "--runs", "30"})["verdict"], found["verdict"]);
  }
}

TEST_F(Guided, ItFindsNothingInASoundEngine) {
  for (const char* name : {"terminates", "drain-state", "late-data", "splittable/side-input"})
    EXPECT_EQ(sweep(catalogue(name), 1000)["verdicts"], nlohmann::json({{"ok", 1000}})) << name;
}

TEST_F(Guided, NeitherTheJobsNorAnInterruptionChangeTheReport) {
  const std::string input = catalogue("terminates");
  const nlohmann::json whole = sweep(input, 300, {"--jobs", "1"});
  EXPECT_GT(whole["inputs"][0]["guide"]["leads"].size(), 100);
  EXPECT_NE(whole["runs_digest"], json_of({"sweep", input, "--seeds", "300"})["runs_digest"]);
  EXPECT_EQ(sweep(input, 300, {"--jobs", "3"}), whole);
  sweep(input, 7, {"--out", "parts"});
  sweep(input, 121, {"--out", "parts", "--resume"});
  EXPECT_EQ(sweep(input, 300, {"--out", "parts", "--resume"}), whole);
  EXPECT_THAT(lowtide({"sweep", input, "--out", "parts", "--resume"}).err,
              ::testing::HasSubstr("cannot resume it"));
}

TEST_F(Guided, ATimeBudgetEndsItAtARunThatACountWouldReachToo) {
  const std::string input = catalogue("terminates");
  const nlohmann::json timed = json_of({"sweep", input, "--guided", "--time-budget", "1s"});
  ASSERT_GT(timed["runs"], 0);
  EXPECT_EQ(timed["inputs"][0]["stopped"], "time");
  EXPECT_EQ(sweep(input, timed["runs"])["runs_digest"], timed["runs_digest"]);
}

TEST_F(Guided, CheckpointsDoNotChangeTheReport) {
  write("long.yaml", R"(
    version: 1
    pipeline:
      - {name: Read, kind: sequence, count: 300, keys: 3, every: 1s}
      - {name: Count, kind: combine, op: count}
      - {name: Out, kind: sink}
  )");
  const nlohmann::json forked = sweep("long.yaml", 120);
  environment_["LOWTIDE_CHECKPOINTS"] = "0";
  EXPECT_EQ(sweep("long.yaml", 120), forked);
}

TEST_F(Guided, TheNextSweepTriesItsFindingFirst) {
  const std::string input = catalogue("rare/doubt-taken-for-fence");
  const nlohmann::json found = sweep(input, 100'000, {"--failures", "kept"});
  ASSERT_TRUE(found["inputs"][0]["failures"][0]["detours"].is_string());
  const nlohmann::json again = json_of({"sweep", input, "--failures", "kept"});
  EXPECT_EQ(again["runs"], 0);
  EXPECT_EQ(again["digest"], found["digest"]);
}

TEST_F(Guided, DetoursThatMakeNoSenseAreBadInput) {
  for (const auto& [detours, complaint] :
       {std::pair{"12", "STEP:SEED"}, {"9:1,5:2", "comes before"}, {"x:1", "'x'"}}) {
    const Printed printed =
        lowtide({"run", catalogue("terminates"), "--faults", "--detours", detours});
    EXPECT_EQ(printed.code, 2);
    EXPECT_THAT(printed.err, ::testing::HasSubstr(complaint));
  }
  EXPECT_THAT(lowtide({"run", catalogue("terminates"), "--detours", "5:1"}).err,
              ::testing::HasSubstr("--faults"));
}

TEST_F(Guided, ADetourChangesNothingBeforeItsStep) {
  const auto events = [this](std::vector<std::string> words, const char* last_step) {
    words.insert(words.begin(),
                 {"run", catalogue("terminates"), "--faults", "--record", "run.ltr"});
    lowtide(words);
    return json_of({"replay", "run.ltr", "--stop-at", last_step})["digest"];
  };
  EXPECT_EQ(events({"--detours", "60:5"}, "60"), events({}, "60"));
  EXPECT_NE(events({"--detours", "60:5"}, "120"), events({}, "120"));
}

}  // namespace
}  // namespace lowtide::tools

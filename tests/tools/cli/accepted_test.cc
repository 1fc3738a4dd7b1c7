// Accepted findings, and the failures of earlier sweeps.
#include "tools/cli/project.h"

namespace lowtide::tools {
namespace {

using replay::Blame;
using replay::Verdict;
using ::testing::HasSubstr;

const Blame kIdle{"Read", "idle"};
const Blame kRepeated{"Pay", "side-effect-repeated"};
const Blame kSuspect{.transform = "Pay", .cause = "side-effect-repeated", .suspect = true};
const Blame kAssertion{"Check", "assertion-failed"};

std::string accepting(const Blame& blame, const std::string& more = "") {
  return "[[accept]]\ntransform = '" + blame.transform + "'\ncause = '" + blame.cause +
         "'\nreason = 'ticket 12'\n" + more + "\n";
}

class Accepting : public ProjectTest {
 protected:
  void settle(const std::string& more) const {
    write("lowtide.toml", "inputs = ['a.py']\nseeds = 20\nfailures = false\n" + more);
  }
};

TEST_F(Accepting, AnAcceptedFailureIsShownButNeitherFailsNorStopsTheSweep) {
  fail(1, 2, Verdict::kHang, {kIdle});
  settle(accepting(kIdle));
  const Printed printed = lowtide({"sweep", "--junit", "junit.xml"});
  EXPECT_EQ(printed.code, 0);
  EXPECT_THAT(printed.out, HasSubstr("20 seeds: 10 accepted, 10 ok"));
  EXPECT_THAT(printed.out, HasSubstr("accepted in Read: idle (10 runs, first seed 1)"));
  EXPECT_THAT(printed.out, HasSubstr("ticket 12"));
  EXPECT_THAT(read("junit.xml"), HasSubstr(R"(failures="0" errors="0" skipped="1")"));
  EXPECT_THAT(read("lowtide-out/report.html"), HasSubstr("ticket 12"));
  EXPECT_EQ(sweep({"--ignore-setting", "accept"})["code"], 3);
}

TEST_F(Accepting, AnotherFailureStillFailsInAnotherRunOrInTheSame) {
  settle(accepting(kIdle));
  fail(1, 2, Verdict::kHang, {kIdle});
  fail(18, 20, Verdict::kHang, {{"Write", "idle"}});
  EXPECT_EQ(sweep()["seed"], 18);
  fail(9, 20, Verdict::kHang, {kIdle, {"Read", "endless-timer-loop"}});
  const nlohmann::json report = sweep();
  EXPECT_EQ(report["code"], 3);
  EXPECT_EQ(report["blame"][0]["cause"], "endless-timer-loop");
}

TEST_F(Accepting, UnderStrictEachWarningNeedsItsOwnAcceptance) {
  fail(0, 1, Verdict::kOk, {}, {kRepeated});
  settle(accepting(kRepeated) + accepting(kIdle));
  EXPECT_EQ(sweep()["warnings"].size(), 0U);
  EXPECT_EQ(sweep({"--strict"})["code"], 0);
  fail(5, 20, Verdict::kHang, {kIdle}, {{"Sum", "element-mutated"}});
  EXPECT_EQ(sweep()["code"], 0);
  EXPECT_EQ(sweep({"--strict"})["blame"][0]["transform"], "Sum");
  fail(3, 20, Verdict::kOk, {}, {kRepeated, {"Top", "element-mutated"}});
  EXPECT_EQ(sweep({"--strict"})["blame"][0]["transform"], "Top");
}

TEST_F(Accepting, AnAcceptedWarningExcusesAFailedAssertionOnlyIfItSaysSoAndIsItsSuspect) {
  fail(1, 2, Verdict::kWrong, {kSuspect, kAssertion}, {kRepeated});
  settle(accepting(kRepeated));
  EXPECT_EQ(sweep()["blame"][0]["cause"], "assertion-failed");
  settle(accepting(kAssertion));
  EXPECT_EQ(sweep()["blame"][0]["cause"], "side-effect-repeated");
  settle(accepting(kRepeated, "fails-assertion = true"));
  EXPECT_EQ(sweep()["code"], 0);
  fail(4, 20, Verdict::kWrong, {kAssertion}, {kRepeated});
  EXPECT_EQ(sweep()["seed"], 4);
}

TEST_F(Accepting, TheReportGivesWhatWouldAcceptAFailure) {
  const Blame odd{.transform = "a\"b\\\n\x7f", .cause = "varied-by-runner", .suspect = true};
  for (const auto& blame :
       {std::vector{kSuspect, kAssertion}, {odd, kAssertion}, {kIdle, kRepeated}}) {
    fail(1, 2, Verdict::kWrong, blame, {kRepeated});
    settle("");
    std::string toml = sweep()["inputs"][0]["failures"][0]["to_accept"];
    settle(toml);
    EXPECT_THAT(sweep()["error"].get<std::string>(), HasSubstr("it needs a reason"));
    while (toml.find("= \"\"") != toml.npos) toml.replace(toml.find("= \"\""), 4, "= 'known'");
    settle(toml);
    EXPECT_EQ(sweep()["code"], 0) << toml;
  }
}

TEST_F(Accepting, ACrashOfLowtideCannotBeAccepted) {
  frontend_.script = [](auto&, auto&) { throw std::runtime_error("broken"); };
  settle(accepting({"", "internal-error"}));
  EXPECT_EQ(sweep()["code"], 70);
}

TEST_F(Accepting, OneForAnotherInputExcusesNothing) {
  fail(1, 2, Verdict::kHang, {kIdle});
  settle(accepting(kIdle, "input = 'test_a.py'"));
  EXPECT_EQ(sweep()["code"], 3);
  EXPECT_EQ(sweep({"test_a.py::test_x[1]"})["code"], 0);
}

TEST_F(Accepting, OneThatNoLongerOccursIsReportedByASweepOfAllItsInputs) {
  write("lowtide.toml", "inputs = ['a.py', 'b.py']\nseeds = 4\n" + accepting(kIdle) +
                            accepting(kRepeated, "input = 'test_a.py::test_x'"));
  const Printed printed = lowtide({"sweep"});
  EXPECT_EQ(printed.code, 0);
  EXPECT_THAT(printed.out, HasSubstr("no longer occurs in 8 runs"));
  EXPECT_THAT(printed.out, HasSubstr("lowtide.toml:3"));
  EXPECT_THAT(printed.out, HasSubstr("1 stale acceptance"));
  EXPECT_EQ(sweep({"a.py"})["stale"].size(), 0U);
  EXPECT_EQ(sweep({"test_a.py::test_y"})["stale"].size(), 0U);
  const nlohmann::json stale = sweep({"test_a.py::test_x"})["stale"];
  ASSERT_EQ(stale.size(), 1U);
  EXPECT_EQ(stale[0]["transform"], "Pay");
  frontend_.script = [](const replay::RunSpec& spec, replay::Outcome& outcome) {
    if (spec.input.path == "b.py") outcome.warnings = {kIdle};
  };
  EXPECT_EQ(sweep()["stale"].size(), 0U);
}

TEST_F(Accepting, ShardsLeaveItToTheMergeToSayWhatIsStale) {
  fail(1, 2, Verdict::kHang, {kIdle});
  settle(accepting(kIdle) + accepting(kRepeated));
  EXPECT_EQ(sweep({"--shard", "1/2", "--out", "1"})["stale"].size(), 0U);
  sweep({"--shard", "2/2", "--out", "2"});
  const auto merged = nlohmann::json::parse(lowtide({"merge", "1", "2", "--json"}).out);
  const nlohmann::json whole = sweep();
  EXPECT_EQ(merged["stale"].size(), 1U);
  EXPECT_EQ(merged["stale"], whole["stale"]);
  EXPECT_EQ(merged["inputs"][0]["accepted"], whole["inputs"][0]["accepted"]);
}

TEST_F(Accepting, ResumeRefusesAReportThatOtherAcceptancesHaveShaped) {
  fail(1, 2, Verdict::kHang, {kIdle});
  settle(accepting(kIdle));
  sweep();
  settle(accepting(kRepeated) + accepting(kIdle));
  EXPECT_EQ(sweep({"--resume", "--seeds", "30"})["inputs"][0]["accepted"][1]["count"], 15);
  settle("");
  EXPECT_THAT(sweep({"--resume"})["error"].get<std::string>(), HasSubstr("other accepted"));
}

class EarlierFailures : public ProjectTest {
 protected:
  EarlierFailures() {
    write("lowtide.toml", "inputs = ['a.py']\nseeds = 10\n");
    fail(71, 100, Verdict::kHang, {kIdle});
  }

  std::vector<std::string> stored() const {
    std::vector<std::string> names;
    std::error_code none;
    for (const auto& entry :
         std::filesystem::recursive_directory_iterator(folder_ / "lowtide-failures", none)) {
      if (entry.is_regular_file()) names.push_back(entry.path().lexically_relative(folder_));
    }
    return names;
  }
};

TEST_F(EarlierFailures, AreTriedFirstUntilTheyAreGone) {
  EXPECT_EQ(sweep()["code"], 0);
  EXPECT_EQ(sweep({"--seeds", "100"})["code"], 3);
  const std::vector<std::string> files = stored();
  ASSERT_EQ(files.size(), 1U);
  const nlohmann::json again = sweep();
  EXPECT_EQ(again["seed"], 71);
  EXPECT_EQ(again["runs"], 0);
  EXPECT_EQ(again["inputs"][0]["stopped"], "earlier-failure");
  EXPECT_EQ(stored(), files);
  EXPECT_EQ(sweep({"--resume"})["inputs"], again["inputs"]);
  EXPECT_EQ(sweep({"b.py"})["code"], 0);
  EXPECT_EQ(sweep({"--ignore-setting", "failures"})["code"], 0);

  mend();
  EXPECT_THAT(lowtide({"sweep", "--strict"}).out, HasSubstr("seed 71 now passes, and is kept"));
  EXPECT_EQ(stored(), files);
  EXPECT_THAT(lowtide({"sweep"}).out, HasSubstr("seed 71 now passes, and is forgotten"));
  EXPECT_EQ(stored().size(), 0U);
}

TEST_F(EarlierFailures, CountOnceWhateverTheJobsAndShards) {
  fail(12, 100, Verdict::kWrong, {kAssertion});
  sweep({"--seeds", "100"});
  const nlohmann::json one = sweep({"--seeds", "100", "--keep-going", "--jobs", "1"});
  EXPECT_EQ(one["inputs"][0]["earlier"].size(), 2U);
  EXPECT_EQ(one["inputs"][0]["failures"][0]["count"], 1);
  EXPECT_EQ(one, sweep({"--seeds", "100", "--keep-going", "--jobs", "3"}));
  EXPECT_EQ(sweep({"--shard", "1/2", "--out", "1"})["seed"], 12);
  EXPECT_EQ(sweep({"--shard", "2/2", "--out", "2"})["seed"], 71);
  EXPECT_THAT(lowtide({"merge", "1", "2"}).out, HasSubstr("2 failures in 2 runs"));
  EXPECT_EQ(stored().size(), 2U);
}

TEST_F(EarlierFailures, KeepTheMomentOfTheirDrain) {
  sweep({"--seeds", "100", "--drain"});
  const std::string file = stored().at(0);
  std::string text = read(file);
  write(file, text.erase(text.find("drain-at")) + "drain-at-step = 987654\r\n");
  EXPECT_THAT(sweep({"--drain"})["reproduce"].get<std::string>(),
              HasSubstr("--seed 71 --faults --drain-at-step 987654"));
}

TEST_F(EarlierFailures, ADamagedFileIsNamedAndPassedOver) {
  sweep({"--seeds", "100"});
  write(stored().at(0), "<<<<<<< HEAD\n");
  const nlohmann::json report = sweep();
  EXPECT_EQ(report["code"], 0);
  EXPECT_THAT(report["stderr"].get<std::string>(), HasSubstr(stored().at(0) + ":1: "));
}

TEST_F(EarlierFailures, NeedSettingsOrAFlag) {
  sweep({"a.py", "--no-settings"});
  EXPECT_EQ(stored().size(), 0U);
  sweep({"a.py", "--no-settings", "--failures", "lowtide-failures"});
  EXPECT_EQ(sweep()["seed"], 71);
}

}  // namespace
}  // namespace lowtide::tools

// What sweeps reach of a job that runs for hours, and what they say of it.
#include <sys/file.h>

#include <nlohmann/json.hpp>

#include "lowtide/engine/seam/check.h"
#include "lowtide/scenarios/builder/pipeline.h"
#include "lowtide/tools/library/programs.h"
#include "lowtide/tools/sweep/drain_moments.h"
#include "tools/invoke.h"

namespace lowtide::tools {
namespace {

using ::testing::HasSubstr;

Program calling(void (*call)()) {
  return [call](scenarios::Simulation& simulation) {
    scenarios::Pipeline pipeline;
    pipeline.impulse("Start").par_do("Spin",
                                     [call](const Record&, scenarios::Context&) { call(); });
    simulation.start(pipeline.build(), {});
    simulation.run();
  };
}

void spin() {
  for (volatile bool on = true; on;) continue;
}

void fail_a_check() { LOWTIDE_CHECK(getpid() == 0); }

class LongJobs : public CommandTest {
 protected:
  LongJobs() { frontends_ = {&programs_}; }

  nlohmann::json swept(const std::string& scenario, std::vector<std::string> words) const {
    write("job.yaml", "version: 1\n" + scenario);
    words.insert(words.begin(), {"sweep", "job.yaml", "--json", "--no-shrink"});
    return nlohmann::json::parse(lowtide(words).out)["inputs"][0];
  }

  /// Its record `number` comes after that many minutes, and never gets through.
  static std::string stuck_at(int number) {
    return "pipeline:\n- {name: Jobs, kind: sequence, every: 1m}\n- {name: Work, kind: call, "
           "takes: forever, value: '" +
           std::to_string(number) + "'}\n";
  }

  Programs programs_{{{"spin", calling(spin)}, {"check", calling(fail_a_check)}}};
};

TEST_F(LongJobs, ADrainSweepFindsAHangThatBeginsAfterHours) {
  const nlohmann::json report = swept(stuck_at(300), {"--drain", "--seeds", "30"});
  EXPECT_EQ(report["failures"][0]["name"], "hang in Work: blocked-call");
}

TEST_F(LongJobs, TheHorizonBoundsTheDrainsAndIsReported) {
  const nlohmann::json report =
      swept(stuck_at(3000), {"--drain", "--horizon", "20h", "--seeds", "30"});
  EXPECT_EQ(report["verdicts"]["ok"], 30);
  EXPECT_EQ(report["explored"]["horizon_us"], 20 * kHour);
  EXPECT_GT(report["explored"]["last_drain_us"], 15 * kHour);
  EXPECT_GT(report["explored"]["last_fault_us"], 15 * kHour);
  EXPECT_THAT(lowtide({"merge", "lowtide-out"}).out, HasSubstr("nothing after 20h was tried"));
  EXPECT_THAT(lowtide({"sweep", "job.yaml", "--horizon", "1h"}).err, HasSubstr("--drain"));
}

TEST_F(LongJobs, DrainsCoverTheWholeOfAJobThatEnds) {
  const nlohmann::json explored =
      swept("pipeline: [{name: Days, kind: sequence, every: 1d, count: 30}]",
            {"--drain", "--seeds", "30"})["explored"];
  EXPECT_EQ(explored["job_ends"], true);
  EXPECT_LT(explored["first_drain_us"], kMinute);
  EXPECT_GT(explored["last_drain_us"], 24 * kDay);
}

TEST_F(LongJobs, FaultsFindALateDrainAndALateStop) {
  for (const auto& [defect, rest] : std::map<std::string, std::string>{
           {"drain-not-delivered",
            "drain: 40m\npipeline: [{name: A, kind: sequence, every: 1s, partitions: 2}]"},
           {"stop-handshake-stuck",
            "pipeline: [{name: A, kind: sequence, every: 1s, count: 3000}]"}}) {
    const nlohmann::json report =
        swept("cluster: {workers: 2}\ndefect: " + defect + "\n" + rest, {"--seeds", "200"});
    EXPECT_EQ(report["failures"][0]["blame"][0]["cause"], defect);
  }
}

TEST_F(LongJobs, TheReportSaysWhichVariationsWereNeverMetAndGroupsTheNotes) {
  const auto with = [&](const char* seeds, const char* more) {
    return lowtide({"sweep", catalogue("late-data"), "--seeds", seeds, more}).out;
  };
  EXPECT_THAT(with("1", "--first-seed=3"), HasSubstr(" never met: "));
  const nlohmann::json report = nlohmann::json::parse(with("40", "--json"))["inputs"][0];
  for (const auto& [transform, variations] : report["explored"]["variations"].items()) {
    EXPECT_GE(variations["bundle-retry"], 15) << transform;
    EXPECT_TRUE(variations.contains("crash")) << transform;
  }
  const nlohmann::json& notes = report["notes"];
  const auto dropped = [](const nlohmann::json& note) {
    return note["text"].get<std::string>().ends_with("whose window had expired");
  };
  ASSERT_EQ(std::count_if(notes.begin(), notes.end(), dropped), 1);
  EXPECT_EQ((*std::find_if(notes.begin(), notes.end(), dropped))["runs"], 40);
}

TEST(DrainMoments, FavourTheTimesWhenTheJobHasState) {
  const DrainMoments moments{
      .span_us = kHour, .steps = 1000, .busy = {{59 * kMinute, 59 * kMinute + kSecond}}};
  int busy = 0;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    const sim::Moment at = DrainMoments::parse(moments.text()).of_seed(seed);
    busy += at.value >= 59 * kMinute && at.value <= 59 * kMinute + kSecond ? 1 : 0;
  }
  EXPECT_GE(busy, 35);
}

TEST_F(LongJobs, ASweepKeepsTheReportOfAnotherAndSaysSo) {
  lowtide({"sweep", catalogue("wordcount"), "--seeds", "2"});
  const std::string first = read("lowtide-out/report.json");
  EXPECT_EQ(lowtide({"sweep", catalogue("wordcount"), "--seeds", "2"}).err, "");
  const std::string warning = lowtide({"sweep", catalogue("drain"), "--seeds", "2"}).err;
  const std::size_t kept = warning.rfind("lowtide-out/report-");
  ASSERT_NE(kept, std::string::npos) << warning;
  EXPECT_EQ(read(warning.substr(kept, warning.size() - kept - 1)), first);
}

TEST_F(LongJobs, ASweepLeavesTheReportOfOneThatStillRunsAlone) {
  std::filesystem::create_directory(folder_ / "lowtide-out");
  const int other = open((folder_ / "lowtide-out").c_str(), O_RDONLY);
  ASSERT_EQ(flock(other, LOCK_EX), 0);
  const Printed printed = lowtide({"sweep", catalogue("drain"), "--seeds", "2"});
  close(other);
  EXPECT_EQ(printed.code, 0);
  EXPECT_THAT(printed.err, HasSubstr("another sweep is using lowtide-out"));
  EXPECT_FALSE(exists("lowtide-out/report.json"));
}

TEST_F(LongJobs, OutputThatCannotBeWrittenIsAnError) {
  std::filesystem::create_symlink("/dev/full", folder_ / ".stdout");
  for (const char* form : {"--json", "--faults"}) {
    int status = 0;
    waitpid(start({"run", catalogue("wordcount"), form}), &status, 0);
    EXPECT_EQ(WEXITSTATUS(status), 2);
    EXPECT_THAT(read(".stderr"), HasSubstr("cannot write to stdout: No space left"));
  }
}

TEST_F(LongJobs, ALoopWithinOneStepEndsAsInconclusive) {
  setenv("LOWTIDE_BLOCKED_SECONDS", "0.005", 1);
  const Printed ran = lowtide({"run", "spin", "--json"});
  const Printed many = lowtide({"sweep", "spin", "--seeds", "1"});
  unsetenv("LOWTIDE_BLOCKED_SECONDS");
  EXPECT_EQ(ran.code, 4);
  EXPECT_EQ(nlohmann::json::parse(ran.out)["blame"][0]["cause"], "slow-call");
  EXPECT_THAT(ran.err, HasSubstr("Spin: slow-call"));
  EXPECT_EQ(many.code, 4);
  EXPECT_THAT(many.out, HasSubstr("inconclusive: slow-call"));
}

TEST_F(LongJobs, AFailedCheckIsABugWithItsSeed) {
  const Printed printed = lowtide({"run", "check", "--seed", "17"});
  EXPECT_EQ(printed.code, 70);
  EXPECT_THAT(printed.err, HasSubstr("with seed 17"));
  EXPECT_THAT(printed.err, HasSubstr("the check getpid() == 0 failed"));
  EXPECT_EQ(lowtide({"sweep", "check", "--seeds", "1"}).code, 70);
}

}  // namespace
}  // namespace lowtide::tools

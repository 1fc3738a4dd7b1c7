// `lowtide sweep` and `merge`. Most inputs here are programs whose seed says how they fail.
#include <csignal>
#include <nlohmann/json.hpp>
#include <set>
#include <thread>

#include "lowtide/scenarios/builder/pipeline.h"
#include "lowtide/tools/library/gtest.h"
#include "lowtide/tools/sweep/seeds.h"
#include "tools/invoke.h"

namespace lowtide::tools {
namespace {

using replay::Verdict;
using scenarios::Simulation;
using ::testing::HasSubstr;

std::uint64_t seed_of(const Simulation& simulation) { return simulation.outcome().seed; }

void fail_now_and_then(Simulation& simulation) {
  const std::uint64_t seed = seed_of(simulation);
  std::printf("this is seed %lu\n", seed);
  if (seed % 10 == 4) simulation.report(Verdict::kHang, {"Read", "idle"});
  if (seed % 10 == 7)
    simulation.report(Verdict::kWrong, {"</script><b>x", "off-by-one", "\xff & ]]>"});
}

void crash_at_five(Simulation& simulation) {
  if (seed_of(simulation) == 5) std::raise(SIGKILL);
}

/// It waits at seed 6, as a long sweep would be waiting when Ctrl-C comes, until a file appears.
void wait_at_six(Simulation& simulation) {
  if (seed_of(simulation) == 6 && !std::filesystem::exists("go")) {
    std::ofstream("waiting").close();
    pause();
  }
  fail_now_and_then(simulation);
}

void leak_state_between_runs(Simulation& simulation) {
  static int calls = 0;
  scenarios::Pipeline pipeline;
  pipeline.impulse("Start")
      .par_do("Stamp",
              [](const Record&, scenarios::Context& out) { out.emit("", std::to_string(++calls)); })
      .sink("Out");
  simulation.start(pipeline.build(), {});
  simulation.run();
}

/// Its DoFn takes its first call for the only one, which a retry on the same instance proves wrong.
void emit_only_once(Simulation& simulation) {
  scenarios::Pipeline pipeline;
  pipeline.impulse("Start")
      .par_do("Once",
              [done = false](const Record&, scenarios::Context& out) mutable {
                if (!std::exchange(done, true)) out.emit("", "x");
              })
      .sink("Out");
  simulation.start(pipeline.build(), {});
  if (simulation.run()->published.empty()) simulation.report(Verdict::kWrong, {"Out", "empty"});
}

class Sweeping : public CommandTest {
 protected:
  Sweeping() { frontends_ = {&programs_}; }

  nlohmann::json json_of(std::vector<std::string> words) const {
    words.insert(words.begin() + 1, "--json");
    return nlohmann::json::parse(lowtide(words).out);
  }

  Programs programs_{{{"mixed", fail_now_and_then},
                      {"crashing", crash_at_five},
                      {"waiting", wait_at_six},
                      {"once", emit_only_once},
                      {"leaking", leak_state_between_runs},
                      {"fine", [](Simulation&) {}},
                      {"blocked", [](Simulation&) { pause(); }}}};
};

TEST_F(Sweeping, TheReportIsTheSameWhateverTheJobs) {
  const Printed one = lowtide({"sweep", catalogue("wordcount"), "--seeds", "1000", "--jobs", "1"});
  const std::string saved = read("lowtide-out/report.json");
  const Printed two = lowtide({"sweep", catalogue("wordcount"), "--seeds", "1000", "--jobs", "2"});
  EXPECT_EQ(one.code, 0);
  EXPECT_THAT(one.out, HasSubstr("1000 seeds: 1000 ok"));
  EXPECT_THAT(one.out, ::testing::Not(HasSubstr(" crash, ")));
  EXPECT_THAT(lowtide({"merge", "lowtide-out", "--verbose"}).out, HasSubstr(" crash, "));
  EXPECT_EQ(one.out, two.out);
  EXPECT_EQ(saved, read("lowtide-out/report.json"));
}

TEST_F(Sweeping, ItStopsAtTheSameFailureWhateverTheJobs) {
  const Printed printed = lowtide({"sweep", "mixed", "--jobs", "1"});
  EXPECT_EQ(printed.code, 3);
  EXPECT_THAT(printed.out, HasSubstr("15 seeds: 2 hang, 12 ok, 1 wrong"));
  EXPECT_THAT(printed.out, HasSubstr("--keep-going"));
  EXPECT_EQ(printed.out, lowtide({"sweep", "mixed", "--jobs", "7"}).out);
}

TEST_F(Sweeping, EachCauseGetsARecordingAndItsOutput) {
  const nlohmann::json report = json_of({"sweep", "mixed", "--keep-going", "--out", "a/b"});
  EXPECT_EQ(report["verdict"], "hang");
  EXPECT_EQ(report["seed"], 4);
  EXPECT_EQ(report["blame"][0]["transform"], "Read");
  const nlohmann::json& groups = report["inputs"][0]["failures"];
  ASSERT_EQ(groups.size(), 2U);
  EXPECT_EQ(groups[1]["count"], 10);
  EXPECT_EQ(read(groups[1]["output"]), "this is seed 7\n");
  EXPECT_EQ(json_of({"replay", groups[1]["recording"]})["verdict"], "wrong");
}

TEST_F(Sweeping, ThePrintedCommandRepeatsTheFailure) {
  const nlohmann::json report =
      json_of({"sweep", catalogue("bounded-never-ends"), "--drain", "--workers", "3", "--max-time",
               "1h30m", "--first-seed", "40"});
  ASSERT_EQ(report["verdict"], "hang");
  std::istringstream command(report["reproduce"].get<std::string>());
  const std::vector<std::string> words(std::istream_iterator<std::string>{command}, {});
  EXPECT_EQ(json_of({words.begin() + 1, words.end()})["digest"], report["digest"]);
}

TEST_F(Sweeping, AWrongResultIsShrunkToWhatTheRunnerVariedAndWhere) {
  const nlohmann::json report = json_of({"sweep", "once", "--seeds", "2000"});
  ASSERT_EQ(report["verdict"], "wrong");
  EXPECT_THAT(report["needs"].dump(), ::testing::ContainsRegex("fault: |bundle-retry in Once"));
  EXPECT_THAT(report["blame"].dump(), HasSubstr(R"("transform":"Once")"));
  EXPECT_EQ(lowtide({"replay", report["inputs"][0]["failures"][0]["shrunk_recording"]}).code, 1);
  EXPECT_EQ(json_of({"sweep", "once", "--seeds", "2000", "--no-shrink"})["blame"].size(), 1U);
}

TEST_F(Sweeping, NamesStayTextInJunit) {
  lowtide({"sweep", "mixed", "fine", "--junit", "sweep.xml"});
  const std::string xml = read("sweep.xml");
  EXPECT_THAT(xml, HasSubstr(R"(<testsuite name="mixed" tests="3" failures="2" errors="0" )"));
  EXPECT_THAT(xml, HasSubstr(R"(<testsuite name="fine" tests="1" failures="0" errors="0" )"));
  EXPECT_THAT(xml, HasSubstr("wrong in &#60;/script&#62;&#60;b&#62;x"));
  EXPECT_THAT(xml, HasSubstr("\\xff &#38; ]]&#62;"));
  EXPECT_THAT(xml, ::testing::Not(HasSubstr("<b>")));
}

TEST_F(Sweeping, ARunThatCrashesDoesNotLoseTheOthers) {
  const Printed printed = lowtide({"sweep", "crashing", "--jobs", "2"});
  EXPECT_EQ(printed.code, 70);
  EXPECT_THAT(printed.out, HasSubstr("1 inconclusive, 99 ok"));
  EXPECT_THAT(printed.out, HasSubstr("crashed (1 run, first seed 5)"));
}

TEST_F(Sweeping, ARunThatDoesNotRepeatIsTracedToItsTransform) {
  const Printed printed = lowtide({"sweep", "leaking"});
  EXPECT_EQ(printed.code, 6);
  EXPECT_THAT(printed.out, HasSubstr("in Stamp: nondeterministic"));
}

TEST_F(Sweeping, CtrlCKeepsWhatWasFoundAndResumeFinishesTheSweep) {
  std::vector<std::string> words = {"sweep", "waiting", "--jobs", "1", "--keep-going", "--json"};
  const pid_t sweep = start(words);
  while (!exists("waiting") || read("lowtide-out/report.json").find("idle") == std::string::npos) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  kill(sweep, SIGINT);
  const nlohmann::json cut = nlohmann::json::parse(wait_for(sweep).out);
  EXPECT_EQ(cut["runs"], 6);
  EXPECT_EQ(cut["inputs"][0]["stopped"], "interrupted");
  EXPECT_TRUE(exists(cut["recording"]));

  write("go", "");
  words.emplace_back("--resume");
  const Printed resumed = lowtide(words);
  words.pop_back();
  EXPECT_EQ(resumed.out, lowtide(words).out);
}

TEST_F(Sweeping, ResumeRefusesTheReportOfAnotherSweep) {
  lowtide({"sweep", "fine"});
  const std::string before = read("lowtide-out/report.json");
  EXPECT_THAT(lowtide({"sweep", "fine", "--drain", "--resume"}).err, HasSubstr("cannot resume"));
  EXPECT_THAT(lowtide({"sweep", "fine", "--shard", "1/2", "--resume"}).err,
              HasSubstr("cannot resume"));
  EXPECT_EQ(read("lowtide-out/report.json"), before);
}

TEST_F(Sweeping, ASweepThatRanNothingInItsTimeIsNotOk) {
  const Printed printed = lowtide({"sweep", "blocked", "--time-budget", "200ms"});
  EXPECT_EQ(printed.code, 4);
  EXPECT_THAT(printed.out, HasSubstr("the time budget was spent"));
}

TEST_F(Sweeping, ShardsMergeIntoTheWholeSweep) {
  const nlohmann::json whole = json_of({"sweep", "mixed", "--keep-going"});
  for (const std::string shard : {"1", "2", "3"}) {
    lowtide({"sweep", "mixed", "--keep-going", "--shard", shard + "/3", "--out", shard});
  }
  const nlohmann::json merged = json_of({"merge", "3", "1/report.json", "2", "-o", "all.json"});
  for (const char* field : {"verdict", "seed", "blame", "runs", "runs_digest", "verdicts"}) {
    EXPECT_EQ(merged.at(field), whole.at(field)) << field;
  }
  EXPECT_EQ(merged["inputs"][0]["failures"][1]["count"], 10);
  EXPECT_EQ(json_of({"merge", "all.json"}), merged);
  EXPECT_THAT(lowtide({"merge", "1", "3"}).out, HasSubstr("shards     2 of 3"));
  EXPECT_THAT(lowtide({"merge", "2", "lowtide-out"}).err, HasSubstr("in an earlier report too"));
}

TEST(SeedRanges, OverlapExactlyIfTheyShareASeed) {
  std::vector<Seeds> ranges;
  for (std::uint64_t n = 0; n < 96; ++n) ranges.push_back({n % 6, 1 + n / 6 % 4, n / 24});
  for (const Seeds& a : ranges) {
    for (const Seeds& b : ranges) {
      std::set<std::uint64_t> both;
      for (std::uint64_t i = 0; i < a.count; ++i) both.insert(a.at(i));
      for (std::uint64_t i = 0; i < b.count; ++i) both.insert(b.at(i));
      ASSERT_EQ(a.overlaps(b), both.size() < a.count + b.count);
    }
  }
}

TEST_F(Sweeping, InATestItNamesTheFirstFailingSeedAndCanRunItAlone) {
  const SeedOptions options{.folder = folder_};
  EXPECT_THAT(passes_seeds(fail_now_and_then, options).message(),
              ::testing::ContainsRegex("LOWTIDE_SEED=4 .* --gtest_filter=Sweeping.InATest"));
  setenv("LOWTIDE_SEED", "7", 1);
  EXPECT_THAT(passes_seeds(fail_now_and_then, options).message(), HasSubstr("off-by-one"));
  setenv("LOWTIDE_SEED", "8", 1);
  EXPECT_TRUE(passes_seeds(fail_now_and_then, options));
  unsetenv("LOWTIDE_SEED");
}

}  // namespace
}  // namespace lowtide::tools

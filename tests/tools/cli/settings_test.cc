// Which inputs and options a sweep takes from the project's settings.
#include "tools/cli/project.h"

namespace lowtide::tools {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class ProjectSettings : public ProjectTest {
 protected:
  ProjectSettings() {
    fail(0, 1, replay::Verdict::kHang, {{"Read", "idle"}});
    write("orders.txt", "1\n");
    write("jobs/other.txt", "2\n");
  }

  /// The command that repeats each input's first seed, which shows all its options.
  std::vector<std::string> commands(const std::vector<std::string>& words = {}) const {
    const nlohmann::json report = sweep(words);
    if (report.contains("error")) return {report["error"]};
    std::vector<std::string> found;
    for (const auto& input : report["inputs"]) found.push_back(input["failures"][0]["reproduce"]);
    return found;
  }
};

constexpr const char* kProject = R"(
[project]
name = "shop"

[tool.lowtide]
inputs = ["a.py", {path = "jobs/*.py", first-seed = 7, arguments = [], strict = false}]
arguments = ["--n", 5]
feeds = {orders = "orders.txt"}
profile = "flink"
strict = true
junit = "junit.xml"
)";

TEST_F(ProjectSettings, ABareSweepRunsWhatTheyName) {
  write("pyproject.toml", kProject);
  EXPECT_THAT(
      commands(),
      ElementsAre("lowtide run a.py --seed 0 --faults --like flink --strict --feed "
                  "orders=orders.txt -- --n 5",
                  "lowtide run jobs/c.py --seed 7 --faults --like flink --feed orders=orders.txt"));
  EXPECT_TRUE(exists("junit.xml"));
}

TEST_F(ProjectSettings, FlagsOverrideThem) {
  write("pyproject.toml", kProject);
  EXPECT_THAT(commands({"./a.py", "--like", "dataflow", "--feed", "orders=jobs/other.txt",
                        "--ignore-setting", "strict", "--", "x"}),
              ElementsAre("lowtide run ./a.py --seed 0 --faults --like dataflow --feed "
                          "orders=jobs/other.txt -- x"));
  EXPECT_THAT(commands({"a.py", "--no-settings"}),
              ElementsAre("lowtide run a.py --seed 0 --faults"));
  write("other.toml", "inputs = 'b.py'\ndrain = true\nhorizon = '1h'\n");
  EXPECT_THAT(commands({"--settings", "other.toml", "--drain-at", "5s"}),
              ElementsAre("lowtide run b.py --seed 0 --faults --drain-at 5s"));
}

TEST_F(ProjectSettings, ATestTakesTheProfileButNotWhatIsMeantForTheJobs) {
  write("pyproject.toml", std::string(kProject) + "drain = true\n");
  EXPECT_THAT(commands({"test_a.py::test_x"}),
              ElementsAre("lowtide run test_a.py::test_x --seed 0 --faults --like flink --strict"));
  EXPECT_FALSE(exists("junit.xml"));
  EXPECT_TRUE(exists("lowtide-failures"));
}

TEST_F(ProjectSettings, TheirPathsStartAtTheirFileWhereverTheCommandIsGiven) {
  write("lowtide.toml", "inputs = 'a.py'\nfeeds.x = 'orders.txt'\nclasspath = ['out', 'lib/*']\n");
  working_folder_ = "jobs";
  EXPECT_THAT(commands({"--feed", "y=other.txt", "--junit", "here.xml"}),
              ElementsAre("(cd .. && lowtide run a.py --seed 0 --faults --feed x=orders.txt --feed "
                          "y=jobs/other.txt --classpath 'out:lib/*')"));
  EXPECT_TRUE(exists("jobs/here.xml"));
  EXPECT_THAT(commands({"../a.py"}),
              ElementsAre("lowtide run ../a.py --seed 0 --faults --feed x=../orders.txt "
                          "--classpath '../out:../lib/*'"));
  EXPECT_EQ(sweep({"../a.py"})["inputs"][0]["earlier"].size(), 1U);
}

TEST_F(ProjectSettings, TheSearchEndsAtTheRepositoryAndPassesOverOtherToolsFiles) {
  write("lowtide.toml", "workers = 2\n");
  write("jobs/pyproject.toml", "dependencies = ['lowtide'] is not TOML");
  working_folder_ = "jobs";
  EXPECT_THAT(commands({"c.py"}), ElementsAre("lowtide run c.py --seed 0 --faults --workers 2"));
  write("jobs/.git", "");
  EXPECT_THAT(commands({"c.py"}), ElementsAre("lowtide run c.py --seed 0 --faults"));
}

TEST_F(ProjectSettings, AProfileIsNotForTheScenariosAmongTheInputs) {
  write("lowtide.toml",
        "profile = 'flink'\nseeds = 2\ninputs = ['" + catalogue("wordcount") + "']");
  EXPECT_EQ(sweep()["verdicts"]["ok"], 2);
}

TEST_F(ProjectSettings, MayBeSavedAsPeopleSaveThem) {
  for (const char* text : {"\xef\xbb\xbfinputs = ['a.py']\r\n\r\nfirst-seed = 1_0 # ten\r\n",
                           "[tool.Lowtide]\n\tInputs = \"./a.py\"\nFIRST_SEED = 10",
                           "[[inputs]]\npath = 'a.py'\nfirst_seed = 10\n"}) {
    write("Lowtide.TOML", text);
    EXPECT_THAT(commands(), ElementsAre("lowtide run a.py --seed 10 --faults")) << text;
  }
}

TEST_F(ProjectSettings, AMistakeIsToldByFileLineAndCause) {
  const std::map<std::string, std::string> messages = {
      {"\nseedz = 3", "2: seedz: there is no such setting; did you mean 'seeds'?"},
      {"args = []", "1: args: there is no such setting; did you mean 'arguments'?"},
      {"seeds = '3'", "1: seeds: expected a whole number, not the text '3'"},
      {"seeds = 0", "1: seeds: '0' is not a whole number from 1"},
      {"strict = 'yes'", "1: strict: expected true or false"},
      {"time-budget = 60", "1: time-budget: expected a time in quotes, such as \"10m\", not 60"},
      {"profile = 'spark'", "1: profile: 'spark' is not one of dataflow, flink"},
      {"arguments = '--n 5'", "1: arguments: expected a list"},
      {"shard = '1/2'", "1: shard: it is only a flag"},
      {"seeds = 1\nSeeds = 2", "2: Seeds: line 1 has set it already"},
      {"seeds = [1", "1: it is not valid TOML"},
      {std::string("\xff\xfes\0e\0", 6), "1: it is in UTF-16"},
      {"inputs = [\n'a.py',\n'gone.py']", "3: inputs: there is no 'gone.py'"},
      {"inputs = 'none/*.py'", "1: inputs: there is no 'none/*.py'"},
      {"inputs = 'a.py'\nfeeds.x = 'gone.txt'", "2: x: there is no 'gone.txt'"},
      {"inputs = 'a.py'\nhorizon = '1h'", "2: horizon: --horizon says how far"},
      {"[[inputs]]\nseeds = 2", "1: inputs: an input needs a path"},
      {"[[inputs]]\npath = 'a.py'\njobs = 2", "3: jobs: it cannot be set in this table"},
      {"[[accept]]\ntransform = 'A'\ncause = 'b'\nreason = ' '", "1: accept: it needs a reason"},
      {"[[accept]]\nreasn = 'x'", "2: reasn: there is no such setting; did you mean 'reason'?"}};
  for (const auto& [text, message] : messages) {
    write("lowtide.toml", text);
    const Printed printed = lowtide({"sweep"});
    EXPECT_EQ(printed.code, 2) << text;
    EXPECT_THAT(printed.err, HasSubstr("lowtide.toml:" + message));
  }
  write("pyproject.toml", "[tool.lowtide]");
  EXPECT_THAT(lowtide({"sweep"}).err, HasSubstr("both hold settings"));
}

TEST_F(ProjectSettings, NoReportReplacesThem) {
  write("lowtide.toml", "inputs = 'a.py'\nmarkdown = 'lowtide.toml'");
  EXPECT_THAT(lowtide({"sweep"}).err, HasSubstr("it is an input"));
}

}  // namespace
}  // namespace lowtide::tools

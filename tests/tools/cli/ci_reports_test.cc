// Annotations, the Markdown summary and JUnit's times.
#include "tools/cli/project.h"

namespace lowtide::tools {
namespace {

using replay::Verdict;
using ::testing::HasSubstr;
using ::testing::Not;

class OnGithub : public ProjectTest {
 protected:
  OnGithub() {
    environment_ = {{"GITHUB_ACTIONS", "true"}, {"GITHUB_STEP_SUMMARY", folder_ / "summary.md"}};
    fail(
        1, 100, Verdict::kHang,
        {{"A,b::c", "idle", "100%0A\n::error::forged\n```\n<b>@all", folder_ / "jobs/c,d.py", 12}});
    fail(2, 100, Verdict::kOk, {}, {{"`Pay`\n# x", "hidden-error", "", "/usr/lib/beam.py", 3}});
  }
};

TEST_F(OnGithub, FindingsAreAnnotatedOnTheirLinesInTheRepository) {
  working_folder_ = "jobs";
  const std::string out = lowtide({"sweep", "c.py"}).out;
  EXPECT_THAT(out, HasSubstr("\n::error file=jobs/c%2Cd.py,line=12,title=Lowtide%3A hang in "
                             "A%2Cb%3A%3Ac%3A idle::cause: A,b::c: idle%0A100%250A%0A::error::"));
  EXPECT_THAT(out, HasSubstr("%0Areproduce: lowtide run c.py --seed 1 --faults\n"));
  EXPECT_THAT(out, HasSubstr("\n::warning file=jobs/c.py,title="));
}

TEST_F(OnGithub, UsersTextInTheLogIsNoCommand) {
  const std::string out = lowtide({"sweep", "a.py"}).out;
  ASSERT_TRUE(out.starts_with("::stop-commands::"));
  const std::size_t resumed = out.find("\n::" + out.substr(17, out.find('\n') - 17) + "::\n");
  EXPECT_LT(out.find(" ::error::forged"), resumed);
  EXPECT_LT(resumed, out.find("\n::error file="));
}

TEST_F(OnGithub, JsonStaysAloneOnStdout) {
  EXPECT_THAT(sweep({"a.py"})["stderr"].get<std::string>(), HasSubstr("::error file="));
}

TEST_F(OnGithub, TheSummaryIsAppendedAndKeepsUsersTextInCode) {
  write("summary.md", "before");
  lowtide({"sweep", "a.py"});
  const std::string summary = read("summary.md");
  EXPECT_TRUE(summary.starts_with("before\n### Lowtide: hang\n"));
  EXPECT_THAT(summary, ::testing::ContainsRegex("\n````text\n.*<b>@all.*\n````\n"));
  EXPECT_THAT(summary, HasSubstr("**`` warning in `Pay` # x: hidden-error ``**"));
}

TEST_F(OnGithub, TheSummaryStaysWithinGithubsLimit) {
  write("summary.md", std::string((1U << 20U) - 250, 'x'));
  lowtide({"sweep", "a.py"});
  EXPECT_LE(read("summary.md").size(), 1U << 20U);
  EXPECT_NE(read("summary.md").find("findings are left out"), std::string::npos);
}

TEST_F(OnGithub, ShardsMayLeaveItToTheMerge) {
  EXPECT_THAT(lowtide({"sweep", "a.py", "--no-github"}).out, Not(HasSubstr("::error file")));
  EXPECT_FALSE(exists("summary.md"));
  EXPECT_THAT(lowtide({"merge", "lowtide-out", "--markdown", "own.md"}).out,
              HasSubstr("::error file"));
  EXPECT_EQ(read("summary.md"), "\n" + read("own.md"));
}

TEST_F(OnGithub, ATestWithNothingToTellAddsNoSummary) {
  lowtide({"sweep", "test_a.py::test_x", "--seeds", "1"});
  EXPECT_FALSE(exists("summary.md"));
  lowtide({"sweep", "a.py", "--seeds", "1"});
  EXPECT_THAT(read("summary.md"), HasSubstr("Lowtide: ok"));
}

TEST_F(OnGithub, ElsewhereThereAreNoAnnotations) {
  environment_.clear();
  EXPECT_THAT(lowtide({"sweep", "a.py"}).out, Not(HasSubstr("title=")));
}

using JunitTimes = ProjectTest;

TEST_F(JunitTimes, EachCaseHasThatOfItsRunsAlsoAfterAMerge) {
  frontend_.script = [](auto&, replay::Outcome& outcome) {
    usleep(10);
    if (outcome.seed == 1) outcome.verdict = Verdict::kHang;
  };
  lowtide({"sweep", "a.py", "--seeds", "3", "--junit", "swept.xml"});
  const std::string xml = read("swept.xml");
  EXPECT_THAT(xml, ::testing::ContainsRegex(R"(end ok" time="[0-9.]+".*"hang" time="[0-9.]+")"));
  EXPECT_THAT(xml, Not(HasSubstr("0.000000")));
  lowtide({"merge", "lowtide-out", "--junit", "merged.xml"});
  EXPECT_EQ(read("merged.xml"), xml);
  write("lowtide-out/report.times", "");
  EXPECT_EQ(lowtide({"merge", "lowtide-out", "--junit", "merged.xml"}).code, 3);
}

}  // namespace
}  // namespace lowtide::tools

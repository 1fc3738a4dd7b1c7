// `lowtide view`. The page is opened in Chromium, whose absence fails the tests where CI is set.
#include <nlohmann/json.hpp>

#include "lowtide/tools/cli/escape.h"
#include "lowtide/tools/view/timeline.h"
#include "tools/invoke.h"

namespace lowtide::tools {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class Viewing : public CommandTest {
 protected:
  Viewing() {
    write("stuck.yaml", R"(version: 1
pipeline:
  - {name: "</script><b>x", kind: sequence, count: 6, every: 1s, finishes: false}
  - {name: "<!--{{run}}", kind: window, type: fixed, size: 4s}
  - {name: Group, kind: group-by-key}
  - {name: Out, kind: sink}
drain: 10s
faults: {script: [{kind: crash, node: worker-1, at: 2.5s, for: 1s}]}
)");
    EXPECT_EQ(lowtide({"run", "stuck.yaml", "--record", "stuck.ltr"}).code, 3);
  }
};

class ViewingInChromium : public Viewing {
 protected:
  void SetUp() override {
    if (shell("command -v chromium >/dev/null")) return;
    ASSERT_EQ(std::getenv("CI"), nullptr) << "chromium is not installed";
    GTEST_SKIP() << "chromium is not installed";
  }

  /// What the page's scripts have made of its body, without the scripts and their data.
  std::string shown(const std::string& address) const {
    std::vector<std::string> words = {"timeout",
                                      "120",
                                      "chromium",
                                      "--headless",
                                      "--disable-gpu",
                                      "--no-first-run",
                                      "--disable-background-networking",
                                      "--disable-component-update",
                                      "--user-data-dir=" + (folder_ / "profile").string(),
                                      "--dump-dom",
                                      "file://" + (folder_ / address).string()};
    if (geteuid() == 0) words.emplace_back("--no-sandbox");  // It does not start as root otherwise.
    EXPECT_TRUE(shell(shell_command(words) + " >" + shell_word((folder_ / "dom").string()) +
                      " 2>/dev/null"));
    const std::string dom = read("dom");
    const std::size_t body = dom.find("<body>");
    return body == std::string::npos ? "" : dom.substr(body, dom.find("<script") - body);
  }

 private:
  static bool shell(const std::string& command) {
    return std::system(command.c_str()) == 0;  // NOLINT(cert-env33-c)
  }
};

TEST_F(ViewingInChromium, ShowsAHangAtItsEndOrAtAnyStepWithNamesAsText) {
  ASSERT_EQ(lowtide({"view", "stuck.ltr", "-o", "page.html"}).code, 0);

  const std::string end = shown("page.html");
  EXPECT_THAT(end, HasSubstr(">hang"));
  EXPECT_THAT(end, HasSubstr("<b>&lt;/script&gt;&lt;b&gt;x</b>"));
  EXPECT_THAT(end, HasSubstr("<b>&lt;!--{{run}}</b>"));
  EXPECT_THAT(end, HasSubstr("stage moving blamed"));
  EXPECT_THAT(end, HasSubstr("in window [4s, 8s)"));
  EXPECT_THAT(end, HasSubstr("crash of worker 1"));
  EXPECT_THAT(end, HasSubstr("<b>DRAINING</b>"));

  const std::string start = shown("page.html#step=0");
  EXPECT_THAT(start, HasSubstr("<b>RUNNING</b>"));
  EXPECT_THAT(start, Not(HasSubstr("stage moving")));
}

TEST_F(Viewing, ExportsBundlesWatermarksAndFaultsForPerfetto) {
  ASSERT_EQ(lowtide({"view", "stuck.ltr", "--perfetto", "trace.json"}).code, 0);
  EXPECT_FALSE(exists("stuck.html"));
  std::map<std::string, std::vector<std::string>> names;
  const auto trace = nlohmann::json::parse(read("trace.json"));
  for (const auto& entry : trace["traceEvents"]) names[entry["ph"]].push_back(entry["name"]);
  EXPECT_THAT(names["X"], testing::IsSupersetOf({"</script><b>x", "Group", "Out"}));
  EXPECT_THAT(names["C"], testing::Contains("Group"));
  EXPECT_THAT(names["i"], testing::Contains("drain"));
  EXPECT_THAT(names["i"], testing::Contains(HasSubstr("crash of worker 1")));
}

TEST_F(Viewing, RefusesToOverwriteItsInputsOrToTrustAnotherRunAsWitness) {
  const std::string recording = read("stuck.ltr");
  EXPECT_EQ(lowtide({"view", "stuck.ltr", "-o", "./stuck.ltr"}).code, 2);
  EXPECT_EQ(lowtide({"view", "stuck.ltr", "--perfetto", "stuck.yaml"}).code, 2);
  EXPECT_EQ(lowtide({"view", "stuck.ltr", "-o", "both", "--perfetto", "./both"}).code, 2);
  EXPECT_EQ(lowtide({"view", "stuck.yaml"}).code, 2);
  EXPECT_THAT(lowtide({"view", "stuck.ltr", "--witness", "stuck.ltr"}).err,
              HasSubstr("no witness"));
  EXPECT_EQ(read("stuck.ltr"), recording);
}

TEST_F(Viewing, MarksThePointOfNoReturnOnceBisectHasFoundIt) {
  write("leak.yaml", R"(version: 1
defect: leaked-hold
pipeline: [{name: In, kind: sequence, count: 6, every: 1s}, {name: Out, kind: sink}]
faults: {script: [{kind: bundle-failure-after, at: 3s}]}
)");
  ASSERT_EQ(lowtide({"run", "leak.yaml", "--record", "leak.ltr"}).code, 3);
  lowtide({"view", "leak.ltr"});
  EXPECT_THAT(read("leak.html"), Not(HasSubstr(R"("kind":"lost")")));

  const auto found = nlohmann::json::parse(lowtide({"bisect", "--json", "leak.ltr"}).out);
  lowtide({"view", "leak.ltr"});
  EXPECT_THAT(read("leak.html"), testing::ContainsRegex(R"("step":)" + found["step"].dump() +
                                                        R"(,"us":[0-9]+,"kind":"lost")"));
}

TEST_F(Viewing, ShowsWhatThereIsOfARecordingThatStopsShort) {
  const std::string recording = read("stuck.ltr");
  write("cut.ltr", recording.substr(0, recording.size() - 1));
  const Printed printed = lowtide({"view", "cut.ltr"});
  ASSERT_EQ(printed.code, 0);
  EXPECT_THAT(printed.err, HasSubstr("before the run's end"));
  EXPECT_THAT(read("cut.html"), HasSubstr(R"("outcome":null)"));
}

TEST(Timeline, OfALongRunIsEvenlySampledButKeepsTheStepsThatMatter) {
  constexpr sim::Step kSteps = 100'000;
  constexpr sim::Step kDrainStep = 33'331;
  constexpr sim::Step kLostStep = 77'773;
  Timeline timeline(kLostStep);
  timeline.event({}, event::JobPlanned{{{"Only"}}, {}});
  for (sim::Step step = 1; step <= kSteps; ++step) {
    timeline.event({step},
                   event::WatermarkMoved{0, event::Edge::kOutput, static_cast<Timestamp>(step)});
    if (step == kDrainStep) timeline.event({step}, event::JobChanged{JobState::kDraining});
    if (step % 10 == 0) timeline.decision({step}, sim::Fault{"drop"});
  }
  timeline.finish();

  std::vector<sim::Step> steps = {0};
  for (const ViewFrame& frame : std::span(timeline.frames()).subspan(1)) {
    ASSERT_EQ(frame.stages[0]->output, frame.stamp.step);
    ASSERT_LT(frame.stamp.step - steps.back(), kSteps / 500);
    steps.push_back(frame.stamp.step);
  }
  EXPECT_TRUE(timeline.sampled());
  EXPECT_LE(steps.size(), 3010);
  for (const sim::Step step : {kDrainStep, kLostStep, kSteps})
    EXPECT_THAT(steps, testing::Contains(step));
  EXPECT_EQ(timeline.faults().offered(), kSteps / 10);
  EXPECT_LE(timeline.faults().items().size(), 400);
  EXPECT_GT(timeline.faults().items().back().stamp.step, kSteps * 99 / 100);
}

}  // namespace
}  // namespace lowtide::tools

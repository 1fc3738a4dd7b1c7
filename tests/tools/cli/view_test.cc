// `lowtide view`.
#include <nlohmann/json.hpp>

#include "lowtide/tools/view/timeline.h"
#include "tools/browser.h"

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

using ViewingInChromium = InChromium<Viewing>;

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

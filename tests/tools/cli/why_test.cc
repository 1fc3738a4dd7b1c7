// `lowtide why` on recordings of the catalogue.
#include "tools/invoke.h"

namespace lowtide::tools {
namespace {

using testing::HasSubstr;

class Why : public CommandTest {
 protected:
  void record(const std::string& cause) {
    lowtide({"run", catalogue("defects/" + cause), "--record", "run.ltr"});
  }
};

TEST_F(Why, LeadsFromTheSinkToTheTimerInOneScreen) {
  record("endless-timer-loop");
  const Printed why = lowtide({"why", "run.ltr"});
  EXPECT_EQ(why.code, 3);
  EXPECT_THAT(why.out,
              testing::ContainsRegex("FillGaps: endless-timer-loop.*Out .*yaml.*: input.*waits for "
                                     "FillGaps.*owner +timer .* of key 'meter'.*recent.*try"));
  EXPECT_LE(std::ranges::count(why.out, '\n'), 24);
}

TEST_F(Why, NamesTheOwnerInJson) {
  record("unreachable-end-offset");
  const std::string json = lowtide({"why", "run.ltr", "--json"}).out;
  EXPECT_THAT(json, testing::ContainsRegex(R"("cause": ?"unreachable-end-offset")"));
  EXPECT_THAT(json, testing::ContainsRegex(R"("owner":[^}]*"Consume"[^}]*"split")"));
}

TEST_F(Why, FollowsTheLowestHoldOfAJobThatIsStillHealthy) {
  record("stalled-source-watermark");
  const Printed why = lowtide({"why", "run.ltr", "--at", "100"});
  EXPECT_THAT(why.out, testing::StartsWith("RUNNING at step 100"));
  EXPECT_THAT(why.out, HasSubstr("waits for Clicks"));
  EXPECT_THAT(why.out, testing::Not(HasSubstr("suspect")));
  EXPECT_EQ(lowtide({"why", "run.ltr", "--at", "0"}).code, 3);
}

TEST_F(Why, SuspectsTheCauseInARecordingThatIsCutShort) {
  record("endless-timer-loop");
  const std::string whole = read("run.ltr");
  write("cut.ltr", whole.substr(0, whole.size() / 2));
  const Printed why = lowtide({"why", "cut.ltr"});
  EXPECT_EQ(why.code, 4);
  EXPECT_THAT(why.out, HasSubstr("stops short"));
  EXPECT_THAT(why.out, testing::ContainsRegex("suspect +FillGaps: endless-timer-loop"));
}

TEST_F(Why, RefusesAStepPastTheEndAndAFileThatIsNoRecording) {
  record("buffer-without-hold");
  const Printed late = lowtide({"why", "run.ltr", "--at", "999999"});
  EXPECT_EQ(late.code, 2);
  EXPECT_THAT(late.err, HasSubstr("the recording ends at step"));
  EXPECT_EQ(lowtide({"why", catalogue("slow/long-retry")}).code, 2);
}

}  // namespace
}  // namespace lowtide::tools

// Replay, bisect, shrink and diff, on a hang that needs a fault.
#include <nlohmann/json.hpp>

#include "lowtide/replay/format/reader.h"
#include "lowtide/replay/format/writer.h"
#include "tools/invoke.h"

namespace lowtide::tools {
namespace {

class RecordedHang : public CommandTest {
 protected:
  void SetUp() override {
    std::filesystem::copy_file(catalogue("defects/leaked-hold"), folder_ / "job.yaml");
    for (int seed = 1; seed < 200; ++seed) {
      recorded_ = json(
          {"run", "job.yaml", "--faults", "--seed", std::to_string(seed), "--record", "hang.ltr"});
      if (recorded_["verdict"] == "hang") return;
    }
    FAIL() << "no seed hangs";
  }

  nlohmann::json json(std::vector<std::string> words) {
    words.emplace_back("--json");
    const Printed printed = lowtide(words);
    code_ = printed.code;
    return nlohmann::json::parse(printed.out);
  }

  void fix_the_defect() {
    std::string text = read("job.yaml");
    write("job.yaml", text.insert(text.find("defect:"), "# "));
  }

  /// Writes edited.ltr. Returns the step of the watermark move that it made a millisecond earlier.
  sim::Step falsify_a_watermark() {
    replay::RecordingReader reader(folder_ / "hang.ltr");
    replay::RecordingWriter writer(std::string(folder_ / "edited.ltr"));
    writer.begin(reader.spec());
    sim::Step step = 0;
    while (const replay::Entry* entry = reader.next()) {
      const auto* moved = entry->event<event::WatermarkMoved>();
      if (moved != nullptr && step == 0) {
        step = entry->stamp.step;
        event::WatermarkMoved earlier = *moved;
        --earlier.value;
        writer.event(entry->stamp, earlier);
      } else {
        entry->send_to(writer);
      }
    }
    writer.end(reader.outcome().value());
    return step;
  }

  nlohmann::json recorded_;
  int code_ = -1;
};

TEST_F(RecordedHang, ReplaysToTheSameVerdictWithoutItsScenarioFile) {
  std::filesystem::remove(folder_ / "job.yaml");
  EXPECT_EQ(json({"replay", "hang.ltr"})["digest"], recorded_["digest"]);
  EXPECT_EQ(code_, 3);
}

TEST_F(RecordedHang, ReplayAndDiffPointAtTheFirstEntryThatDiffers) {
  const sim::Step step = falsify_a_watermark();
  for (const char* command : {"replay", "bisect", "shrink"}) {
    EXPECT_EQ(json({command, "edited.ltr"})["divergence"]["step"], step);
    EXPECT_EQ(code_, 6);
  }
  EXPECT_EQ(json({"diff", "hang.ltr", "edited.ltr"})["divergence"]["b"]["step"], step);
  EXPECT_EQ(code_, 6);
  EXPECT_EQ(json({"diff", "hang.ltr", "hang.ltr"})["identical"], true);
  EXPECT_EQ(code_, 0);
}

TEST_F(RecordedHang, ACutRecordingReplaysToItsEndAndADamagedOneIsRefused) {
  std::string bytes = read("hang.ltr");
  write("cut.ltr", bytes.substr(0, bytes.size() - 10));
  const nlohmann::json replayed = json({"replay", "cut.ltr"});
  EXPECT_EQ(replayed["complete"], false);
  EXPECT_EQ(replayed["digest"], recorded_["digest"]);

  bytes[bytes.size() / 2] ^= 1;
  write("damaged.ltr", bytes);
  EXPECT_THAT(lowtide({"replay", "damaged.ltr"}).err, testing::HasSubstr("damaged at byte"));
}

TEST_F(RecordedHang, ReplayStopsAtAStepAndListsOnlyWhatWasAskedFor) {
  const nlohmann::json stopped = json({"replay", "hang.ltr", "--stop-at", "30", "--worker", "0"});
  EXPECT_EQ(code_, 4);
  EXPECT_EQ(stopped["steps"], 30);
  ASSERT_FALSE(stopped["events"].empty());
  for (const nlohmann::json& event : stopped["events"]) {
    EXPECT_LE(event["step"], 30);
    EXPECT_TRUE(event["node"] == 0 || event["node"].is_null());
  }
  const std::string listed = lowtide({"replay", "hang.ltr", "--transform", "clicks"}).out;
  EXPECT_THAT(listed, testing::HasSubstr("Clicks: input watermark moves"));
  EXPECT_THAT(listed, testing::Not(testing::HasSubstr(": Windows (shard")));
  EXPECT_EQ(lowtide({"replay", "hang.ltr", "--transform", "Nope"}).code, 2);
  EXPECT_EQ(lowtide({"replay", "hang.ltr", "--pdb"}).code, 2);
}

TEST_F(RecordedHang, ATolerantReplayTellsGitBisectBadGoodOrSkip) {
  EXPECT_EQ(lowtide({"replay", "hang.ltr", "--tolerant"}).code, 3);
  fix_the_defect();
  EXPECT_EQ(json({"replay", "hang.ltr", "--tolerant"})["runs"], 20);
  EXPECT_EQ(code_, 0);
  write("job.yaml", "pipeline: [");
  EXPECT_EQ(lowtide({"replay", "hang.ltr", "--tolerant"}).code, 125);
}

TEST_F(RecordedHang, BisectSavesAWitnessThatPartsFromTheHangAndEndsOk) {
  const nlohmann::json found = json({"bisect", "hang.ltr"});
  ASSERT_EQ(found["race_needed"], true);
  EXPECT_EQ(lowtide({"replay", "hang.witness.ltr"}).code, 0);
  const nlohmann::json parted = json({"diff", "hang.ltr", "hang.witness.ltr"});
  EXPECT_GE(parted["first"]["a"]["step"], found["step"].get<int>() - 1);
  ASSERT_FALSE(parted["watermarks"].empty());
  EXPECT_EQ(parted["watermarks"][0]["b"]["value_ms"], kPlusInfinity);
  EXPECT_EQ(lowtide({"bisect", "hang.ltr", "-o", "job.yaml"}).code, 2);
}

TEST_F(RecordedHang, BisectTellsTheSameOfARecordingThatIsCutShort) {
  const std::string whole = read("hang.ltr");
  write("cut.ltr", whole.substr(0, whole.size() / 2));
  const nlohmann::json found = json({"bisect", "hang.ltr"});
  ASSERT_FALSE(found["events"].empty());
  EXPECT_EQ(json({"bisect", "cut.ltr"})["events"], found["events"]);
}

TEST_F(RecordedHang, ShrinkWritesAScenarioAndARecordingThatHangAlike) {
  const nlohmann::json shrunk = json({"shrink", "hang.ltr"});
  // A fault can fail a bundle, and so can a choice.
  EXPECT_EQ(shrunk["after"]["faults"].get<int>() + shrunk["after"]["choices"].get<int>(), 1);
  EXPECT_LT(shrunk["after"]["records"], shrunk["before"]["records"]);
  EXPECT_EQ(json({"run", "hang.shrunk.yaml"})["blame"][0]["cause"], "leaked-hold");
  EXPECT_EQ(json({"replay", "hang.shrunk.ltr"})["digest"], shrunk["digest"]);
  EXPECT_EQ(lowtide({"shrink", "hang.ltr", "-o", "hang.ltr"}).code, 2);
}

TEST_F(CommandTest, BisectSaysWhenNoRaceIsNeeded) {
  ASSERT_EQ(lowtide({"run", catalogue("defects/blocked-call"), "--record", "hang.ltr"}).code, 3);
  EXPECT_THAT(lowtide({"bisect", "hang.ltr"}).out, testing::HasSubstr("no race is needed"));
  EXPECT_FALSE(exists("hang.witness.ltr"));
}

}  // namespace
}  // namespace lowtide::tools

// Values and events, as people read them.
#include <gmock/gmock.h>

#include <set>

#include "lowtide/replay/text/describe.h"
#include "replay/format/sample_trace.h"

namespace lowtide::replay {
namespace {

TEST(Text, DurationsAreExact) {
  EXPECT_EQ(format_duration(0), "0s");
  EXPECT_EQ(format_duration(50), "50us");
  EXPECT_EQ(format_duration(1050), "1.05ms");
  EXPECT_EQ(format_duration(-1500 * kMillisecond), "-1.5s");
  EXPECT_EQ(format_duration(30 * kDay + 2 * kMinute + 1), "30d2m0.000001s");
  EXPECT_EQ(format_duration(kForever), "forever");
  EXPECT_EQ(format_duration(std::numeric_limits<Micros>::min()), "-106751991d4h54.775808s");
}

TEST(Text, TimestampsReadAsTheyWereMeant) {
  EXPECT_EQ(format_timestamp(90000), "1m30s");
  EXPECT_EQ(format_timestamp(1709208000250), "2024-02-29T12:00:00.250Z");
  EXPECT_EQ(format_timestamp(-315619200001), "1959-12-31T23:59:59.999Z");
  EXPECT_EQ(format_timestamp(kPlusInfinity), "+inf");
  EXPECT_EQ(format_timestamp(kMinusInfinity - 1), "-9223372036854776ms");
  EXPECT_EQ(format_window({60000, 119999}), "[1m, 2m)");
  EXPECT_EQ(format_window({}), "global");
}

TEST(Text, BytesBecomeOneLineOfValidText) {
  EXPECT_EQ(printable("Zoë\n\x1b[2J\xff\xed\xa0\x80\xc3"),
            "Zoë\\n\\x1b[2J\\xff\\xed\\xa0\\x80\\xc3");
  EXPECT_EQ(printable("ééé", 2), "éé...");
}

TEST(Text, EveryKindOfEntryHasALineOfItsOwn) {
  const std::vector<StageInfo> stages = sample_job().stages;
  std::set<std::string> lines;
  for (const Entry& entry : sample_entries()) lines.insert(describe(entry, stages));
  EXPECT_EQ(lines.size(), sample_entries().size());
  EXPECT_THAT(lines, testing::Each(testing::Not(testing::HasSubstr("\n"))));
  EXPECT_THAT(lines, testing::Contains("step 9 at 450us on worker 3: Count: output watermark moves "
                                       "to 1m30s, held by shard 3"));
  EXPECT_THAT(lines, testing::Contains(
                         "step 0 at 0s on coordinator: job is FAILED in Map: ValueError: no"));
}

}  // namespace
}  // namespace lowtide::replay

// The reference evaluator, against results worked out from the definitions.
#include "lowtide/scenarios/reference/reference.h"

#include <gmock/gmock.h>

#include "lowtide/scenarios/format/format.h"

namespace lowtide::scenarios::reference {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// What a sink named "Out" gets after these transforms.
Result result_of(const std::string& transforms, const RecordsByName& given = {}) {
  const std::string text = "version: 1\npipeline: [" + transforms + ", {name: Out, kind: sink}]";
  return evaluate(read_scenario({.text = text}), given).at("Out");
}

/// The values 0 to 4, a second apart, windowed like this and then grouped.
std::string five_grouped(const std::string& window) {
  return "{name: In, kind: sequence, count: 5}, {name: W, kind: window, " + window +
         "}, {name: G, kind: group-by-key}";
}

TEST(Reference, GroupsBySlidingWindows) {
  EXPECT_THAT(
      result_of(five_grouped("type: sliding, size: 4s, period: 3s")).records,
      ElementsAre(Record{"0", "0", 999, {-3000, 999}}, Record{"0", "0,1,2,3", 3999, {0, 3999}},
                  Record{"0", "3,4", 6999, {3000, 6999}}));
}

TEST(Reference, MergesOnlySessionsThatOverlap) {
  EXPECT_EQ(result_of(five_grouped("type: sessions, gap: 1s")).records.size(), 5);
  EXPECT_THAT(result_of(five_grouped("type: sessions, gap: 1001ms, output-time: latest")).records,
              ElementsAre(Record{"0", "0,1,2,3,4", 4000, {0, 5000}}));
}

TEST(Reference, ShiftsNoTimestampPastTheGlobalWindow) {
  EXPECT_THAT(result_of("{name: In, kind: create, records: [a]}, {name: G, kind: group-by-key},"
                        "{name: Later, kind: timestamps, shift: 1s}")
                  .records,
              ElementsAre(Record{"", "a", kGlobalWindowEnd}));
}

TEST(Reference, TicksFromARecordBeforeTheEpochEvenBesideOneWithoutATimestamp) {
  EXPECT_THAT(result_of("{name: In, kind: create, records: [a, {value: b, time: -5s}]},"
                        "{name: Tick, kind: ticker, period: 1s, rounds: 1}")
                  .records,
              ElementsAre(Record{"", "1", -4000}));
}

TEST(Reference, NamesWhatIsMissingAndWhatIsUnexpected) {
  const Result result = result_of("{name: In, kind: create, records: [a, b]}");
  EXPECT_EQ(difference(result, {{"", "b"}, {"", "a"}}), "");
  EXPECT_THAT(difference(result, {{"", "a"}}), HasSubstr("1 missing, such as key '', value 'b'"));
  EXPECT_THAT(difference(result, {{"", "a"}, {"", "b"}, {"", "b"}}), HasSubstr("1 unexpected"));
  EXPECT_THAT(difference(result, {{"", "a"}, {"", "b", 5}}), HasSubstr("1 missing"));
}

TEST(Reference, ChecksTheTotalOfPanesHoweverTheyWereCut) {
  const auto pane = [](const char* values, std::int64_t index) {
    return Record{"0", values, 0, {}, {.index = index}};
  };
  const Result discarding = result_of(five_grouped("trigger: always"));
  EXPECT_EQ(difference(discarding, {pane("1,4", 0), pane("0,2,3", 1), pane("", 2)}), "");
  EXPECT_NE(difference(discarding, {pane("1,4", 0), pane("0,1,2,3", 1)}), "");

  const Result accumulating =
      result_of(five_grouped("trigger: always, accumulation: accumulating"));
  EXPECT_EQ(difference(accumulating, {pane("0,1,2,3,4", 1), pane("1,4", 0)}), "");
  EXPECT_NE(difference(accumulating, {pane("1,4", 0), pane("0,2,3", 1)}), "");
}

TEST(Reference, SaysWhyAResultIsNotDetermined) {
  EXPECT_THAT(result_of(five_grouped("trigger: {kind: after-count, count: 2}")).undetermined,
              HasSubstr("G: its trigger may finish early"));
  EXPECT_THAT(
      result_of(five_grouped("trigger: always") + ", {name: F, kind: flatten}").undetermined,
      HasSubstr("any number of times"));
  EXPECT_THAT(result_of("{name: In, kind: test-stream, script: [{watermark: 5s}, {add: [x]}]},"
                        "{name: G, kind: group-by-key}")
                  .undetermined,
              HasSubstr("late"));
}

TEST(Reference, TakesWhatADrainLetAnEndlessSourceRead) {
  const std::string pipeline =
      "{name: In, kind: sequence, every: 1s}, {name: Sum, kind: combine, op: sum}";
  EXPECT_THAT(result_of(pipeline).undetermined, HasSubstr("endless"));
  EXPECT_THAT(result_of(pipeline, {{"In", {{"k", "3", 0}, {"k", "4", 1}}}}).records,
              ElementsAre(Record{"k", "7", kGlobalWindowEnd}));
}

}  // namespace
}  // namespace lowtide::scenarios::reference

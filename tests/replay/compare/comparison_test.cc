// The comparison with the plain run, on collections that the test lays down.
#include "lowtide/replay/compare/comparison.h"

#include <gmock/gmock.h>

#include "lowtide/replay/compare/element_sums.h"
#include "lowtide/replay/compare/result_log.h"
#include "lowtide/replay/format/bytes.h"

namespace lowtide::replay {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Texts = std::vector<std::string>;

Likeness likeness_of(const Texts& a, const Texts& b) {
  const auto sums_of = [](const Texts& texts) {
    ElementSums sums;
    for (const std::string& text : texts) add_element(sums, text, 0);
    return sums;
  };
  return likeness(sums_of(a), sums_of(b));
}

TEST(ElementSums, TellHowTwoMultisetsDiffer) {
  EXPECT_EQ(likeness_of({"1", "2"}, {"2", "1"}), Likeness::kSame);
  EXPECT_EQ(likeness_of({"1", "2"}, {"1", "2", "2"}), Likeness::kDifferent);
  EXPECT_EQ(likeness_of({"'a,0.3'"}, {"'a,0.30000000000000004'"}), Likeness::kRounded);
  EXPECT_EQ(likeness_of({"(3, 1.05)"}, {"(3.0, 1.05)"}), Likeness::kSame);
  EXPECT_EQ(likeness_of({"0.0"}, {"-5.551115123125783e-17"}), Likeness::kRounded);
  EXPECT_EQ(likeness_of({"1000000.01"}, {"1000000.02"}), Likeness::kDifferent);
  EXPECT_EQ(likeness_of({"('a', 1.5)", "('b', 2.5)"}, {"('a', 2.5)", "('b', 1.5)"}),
            Likeness::kDifferent);
  EXPECT_EQ(likeness_of({"'x y'"}, {"'y x'"}), Likeness::kReordered);
  EXPECT_EQ(likeness_of({"'x\\ty'"}, {"'y\\tx'"}), Likeness::kReordered);
  EXPECT_EQ(likeness_of({"('k', [1, (2, ']')])"}, {"('k', [(2, ']')])", "('k', [1])"}),
            Likeness::kRegrouped);
  EXPECT_EQ(likeness_of({"('k', [1, 2])"}, {"('k', [1])", "('j', [2])"}), Likeness::kDifferent);
  EXPECT_EQ(likeness_of({"([1, 2], 3)"}, {"([1, 2], 4)"}), Likeness::kDifferent);
}

/// A chain of three transforms, named A, B and C.
class Chain : public testing::Test {
 protected:
  Chain() {
    flow_ = {{{.applied = {"A"}, .outputs = {0}},
              {.applied = {"B"}, .inputs = {0}, .outputs = {1}},
              {.applied = {"C"}, .inputs = {1}, .outputs = {2}}},
             {0, 0, 0}};
  }

  /// An element's window is its position in its collection, if `windowed_`.
  JobResults results_of(const std::vector<Texts>& collections) const {
    ResultLog log("");
    log.describe(flow_);
    for (CollectionNumber number = 0; number < collections.size(); ++number) {
      for (Timestamp at = 0; const std::string& text : collections[number]) {
        log.add({number, windowed_ ? Window{at, at} : Window{}, 0, text});
        ++at;
      }
    }
    JobResults job = decode_results(encode(log.results())).jobs.at(0);
    for (TransformResults& transform : job.transforms) {
      for (Contents& output : transform.outputs) output.complete = true;
    }
    job.drained = drained_;
    return job;
  }

  Texts culprits(const std::vector<Texts>& plain, const std::vector<Texts>& varied) {
    found_ = compare(flow_, results_of(plain), results_of(varied), failed_);
    Texts names;
    for (const Blame& blame : found_.differences) names.push_back(blame.transform);
    return names;
  }

  Dataflow flow_;
  bool windowed_ = false;
  bool drained_ = false;
  std::string failed_;
  Comparison found_;
};

TEST_F(Chain, BlamesTheFirstThatDiffersIfTheDifferenceReachesALeaf) {
  EXPECT_THAT(culprits({{"1"}, {"2"}, {"3"}}, {{"1"}, {"5"}, {"6"}}), ElementsAre("B"));
  EXPECT_THAT(found_.differences[0].detail, HasSubstr("missing: 2\nextra:   5"));
  EXPECT_THAT(culprits({{"1"}, {"2"}, {"3"}}, {{"1"}, {"1", "1"}, {"3"}}), IsEmpty());
  EXPECT_THAT(found_.compared, ElementsAre("A", "B", "C"));
}

TEST_F(Chain, DoesNotCompareWhatFollowsFromARightDifference) {
  flow_.transforms[1].may_differ = "it samples";
  EXPECT_THAT(culprits({{"1"}, {"2"}, {"3"}}, {{"1"}, {"5"}, {"6"}}), IsEmpty());
  EXPECT_THAT(found_.compared, ElementsAre("A"));
  EXPECT_THAT(found_.notes, ElementsAre(HasSubstr("it samples")));
  EXPECT_THAT(culprits({{"1"}, {"2"}, {"3"}}, {{"1"}, {"2"}, {"6"}}), ElementsAre("C"));
}

TEST_F(Chain, ValuesInAnotherOrderAgreeUntilOneIsPicked) {
  EXPECT_THAT(culprits({{"1"}, {"'x y'"}, {"2"}}, {{"1"}, {"'y x'"}, {"2"}}), IsEmpty());
  EXPECT_THAT(culprits({{"1"}, {"'x y'"}, {"'x'"}}, {{"1"}, {"'y x'"}, {"'y'"}}), ElementsAre("C"));
}

TEST_F(Chain, HoldsADrainedRunToTheWindowsThatItRead) {
  flow_.transforms[0].reads_source = windowed_ = drained_ = true;
  const std::vector<Texts> plain = {{"1", "2"}, {"3", "4"}, {"5", "6"}};
  EXPECT_THAT(culprits(plain, {{"1"}, {"3"}, {"5"}}), IsEmpty());
  EXPECT_THAT(culprits(plain, {{"1"}, {"3"}, {"7"}}), ElementsAre("C"));
}

TEST_F(Chain, AnAssertionMattersOnlyOnceItHasFailed) {
  flow_.transforms[2].role = FlowTransform::Role::kAssertion;
  EXPECT_THAT(culprits({{"1"}, {"2"}, {}}, {{"1"}, {"5"}, {}}), IsEmpty());
  failed_ = "C";
  EXPECT_THAT(culprits({{"1"}, {"2"}, {}}, {{"1"}, {"5"}, {}}), ElementsAre("B"));
  EXPECT_THAT(culprits({{"1"}, {"'x y'"}, {}}, {{"1"}, {"'y x'"}, {}}), IsEmpty());
  ASSERT_EQ(found_.guesses.size(), 1U);
  EXPECT_EQ(found_.guesses[0].transform, "B");
}

TEST_F(Chain, KeepsNoMoreOfALargerCollectionAndStillSeesOneElementChange) {
  windowed_ = true;
  Texts many;
  for (int number = 0; number < 2000; ++number) many.push_back(std::to_string(number));
  const Contents kept = results_of({many}).transforms[0].outputs[0];
  EXPECT_EQ(kept.windows.size(), Contents::kMostWindows);
  EXPECT_EQ(kept.samples.size(), Contents::kMostSamples);
  windowed_ = false;
  Texts changed = many;
  changed[1234] = "x";
  EXPECT_THAT(culprits({{}, {}, many}, {{}, {}, changed}), ElementsAre("C"));
}

}  // namespace
}  // namespace lowtide::replay

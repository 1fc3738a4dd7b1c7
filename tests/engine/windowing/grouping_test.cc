// Windows, triggers and panes, beyond what Beam's transcripts cover.
#include "engine/windowing/grouping.h"

#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <random>
#include <set>

#include "lowtide/engine/events/errors.h"

namespace lowtide {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;
using enum Trigger::Kind;
using enum event::DropReason;

Trigger repeatedly(Trigger trigger) { return trigger_of(kRepeatedly, {std::move(trigger)}); }
Trigger after_delay(Millis delay_ms) {
  return {.kind = kAfterProcessingTime, .delay_ms = delay_ms};
}

/// The panes since the last call, each like "early [1, 2]" or "last late [3]".
std::vector<std::string> panes_of(Grouping& grouping) {
  const std::vector<std::string> timings = {"early", "on-time", "late"};
  std::vector<std::string> texts;
  for (const Record& record : grouping.take_panes()) {
    texts.push_back(fmt::format("{}{} {}", record.pane.last ? "last " : "",
                                timings.at(static_cast<std::size_t>(record.pane.timing)),
                                Grouping::values_of(record)));
  }
  return texts;
}

std::vector<std::string> add_one_by_one(Grouping& grouping, Timestamp count) {
  for (Timestamp time = 1; time <= count; ++time) grouping.add({time});
  return panes_of(grouping);
}

TEST(Windows, AreAlignedToTheirOffsetOnBothSidesOfTheEpoch) {
  EXPECT_THAT(fixed_windows(10, 3)->assign(2), ElementsAre(Window{-7, 2}));
  EXPECT_THAT(fixed_windows(10, -17)->assign(3), ElementsAre(Window{3, 12}));
  EXPECT_THAT(sliding_windows(10, 4)->assign(-1), ElementsAre(Window{-8, 1}, Window{-4, 5}));
  EXPECT_THAT(sliding_windows(2, 10)->assign(5), IsEmpty());
  EXPECT_EQ(sliding_windows(10, 5)->side_window({10, 19}), (Window{10, 19}));
}

TEST(Windows, StayWithinTheGlobalWindowAtBothEndsOfTime) {
  const Millis huge_ms = std::numeric_limits<Millis>::max();
  for (const WindowFnPtr& windows : {fixed_windows(7), fixed_windows(huge_ms, huge_ms - 1),
                                     sliding_windows(10, 3), session_windows(huge_ms)}) {
    for (const Timestamp time : {kMinusInfinity, kGlobalWindowEnd, kPlusInfinity}) {
      Grouping grouping({.windows = windows, .allowed_lateness_ms = huge_ms});
      grouping.add({time});
      grouping.advance_watermark(kPlusInfinity);
      const std::vector<Record> panes = grouping.take_panes();
      ASSERT_FALSE(panes.empty());
      for (const Record& pane : panes) {
        EXPECT_TRUE(kMinusInfinity <= pane.window.start && pane.window.start <= as_hold(time) &&
                    as_hold(time) <= pane.window.last && pane.window.last <= kGlobalWindowEnd);
      }
      EXPECT_THAT(grouping.timers, IsEmpty());
    }
  }
}

TEST(Windows, RefuseNonsense) {
  EXPECT_THROW(fixed_windows(0), InputError);
  EXPECT_THROW(sliding_windows(1'000'000'000, 1), InputError);
  EXPECT_THROW(session_windows(5)->side_window({}), InputError);
  EXPECT_THROW(group_by_key({.trigger = after_count(0)}), InputError);
  EXPECT_THROW(group_by_key({.trigger = trigger_of(kRepeatedly)}), InputError);
  EXPECT_THROW(group_by_key({.allowed_lateness_ms = -1}), InputError);
}

TEST(Sessions, MergeWhenTheyOverlapButNotWhenTheyTouch) {
  Grouping grouping({session_windows(10)});
  grouping.add({0, 18, 28});
  grouping.add({9});
  grouping.advance_watermark(kPlusInfinity);
  EXPECT_THAT(panes_of(grouping), ElementsAre("last on-time [0, 18, 9]", "last on-time [28]"));
  EXPECT_EQ(grouping.rare_paths[RarePath::kWindowsMerged], 1);
}

TEST(Sessions, ReopenWhenALateRecordCarriesThemPastTheWatermark) {
  Grouping grouping({session_windows(10), after_watermark(), Accumulation::kDiscarding, 100});
  grouping.add({0});
  grouping.advance_watermark(12);
  grouping.add({8, 15});
  grouping.advance_watermark(30);
  EXPECT_THAT(panes_of(grouping), ElementsAre("last on-time [0]", "last on-time [8, 15]"));
}

TEST(Sessions, ThatHaveExpiredTakeNoRecordsWhileTheirTimerWaits) {
  Grouping grouping({session_windows(10)});
  grouping.add({0});
  grouping.move_watermark(12);
  grouping.add({8});
  grouping.advance_watermark(30);
  EXPECT_THAT(panes_of(grouping), ElementsAre("last on-time [0]", "last on-time [8]"));
}

/// Joins every three windows into one with a tag, through a result that is merged again.
struct Triples final : WindowFn {
  std::vector<Window> assign(Timestamp time) const override { return {{time, time + 100}}; }
  bool merging() const override { return true; }
  std::vector<Merge> merge(const std::vector<Window>& windows) const override {
    if (windows.size() < 3) return {};
    const Window pair{0, 150, "pair"};
    return {{{windows[0], windows[1]}, pair}, {{pair, windows[2]}, {0, 200, "triple"}}};
  }
  Window side_window(const Window& main) const override { return main; }
};

TEST(CustomWindows, MayMergeInChainsAndKeepTheirTags) {
  Grouping grouping({std::make_shared<Triples>()});
  add_one_by_one(grouping, 3);
  grouping.add({1});
  grouping.advance_watermark(kPlusInfinity);
  const std::vector<Record> panes = grouping.take_panes();
  ASSERT_EQ(panes.size(), 2);
  EXPECT_THAT(Grouping::values_of(panes[0]), ElementsAre(1));
  EXPECT_THAT(Grouping::values_of(panes[1]), ElementsAre(1, 2, 3));
  EXPECT_EQ(panes[1].window.tag, "triple");
}

TEST(Triggers, ThatFinishDropTheTail) {
  Grouping grouping({.trigger = after_count(2)});
  EXPECT_THAT(add_one_by_one(grouping, 5), ElementsAre("last early [1, 2]"));
  EXPECT_EQ(grouping.dropped[kTriggerFinished], 3);
}

TEST(Triggers, ThatNeverFireStillEmitAtExpiry) {
  Grouping grouping({fixed_windows(10), never(), Accumulation::kDiscarding, 5});
  grouping.add({1});
  grouping.advance_watermark(14);
  EXPECT_THAT(panes_of(grouping), IsEmpty());
  EXPECT_EQ(grouping.hold(), 9);
  grouping.advance_watermark(15);
  EXPECT_THAT(panes_of(grouping), ElementsAre("last on-time [1]"));
}

TEST(Triggers, AfterEachTakesTurns) {
  Grouping grouping({.trigger = trigger_of(kAfterEach, {after_count(1), after_count(3)})});
  EXPECT_THAT(add_one_by_one(grouping, 5), ElementsAre("early [1]", "last early [2, 3, 4]"));
}

TEST(Triggers, OrFinallyEndsARepetition) {
  Grouping grouping(
      {.trigger = trigger_of(kOrFinally, {repeatedly(after_count(2)), after_count(3)})});
  EXPECT_THAT(add_one_by_one(grouping, 4), ElementsAre("early [1, 2]", "last early [3]"));
}

TEST(Triggers, AfterAllWaitsForTheLastAndAfterAnyForTheFirst) {
  Grouping all({.trigger = repeatedly(trigger_of(kAfterAll, {after_count(2), after_delay(50)}))});
  EXPECT_THAT(add_one_by_one(all, 3), IsEmpty());
  all.advance_clock(50);
  EXPECT_THAT(panes_of(all), ElementsAre("early [1, 2, 3]"));

  Grouping any({.trigger = repeatedly(trigger_of(kAfterAny, {after_count(2), after_delay(50)}))});
  EXPECT_THAT(add_one_by_one(any, 3), ElementsAre("early [1, 2]"));
  any.advance_clock(50);
  EXPECT_THAT(panes_of(any), ElementsAre("early [3]"));
}

TEST(Triggers, CountProcessingTimeFromTheFirstRecordAndAlignIt) {
  Grouping grouping({.trigger = {kAfterProcessingTime, {}, 0, 50, 100, 30}});
  grouping.add({1});
  grouping.advance_clock(129);
  grouping.add({2});
  EXPECT_THAT(panes_of(grouping), IsEmpty());
  grouping.advance_clock(1);
  EXPECT_THAT(panes_of(grouping), ElementsAre("last early [1, 2]"));
}

TEST(Panes, OfLateRecordsHoldTheOutputOnlyAtExpiry) {
  Grouping grouping({fixed_windows(10), after_watermark(never(), after_count(2)),
                     Accumulation::kDiscarding, 50, OutputTime::kEarliest});
  grouping.advance_watermark(20);
  grouping.add({1});
  grouping.add({2});
  EXPECT_EQ(grouping.hold(), 59);
  grouping.advance_watermark(60);
  grouping.add({3});
  EXPECT_THAT(panes_of(grouping), ElementsAre("late [1]", "last late [2]"));
  EXPECT_EQ(grouping.dropped[kWindowExpired], 1);
  EXPECT_EQ(grouping.rare_paths[RarePath::kLateRecordAccepted], 2);
}

TEST(Panes, AreEmptyOnlyWhereAskedFor) {
  for (const bool asked : {false, true}) {
    Grouping grouping({fixed_windows(10), after_watermark(after_count(1), after_count(1)),
                       Accumulation::kDiscarding, 5, OutputTime::kEndOfWindow, asked, asked});
    grouping.add({1});
    grouping.advance_watermark(10);
    grouping.advance_watermark(15);
    const std::vector<std::string> all = {"early [1]", "on-time []", "last late []"};
    EXPECT_EQ(panes_of(grouping), asked ? all : std::vector{all[0]});
  }
}

TEST(Choices, VaryWhenATriggerFires) {
  const auto panes_with = [](std::uint32_t timing) {
    Grouping grouping({.trigger = repeatedly(after_count(2))});
    grouping.choices["trigger-timing"] = timing;
    grouping.add({1, 2, 3});
    grouping.add({4});
    grouping.fire_timers();
    return panes_of(grouping);
  };
  EXPECT_THAT(panes_with(0), ElementsAre("early [1, 2, 3]"));
  EXPECT_THAT(panes_with(1), ElementsAre("early [1, 2]", "early [3, 4]"));
  EXPECT_THAT(panes_with(2), ElementsAre("early [1, 2, 3, 4]"));
}

TEST(Choices, VaryTheOrderOfValuesAndNothingElse) {
  std::set<std::vector<Timestamp>> orders;
  for (std::uint32_t order = 0; order < 8; ++order) {
    Grouping grouping({});
    grouping.choices["value-order"] = order;
    grouping.add({1, 2, 3, 4, 5, 6});
    grouping.advance_watermark(kPlusInfinity);
    const std::vector<Timestamp> values = Grouping::values_of(grouping.take_panes().at(0));
    EXPECT_THAT(values, UnorderedElementsAre(1, 2, 3, 4, 5, 6));
    EXPECT_EQ(std::is_sorted(values.begin(), values.end()), order == 0);
    orders.insert(values);
  }
  EXPECT_EQ(orders.size(), 8);
}

TEST(Cost, OfARecordDoesNotGrowWithItsWindow) {
  Grouping global({});
  add_one_by_one(global, 1000);
  EXPECT_EQ(global.timers_set, 1);
  EXPECT_EQ(global.state.size(), 2);
  EXPECT_LT(global.bytes_read, 16 * 1000);

  Grouping session({session_windows(10)});
  add_one_by_one(session, 1000);
  EXPECT_EQ(session.state.size(), 3);
  EXPECT_LT(session.bytes_read, 64 * 1000);
}

class RandomStory {
 public:
  explicit RandomStory(std::uint32_t seed) : random_(seed) {}

  WindowingStrategy strategy() {
    const std::vector windows = {global_windows(), fixed_windows(10), sliding_windows(10, 4),
                                 session_windows(6)};
    return {windows[below(4)],
            trigger(2),
            static_cast<Accumulation>(below(2)),
            below(3) * 10,
            static_cast<OutputTime>(below(3)),
            below(2) == 0,
            below(2) == 0};
  }

  void play(Grouping& grouping) {
    for (Timestamp watermark = 0; watermark < 60; watermark += below(6)) {
      grouping.choices["trigger-timing"] = static_cast<std::uint32_t>(below(3));
      grouping.add({watermark + below(40) - 20, watermark + below(10)}, below(2) == 0 ? "a" : "b");
      grouping.move_watermark(watermark);
      if (below(2) == 0) grouping.advance_clock(below(10));
    }
    grouping.advance_watermark(kPlusInfinity);
  }

 private:
  std::int64_t below(std::uint32_t bound) { return static_cast<std::int64_t>(random_() % bound); }

  Trigger trigger(int depth) {
    const auto kind = static_cast<Trigger::Kind>(below(11));
    if (kind == kDefault || kind == kAlways || kind == kNever) return trigger_of(kind);
    if (kind == kAfterProcessingTime) return after_delay(below(15));
    if (kind == kAfterCount || depth == 0) return after_count(1 + below(4));
    if (kind == kRepeatedly) return repeatedly(trigger(depth - 1));
    return trigger_of(kind, {trigger(depth - 1), trigger(depth - 1)});
  }

  std::mt19937 random_;
};

TEST(AnyStrategy, AccountsForEveryRecordAndLeavesNothingBehind) {
  for (std::uint32_t seed = 0; seed < 1500 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    RandomStory story(seed);
    Grouping grouping(story.strategy());
    story.play(grouping);
    EXPECT_EQ(grouping.consumed, grouping.fired + grouping.dropped[kWindowExpired] +
                                     grouping.dropped[kTriggerFinished]);
    EXPECT_TRUE(grouping.state.empty() && grouping.timers.empty());
    EXPECT_EQ(grouping.on_time_panes_behind_watermark, 0);
    std::map<std::pair<Bytes, Window>, std::vector<Pane>> histories;
    for (const Record& record : grouping.take_panes()) {
      std::vector<Pane>& earlier = histories[{record.key, record.window}];
      EXPECT_EQ(record.pane.index, std::ssize(earlier));
      EXPECT_TRUE(earlier.empty() || !earlier.back().last);
      EXPECT_TRUE(earlier.empty() || earlier.back().timing == PaneTiming::kEarly ||
                  record.pane.timing == PaneTiming::kLate);
      earlier.push_back(record.pane);
    }
  }
}

}  // namespace
}  // namespace lowtide

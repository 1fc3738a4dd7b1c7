// The parts of the model that the Python SDK cannot ask for, or that its tests cannot see.
#include "beam/fake_sdk.h"
#include "lowtide/beam/model/state_kinds.h"
#include "lowtide/engine/events/errors.h"

namespace lowtide::beam {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Texts = std::vector<std::string>;

const Window kFirstTenSeconds{0, 9999};

Record at(Timestamp timestamp, Bytes value) {
  return {"key", std::move(value), timestamp, kFirstTenSeconds};
}

Step stateful() {
  return {.role = Role::kStateful,
          .label = "Keep",
          .states = {"kept"},
          .timer_families = {{"tick", TimeDomain::kEvent}}};
}

const Cell kKept{"key", kFirstTenSeconds, "kept"};

TEST(BeamModel, AMultimapKeepsEachKeysValuesFromBundleToBundle) {
  FakeSdk sdk(
      {{{at(1, "a1"), at(1, "b2")}}, {{at(1, "a3"), at(1, "c4")}}, {{at(1, "b")}}, {{at(1, "?")}}},
      {stateful()});
  Texts seen;
  sdk.run([&](StageBundle& bundle) {
    Multimap map(bundle.keyed(), kKept);
    for (const Record& record : bundle.records()) {
      if (record.value == "?") {
        for (const Bytes& key : map.keys()) seen.push_back(key + "=" + map.get(key));
      } else if (record.value.size() == 1) {
        map.remove(record.value);
      } else {
        map.put(record.value.substr(0, 1), record.value.substr(1));
      }
    }
  });
  EXPECT_THAT(seen, ElementsAre("a=13", "c=4"));
}

TEST(BeamModel, AWindowsExpirationComesOnceAfterItsTimersAndBeforeItsStateIsCleared) {
  Step step = stateful();
  step.on_window_expiration = true;
  FakeSdk sdk({{{at(1, "x")}}, {{at(2, "y")}}, {.watermark = 12'000}, {.watermark = 60'000}},
              {step}, {.allowed_lateness_ms = 5000, .global = false});
  Texts seen;
  const replay::Outcome outcome = sdk.run([&](StageBundle& bundle) {
    KeyedBundle& keyed = bundle.keyed();
    for (const Record& record : bundle.records()) {
      keyed.append(kKept, record.value);
      keyed.set_timer({"key", kFirstTenSeconds, 0, "last", 14'999, 9999}, "");
      keyed.set_timer({"key", kFirstTenSeconds, 0, "late", 20'000, 9999}, "");
    }
    while (const std::optional<Callback> callback = keyed.next_callback()) {
      const auto* timer = std::get_if<UserTimer>(&*callback);
      seen.push_back((timer != nullptr ? timer->tag : "expiration") + ":" + keyed.read(kKept));
    }
  });
  EXPECT_EQ(outcome.verdict, replay::Verdict::kOk);
  EXPECT_THAT(seen, ElementsAre("last:xy", "expiration:xy", "late:"));
}

TEST(BeamModel, SortedInputComesInOrderOfTimeAndWithoutLateElements) {
  Step step = stateful();
  step.time_sorted_input = true;
  FakeSdk sdk({{{at(30, "c"), at(10, "a")}},
               {{at(20, "b"), at(50, "e")}},
               {.watermark = 35},
               {{at(40, "d"), at(25, "late")}}},
              {step});
  std::string seen;
  const replay::Outcome outcome = sdk.run([&](StageBundle& bundle) {
    for (const Record& record : bundle.records()) seen += record.value;
    while (const std::optional<Callback> callback = bundle.keyed().next_callback()) {
      for (const Record& record : std::get<std::vector<Record>>(*callback)) seen += record.value;
    }
  });
  EXPECT_EQ(seen, "abcde");
  EXPECT_THAT(outcome.notes, ElementsAre(HasSubstr("dropped 1 late record")));
}

TEST(BeamModel, AStepThatNeedsStableInputHeadsAStageEvenWhereAReshuffleDoesNot) {
  const auto heads = [](bool stable_input) {
    const FakeSdk sdk({},
                      {{.label = "Draw"},
                       {.role = Role::kReshuffle, .label = "Shuffle"},
                       {.label = "Write", .stable_input = stable_input}},
                      {}, {.like = replay::RunnerProfile::kFlink});
    Texts labels;
    for (const FusedStage& stage : sdk.job().stages()) labels.push_back(stage.head->label);
    return labels;
  };
  EXPECT_THAT(heads(false), ElementsAre("Script"));
  EXPECT_THAT(heads(true), ElementsAre("Script", "Write"));
}

TEST(BeamModel, AnAlignedTriggerAppliesItsTransformsInOrder) {
  // The element comes at 1 s, and the clock then moves a second at a time.
  const auto fires_at_s = [](const std::vector<TimestampTransform>& transforms) {
    std::vector<StreamEvent> events(30, {.advance_ms = 1000});
    events.insert(events.begin() + 1, {{at(1, "x")}});
    FakeSdk sdk(events, {{.role = Role::kGroup, .label = "Group"}},
                {.trigger = after_processing_time(transforms)});
    Micros fired_us = 0;
    sdk.run([&](StageBundle& bundle) { fired_us = bundle.now_us(); });
    return fired_us / kSecond;
  };
  const TimestampTransform delay{.delay_ms = 12'000};
  const TimestampTransform align{.align_period_ms = 10'000};
  EXPECT_EQ(fires_at_s({align}), 10);
  EXPECT_EQ(fires_at_s({delay, align}), 20);
  EXPECT_EQ(fires_at_s({align, delay}), 22);
  EXPECT_THROW(after_processing_time({align, align}), UnsupportedError);
}

TEST(BeamModel, ASleepTellsWhatItsStepHasDoneSinceItsLast) {
  FakeSdk sdk({{{at(1, "x")}}}, {{.label = "Call"}});
  std::vector<event::Activity> seen;
  sdk.simulation().add_checker([&](const replay::Stamp&, const Event& event) {
    if (const auto* code = std::get_if<event::CodeObserved>(&event)) seen.push_back(code->activity);
    return std::nullopt;
  });
  sdk.run([&](StageBundle& /*bundle*/) {
    sdk.sleeps = {{1, 1, 0, 0}, {1, 1, 0, 0}, {1, 1, 0, 1}, {1, 1, 1, 2}};
  });
  EXPECT_THAT(seen, ElementsAre(event::Activity::kEmitted, event::Activity::kTookElement));
}

TEST(BeamModel, ARunnersNameGivesItsProfileUnlessAnotherIsAskedFor) {
  EXPECT_EQ(profile_of({}, "TestDataflowRunner").name, "dataflow");
  EXPECT_EQ(profile_of({}, "org.apache.beam.runners.flink.FlinkRunner").name, "flink");
  EXPECT_EQ(profile_of({}, "my.flink.DirectRunner").name, "");
  EXPECT_EQ(profile_of(replay::RunnerProfile::kFlink, "dataflow").name, "flink");
}

}  // namespace
}  // namespace lowtide::beam

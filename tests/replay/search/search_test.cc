// Bisect, shrink and the list of suspects, on runs whose truth the test lays down.
#include <gmock/gmock.h>

#include "lowtide/engine/events/errors.h"
#include "lowtide/replay/search/bisect.h"
#include "lowtide/replay/search/decisions.h"
#include "lowtide/replay/search/shrink.h"

namespace lowtide::replay {
namespace {

using testing::ElementsAre;
using testing::Field;

Outcome ending(Verdict verdict, std::string cause = "leaked-hold") {
  Outcome outcome{.verdict = verdict, .steps = 5000};
  if (verdict != Verdict::kOk) outcome.blame = {{"Count", std::move(cause)}};
  return outcome;
}

Bisection bisect_where(const std::function<bool(const sim::Branch&)>& recovers) {
  const Runner runner = [&](const RunSpec& spec, TraceSink* /*sink*/) {
    if (!recovers(spec.plan.branch.value())) return ending(Verdict::kHang);
    return Outcome{.verdict = Verdict::kOk, .steps = spec.plan.branch->step + 100};
  };
  return bisect({}, ending(Verdict::kHang), runner);
}

TEST(Bisect, FindsTheFirstLostStepWhereverItIs) {
  for (const sim::Step lost : {1U, 2U, 99U, 100U, 101U, 4999U, 5000U}) {
    const Bisection found = bisect_where([&](const sim::Branch& from) { return from.step < lost; });
    EXPECT_EQ(found.step, lost);
    EXPECT_EQ(found.witness.value().plan.branch.value().step, lost - 1);
    EXPECT_FALSE(found.witness->stop_step);
    EXPECT_EQ(found.verdicts.at(Verdict::kHang), 59U);
    EXPECT_LT(found.runs, 150U);
  }
}

TEST(Bisect, SaysWhenNoRaceIsNeeded) {
  const Bisection found = bisect_where([](const sim::Branch& /*from*/) { return false; });
  EXPECT_EQ(found.step, 0U);
  EXPECT_FALSE(found.witness);
}

TEST(Bisect, IsNotFooledByStepsFromWhichRecoveryIsRare) {
  const auto recovers = [](const sim::Branch& from) {
    return from.step < 40 || (from.step < 700 && from.seed % 7 == 0);
  };
  EXPECT_EQ(bisect_where(recovers).step, 700U);
}

TEST(Bisect, LooksPastAStretchThatOnlySeemsToBeTheEnd) {
  const auto recovers = [](const sim::Branch& from) {
    return from.step < 90 || (from.step >= 120 && from.step < 400);
  };
  EXPECT_EQ(bisect_where(recovers).step, 400U);
}

TEST(Bisect, JudgesFewStallsUnlessAskedToBeThorough) {
  const Outcome stall{.verdict = Verdict::kHang, .grade = Grade::kStalled, .steps = 500000};
  const Runner runner = [&](const RunSpec& spec, TraceSink* /*sink*/) {
    return spec.stop_step ? Outcome{.steps = *spec.stop_step} : stall;
  };
  const Bisection quick = bisect({}, stall, runner);
  EXPECT_EQ(quick.verdicts.at(Verdict::kHang), 2U);
  EXPECT_EQ(quick.abandoned, 57U);
  EXPECT_EQ(bisect({}, stall, runner, {.thorough = true}).verdicts.at(Verdict::kHang), 59U);
}

TEST(Bisect, RefusesARunThatDoesNotFailAgain) {
  EXPECT_THROW(bisect_where([](const sim::Branch& /*from*/) { return true; }), InputError);
}

TEST(Bisect, FiftyNineFailuresAreTheFewestThatBoundRecoveryBelowFivePercent) {
  EXPECT_LT(recovery_bound(kUsualContinuations), 0.05);
  EXPECT_GT(recovery_bound(kUsualContinuations - 1), 0.05);
}

/// Every decision of the plan comes to pass, and `judge` says what comes of them.
Runner scripted(std::function<Outcome(const RunSpec&)> judge) {
  return [judge = std::move(judge)](const RunSpec& spec, TraceSink* sink) {
    if (sink != nullptr) {
      sink->begin(spec);
      sink->event({}, event::JobPlanned{{{"Count"}}, {.workers = spec.workers.value_or(4)}});
      for (const sim::Fault& fault : spec.plan.faults) sink->decision({}, fault);
      for (const sim::Choice& choice : spec.plan.choices) sink->decision({}, choice);
      for (const sim::Deviation& deviation : spec.plan.deviations) sink->decision({}, deviation);
    }
    return judge(spec);
  };
}

RunSpec with_forty_of_each_decision() {
  RunSpec spec;
  spec.input.text = "abcdefgh";
  spec.drain = sim::Moment{};
  for (std::uint32_t i = 0; i < 40; ++i) {
    spec.plan.faults.push_back({"crash", i});
    spec.plan.choices.push_back({"bundle-size", 0, i, 1});
    spec.plan.deviations.push_back({i, 1});
  }
  return spec;
}

bool crashes(const RunSpec& spec, NodeId node) {
  return std::ranges::count(spec.plan.faults, node, &sim::Fault::entity) != 0;
}

ShrinkOptions cutting_letters() {
  return {.smaller = [](const Input& input) {
    std::vector<Input> cuts(input.text.size(), input);
    for (std::size_t i = 0; i < cuts.size(); ++i) cuts[i].text.erase(i, 1);
    return cuts;
  }};
}

TEST(Shrink, KeepsExactlyWhatTheFailureNeeds) {
  const Runner runner = scripted([](const RunSpec& spec) {
    const bool fails = crashes(spec, 3) && crashes(spec, 31) &&
                       std::ranges::count(spec.plan.choices, 7U, &sim::Choice::occurrence) != 0 &&
                       std::ranges::count(spec.plan.deviations, 20U, &sim::Deviation::step) != 0 &&
                       spec.input.text.find('c') != std::string::npos && spec.workers != 1U;
    return ending(fails ? Verdict::kHang : Verdict::kOk);
  });
  const Shrunk shrunk = shrink(with_forty_of_each_decision(), runner, cutting_letters());
  EXPECT_THAT(shrunk.spec.plan.faults,
              ElementsAre(Field(&sim::Fault::entity, 3), Field(&sim::Fault::entity, 31)));
  EXPECT_THAT(shrunk.spec.plan.choices, ElementsAre(Field(&sim::Choice::occurrence, 7)));
  EXPECT_THAT(shrunk.spec.plan.deviations, ElementsAre(sim::Deviation{20, 1}));
  EXPECT_EQ(shrunk.spec.input.text, "c");
  EXPECT_FALSE(shrunk.spec.drain);
  EXPECT_EQ(shrunk.before.faults, 40U);
  EXPECT_EQ(shrunk.after.workers, 2U);
  EXPECT_FALSE(shrunk.budget_spent);
}

TEST(Shrink, DoesNotSlideIntoAnotherFailure) {
  const Runner runner = scripted([](const RunSpec& spec) {
    return ending(Verdict::kHang, crashes(spec, 5) ? "leaked-hold" : "missed-wakeup");
  });
  const Shrunk shrunk = shrink(with_forty_of_each_decision(), runner);
  EXPECT_EQ(shrunk.outcome.blame.at(0).cause, "leaked-hold");
  EXPECT_EQ(shrunk.after.faults, 1U);
}

TEST(Shrink, DoesNotCutAnInputUntilItIsWrongByItself) {
  const Runner runner = scripted([](const RunSpec& spec) {
    return ending(crashes(spec, 5) || spec.input.text.size() < 6 ? Verdict::kWrong : Verdict::kOk);
  });
  const Shrunk shrunk = shrink(with_forty_of_each_decision(), runner, cutting_letters());
  EXPECT_EQ(shrunk.spec.input.text.size(), 6U);
  EXPECT_EQ(shrunk.after.faults, 1U);
}

TEST(Shrink, StillFailsWhenItsBudgetIsSpent) {
  const Runner runner = scripted(
      [](const RunSpec& spec) { return ending(crashes(spec, 5) ? Verdict::kHang : Verdict::kOk); });
  const Shrunk shrunk = shrink(with_forty_of_each_decision(), runner, {.most_runs = 4});
  EXPECT_TRUE(shrunk.budget_spent);
  EXPECT_EQ(shrunk.outcome.verdict, Verdict::kHang);
  EXPECT_LE(shrunk.runs, 7U);
}

class Suspects : public testing::Test {
 protected:
  Suspects() {
    const event::JobPlanned job{
        {{.label = "Read"},
         {.label = "Group", .kind = StageKind::kGrouping, .inputs = {0}},
         {.label = "Pick", .members = {"Pick", "Format", "Check/Key"}, .inputs = {1}},
         {.label = "Write", .inputs = {2}},
         {.label = "Check", .assertion = true, .inputs = {2}}},
        {}};
    varied_.event({}, job);
    plain_.event({}, job);
  }

  std::vector<std::string> names() const {
    std::vector<std::string> all;
    for (const Blame& suspect : varied_.against(plain_).suspects) all.push_back(suspect.transform);
    return all;
  }

  VariationLog varied_;
  VariationLog plain_;
};

TEST_F(Suspects, AChoiceNamesItsStageAndTheTransformsFusedIntoItsReader) {
  varied_.decision({}, sim::Choice{"value-order", 1, 0, 1});
  varied_.decision({}, sim::Choice{"value-order", 1, 1, 1});
  EXPECT_THAT(names(), ElementsAre("Group", "Pick", "Format"));
  EXPECT_THAT(varied_.against(plain_).decisions,
              ElementsAre("choice: value-order in Group, 2 times"));
}

TEST_F(Suspects, WhatIsVariedBeforeAGroupingReachesTheStageAfterIt) {
  varied_.decision({}, sim::Choice{"element-order", 0, 0, 1});
  EXPECT_THAT(names(), ElementsAre("Read", "Group", "Pick", "Format"));
}

TEST_F(Suspects, AChoiceBetweenJobsIsAboutTheNext) {
  varied_.event({}, event::JobChanged{JobState::kDone});
  varied_.decision({}, sim::Choice{"combiner-lifting", 0, 0, 1});
  varied_.event({}, event::JobPlanned{{{"Sum"}}, {}});
  EXPECT_THAT(names(), ElementsAre("Sum"));
}

TEST_F(Suspects, AFaultNamesTheStageWhoseBundleRanAgain) {
  varied_.event({}, event::BundleStarted{{3, 0}});
  varied_.decision({}, sim::Fault{"crash", 1});
  EXPECT_THAT(names(), ElementsAre("Write"));
}

}  // namespace
}  // namespace lowtide::replay

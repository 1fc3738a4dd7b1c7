// Holding a run to its expectations, and scenarios as files: inputs, outputs, cuts and copies.
#include "lowtide/scenarios/run/yaml_frontend.h"

#include "lowtide/scenarios/run/expectation.h"
#include "scenarios/native/support.h"

namespace lowtide::scenarios {
namespace {

replay::Outcome outcome_expecting(const std::string& records) {
  const Scenario scenario = scenario_of(R"(
version: 1
pipeline:
  - {name: In, kind: create, records: [{key: a, value: 1, time: 1s}, {key: b, value: 1, time: 1s}]}
  - {name: Out, kind: sink}
expect: {records: {Out: )" + records + "}}");
  return run_scenario(scenario, spec_of(scenario));
}

TEST(Expectations, ARecordMissingOrTooManyIsWrong) {
  EXPECT_EQ(outcome_expecting("[1, 1]").verdict, Verdict::kOk);
  // The loose pattern comes first, and must give way to the one that fits only its first choice.
  EXPECT_EQ(outcome_expecting("[{value: 1, time: 1s}, {key: a, value: 1}]").verdict, Verdict::kOk);
  EXPECT_THAT(story_of(outcome_expecting("[1]")),
              HasSubstr("Out: wrong-result: 1 record not expected"));
  EXPECT_THAT(story_of(outcome_expecting("[1, 1, 1]")), HasSubstr("1 record missing: '1'"));
  EXPECT_EQ(outcome_expecting("[1, {value: 1, time: 2s}]").verdict, Verdict::kWrong);
  EXPECT_EQ(outcome_expecting("[{key: a, value: 1}, {key: a, value: 1}]").verdict, Verdict::kWrong);
}

TEST(Expectations, ADrainMustAccountForWhatWasRead) {
  const Scenario scenario = scenario_of(R"(
version: 1
pipeline: [{name: In, kind: sequence}, {name: Out, kind: sink, acknowledge: true}]
drain: 1s
expect: {reference: true})");
  const Assembly assembly(scenario, true);
  const auto complaint = [&](std::vector<Record> read, std::vector<Record> written) {
    const Findings findings =
        check_results(scenario, spec_of(scenario), JobState::kDrained, assembly,
                      {{"In", std::move(read)}, {"Out", std::move(written)}});
    return findings.wrong.empty() ? ""
                                  : findings.wrong[0].transform + ": " + findings.wrong[0].detail;
  };
  const Record first{"0", "0", 0};
  const Record second{"0", "1", 1000};
  EXPECT_EQ(complaint({first, second}, {second, first}), "");
  EXPECT_THAT(complaint({first, second}, {first}), testing::StartsWith("Out: "));
  EXPECT_EQ(complaint({second}, {second}), "In: record 0 was skipped");
  EXPECT_EQ(complaint({first, first}, {first, first}), "In: record 0 was read twice");
  assembly.outside().acknowledge("Out", {second});
  EXPECT_THAT(complaint({first}, {first}), HasSubstr("never committed"));
}

TEST(Transforms, ACallFailsAsOftenAsItIsTold) {
  const auto state_after = [](const std::string& failures) {
    const Scenario scenario = scenario_of(
        "version: 1\npipeline: [{name: In, kind: create, records: [a, b]},"
        " {name: Call, kind: call, value: b, failures: " +
        failures + "}]");
    return run_scenario(scenario, spec_of(scenario)).state;
  };
  EXPECT_EQ(state_after("3"), JobState::kDone);
  EXPECT_EQ(state_after("4"), JobState::kFailed);
}

const std::string kWordCount = "scenarios/catalogue/wordcount.yaml";

TEST(Files, AnOutputNeverReplacesAnInput) {
  const Scratch scratch;
  const std::string input = scratch.write("in.txt", "words");
  EXPECT_THAT(
      [&] {
        yaml_frontend()->load(kWordCount, {"--input", input, "--output", input});
      },
      testing::ThrowsMessage<InputError>(HasSubstr("it is an input")));
  EXPECT_THAT(
      [&] {
        yaml_frontend()->load(kWordCount, {"--input", scratch.path("none.txt")});
      },
      testing::ThrowsMessage<InputError>(HasSubstr("wordcount.yaml:7: cannot read")));
}

TEST(Files, ARunRefusesAnInputThatHasChanged) {
  const Scratch scratch;
  const replay::RunSpec spec =
      yaml_frontend()->load(kWordCount, {"--input", scratch.write("in.txt", "ebb")});
  scratch.write("in.txt", "eel");
  EXPECT_THAT([&] { yaml_frontend()->run(spec, nullptr); },
              testing::ThrowsMessage<InputError>(HasSubstr("has changed")));
}

TEST(Cuts, HaveLessInThemStayCorrectAndWriteNothing) {
  const Scratch scratch;
  const std::unique_ptr<Frontend> frontend = yaml_frontend();
  for (replay::RunSpec spec : {frontend->load(kWordCount, {"--output", scratch.path("out.txt")}),
                               frontend->load("scenarios/catalogue/same-in-both-modes.yaml", {})}) {
    const replay::Input whole = spec.input;
    const std::vector<replay::Input> cuts = frontend->smaller(whole);
    ASSERT_GT(cuts.size(), 5);
    const std::uint64_t records = frontend->count_records(whole).value_or(0);
    for (const replay::Input& cut : cuts) {
      EXPECT_TRUE(frontend->count_records(cut) < records ||
                  read_scenario(cut).pipeline.size() < read_scenario(whole).pipeline.size());
      spec.input = cut;
      const replay::Outcome outcome = frontend->run(spec, nullptr);
      EXPECT_NE(outcome.verdict, Verdict::kHang) << cut.text;
      EXPECT_THAT(story_of(outcome), Not(HasSubstr("wrong-result"))) << cut.text;
    }
  }
  EXPECT_FALSE(std::filesystem::exists(scratch.path("out.txt")));
}

/// Puts a run's decisions into a plan that draws nothing.
struct Scripter final : replay::TraceSink {
  void decision(const replay::Stamp& /*stamp*/, const sim::Decision& made) override {
    if (const auto* fault = std::get_if<sim::Fault>(&made)) plan.faults.push_back(*fault);
    if (const auto* choice = std::get_if<sim::Choice>(&made)) plan.choices.push_back(*choice);
    if (const auto* step = std::get_if<sim::Deviation>(&made)) plan.deviations.push_back(*step);
  }
  sim::Plan plan{.scheduling = sim::Scheduling::kFifo};
};

TEST(WritingOut, RepeatsARunFromItsDecisionsAlone) {
  const Scratch scratch;
  const std::unique_ptr<Frontend> frontend = yaml_frontend();
  std::set<std::string> kinds;
  for (std::uint64_t seed = 1; seed <= 40; ++seed) {
    replay::RunSpec spec = stormy(
        frontend->load(seed % 2 == 0 ? kWordCount : "scenarios/catalogue/drain.yaml", {}), seed);
    spec.plan.fault_kinds.clear();
    spec.workers = 2;
    Scripter scripter;
    const replay::Outcome first = frontend->run(spec, &scripter);
    for (const auto& [kind, count] : first.faults) kinds.insert(kind);

    spec.plan = scripter.plan;
    const std::string copy = scratch.write("copy.yaml", frontend->write_out(spec).value_or(""));
    EXPECT_EQ(frontend->run(frontend->load(copy, {}), nullptr).digest, first.digest) << seed;
  }
  EXPECT_GE(kinds.size(), 12);
}

}  // namespace
}  // namespace lowtide::scenarios

// Warnings and the comparison with the plain run, for scenarios.
#include <nlohmann/json.hpp>

#include "lowtide/replay/compare/baseline.h"
#include "lowtide/scenarios/format/format.h"
#include "lowtide/scenarios/run/run.h"
#include "tools/invoke.h"

namespace lowtide::tools {
namespace {

using ::testing::HasSubstr;
using Warnings = CommandTest;

TEST_F(Warnings, ABufferThatIsNeverFlushedFailsOnlyAStrictRunAndIsBlamedByItsLine) {
  write("job.yaml",
        "version: 1\npipeline:\n- {name: In, kind: sequence, count: 5}\n"
        "- {name: Batch, kind: buffer, size: 3, flush-at-end: false}\n- {name: Out, kind: sink}\n");
  const auto lenient = nlohmann::json::parse(lowtide({"run", "job.yaml", "--json"}).out);
  EXPECT_EQ(lenient["verdict"], "ok");
  const auto strict = nlohmann::json::parse(lowtide({"run", "job.yaml", "--json", "--strict"}).out);
  EXPECT_EQ(strict["verdict"], "wrong");
  EXPECT_EQ(strict["blame"], lenient["warnings"]);
  EXPECT_EQ(strict["blame"][0]["cause"], "records-left-buffered");
  EXPECT_EQ(strict["blame"][0]["line"], 4);
  EXPECT_THAT(strict["blame"][0]["detail"].get<std::string>(), HasSubstr("2 records"));
}

// A correct engine never gives such a difference, so the baseline is of a shorter sequence.
TEST(ScenarioBaseline, ASinkThatGetsOtherRecordsIsWrong) {
  const auto counting_to = [](int count) {
    const std::string text =
        "version: 1\npipeline:\n- {name: In, kind: sequence, count: " + std::to_string(count) +
        "}\n- {name: Out, kind: sink}\n";
    return [scenario = scenarios::read_scenario({.path = "job.yaml", .text = text})](
               const replay::RunSpec& spec, replay::TraceSink* sink) {
      return scenarios::run_scenario(scenario, spec, sink, nullptr);
    };
  };
  replay::RunSpec spec{.plan = {.seed = 3, .draw_faults = true, .draw_choices = true},
                       .strict = true};
  spec.baseline = replay::take_baseline(spec, counting_to(4));
  const replay::Outcome same = counting_to(4)(spec, nullptr);
  EXPECT_EQ(same.verdict, replay::Verdict::kOk);
  EXPECT_EQ(same.explored.compared, std::vector<std::string>{"Out"});
  const replay::Outcome longer = counting_to(5)(spec, nullptr);
  ASSERT_EQ(longer.verdict, replay::Verdict::kWrong);
  EXPECT_EQ(longer.blame.at(0).transform, "Out");
  EXPECT_THAT(longer.blame.at(0).detail, HasSubstr("extra:"));
}

}  // namespace
}  // namespace lowtide::tools

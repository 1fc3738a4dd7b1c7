// The catalogue's causes in the user's pipeline, and its slow but correct jobs, under faults.
#include <gmock/gmock.h>

#include "lowtide/replay/text/names.h"
#include "lowtide/scenarios/run/yaml_frontend.h"

namespace lowtide::replay {
namespace {

/// Seed 0 is the plain run. The others draw faults and choices.
Outcome run_catalogue_entry(const std::string& name, std::uint64_t seed) {
  const auto frontend = scenarios::yaml_frontend();
  RunSpec spec = frontend->load("scenarios/catalogue/" + name + ".yaml", {});
  spec.plan.seed = seed;
  spec.plan.draw_faults = spec.plan.draw_choices = seed != 0;
  return frontend->run(spec, nullptr);
}

struct UserCause {
  const char* cause;
  const char* transform;
  Verdict verdict;
};

TEST(Causes, EachFlawInAPipelineIsBlamedOnItsTransformWhateverTheFaults) {
  for (const auto& [cause, transform, verdict] : {
           UserCause{"stalled-source-watermark", "Clicks", Verdict::kHang},
           UserCause{"poison-retry-loop", "Charge", Verdict::kHang},
           UserCause{"source-not-stopped", "Trades", Verdict::kHang},
           UserCause{"endless-timer-loop", "FillGaps", Verdict::kHang},
           UserCause{"unreachable-end-offset", "Consume", Verdict::kHang},
           UserCause{"blocked-call", "Lookup", Verdict::kHang},
           UserCause{"side-input-never-ready", "Rates", Verdict::kHang},
           UserCause{"trigger-drops-tail", "Group", Verdict::kWrong},
           UserCause{"buffer-without-hold", "Batch", Verdict::kWrong},
       }) {
    for (std::uint64_t seed = 0; seed < 5; ++seed) {
      SCOPED_TRACE(testing::Message() << cause << ", seed " << seed);
      const Outcome outcome = run_catalogue_entry(std::string("defects/") + cause, seed);
      EXPECT_EQ(name_of(outcome.verdict), name_of(verdict));
      ASSERT_FALSE(outcome.blame.empty());
      EXPECT_EQ(outcome.blame[0].cause, cause);
      EXPECT_EQ(outcome.blame[0].transform, transform);
    }
  }
}

TEST(Causes, NoSlowJobIsTakenForAHang) {
  for (const auto& [name, seeds] : {std::pair{"thirty-quiet-days", 50U},
                                    {"long-partition", 50U},
                                    {"long-retry", 50U},
                                    {"many-timer-rounds", 3U}}) {
    for (std::uint64_t seed = 0; seed < seeds; ++seed) {
      EXPECT_EQ(name_of(run_catalogue_entry(std::string("slow/") + name, seed).verdict), "ok")
          << name << ", seed " << seed;
    }
  }
}

}  // namespace
}  // namespace lowtide::replay

// Scenarios of every format version still open, and a seed still means the run that it meant.
#include <nlohmann/json.hpp>

#include "lowtide/replay/format/entry.h"
#include "tools/invoke.h"

namespace lowtide::tools {
namespace {

using KeptScenario = CommandTest;

// Never edit the files. If a change is meant to alter what seeds do, raise kEngineRevision, and
// only then put the new digests here.
TEST_F(KeptScenario, MakesTheRunsOfItsEngineRevision) {
  ASSERT_EQ(replay::kEngineRevision, 2U);
  const std::map<std::string, std::string> digests = {{"1/every-key.yaml", "a6de994187bbeff7"},
                                                      {"1/every-kind.yaml", "4fbcc1a635a6ac1a"},
                                                      {"1/shrunk.yaml", "243f552c51b4c443"}};
  for (const auto& [name, digest] : digests) {
    const Printed printed =
        lowtide({"sweep", std::filesystem::absolute("tests/scenarios/kept/" + name), "--seeds",
                 "24", "--keep-going", "--no-shrink", "--json"});
    EXPECT_EQ(nlohmann::json::parse(printed.out).value("runs_digest", printed.err), digest) << name;
  }
}

TEST_F(KeptScenario, ReplaysFromARecordingOfEachFormatVersion) {
  for (std::uint32_t version = 1; version <= replay::kFormatVersion; ++version) {
    const std::string path = std::filesystem::absolute(
        "tests/replay/format/kept/" + std::to_string(version) + "/leaked-hold.ltr");
    EXPECT_THAT(lowtide({"replay", path}).out, testing::HasSubstr("all 468 entries match"));
    EXPECT_THAT(lowtide({"why", path}).out, testing::HasSubstr("Clicks: leaked-hold"));
    EXPECT_EQ(lowtide({"view", path, "-o", "page.html"}).code, 0);
    const std::string first =
        std::filesystem::absolute("tests/replay/format/kept/1/leaked-hold.ltr");
    EXPECT_EQ(lowtide({"diff", first, path}).code, 0);
  }
}

}  // namespace
}  // namespace lowtide::tools

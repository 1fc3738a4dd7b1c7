// What the commands make of places, suspects, warnings and the user's own transforms.
#include <nlohmann/json.hpp>

#include "lowtide/replay/blame/causes.h"
#include "lowtide/scenarios/driver/frontend.h"
#include "tools/browser.h"

namespace lowtide::tools {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr const char* kMarkup = "</dd><b>x";

/// Tells of a job that was fused as Beam's are. The input's name and the seed say what it finds.
class ScriptedFrontend : public scenarios::Frontend {
 public:
  std::string kind() const override { return "scripted"; }
  bool accepts(const std::string& path) const override { return !path.ends_with(".yaml"); }
  replay::RunSpec load(const std::string& path,
                       const std::vector<std::string>& /*words*/) override {
    return {.input = {.kind = kind(), .path = path}};
  }

  replay::Outcome run(const replay::RunSpec& spec, replay::TraceSink* sink) override {
    replay::Outcome outcome = outcome_of(spec);
    if (sink == nullptr) return outcome;
    sink->begin(spec);
    sink->event({}, event::JobPlanned{stages(), {}});
    const Timestamp read_up_to = std::filesystem::exists("changed") ? 6000 : 5000;
    for (const StageId stage : {0, 1, 2, 3}) {
      sink->event({1}, event::WatermarkMoved{stage, event::Edge::kOutput, read_up_to});
    }
    sink->end(outcome);
    return outcome;
  }

 private:
  static std::vector<StageInfo> stages() {
    return {{.label = "Read/Source", .members = {"Read/Source", "Split", kMarkup}},
            {.label = "Write/Bundles", .members = {"Write/Bundles", "Write/Pair"}, .inputs = {0}},
            // It reads one of Write's outputs, and Write's last step reads it.
            {.label = "Audit", .members = {"Write/Extract", "Audit"}, .inputs = {1}},
            {.label = "Write/Finalize", .inputs = {2}}};
  }

  static replay::Outcome outcome_of(const replay::RunSpec& spec) {
    const std::uint64_t seed = spec.plan.seed;
    replay::Outcome outcome{.verdict = replay::Verdict::kOk, .seed = seed, .steps = 1};
    outcome.faults = {{"crash", 41}};
    outcome.explored.exposures = {{"Split", "bundle-size", true}, {"Split", "reorder", false}};
    outcome.explored.compared = {seed % 2 == 0 ? "Read" : "Split"};
    outcome.transforms = {{"Read", "src/job.py", 10},
                          {"Split", "src/job.py", 11},
                          {kMarkup, "src/job.py", 12},
                          {"Write", "src/job.py", 13},
                          {"Audit", "src/job.py", 14}};
    const std::string detail = "in seed " + std::to_string(seed);
    if (seed % 5 == 2) {
      const replay::Blame twice{"Write", replay::cause::kSideEffectRepeated, detail, "src/job.py",
                                13};
      outcome.warnings = {twice, twice};
      outcome.warnings[1].detail = "once more";
    }
    if (seed % 3 == 1) outcome.warnings.push_back({kMarkup, "odd", "\xff" + detail});
    if (spec.strict && !outcome.warnings.empty()) outcome.blame = outcome.warnings;
    if (spec.input.path.starts_with("fails") && seed % 4 == 3) {
      outcome.blame = {
          {"Split", replay::cause::kDependsOnRunner, kMarkup, "src/job.py", 11, "", true},
          {"Audit", replay::cause::kAssertionFailed, "2 != 3", "src/job.py", 14}};
    }
    if (!outcome.blame.empty()) outcome.verdict = replay::Verdict::kWrong;
    return outcome;
  }
};

class Reports : public CommandTest {
 protected:
  Reports() { frontends_ = {&frontend_}; }

  nlohmann::json json_of(std::vector<std::string> words) const {
    words.emplace_back("--json");
    return nlohmann::json::parse(lowtide(words).out);
  }

  ScriptedFrontend frontend_;
};

using ReportsInChromium = InChromium<Reports>;

TEST_F(Reports, ARunLeadsWithWhatWhereTheRunnerAndTheAdvice) {
  const std::string out = lowtide({"run", "fails", "--seed", "3"}).out;
  EXPECT_THAT(out, ContainsRegex("^wrong[^\n]*\n  suspect +Split: depends-on-runner\n[^\n]*\n"
                                 "  where +src/job.py:11\n  runner +injected crash\n"
                                 " +exposed Split to bundle-size\n  try +Make its output"));
  EXPECT_THAT(out, HasSubstr("also       Audit (job.py:14): assertion-failed"));
  EXPECT_THAT(out, Not(HasSubstr("  cause ")));
  EXPECT_THAT(out, Not(HasSubstr("41 crash")));
  EXPECT_THAT(lowtide({"run", "fails", "--verbose"}).out, HasSubstr("41 crash"));
}

TEST_F(Reports, AWarningIsShownOnceAndAnOkNamesStrict) {
  const Printed lenient = lowtide({"run", "warns", "--seed", "2"});
  EXPECT_EQ(lenient.code, 0);
  EXPECT_THAT(lenient.out, ContainsRegex("^ok: [^\n]*2 warnings[^\n]*--strict.*warning +Write: "
                                         "side-effect-repeated.*where +src/job.py:13\n  try "));
  const std::string strict = lowtide({"run", "warns", "--seed", "2", "--strict"}).out;
  EXPECT_THAT(strict, HasSubstr("cause      Write: side-effect-repeated"));
  EXPECT_THAT(strict, Not(HasSubstr("warning")));
  EXPECT_THAT(lowtide({"run", "warns"}).out, Not(HasSubstr("--strict")));
}

TEST_F(Reports, JsonGivesThePlaceOrNull) {
  const nlohmann::json run = json_of({"run", "fails", "--seed", "19"});
  EXPECT_EQ(run["blame"][0]["file"], "src/job.py");
  EXPECT_EQ(run["blame"][0]["line"], 11);
  EXPECT_EQ(run["blame"][0]["suspect"], true);
  EXPECT_THAT(run["blame"][0]["advice"].dump(), HasSubstr("Make its output"));
  EXPECT_EQ(run["blame"][1]["suspect"], false);
  for (const char* key : {"file", "line", "advice"})
    EXPECT_TRUE(run["warnings"][0].at(key).is_null());
}

TEST_F(Reports, ASweepGroupsWarningsAndSaysWhatItCompared) {
  const Printed printed = lowtide({"sweep", "warns", "--seeds", "30", "--junit", "junit.xml"});
  EXPECT_EQ(printed.code, 0);
  EXPECT_THAT(printed.out, ContainsRegex("warning in Write: side-effect-repeated .6 runs, first "
                                         "seed 2.\n  what +in seed 2\n  where +src/job.py:13"));
  EXPECT_THAT(printed.out, HasSubstr("run warns --seed 2 --faults --strict\n"));
  EXPECT_THAT(printed.out, HasSubstr("2 of 5 transforms with the plain run: Read, Split\n"));
  EXPECT_THAT(printed.out, HasSubstr("30 runs, with 2 warnings; --strict"));
  EXPECT_THAT(read("junit.xml"), ContainsRegex("failures=\"0\".*<system-out>warning in &#60;/dd"));
  EXPECT_THAT(lowtide({"sweep", "warns", "--strict", "--no-shrink"}).out,
              Not(HasSubstr("warning")));
}

TEST_F(Reports, WarningsAndPlacesAreTheSameHoweverTheSeedsWereSharedOut) {
  const auto sweep = [&](std::vector<std::string> words) {
    words.insert(words.begin(), {"sweep", "fails", "--keep-going", "--no-shrink"});
    return json_of(words);
  };
  const nlohmann::json whole = sweep({"--jobs", "1"});
  ASSERT_EQ(whole["warnings"].size(), 2U);
  EXPECT_EQ(whole["warnings"][0]["count"], 33);
  EXPECT_EQ(whole["blame"][0]["line"], 11);
  EXPECT_THAT(whole["reproduce"].dump(), HasSubstr("--seed 3 --faults --strict"));
  EXPECT_EQ(sweep({"--jobs", "3"}), whole);
  EXPECT_EQ(json_of({"merge", "lowtide-out"}), whole);
  sweep({"--seeds", "9"});
  EXPECT_EQ(sweep({"--resume"}), whole);
  for (const std::string shard : {"1", "2", "3"}) sweep({"--shard", shard + "/3", "--out", shard});
  const nlohmann::json merged = json_of({"merge", "3", "1", "2"});
  EXPECT_EQ(merged["warnings"], whole["warnings"]);
  EXPECT_EQ(merged["blame"], whole["blame"]);
  EXPECT_EQ(merged["inputs"][0]["explored"], whole["inputs"][0]["explored"]);
}

TEST_F(Reports, WhyFoldsBeamsStepsUnlessAskedForThem) {
  lowtide({"run", "fails", "--seed", "7", "--record", "run.ltr"});
  const std::string why = lowtide({"why", "run.ltr"}).out;
  EXPECT_THAT(why, ContainsRegex("suspect +Split: depends-on-runner.*where +src/job.py:11"));
  EXPECT_THAT(why,
              ContainsRegex("waits for Read .job.py:10.[^\n]*\n +fused with Split .job.py:11."));
  EXPECT_THAT(why, HasSubstr("warning    Write: side-effect-repeated"));
  EXPECT_THAT(why, Not(HasSubstr("Write/")));
  EXPECT_THAT(lowtide({"why", "run.ltr", "--verbose"}).out, HasSubstr("waits for Write/Bundles"));
  const nlohmann::json link = json_of({"why", "run.ltr"})["chain"][0];
  EXPECT_EQ(link["transform"], "Write/Finalize");
  EXPECT_EQ(link["user_transform"], "Write");
  EXPECT_EQ(link["line"], 13);
}

TEST_F(Reports, ADivergenceNamesAllTheTransformsOfItsStage) {
  lowtide({"run", "warns", "--record", "run.ltr"});
  write("changed", "");
  const Printed printed = lowtide({"replay", "run.ltr"});
  EXPECT_EQ(printed.code, 6);
  EXPECT_THAT(printed.out,
              HasSubstr(": Read (job.py:10), Split (job.py:11), </dd><b>x (job.py:12): "
                        "output watermark moves to 6s"));
}

TEST_F(Reports, ASweepWithoutFailuresWritesOnePageThatAnotherSweepSetsAside) {
  EXPECT_THAT(lowtide({"sweep", "warns"}).out, HasSubstr("wrote lowtide-out/report.html"));
  const auto files = [&] {
    return std::ranges::distance(std::filesystem::directory_iterator(folder_ / "lowtide-out"));
  };
  EXPECT_EQ(files(), 3);
  lowtide({"sweep", "warns-too"});
  EXPECT_EQ(files(), 6);
  EXPECT_EQ(lowtide({"sweep", "warns", "--junit", "lowtide-out/report.html"}).code, 2);
}

TEST_F(Reports, MergeFindsRecordingsBesideAReportThatHasMoved) {
  lowtide({"sweep", "fails", "--no-shrink"});
  std::filesystem::rename(folder_ / "lowtide-out", folder_ / "moved");
  EXPECT_EQ(lowtide({"merge", "moved", "--html", "all.html"}).code, 1);
  EXPECT_THAT(read("all.html"), HasSubstr(R"(href="fails-3.html")"));
  EXPECT_EQ(read("fails-3.html"), read("moved/fails-3.html"));
  std::filesystem::remove(folder_ / "moved/fails-3.ltr");
  lowtide({"merge", "moved", "--html", "all.html"});
  EXPECT_THAT(read("all.html"), HasSubstr("no timeline"));
  EXPECT_EQ(lowtide({"merge", "moved", "--html", "both", "-o", "both"}).code, 2);
}

TEST_F(ReportsInChromium, TheReportLinksATimelineOfTheUsersTransforms) {
  lowtide({"sweep", "fails #\"1", "--no-shrink"});
  const std::string report = shown("lowtide-out/report.html");
  EXPECT_THAT(report, HasSubstr("wrong in Split: depends-on-runner"));
  EXPECT_THAT(report, HasSubstr("warning in &lt;/dd&gt;&lt;b&gt;x"));
  EXPECT_THAT(report, Not(HasSubstr("<b>")));
  const std::string link = "fails%20%23%221-3.html";
  ASSERT_THAT(report, HasSubstr("href=\"" + link + "\""));

  const std::string folded = shown("lowtide-out/" + link);
  EXPECT_THAT(folded, HasSubstr("suspect: depends-on-runner"));
  for (const char* line : {"<b>Split</b><small>job.py:11<", "<b>Write</b><small>job.py:13<",
                           "<b>&lt;/dd&gt;&lt;b&gt;x</b><small>job.py:12<"}) {
    EXPECT_THAT(folded, HasSubstr(line));
  }
  EXPECT_THAT(folded, HasSubstr("stage moving blamed"));
  EXPECT_THAT(folded, Not(HasSubstr("<b>Write/")));
  EXPECT_THAT(shown("lowtide-out/" + link + "#unfold"), HasSubstr("<b>Write/Finalize</b>"));
}

}  // namespace
}  // namespace lowtide::tools

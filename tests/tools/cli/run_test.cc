// `lowtide run`, and what all commands share: usage errors, JSON and output files.
#include <nlohmann/json.hpp>

#include "lowtide/engine/events/errors.h"
#include "lowtide/tools/cli/files.h"
#include "lowtide/tools/library/programs.h"
#include "tools/invoke.h"

namespace lowtide::tools {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class Running : public CommandTest {
 protected:
  Running() {
    write("ticks.yaml", R"(version: 1
pipeline:
  - {name: Ticks, kind: sequence, every: 1s}
  - {name: Out, kind: sink}
)");
  }

  nlohmann::json json_of(std::vector<std::string> words) const {
    words.insert(words.begin() + 1, "--json");
    return nlohmann::json::parse(lowtide(words).out);
  }

  const std::string wordcount_ = catalogue("wordcount");
};

TEST_F(Running, ASeedDecidesTheRun) {
  const nlohmann::json first = json_of({"run", wordcount_, "--seed", "7", "--faults"});
  EXPECT_EQ(first["verdict"], "ok");
  EXPECT_EQ(first["seed"], 7);
  EXPECT_EQ(first, json_of({"run", wordcount_, "--seed", "7", "--faults"}));
  EXPECT_NE(first["digest"], json_of({"run", wordcount_, "--seed", "8", "--faults"})["digest"]);
}

TEST_F(Running, FaultsStrikeOnlyWhenAskedFor) {
  std::size_t kinds = 0;
  for (const char* seed : {"1", "2", "3", "4"}) {
    EXPECT_THAT(
        lowtide({"run", "ticks.yaml", "--seed", seed, "--drain-at", "20s", "--verbose"}).out,
        HasSubstr("struck     none"));
    kinds +=
        json_of({"run", "ticks.yaml", "--seed", seed, "--drain-at", "20s", "--faults"})["faults"]
            .size();
  }
  EXPECT_GT(kinds, 0U);
}

TEST_F(Running, AHangIsExplainedAndCanBeRepeated) {
  const Printed printed = lowtide({"run", catalogue("bounded-never-ends"), "--workers", "2"});
  EXPECT_EQ(printed.code, 3);
  EXPECT_THAT(printed.out, ::testing::StartsWith("hang ("));
  EXPECT_THAT(printed.out, HasSubstr("  cause "));
  EXPECT_THAT(printed.out, HasSubstr("bounded-never-ends.yaml --seed 0 --workers 2\n"));
  EXPECT_THAT(printed.out, Not(HasSubstr("\x1b")));
}

TEST_F(Running, AnEndlessStreamEndsOnlyIfItIsToldTo) {
  EXPECT_EQ(lowtide({"run", "ticks.yaml", "--max-time", "1m"}).code, 4);
  EXPECT_EQ(json_of({"run", "ticks.yaml", "--drain-at", "1 m"})["state"], "DRAINED");
  EXPECT_EQ(json_of({"run", "ticks.yaml", "--drain-at-step", "50"})["state"], "DRAINED");
  EXPECT_EQ(json_of({"run", "ticks.yaml", "--cancel-at", "5s"})["state"], "CANCELLED");
}

TEST_F(Running, BatchModeRefusesAnEndlessStreamByName) {
  const Printed printed = lowtide({"run", "ticks.yaml", "--mode", "BATCH"});
  EXPECT_EQ(printed.code, 2);
  EXPECT_THAT(printed.err, HasSubstr("Ticks"));
}

TEST_F(Running, BadUsageNamesItsCauseInTextAndInJson) {
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases = {
      {{"rnu", "ticks.yaml"}, "'rnu' is not a command"},
      {{"run"}, "INPUT is required"},
      {{"run", "missing.yaml"}, "missing.yaml"},
      {{"run", "caf\xe9.txt"}, "caf\\xe9.txt: No such file"},
      {{"run", "."}, "it is a directory"},
      {{"run", "ticks.yaml", "--sede", "1"}, "no option --sede; did you mean --seed?"},
      {{"run", "ticks.yaml", "--seeds=3"}, "no option --seeds, which belongs to sweep"},
      {{"run", "ticks.yaml", "--project", "p"}, "own arguments follow --"},
      {{"run", "ticks.yaml", "one", "two"}, "run did not expect 'one'"},
      {{"run", "ticks.yaml", "--seed=-1"}, "--seed: '-1' is not a whole number"},
      {{"run", "ticks.yaml", "--workers", "0"}, "--workers: '0'"},
      {{"run", "ticks.yaml", "--mode", "fast"}, "not one of streaming, batch"},
      {{"run", "ticks.yaml", "--drain-at", "soon"}, "--drain-at"},
      {{"run", "ticks.yaml", "--drain-at", "1s", "--drain-at-step", "4"}, "has a moment already"},
      {{"run", "ticks.yaml", "--record", "nowhere/run.ltr"}, "nowhere/run.ltr: cannot write it"},
      {{"run", wordcount_, "--record", "x", "--", "--output", "./x"}, "an input's argument"},
      {{"sweep", "ticks.yaml", "--out", ".", "--junit", "report.json"}, "own report goes there"},
      {{"merge", "a.json", "-o", "x", "--junit", "./x"}, "cannot take both outputs"},
      {{"sweep", "ticks.yaml", "--shard", "3/2"}, "--shard: '3'"},
      {{"sweep", "ticks.yaml", "ticks.yaml"}, "given twice"},
      {{"sweep", "ticks.yaml", "--mode", "batch"}, "Ticks"},
      {{"merge", "ticks.yaml"}, "cannot read it as a sweep's report"}};
  for (const auto& [words, cause] : cases) {
    const Printed printed = lowtide(words);
    EXPECT_EQ(printed.code, 2) << cause;
    EXPECT_EQ(printed.out, "");
    EXPECT_THAT(printed.err, HasSubstr(cause));
    const nlohmann::json answer = json_of(words);
    EXPECT_TRUE(answer.at("verdict").is_null());
    EXPECT_THAT(answer.at("error").get<std::string>(), HasSubstr(cause));
  }
}

TEST_F(Running, ARunThatIsRefusedLeavesTheRecordingAsItWas) {
  EXPECT_EQ(lowtide({"run", "ticks.yaml", "--until", "Nope", "--record", "run.ltr"}).code, 2);
  EXPECT_FALSE(exists("run.ltr"));
  lowtide({"run", "ticks.yaml", "--drain-at", "5s", "--record", "run.ltr"});
  const std::string first = read("run.ltr");
  EXPECT_EQ(lowtide({"run", "ticks.yaml", "--until", "Nope", "--record", "run.ltr"}).code, 2);
  EXPECT_EQ(read("run.ltr"), first);
  lowtide({"run", "ticks.yaml", "--drain-at", "9s", "--record", "run.ltr"});
  EXPECT_GT(read("run.ltr").size(), first.size());
  for (const auto& file : std::filesystem::directory_iterator(folder_)) {
    EXPECT_NE(file.path().extension(), ".tmp");
  }
}

TEST_F(Running, ASinkDoesNotReplaceTheRecording) {
  write("s.yaml",
        "{version: 1, pipeline: [{name: A, kind: impulse}, {name: B, kind: sink, path: x}]}");
  EXPECT_THAT(lowtide({"run", "s.yaml", "--record", "x"}).err, HasSubstr("it is a recording"));
}

TEST_F(Running, AJobOfTooManyPlacesIsRefused) {
  std::string text = "version: 1\ncluster: {shards: 4096}\npipeline:\n- {name: A, kind: impulse}\n";
  for (int stage = 0; stage < 1024; ++stage) {
    text += "- {name: S" + std::to_string(stage) + ", kind: reshuffle}\n";
  }
  write("s.yaml", text);
  EXPECT_THAT(lowtide({"run", "s.yaml"}).err, HasSubstr("1025 stages times 4096 shards is over"));
}

TEST_F(Running, AProgramThatMisusesItsSimulationIsNotOk) {
  using scenarios::Simulation;
  Programs programs(
      {{"idle", [](Simulation& simulation) { simulation.run(); }},
       {"clash", [](Simulation& simulation) { simulation.world().add_fault_kind({"crash"}); }},
       {"stray", [](Simulation& simulation) { simulation.world().strikes(99, 0); }}});
  frontends_ = {&programs};
  EXPECT_THAT(lowtide({"run", "idle"}).err,
              HasSubstr("in this program or in Lowtide: Simulation::run was called without a job"));
  EXPECT_THAT(lowtide({"run", "clash"}).err, HasSubstr("one of the simulator's own kinds"));
  EXPECT_THAT(lowtide({"run", "stray"}).err, HasSubstr("there is no such kind of fault"));
}

TEST_F(Running, ABeamProgramSaysWhatToInstall) {
  write("job.py", "");
  const Printed printed = lowtide({"run", "job.py"});
  EXPECT_EQ(printed.code, 2);
  EXPECT_THAT(printed.err, HasSubstr("pip install '.[beam]'"));
}

TEST_F(Running, UnderJsonAProgramsOwnOutputGoesToStderr) {
  Programs programs({{"chatty", [](scenarios::Simulation&) { std::puts("hello"); }}});
  frontends_ = {&programs};
  const Printed printed = lowtide({"run", "chatty", "--json"});
  EXPECT_EQ(nlohmann::json::parse(printed.out)["verdict"], "ok");
  EXPECT_EQ(printed.err, "hello\n");
}

TEST_F(Running, EachKindOfExceptionHasItsExitCode) {
  Programs programs({{"lacking", [](scenarios::Simulation&) { throw UnsupportedError("Java"); }},
                     {"broken", [](scenarios::Simulation&) { throw std::logic_error("oops"); }}});
  frontends_ = {&programs};
  EXPECT_EQ(lowtide({"run", "lacking"}).code, 5);
  EXPECT_EQ(json_of({"run", "lacking"})["verdict"], "unsupported");
  EXPECT_EQ(lowtide({"run", "broken"}).code, 70);
}

TEST_F(Running, NoOutputReplacesTheInputUnderAnyName) {
  const std::string before = read("ticks.yaml");
  std::filesystem::create_symlink("ticks.yaml", folder_ / "alias");
  EXPECT_THAT(lowtide({"run", "ticks.yaml", "--record", "alias"}).err, HasSubstr("it is an input"));
  EXPECT_THAT(lowtide({"sweep", "ticks.yaml", "--junit", "./ticks.yaml"}).err,
              HasSubstr("it is an input"));
  EXPECT_EQ(read("ticks.yaml"), before);
}

TEST_F(Running, AReplayLeavesTheFileOfASinkAlone) {
  ASSERT_EQ(
      lowtide({"run", catalogue("wordcount"), "--record", "r.ltr", "--", "--output", "counts"})
          .code,
      0);
  ASSERT_TRUE(exists("counts"));
  write("counts", "precious");
  EXPECT_EQ(lowtide({"replay", "r.ltr"}).code, 0);
  EXPECT_EQ(read("counts"), "precious");
}

TEST_F(Running, AnOutputIsWrittenThroughItsLinkAndAFullDiskIsReported) {
  write("real", "old");
  std::filesystem::create_symlink("real", folder_ / "link");
  write_output(folder_ / "link", "new", {});
  EXPECT_EQ(read("real"), "new");
  EXPECT_THROW(write_output("/dev/full", "text", {}), InputError);
}

TEST_F(Running, HelpGivesExamplesAndHidesInternalCommands) {
  EXPECT_THAT(lowtide({"--help"}).out,
              ::testing::AllOf(HasSubstr("Examples:"), Not(HasSubstr("sweep-part"))));
  EXPECT_THAT(lowtide({"sweep", "--help"}).out, HasSubstr("lowtide sweep wordcount.yaml"));
  EXPECT_THAT(lowtide({"--version"}).out, ::testing::MatchesRegex("lowtide [0-9.]+\n"));
}

TEST_F(Running, BashCompletesCommandsOptionsAndTheirValues) {
  write("complete.bash", lowtide({"completion", "bash"}).out + R"(
try() { COMP_WORDS=(lowtide "$@"); COMP_CWORD=$#; _lowtide; echo "${COMPREPLY[*]}"; }
try sw; try sweep x.yaml --jo; try run x.yaml --mode ""; try run ""; try completion z
)");
  ASSERT_EQ(std::system(("cd " + folder_.string() + " && bash complete.bash >offers").c_str()), 0);
  EXPECT_EQ(read("offers"), "sweep\n--jobs\nstreaming batch\n\nzsh\n");
}

}  // namespace
}  // namespace lowtide::tools

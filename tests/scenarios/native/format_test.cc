// Reading and writing scenarios: what is accepted, and what a mistake is told.
#include "lowtide/replay/text/values.h"
#include "lowtide/scenarios/yaml/duration.h"
#include "lowtide/sim/random.h"
#include "scenarios/native/support.h"

namespace lowtide::scenarios {
namespace {

const std::string kHead = "version: 1\npipeline:\n  - {name: A, kind: create, records: [1]}\n";

std::string complaint_about(const std::string& text, std::vector<std::string> arguments = {}) {
  try {
    scenario_of(text, std::move(arguments));
  } catch (const InputError& error) {
    return error.what();
  }
  return "no complaint";
}

std::string repeated(std::string_view text, std::size_t times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

TEST(BinaryValues, MustBeBase64) {
  for (const std::string value : {"%", "caf\xc3\xa9", "\xff"}) {
    EXPECT_THAT(complaint_about(kHead + "description: !!binary \"" + value + "\"\n"),
                HasSubstr("s.yaml:4: this is not base64"));
  }
}

TEST(Durations, AreReadAsPeopleWriteThem) {
  for (const char* text : {"90s", "90 s", "1.5m", "1m30s", "1 Min 30 SEC", "90000ms", " .025h "}) {
    EXPECT_EQ(parse_duration(text), 90 * kSecond) << text;
  }
  EXPECT_EQ(parse_duration("1h30m"), 90 * kMinute);
  EXPECT_EQ(parse_duration("2\u00a0days"), 2 * kDay);
  EXPECT_EQ(parse_duration("0"), 0);
  EXPECT_EQ(parse_duration("Forever"), kForever);
  EXPECT_EQ(parse_signed_duration("-1m1us"), -kMinute - 1);
}

TEST(Durations, AreRefusedWithTheCause) {
  for (const auto& [text, cause] :
       std::vector<std::pair<const char*, const char*>>{{"5", "needs a unit"},
                                                        {"1h30", "needs a unit"},
                                                        {"5 years", "the unit must be"},
                                                        {"1,5s", "decimal point"},
                                                        {"", "a number"},
                                                        {"-1s", "negative"},
                                                        {"0.1us", "finer"},
                                                        {"99999999999999999999s", "too long"},
                                                        {"106751992d", "too long"}}) {
    EXPECT_THAT([typed = text] { parse_duration(typed); },
                testing::ThrowsMessage<InputError>(HasSubstr(cause)))
        << text;
  }
}

TEST(Durations, ReadBackAsTheyAreWritten) {
  sim::Random random(1);
  for (int round = 0; round < 2000; ++round) {
    const Micros span_us = random.log_uniform(1, kForever / 2) * (round % 2 == 0 ? 1 : -1);
    ASSERT_EQ(parse_signed_duration(replay::format_duration(span_us)), span_us);
  }
}

TEST(Mistakes, NameTheFileTheLineAndTheCause) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"clustr: {}", "s.yaml:4: unknown key 'clustr'; did you mean 'cluster'?"},
      {"cluster:\n  wrokers: 2", "s.yaml:5: unknown key 'wrokers'; did you mean 'workers'?"},
      {"  - {name: B, knid: map}", "s.yaml:4: unknown key 'knid'; did you mean 'kind'?"},
      {"  - {name: B, kind: fliter}", ":4: kind: unknown value 'fliter'; did you mean 'filter'?"},
      {"  - {name: B, kind: combine}", ":4: the key 'op' is missing"},
      {"  - name: B\n    kind: map\n    input: a",
       ":6: there is no transform named 'a'; did you mean 'A'?"},
      {"  - {name: B, kind: map, input: A.rest}", ":4: 'A' has no output 'rest'"},
      {"  - {name: B, kind: map, input: [A, C]}\n  - {name: C, kind: map}",
       ":4: the pipeline has a cycle: 'B' reads 'C' reads 'B'"},
      {"  - {name: B, kind: side-join, side: B}", ":4: the pipeline has a cycle: 'B' reads 'B'"},
      {"  - {name: A, kind: map}", ":4: the name 'A' is already used on line 3"},
      {"  - {name: B, kind: sink}\n  - {name: C, kind: map}", ":5: 'B' is a sink"},
      {"  - {name: B, kind: map, by: 2}", ":4: 'by' is only for add, multiply or modulo"},
      {"  - {name: B, kind: window, size: 1m}", ":4: 'size' is only for fixed or sliding"},
      {"  - {name: B, kind: window, type: fixed, size: 60}",
       ":4: size: bad duration '60': it needs a unit"},
      {"  - {name: B, kind: window, type: fixed, size: 1us}", "whole milliseconds"},
      {"  - {name: B, kind: window, type: sessions, gap: 1s}\n  - {name: C, kind: buffer}",
       ":5: 'C' keeps state"},
      {"  - {name: B, kind: window, type: fixed, size: 1s}\n  - {name: C, kind: sink, input: [A, "
       "B]}",
       ":5: 'C' has inputs in different types of window"},
      {"  - {name: B, kind: create, records: [null]}", ":4: a value is missing"},
      {"  - {name: B, kind: text-file}", ":4: give either 'path' or 'text'"},
      {"drain: soon", ":4: drain: bad duration 'soon'"},
      {"drain: {at: 1s, step: 2}", ":4: drain: give one moment"},
      {"until: [Z]", ":4: there is no transform named 'Z'"},
      {"mode: batch\nMode: batch", ":5: Mode: this key is given twice"},
      {"faults: {script: [{kind: crash, node: worker-7, for: 1s}]}", "there is no node 'worker-7'"},
      {"faults: {random: [crahs]}", "did you mean 'crash'?"},
      {"defect: leaked-hol", "did you mean 'leaked-hold'?"},
      {"expect: {records: {A: []}}", ":4: A: it is not a sink"},
      {"description: ${who}", ":4: the scenario has no parameter 'who'"},
      {"cluster: {workers: 2", "this is not valid YAML"},
      {"---\nversion: 1", ":5: a file holds one scenario"},
  };
  for (const auto& [tail, message] : cases) {
    EXPECT_THAT(complaint_about(kHead + tail + "\n"), HasSubstr(message)) << tail;
  }
  EXPECT_THAT(complaint_about("# nothing\n"), HasSubstr("s.yaml:1: the file holds no scenario"));
  EXPECT_THAT(complaint_about("version: 2\nnovelty: 1\n"), HasSubstr("reads version 1"));
  EXPECT_THAT(complaint_about("version: 1\npipeline: [{name: A, kind: map}]"),
              HasSubstr("needs an input"));
}

TEST(Limits, AreRefusedByName) {
  std::string laughs = "a0: &a0 [x, x, x, x, x, x, x, x]\n";
  for (int level = 1; level < 20; ++level) {
    const std::string name = "a" + std::to_string(level);
    laughs +=
        name + ": &" + name + " [" + repeated("*a" + std::to_string(level - 1) + ",", 8) + "]\n";
  }
  EXPECT_THAT(complaint_about(laughs), HasSubstr("aliases expanded"));
  EXPECT_THAT(complaint_about("a: &a [*a]"), HasSubstr("inside its anchor"));
  EXPECT_THAT(complaint_about(repeated("[", 100) + repeated("]", 100)), HasSubstr("64 levels"));
  EXPECT_THAT(complaint_about(repeated("[", 2 << 20)), HasSubstr("500000 values"));
  EXPECT_THAT(complaint_about(repeated("#", 5 << 20)), HasSubstr("4 MiB"));
  EXPECT_THAT(complaint_about(kHead + "cluster: {workers: 1025}"), HasSubstr("from 1 to 1024"));
  EXPECT_THAT(complaint_about(kHead + repeated("  - x\n", 10000)), HasSubstr("10000 transforms"));
  EXPECT_THAT(complaint_about(kHead + "parameters: {p: " + repeated("x", 100000) +
                              "}\ndescription: " + repeated("${p}", 1000)),
              HasSubstr("parameters expanded"));
}

TEST(Spelling, DoesNotChangeTheScenario) {
  const std::string clean =
      "version: 1\ndescription: |\n  caf\u00e9\n  two\npipeline:\n  - name: A\n    kind: "
      "test-stream\n"
      "    script: [{wait: 90s}]\nend-timers: fire\n";
  const auto with_line_ends = [&clean](std::string_view ending) {
    std::string text;
    for (const char c : clean) text += c == '\n' ? std::string(ending) : std::string(1, c);
    return text;
  };
  const auto in_utf16 = [](std::string text, bool big_endian) {
    text.replace(text.find("\u00e9"), 2, "\xe9");
    std::string wide = big_endian ? "\xfe\xff" : "\xff\xfe";
    for (const char c : text) wide += big_endian ? std::string{'\0', c} : std::string{c, '\0'};
    return wide;
  };
  const std::string shouting =
      "---\nVersion: 1\n\nDESCRIPTION: \"caf\u00e9\\ntwo\\n\"\nEnd_Timers: FIRE\n"
      "Pipeline: [{Name: A, Kind: Test_Stream, Script: [{Wait: 1.5 M}]}]\n...\n";
  for (const std::string& text :
       {"\xef\xbb\xbf" + clean, with_line_ends("\r\n"), with_line_ends("\r"),
        in_utf16(with_line_ends("\r\n"), false), in_utf16(clean, true), shouting}) {
    EXPECT_EQ(write_scenario(scenario_of(text)), write_scenario(scenario_of(clean))) << text;
  }
}

TEST(Spelling, TransformsComeInAnyOrderAndMayShareKeys) {
  const Scenario scenario = scenario_of(R"(
version: 1
pipeline:
  - {name: Out, kind: sink, input: Odd.rest}
  - &odd {name: Odd, kind: filter, multiple-of: 2, input: In}
  - {<<: *odd, name: Twin}
  - {name: In, kind: sequence, count: 1_000}
)");
  std::vector<std::string> names;
  for (const Transform& transform : scenario.pipeline) names.push_back(transform.name);
  EXPECT_THAT(names, ElementsAre("In", "Odd", "Out", "Twin"));
  EXPECT_EQ(scenario.pipeline[2].inputs.at(0).output, 1);
  EXPECT_EQ(std::get<kind::Filter>(scenario.pipeline[3].kind).multiple_of, 2);
}

TEST(Parameters, HaveDefaultsThatArgumentsReplace) {
  const std::string text = kHead + "parameters: {n: 2, who: ~}\ncluster: {workers: '${n}'}\n" +
                           "description: ${who} pays $${n}";
  EXPECT_EQ(scenario_of(text, {"--who", "a: ${b}"}).description, "a: ${b} pays ${n}");
  EXPECT_EQ(scenario_of(text, {"--who=x"}).options.workers, 2);
  EXPECT_EQ(scenario_of(text, {"--who=x", "--n", "7"}).options.workers, 7);
  EXPECT_THAT(complaint_about(text), HasSubstr("'who' has no default"));
  EXPECT_THAT(complaint_about(text, {"--woh", "x"}), HasSubstr("did you mean 'who'?"));
  EXPECT_THAT(complaint_about(text, {"--who"}), HasSubstr("needs a value"));
  EXPECT_THAT(complaint_about(text, {"x"}), HasSubstr("--name VALUE"));
}

TEST(Parameters, APathStartsWhereItsAuthorWas) {
  replay::Input input{.path = "tests/s.yaml",
                      .directory = "/home",
                      .text =
                          "version: 1\nparameters: {in: a.txt}\n"
                          "pipeline: [{name: A, kind: text-file, path: '${in}'}]"};
  const auto path = [&input] {
    return std::get<kind::TextFile>(read_scenario(input).pipeline[0].kind).path;
  };
  EXPECT_EQ(path(), "/home/tests/a.txt");
  input.arguments = {"--in", "b.txt"};
  EXPECT_EQ(path(), "/home/b.txt");
}

TEST(Writing, KeepsAnyBytesOfARecord) {
  const std::vector<std::string> pieces = {
      "",   " ",  "\n", "\r",   "\t",     "null",         "~",        "$",    "${", "{", "]", ",",
      ": ", ":",  "#",  "- ",   "---",    "...",          "?",        "!",    "&",  "*", "'", "\"",
      "\\", "<<", "%",  "\xff", "\u00e9", "\xef\xbb\xbf", "\xc2\x85", {'\0'}, "a"};
  sim::Random random(2);
  for (int round = 0; round < 200; ++round) {
    kind::Create create;
    for (std::uint64_t count = 1 + random.below(12); count > 0; --count) {
      Element& element = create.records.emplace_back();
      for (int part = 0; part < 3; ++part) {
        (random.one_in(4) ? element.key : element.value) += pieces[random.below(pieces.size())];
      }
    }
    const std::string text = write_scenario({.pipeline = {{"A", create}}});
    const auto back = std::get<kind::Create>(scenario_of(text).pipeline.at(0).kind).records;
    ASSERT_EQ(back.size(), create.records.size()) << text;
    for (std::size_t index = 0; index < back.size(); ++index) {
      ASSERT_EQ(back[index].key, create.records[index].key) << text;
      ASSERT_EQ(back[index].value, create.records[index].value) << text;
    }
  }
}

TEST(Writing, KeepsTheRunOfEveryCatalogueScenario) {
  for (const std::string& name : catalogue_names({"", "splittable/", "defects/"})) {
    const Scenario scenario = from_catalogue(name);
    const Scenario back = scenario_of(write_scenario(scenario));
    EXPECT_EQ(write_scenario(back), write_scenario(scenario)) << name;
    if (name.starts_with("defects/")) continue;
    EXPECT_EQ(run_scenario(back, spec_of(back)).digest,
              run_scenario(scenario, spec_of(scenario)).digest)
        << name;
  }
}

TEST(Manual, ItsFirstScenarioRuns) {
  const std::string page = read_file("docs/scenarios.md");
  const std::size_t start = page.find("version: 1");
  const Scenario scenario = scenario_of(page.substr(start, page.find("```", start) - start));
  const replay::Outcome outcome = run_scenario(scenario, spec_of(scenario));
  EXPECT_EQ(outcome.verdict, Verdict::kOk) << story_of(outcome);
  EXPECT_EQ(outcome.faults.at("crash"), 1);
}

}  // namespace
}  // namespace lowtide::scenarios

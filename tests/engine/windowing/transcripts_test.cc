// Runs Beam's trigger_transcripts.yaml, read from the installed apache-beam package.
//
// LOWTIDE_PYTHON names the interpreter that has the package. Where CI is set, its absence fails.
#include <gmock/gmock.h>
#include <yaml-cpp/yaml.h>

#include <cstdio>
#include <regex>

#include "engine/windowing/grouping.h"

namespace lowtide {
namespace {

/// As JSON, because the file bends YAML in a way that only PyYAML takes. Empty without Beam.
std::string read_transcripts() {
  const char* command = R"sh("${LOWTIDE_PYTHON:-python3}" -c "
import importlib.util, json
if beam := importlib.util.find_spec('apache_beam'):
    import yaml
    path = beam.submodule_search_locations[0] + '/testing/data/trigger_transcripts.yaml'
    print(json.dumps(list(yaml.safe_load_all(open(path)))))")sh";
  FILE* python = popen(command, "r");  // NOLINT(cert-env33-c)
  if (python == nullptr) return "";
  std::string text;
  for (int c = std::fgetc(python); c != EOF; c = std::fgetc(python)) text += static_cast<char>(c);
  pclose(python);
  return text;
}

std::string text_at(const YAML::Node& spec, const char* key, const char* fallback) {
  return spec[key].as<std::string>(fallback);
}

WindowFnPtr windows_named(const std::string& text) {
  if (text == "GlobalWindows") return global_windows();
  // The custom function differs from fixed windows only under the output time that is left out.
  std::smatch match;
  if (!std::regex_match(
          text, match, std::regex(R"((Sessions|(CustomTimestamping)?FixedWindows\w*)\((\d+)\))"))) {
    throw std::invalid_argument("unknown windows: " + text);
  }
  const Millis size_ms = std::stoll(match[3]);
  return match[1] == "Sessions" ? session_windows(size_ms) : fixed_windows(size_ms);
}

Trigger trigger_named(const std::string& text) {
  if (text.empty()) return never();
  if (text == "Default") return {};
  std::smatch match;
  if (std::regex_match(text, match, std::regex(R"(AfterCount\((\d+)\))"))) {
    return after_count(std::stoll(match[1]));
  }
  if (std::regex_match(text, match,
                       std::regex(R"(AfterWatermark\(early=([^,]*)(, late=(.*))?\))"))) {
    return after_watermark(trigger_named(match[1]), trigger_named(match[3]));
  }
  throw std::invalid_argument("unknown trigger: " + text);
}

WindowingStrategy strategy_in(const YAML::Node& spec) {
  const std::map<std::string, OutputTime> output_times = {
      {"OUTPUT_AT_EOW", OutputTime::kEndOfWindow},
      {"OUTPUT_AT_EARLIEST", OutputTime::kEarliest},
      {"OUTPUT_AT_LATEST", OutputTime::kLatest}};
  const bool discarding = text_at(spec, "accumulation_mode", "") == "discarding";
  return {windows_named(text_at(spec, "window_fn", "GlobalWindows")),
          trigger_named(text_at(spec, "trigger_fn", "Default")),
          discarding ? Accumulation::kDiscarding : Accumulation::kAccumulating,
          spec["allowed_lateness"].as<Millis>(0),
          output_times.at(text_at(spec, "timestamp_combiner", "OUTPUT_AT_EOW"))};
}

bool pane_matches(const Record& record, const YAML::Node& expected) {
  using Numbers = std::vector<std::int64_t>;
  Numbers values = Grouping::values_of(record);
  std::sort(values.begin(), values.end());
  const Pane& pane = record.pane;
  const std::map<std::string, Numbers> lists = {
      {"window", {record.window.start, record.window.last}}, {"values", values}};
  const std::map<std::string, std::int64_t> numbers = {
      {"timestamp", record.timestamp},
      {"index", pane.index},
      {"nonspeculative_index", pane.nonspeculative_index}};
  const std::map<std::string, bool> flags = {{"early", pane.timing == PaneTiming::kEarly},
                                             {"late", pane.timing == PaneTiming::kLate},
                                             {"final", pane.last}};
  return std::all_of(expected.begin(), expected.end(), [&](const auto& field) {
    const auto name = field.first.template as<std::string>();
    const YAML::Node value = field.second;
    if (lists.contains(name)) return lists.at(name) == value.as<Numbers>();
    if (flags.contains(name)) return flags.at(name) == value.as<bool>();
    return numbers.at(name) == value.as<std::int64_t>();
  });
}

/// The error, in the words that the transcripts use for it, or nothing.
std::string play(const YAML::Node& spec) {
  Grouping grouping(strategy_in(spec));
  std::vector<Record> panes;
  for (const YAML::Node& step : spec["transcript"]) {
    if (step["expect"]) {
      for (const YAML::Node& expected : step["expect"]) {
        const auto pane = std::find_if(panes.begin(), panes.end(), [&](const Record& record) {
          return pane_matches(record, expected);
        });
        if (pane == panes.end()) return "Unmatched output " + YAML::Dump(expected);
        panes.erase(pane);
      }
      continue;
    }
    if (!panes.empty()) break;
    if (step["input"]) {
      grouping.add(step["input"].as<std::vector<Timestamp>>());
    } else if (step["watermark"]) {
      grouping.advance_watermark(step["watermark"].as<Timestamp>());
    } else if (!step["state"]) {  // Beam's own test passes over these too.
      return "Unknown action " + YAML::Dump(step);
    }
    panes = grouping.take_panes();
  }
  return panes.empty() ? "" : "Unexpected output";
}

/// This output time is the Python SDK's alone: Beam's portable model cannot express it.
bool left_out(const YAML::Node& spec) {
  return text_at(spec, "timestamp_combiner", "") == "OUTPUT_AT_EARLIEST_TRANSFORMED";
}

TEST(TriggerTranscripts, MatchThoseOfTheInstalledBeam) {
  const std::string text = read_transcripts();
  if (text.empty()) {
    const char* why = "apache-beam is not installed for the interpreter in LOWTIDE_PYTHON";
    ASSERT_EQ(std::getenv("CI"), nullptr) << why;  // NOLINT(concurrency-mt-unsafe)
    GTEST_SKIP() << why;
  }
  auto specs = YAML::Load(text).as<std::vector<YAML::Node>>();
  EXPECT_EQ(std::count_if(specs.begin(), specs.end(), left_out), 1);
  EXPECT_GE(specs.size(), 18);
  for (const YAML::Node& spec : specs) {
    if (left_out(spec)) continue;
    SCOPED_TRACE(text_at(spec, "name", ""));
    if (spec["error"]) {
      EXPECT_THAT(play(spec), testing::StartsWith(text_at(spec, "error", "")));
    } else {
      EXPECT_EQ(play(spec), "");
    }
  }
}

}  // namespace
}  // namespace lowtide

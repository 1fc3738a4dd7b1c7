// Scenarios from text and from the catalogue, and runs of them, for tests.
#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>

#include "lowtide/engine/events/errors.h"
#include "lowtide/engine/sources/text_file.h"
#include "lowtide/replay/text/names.h"
#include "lowtide/scenarios/format/format.h"
#include "lowtide/scenarios/run/run.h"

namespace lowtide::scenarios {

using replay::Verdict;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

inline Scenario scenario_of(const std::string& text, std::vector<std::string> arguments = {}) {
  return read_scenario({.path = "s.yaml", .text = text, .arguments = std::move(arguments)});
}

/// Tests start in the project's root.
inline Scenario from_catalogue(const std::string& name) {
  const std::string path = "scenarios/catalogue/" + name + ".yaml";
  return read_scenario({.path = path, .text = read_file(path)});
}

/// The names of the scenarios in these folders of the catalogue, as `from_catalogue` takes them.
inline std::vector<std::string> catalogue_names(const std::vector<std::string>& folders) {
  std::vector<std::string> names;
  for (const std::string& folder : folders) {
    for (const auto& file : std::filesystem::directory_iterator("scenarios/catalogue/" + folder)) {
      if (file.path().extension() == ".yaml") names.push_back(folder + file.path().stem().string());
    }
  }
  std::ranges::sort(names);
  return names;
}

/// The spec, with every kind of fault and every choice drawn from a seed.
inline replay::RunSpec stormy(replay::RunSpec spec, std::uint64_t seed) {
  spec.plan.seed = seed;
  spec.plan.scheduling = seed % 3 == 0 ? sim::Scheduling::kPct : sim::Scheduling::kUniform;
  spec.plan.draw_faults = true;
  spec.plan.draw_choices = true;
  return spec;
}

inline std::string story_of(const replay::Outcome& outcome) {
  std::string story = "seed " + std::to_string(outcome.seed) + ": ";
  story.append(name_of(outcome.verdict)).append(" ").append(replay::name_of(outcome.state));
  for (const replay::Blame& blame : outcome.blame) {
    story += "\n  " + blame.transform + ": " + blame.cause + ": " + blame.detail;
  }
  return story;
}

/// Each as "key=value", sorted.
inline std::vector<std::string> texts_of(const std::vector<Record>& records) {
  std::vector<std::string> texts;
  texts.reserve(records.size());
  for (const Record& record : records) texts.push_back(record.key + "=" + record.value);
  std::ranges::sort(texts);
  return texts;
}

/// How many seeds or steps a test tries: `quick`, or `full` if LOWTIDE_FULL_CHECKS is set.
inline std::uint64_t effort(std::uint64_t quick, std::uint64_t full) {
  return std::getenv("LOWTIDE_FULL_CHECKS") != nullptr ? full : quick;
}

/// A folder that lasts as long as this does.
class Scratch {
 public:
  Scratch() {
    std::string pattern = std::filesystem::temp_directory_path() / "lowtide-XXXXXX";
    folder_ = mkdtemp(pattern.data());
  }
  ~Scratch() { std::filesystem::remove_all(folder_); }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  std::string path(const std::string& name) const { return folder_ / name; }
  std::string write(const std::string& name, std::string_view content) const {
    std::ofstream(path(name), std::ios::binary) << content;
    return path(name);
  }

 private:
  std::filesystem::path folder_;
};

}  // namespace lowtide::scenarios

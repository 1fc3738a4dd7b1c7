// A project's folder, and an input whose findings the test scripts seed by seed.
#pragma once

#include <nlohmann/json.hpp>

#include "lowtide/scenarios/driver/frontend.h"
#include "tools/invoke.h"

namespace lowtide::tools {

/// Takes any path that ends in ".py", with or without a test's name.
class ScriptedFrontend : public scenarios::Frontend {
 public:
  std::function<void(const replay::RunSpec&, replay::Outcome&)> script = [](auto&, auto&) {};

  std::string kind() const override { return "scripted"; }
  bool accepts(const std::string& path) const override { return path.find(".py") != path.npos; }
  bool hosts_programs() const override { return true; }
  replay::RunSpec load(const std::string& path, const std::vector<std::string>& words) override {
    return {.input = {.kind = kind(), .path = path, .arguments = words, .hosted = true}};
  }
  std::vector<replay::RunSpec> load_all(const std::string& path,
                                        const std::vector<std::string>& words,
                                        const std::string& classpath) override {
    replay::RunSpec spec = load(path, words);
    spec.input.classpath = classpath;
    return {spec};
  }
  replay::Outcome run(const replay::RunSpec& spec, replay::TraceSink* /*sink*/) override {
    replay::Outcome outcome{.verdict = replay::Verdict::kOk, .seed = spec.plan.seed};
    if (spec.plan.draw_faults) script(spec, outcome);
    if (spec.strict && outcome.verdict == replay::Verdict::kOk && !outcome.warnings.empty()) {
      outcome.verdict = replay::Verdict::kWrong;
      outcome.blame = outcome.warnings;
    }
    return outcome;
  }
};

class ProjectTest : public CommandTest {
 protected:
  ProjectTest() {
    frontends_ = {&frontend_};
    for (const char* name : {".git", "jobs"}) std::filesystem::create_directory(folder_ / name);
    for (const char* name : {"a.py", "b.py", "jobs/c.py", "test_a.py"}) write(name, "");
  }

  /// The report, with the exit code as "code" and stderr as "stderr".
  nlohmann::json sweep(std::vector<std::string> words = {}) const {
    words.insert(words.begin(), {"sweep", "--json", "--no-shrink"});
    const Printed printed = lowtide(words);
    nlohmann::json report = nlohmann::json::parse(printed.out);
    report["code"] = printed.code;
    report["stderr"] = printed.err;
    return report;
  }

  /// Seeds from `first` on, in steps of `every`, get this verdict and blame. Others do as before.
  void fail(std::uint64_t first, std::uint64_t every, replay::Verdict verdict,
            const std::vector<replay::Blame>& blame,
            const std::vector<replay::Blame>& warnings = {}) {
    frontend_.script = [=, before = frontend_.script](const auto& spec, replay::Outcome& outcome) {
      if (outcome.seed % every != first) return before(spec, outcome);
      outcome.verdict = verdict;
      outcome.blame = blame;
      outcome.warnings = warnings;
    };
  }

  void mend() { frontend_ = {}; }

  ScriptedFrontend frontend_;
};

}  // namespace lowtide::tools

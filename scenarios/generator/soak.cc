#include "lowtide/scenarios/generator/soak.h"

#include "lowtide/replay/text/names.h"
#include "lowtide/replay/text/values.h"
#include "lowtide/scenarios/driver/job_faults.h"
#include "lowtide/scenarios/format/format.h"
#include "lowtide/scenarios/generator/generator.h"
#include "lowtide/scenarios/reference/reference.h"
#include "lowtide/scenarios/run/run.h"

namespace lowtide::scenarios {
namespace {

constexpr std::uint64_t kRerunOneIn = 10;

std::string soak_problem(const replay::Outcome& outcome) {
  std::string problem(replay::name_of(outcome.verdict));
  if (!outcome.blame.empty()) {
    const replay::Blame& blame = outcome.blame.front();
    problem += ": " + blame.cause + " in " + blame.transform + ": " + blame.detail;
  } else if (!outcome.evidence.empty()) {
    problem += ": " + outcome.evidence.front();
  }
  return replay::printable(problem, 300);
}

void count_run(Soak& soak, const Scenario& scenario, const replay::Outcome& outcome) {
  ++soak.runs;
  soak.steps += outcome.steps;
  ++soak.modes[std::string(replay::name_of(scenario.options.mode))];
  ++soak.end_states[std::string(replay::name_of(outcome.state))];
  for (const auto& [kind, count] : outcome.faults) soak.faults[kind] += count;
  for (const auto& [path, count] : outcome.rare_paths) soak.rare_paths[path] += count;
  for (const auto& [sink, result] : reference::evaluate(scenario)) {
    ++soak.sinks;
    if (result.undetermined.empty()) ++soak.determined_sinks;
  }
}

}  // namespace

void Soak::run(std::uint64_t number) {
  Scenario scenario = generate_scenario(number);
  const std::string name = "generated-" + std::to_string(number);
  const bool rerun = number % kRerunOneIn == 0;
  check(name, scenario, rerun);
  if (!all_bounded(scenario)) return;
  scenario.options.mode = Mode::kBatch;
  check(name + "-batch", scenario, rerun);
}

void Soak::check(const std::string& name, const Scenario& scenario, bool rerun) {
  const replay::Input input{
      .kind = "scenario", .path = name + ".yaml", .text = write_scenario(scenario)};
  const auto fail = [&](std::string problem) {
    failures.push_back({name, std::move(problem), input.text});
  };
  try {
    const Scenario loaded = read_scenario(input);
    const replay::Outcome outcome = run_scenario(loaded, spec_of(loaded));
    count_run(*this, loaded, outcome);
    if (outcome.verdict != replay::Verdict::kOk) return fail(soak_problem(outcome));
    if (!rerun) return;
    ++reruns;
    if (run_scenario(loaded, spec_of(loaded)).digest != outcome.digest) {
      fail("a second run has another digest");
    }
  } catch (const std::exception& error) {
    fail(std::string("error: ") + error.what());
  }
}

std::vector<std::string> Soak::unreached() const {
  std::vector<std::string> names;
  const auto require = [&](const Counts& counts, const std::string& name) {
    if (!counts.contains(name) || counts.at(name) == 0) names.push_back(name);
  };
  for (const std::string& kind : all_fault_kinds()) require(faults, kind);
  for (const std::string_view path : kRarePathNames) require(rare_paths, std::string(path));
  return names;
}

}  // namespace lowtide::scenarios

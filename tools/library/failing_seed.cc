// Runs seeds until one fails, and records that one.
#include "lowtide/tools/library/failing_seed.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include "lowtide/replay/format/writer.h"
#include "lowtide/tools/cli/escape.h"
#include "lowtide/tools/cli/files.h"
#include "lowtide/tools/cli/summary.h"
#include "lowtide/tools/sweep/survey.h"
#include "lowtide/tools/sweep/trial.h"

namespace lowtide::tools {
namespace {

std::string failure_of_seed(const SeedTest& test, const replay::Outcome& outcome,
                            std::string_view recording) {
  const std::string seed = std::to_string(outcome.seed);
  std::string name = test.name;
  std::ranges::replace(name, '/', '-');
  const std::string path = test.options.folder + "/" + name + "-" + seed + ".ltr";
  make_folder(test.options.folder);
  write_output(path, recording, {});

  std::vector<std::string> command = {"LOWTIDE_SEED=" + seed, program_invocation_name};
  command.insert(command.end(), test.selection.begin(), test.selection.end());
  return outcome_text(outcome)
      .field("recording", path)
      .field("reproduce", shell_command(command))
      .plain();
}

}  // namespace

std::optional<std::string> find_failing_seed(const SeedTest& test) {
  const bool failed_before = test.assertion_failed();
  Programs programs({{test.name, [&](scenarios::Simulation& simulation) {
                        test.program(simulation);
                        if (!failed_before && test.assertion_failed()) {
                          simulation.report(replay::Verdict::kWrong, {.cause = "assertion-failed"});
                        }
                      }}});
  Subject subject{&programs, programs.load(test.name, {}), {}, test.options.drain};
  if (subject.draw_drain) subject.drain_moments = survey(subject);

  Seeds seeds{.count = test.options.seeds};
  if (const char* only = std::getenv("LOWTIDE_SEED")) {
    seeds = {.first = parse_number(only, 0, std::numeric_limits<std::uint64_t>::max()), .count = 1};
  }
  for (std::uint64_t index = 0; index < seeds.count; ++index) {
    // Every run is recorded, since a second run would report the framework's failures twice.
    Bytes recording;
    replay::RecordingWriter writer([&recording](std::string_view bytes) { recording += bytes; });
    const Trial trial = run_once(subject, subject.spec_of({seeds.at(index)}), &writer);
    if (trial.code == ExitCode::kOk) continue;
    writer.flush();
    return failure_of_seed(test, trial.outcome, recording);
  }
  return {};
}

}  // namespace lowtide::tools

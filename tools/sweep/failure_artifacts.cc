// Records and shrinks failures.
#include "lowtide/tools/sweep/failure_artifacts.h"

#include <fmt/core.h>

#include <chrono>
#include <deque>
#include <filesystem>

#include "lowtide/replay/files/draft_file.h"
#include "lowtide/replay/format/writer.h"
#include "lowtide/replay/search/shrink.h"
#include "lowtide/tools/cli/files.h"
#include "lowtide/tools/rerun/pausing_server.h"
#include "lowtide/tools/sweep/child.h"

namespace lowtide::tools {
namespace {

/// Few enough that a sweep of a Beam program ends soon. `lowtide shrink` goes further.
constexpr std::uint64_t kShrinkRuns = 150;
/// A program takes about a minute to spend its budget, and would take another to be recorded.
constexpr sim::Step kLongRunSteps = 1'000'000;
constexpr std::string_view kNotRecorded =
    "it was not recorded, as it is long and has no verdict; add --record to its command";

/// A file that a forked process writes, and that takes its name only once that process is done.
struct Artifact {
  Artifact(std::string path, const std::vector<std::string>& inputs)
      : name(std::move(path)), draft(name) {
    check_output(name, inputs);
  }

  const std::string& path() const { return draft.path(); }
  /// Returns the final path, or an empty one if nothing was written.
  std::string publish() {
    std::error_code error;
    return !std::filesystem::is_empty(path(), error) && !error && draft.publish() ? name : "";
  }

  std::string name;
  replay::DraftFile draft;
};

/// One run, made again for its recording and for what the program prints.
struct Retake {
  Retake(const FailureArtifacts& artifacts, Route its_route)
      : route(std::move(its_route)),
        recording(fmt::format("{}-{}.ltr", artifacts.stem, route.number()), artifacts.inputs),
        log(fmt::format("{}-{}.log", artifacts.stem, route.number()), artifacts.inputs) {}

  Bytes run(const Subject& subject) const {
    redirect_output(log.path());
    subject.frontend->isolate_next_run();
    replay::RecordingWriter writer(recording.path());
    const Trial trial = run_once(subject, subject.spec_of(route), &writer);
    std::fflush(nullptr);
    return encode_trial(trial);
  }

  void finish(FailureGroup& group, const Trial& again) {
    group.recording = recording.publish();
    group.log = log.publish();
    const bool same = (again.code == group.code || group.beside_accepted) &&
                      again.outcome.digest == group.outcome.digest;
    if (same || group.code == ExitCode::kDiverged) return;
    group.outcome.notes.push_back(again.code == ExitCode::kBadInput
                                      ? "it could not be recorded: " +
                                            again.outcome.blame.at(0).detail
                                      : "the seed gave another run when it was recorded: something "
                                        "here is not deterministic");
  }

  Route route;
  Artifact recording;
  Artifact log;
};

/// Its blame is the suspect transforms, and its evidence the decisions that the failure needs.
Trial shrink_seed(const Subject& subject, const Route& route, const std::string& recording) {
  const replay::Runner runner = std::bind_front(&scenarios::Frontend::run, subject.frontend);
  const replay::RunSpec spec = subject.spec_of(route);
  const PausingServer server(*subject.frontend, spec);
  const replay::Shrunk shrunk =
      replay::shrink(spec, runner, {.most_runs = kShrinkRuns, .server = server.socket()});
  replay::RecordingWriter writer(recording);
  return {.code = exit_code(runner(shrunk.spec, &writer).verdict),
          .outcome = {.blame = shrunk.variation.suspects, .evidence = shrunk.variation.decisions}};
}

}  // namespace

void FailureArtifacts::record(std::vector<FailureGroup>& groups, std::uint32_t jobs) const {
  std::deque<Retake> retakes;
  std::vector<FailureGroup*> retaken;
  for (FailureGroup& group : groups) {
    if (!group.recording.empty()) continue;
    if (subject.base.input.hosted && group.code == ExitCode::kInconclusive &&
        group.outcome.steps > kLongRunSteps) {
      std::vector<std::string>& notes = group.outcome.notes;
      if (std::ranges::count(notes, kNotRecorded) == 0) notes.emplace_back(kNotRecorded);
      continue;
    }
    retakes.emplace_back(*this, Route::of(group.outcome));
    retaken.push_back(&group);
  }
  const auto work = [&](std::uint64_t index) {
    return retakes[index].run(subject.drained_at(retaken[index]->drain));
  };
  const auto take = [&](std::uint64_t index, const Reply& reply) {
    retakes[index].finish(*retaken[index], decode_trial(reply, retakes[index].route));
    return true;
  };
  run_in_processes({retakes.size(), work, take, go_on}, jobs);
}

std::optional<Trial> FailureArtifacts::record_if_hang(const Route& route) const {
  const auto start = std::chrono::steady_clock::now();
  Retake retake(*this, route);
  std::optional<Trial> trial;
  const auto work = [&](std::uint64_t) { return retake.run(subject); };
  const auto take = [&](std::uint64_t, const Reply& reply) {
    trial = decode_trial(reply, route);
    trial->real_us = (std::chrono::steady_clock::now() - start) / std::chrono::microseconds(1);
    if (trial->code != ExitCode::kHang) return true;
    trial->recording = retake.recording.publish();
    trial->log = retake.log.publish();
    return true;
  };
  run_in_processes({1, work, take, go_on}, 1);
  return trial;
}

void FailureArtifacts::shrink_first_wrong(std::vector<FailureGroup>& groups) const {
  const auto group = std::ranges::find_if(groups, [](const FailureGroup& each) {
    return each.code == ExitCode::kWrong && !each.beside_accepted;
  });
  if (group == groups.end() || !group->shrunk_recording.empty()) return;
  const Route route = Route::of(group->outcome);
  Artifact recording(fmt::format("{}-{}.shrunk.ltr", stem, route.number()), inputs);
  const auto work = [&](std::uint64_t) {
    return encode_trial(shrink_seed(subject.drained_at(group->drain), route, recording.path()));
  };
  const auto take = [&](std::uint64_t, const Reply& reply) {
    const Trial shrunk = decode_trial(reply, route);
    if (shrunk.code != ExitCode::kWrong) {
      group->outcome.notes.emplace_back(
          "it could not be shrunk, as it did not fail the same way again");
      return true;
    }
    group->shrunk_recording = recording.publish();
    group->needs = shrunk.outcome.evidence;
    std::ranges::copy(shrunk.outcome.blame, std::back_inserter(group->outcome.blame));
    return true;
  };
  run_in_processes({1, work, take, go_on}, 1);
}

}  // namespace lowtide::tools

// `lowtide shrink`: the smallest run that fails as a recorded one did.
#include "lowtide/replay/search/shrink.h"

#include <fmt/format.h>

#include <filesystem>

#include "lowtide/replay/blame/user_terms.h"
#include "lowtide/replay/search/decisions.h"
#include "lowtide/replay/text/describe.h"
#include "lowtide/scenarios/feeds/feed_file.h"
#include "lowtide/tools/cli/files.h"
#include "lowtide/tools/cli/folding.h"
#include "lowtide/tools/cli/summary.h"
#include "lowtide/tools/rerun/pausing_server.h"
#include "lowtide/tools/rerun/recorded_run.h"

namespace lowtide::tools {
namespace {

/// A run of a program costs a process. A run of a scenario costs about a millisecond.
constexpr std::uint64_t kUsualRunsOfAProgram = 300;

Json run_size_json(const replay::RunSize& size) {
  return Json::object()
      .set("faults", size.faults)
      .set("choices", size.choices)
      .set("deviations", size.deviations)
      .set("records", size.records ? Json(*size.records) : Json())
      .set("workers", size.workers)
      .set("steps", size.steps);
}

Text shrinkage_text(const replay::RunSize& before, const replay::RunSize& after) {
  Text text;
  const auto row = [&](std::string_view name, std::uint64_t was, std::uint64_t is) {
    text.field(name, fmt::format("{} -> {}", was, is));
  };
  row("faults", before.faults, after.faults);
  row("choices", before.choices, after.choices);
  row("deviations", before.deviations, after.deviations);
  if (before.records && after.records) row("records", *before.records, *after.records);
  row("workers", before.workers, after.workers);
  row("steps", before.steps, after.steps);
  return text;
}

/// The transforms that the variation touched, as the user named them.
std::vector<replay::Blame> suspects_of(const replay::Shrunk& shrunk) {
  std::vector<replay::Blame> suspects;
  for (replay::Blame suspect : shrunk.variation.suspects) {
    const replay::UserTransform holder =
        user_transform_of(suspect.transform, shrunk.outcome.transforms);
    if (std::ranges::count(suspects, holder.name, &replay::Blame::transform) != 0) continue;
    suspect.transform = holder.name;
    replay::put_in_user_terms(suspect, shrunk.outcome.transforms);
    suspect.suspect = true;
    suspects.push_back(std::move(suspect));
  }
  return suspects;
}

/// A smaller scenario is laid out anew under its old name, so its lines are not the file's.
void keep_lines(replay::Outcome& smaller, const replay::Outcome& original) {
  smaller.transforms = original.transforms;
  for (auto* list : {&smaller.blame, &smaller.warnings}) {
    for (replay::Blame& blame : *list) {
      blame.line = user_transform_of(blame.transform, original.transforms).line;
    }
  }
}

Text needs_text(const replay::Variation& variation) {
  return Text().field("needs", variation.decisions.empty()
                                   ? "no fault, no varied choice, and no task out of its turn"
                                   : fmt::format("{}", fmt::join(variation.decisions, "\n")));
}

Text suspects_text(const std::vector<replay::Blame>& suspects) {
  std::string lines;
  for (const replay::Blame& suspect : suspects) {
    lines +=
        placed_name(suspect.transform, suspect.file, suspect.line) + ": " + suspect.detail + "\n";
  }
  return lines.empty() ? Text() : Text().field("look at", lines);
}

/// "orders: line 10 of orders.txt".
std::string kept_lines_text(const services::Feed& feed) {
  constexpr std::size_t kMostShown = 12;
  std::vector<std::string> lines;
  for (const services::Message& message : feed.messages) {
    if (message.line != 0) lines.push_back(std::to_string(message.line));
  }
  if (lines.empty() || lines.size() > kMostShown) {
    return fmt::format("{}: {}", feed.name, replay::format_count(feed.messages.size(), "message"));
  }
  return fmt::format("{}: line{} {} of {}", feed.name, lines.size() == 1 ? "" : "s",
                     fmt::join(lines, ", "), feed.path);
}

class ShrinkCommand : public Subcommand {
 public:
  Help help() const override {
    return {
        "shrink",
        "Cut a recorded failure down to the faults, choices and records that it needs",
        {"lowtide shrink hang.ltr", "lowtide shrink hang.ltr --scenario tests/regression.yaml"}};
  }

  void declare(Syntax& syntax) override {
    syntax.argument("FILE", path_, "A recording. One of a Beam program runs that program");
    syntax.text(
        "-o,--out", "FILE", recording_,
        "Where to record the smaller run (NAME.shrunk.ltr); a .yaml is taken for --scenario");
    syntax.text("--scenario", "FILE", scenario_,
                "Where to write the smaller run as a scenario (NAME.shrunk.yaml)");
    syntax.number("--runs", most_runs_, "Give up after this many runs (5000; 300 of a program)", 1);
  }

  ExitCode execute(Console& console, const Frontends& frontends) override {
    RecordedRun run(path_, console, frontends, "Shrinking");
    choose_outputs(run);
    const replay::Replayed replayed = run.replay();
    if (replayed.divergence) return run.report_divergence(console, replayed);
    if (!replay::has_failed(replayed.outcome)) {
      run.end_progress();
      console.print(
          outcome_text(replayed.outcome).field("shrink", "there is no failure to shrink"));
      console.result(outcome_json(replayed.outcome).set("recording", {}).set("scenario", {}));
      return exit_code(replayed.outcome.verdict);
    }
    const PausingServer server(run.frontend(), run.spec());
    replay::ShrinkOptions options = options_for(run);
    options.server = server.socket();
    replay::Shrunk shrunk = replay::shrink(run.spec(), run.runner(), options);
    if (shrunk.spec.input.text != run.spec().input.text)
      keep_lines(shrunk.outcome, replayed.outcome);
    run.record(shrunk.spec, recording_);
    run.end_progress();
    write_scenario(console, run, shrunk.spec);
    write_feeds(run, shrunk.spec);
    report(console, run, shrunk);
    return exit_code(shrunk.outcome.verdict);
  }

 private:
  void choose_outputs(const RecordedRun& run) {
    const bool writable = run.spec().input.kind == "scenario";
    if (scenario_.empty() && (recording_.ends_with(".yaml") || recording_.ends_with(".yml"))) {
      scenario_.swap(recording_);
    }
    if (!writable && !scenario_.empty()) {
      throw InputError(scenario_ + ": only a run of a scenario can be written as a scenario");
    }
    if (writable && scenario_.empty()) scenario_ = run.sibling(".shrunk.yaml");
    if (recording_.empty()) recording_ = run.sibling(".shrunk.ltr");
    if (recording_ == scenario_) throw InputError(scenario_ + ": cannot take both outputs");
    check_output(recording_, run.inputs());
    if (writable) check_output(scenario_, run.inputs());
  }

  void write_scenario(const Console& console, const RecordedRun& run, const replay::RunSpec& spec) {
    if (scenario_.empty()) return;
    if (const std::optional<std::string> text = run.frontend().write_out(spec)) {
      write_output(scenario_, *text, run.inputs());
    } else {
      console.warn("lowtide: a scenario cannot express this run, so there is only its recording");
      scenario_.clear();
    }
  }

  /// They go beside the smaller recording.
  void write_feeds(const RecordedRun& run, const replay::RunSpec& spec) {
    for (const services::Feed& feed : spec.input.feeds) {
      std::filesystem::path path = recording_;
      path.replace_extension(fmt::format("feed-{}.jsonl", feed_files_.size() + 1));
      write_output(path, scenarios::feed_text(feed, spec.plan.start_us), run.inputs());
      feed_files_[feed.name] = path;
    }
  }

  replay::ShrinkOptions options_for(const RecordedRun& run) const {
    scenarios::Frontend& frontend = run.frontend();
    replay::ShrinkOptions options;
    if (run.spec().input.hosted) options.most_runs = kUsualRunsOfAProgram;
    if (most_runs_) options = {*most_runs_, std::numeric_limits<sim::Step>::max()};
    options.smaller = [&frontend](const replay::Input& input) { return frontend.smaller(input); };
    options.count_records = [&frontend](const replay::Input& input) {
      return frontend.count_records(input);
    };
    return options;
  }

  void report(Console& console, const RecordedRun& run, const replay::Shrunk& shrunk) const {
    const replay::Outcome& outcome = shrunk.outcome;
    Text text;
    text.add(replay::name_of(outcome.verdict), style_of(outcome.verdict))
        .line(fmt::format(": shrunk in {}{}", replay::format_count(shrunk.runs, "run"),
                          shrunk.budget_spent ? "; more --runs may cut it further" : ""));
    const std::vector<replay::Blame> suspects = suspects_of(shrunk);
    text.append(fields_text(culprit_fields(outcome)))
        .append(needs_text(shrunk.variation))
        .append(advice_text(outcome))
        .append(shrunk.variation.decisions.empty() ? Text() : suspects_text(suspects))
        .append(shrinkage_text(shrunk.before, shrunk.after))
        .field("recording", recording_);
    for (const services::Feed& feed : shrunk.spec.input.feeds) {
      text.field("feed", kept_lines_text(feed) + ", in " + feed_files_.at(feed.name));
    }
    if (!scenario_.empty()) text.field("scenario", scenario_);
    const bool by_replay = scenario_.empty() || !feed_files_.empty();
    text.field("reproduce",
               by_replay ? run.command("replay", {recording_}) : run.command("run", {scenario_}));
    console.print(text);

    std::vector<replay::Blame> blame = outcome.blame;
    if (outcome.verdict == replay::Verdict::kWrong) {
      blame.insert(blame.end(), suspects.begin(), suspects.end());
    }
    console.result(outcome_json(outcome)
                       .set("blame", blame_json(blame))
                       .set("before", run_size_json(shrunk.before))
                       .set("after", run_size_json(shrunk.after))
                       .set("needs", Json::array_of(shrunk.variation.decisions))
                       .set("feeds", Json::object_of(feed_files_))
                       .set("runs", shrunk.runs)
                       .set("saved_steps", shrunk.saved_steps)
                       .set("recording", recording_)
                       .set("scenario", scenario_.empty() ? Json() : Json(scenario_)));
  }

  std::string path_;
  std::string recording_;
  std::string scenario_;
  std::map<std::string, std::string> feed_files_;  ///< By the feed's name.
  std::optional<std::uint64_t> most_runs_;
};

}  // namespace

std::unique_ptr<Subcommand> shrink_command() { return std::make_unique<ShrinkCommand>(); }

}  // namespace lowtide::tools

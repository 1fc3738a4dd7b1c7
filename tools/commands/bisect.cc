// `lowtide bisect`: the step at which a failed run was lost.
#include "lowtide/replay/search/bisect.h"

#include <fmt/format.h>

#include "lowtide/replay/search/decisions.h"
#include "lowtide/replay/text/describe.h"
#include "lowtide/tools/cli/files.h"
#include "lowtide/tools/cli/summary.h"
#include "lowtide/tools/rerun/listing.h"
#include "lowtide/tools/rerun/pausing_server.h"
#include "lowtide/tools/rerun/recorded_run.h"

namespace lowtide::tools {
namespace {

constexpr std::size_t kMostLinesOfAStep = 12;

/// What happened in one step of a run, and the last fault before it.
struct StepAccount {
  std::optional<replay::Stamp> stamp;
  std::vector<std::string> lines;
  std::string last_fault;
};

/// It comes from a new run, as a recording that is cut short may end before the step.
StepAccount account_of(const RecordedRun& run, sim::Step step) {
  StepAccount account;
  Listing listing({}, [&](const replay::Stamp& stamp, const std::string& what) {
    if (stamp.step == step) {
      if (!account.stamp || account.stamp->node == kNoNode) account.stamp = stamp;
      account.lines.push_back(what);
    } else if (stamp.step < step && what.starts_with("fault: ")) {
      account.last_fault = fmt::format("step {}: {}", stamp.step, what);
    }
  });
  replay::RunSpec spec = run.spec();
  spec.stop_step = step;
  run.runner()(spec, &listing);
  return account;
}

std::string confidence_wording(const replay::Bisection& found, std::uint32_t continuations) {
  std::vector<std::string> verdicts;
  for (const auto& [verdict, count] : found.verdicts) {
    verdicts.push_back(fmt::format("{} {}", count, replay::name_of(verdict)));
  }
  if (found.abandoned > 0) {
    verdicts.push_back(
        fmt::format("{} still running {} steps later", found.abandoned, found.patience_steps));
  }
  return fmt::format(
      "none of {} fair, fault-free continuations from step {} ends ok ({})\n"
      "so under {:.1f}% would{}, at 95% confidence",
      continuations, found.step, fmt::join(verdicts, ", "),
      100 * replay::recovery_bound(continuations) + 0.05, found.abandoned > 0 ? " by then" : "");
}

class BisectCommand : public Subcommand {
 public:
  Help help() const override {
    return {"bisect",
            "Find the point of no return of a recorded failure",
            {"lowtide bisect hang.ltr", "lowtide bisect hang.ltr --continuations 300"}};
  }

  void declare(Syntax& syntax) override {
    syntax.argument("FILE", path_, "A recording. One of a Beam program runs that program");
    syntax.text("-o,--out", "FILE", witness_,
                "Where to save the run that recovers from the step before (NAME.witness.ltr)");
    syntax.number("--continuations", options_.continuations,
                  "How many must fail before a step counts as lost (59)", 1);
    syntax.flag("--thorough", options_.thorough,
                "Run every continuation of a stall to its verdict");
  }

  ExitCode execute(Console& console, const Frontends& frontends) override {
    RecordedRun run(path_, console, frontends, "Bisecting");
    if (witness_.empty()) witness_ = run.sibling(".witness.ltr");
    check_output(witness_, run.inputs());
    const replay::Replayed replayed = run.replay();
    if (replayed.divergence) return run.report_divergence(console, replayed);

    const replay::Outcome& outcome = replayed.outcome;
    Json json = outcome_json(outcome).set("step", {}).set("race_needed", {}).set("witness", {});
    if (replay::has_failed(outcome)) {
      const PausingServer server(run.frontend(), run.spec());
      options_.server = server.socket();
      report(console, run, replay::bisect(run.spec(), outcome, run.runner(), options_), outcome,
             json);
    } else {
      run.end_progress();
      console.print(outcome_text(outcome).field("bisect", "there is no failure to bisect"));
    }
    console.result(std::move(json));
    return exit_code(outcome.verdict);
  }

 private:
  void report(const Console& console, RecordedRun& run, const replay::Bisection& found,
              const replay::Outcome& outcome, Json& json) const {
    const StepAccount account = account_of(run, found.step);
    Text text;
    text.add(replay::name_of(outcome.verdict), style_of(outcome.verdict)).add(": ");
    // Continuations that never reach a verdict say nothing about this failure.
    const bool undecided = !found.verdicts.contains(outcome.verdict);
    if (found.witness) {
      run.record(*found.witness, witness_);
      json.set("witness", witness_);
      describe_point(text, found.step, outcome.steps, account);
    } else {
      text.line(undecided ? "no run of this input ends ok, but without the recorded faults and "
                            "choices it ends otherwise, so no step can be blamed"
                          : "no race is needed: the run is lost at step 0, whatever the schedule");
    }
    // What is chosen while a job is planned comes before any step, and no continuation undoes it.
    for (const std::string& line : account.lines) {
      if (!found.witness && line.starts_with("choice: ")) text.field("given", line);
    }
    text.append(fields_text(culprit_fields(outcome))).append(advice_text(outcome));
    text.field("confidence", confidence_wording(found, options_.continuations));
    if (found.witness) {
      text.field("boundary",
                 fmt::format("no recovery from {} either",
                             replay::format_count(found.later_steps_checked, "later step")))
          .field("witness", fmt::format("{} recovers from step {}", witness_, found.step - 1))
          .field("next", run.command("why", {path_, "--at", std::to_string(found.step)}) + "\n" +
                             run.command("diff", {path_, witness_}));
    } else {
      text.field("next", run.command(undecided ? "shrink" : "why", {path_}));
    }
    run.end_progress();
    console.print(text);
    json.set("step", found.step)
        .set("race_needed", !found.witness && undecided ? Json() : Json(found.witness.has_value()))
        .set("events", Json::array_of(account.lines))
        .set("continuations", options_.continuations)
        .set("abandoned", found.abandoned)
        .set("recovery_bound", replay::recovery_bound(options_.continuations))
        .set("confidence", 0.95)
        .set("runs", found.runs)
        .set("saved_steps", found.saved_steps);
  }

  static void describe_point(Text& text, sim::Step step, sim::Step steps, StepAccount account) {
    text.line(fmt::format("the point of no return is step {} of {}", step, steps));
    if (account.stamp) text.field("when", replay::describe(*account.stamp));
    std::vector<std::string>& lines = account.lines;
    if (lines.size() > kMostLinesOfAStep) {
      lines[kMostLinesOfAStep - 1] =
          fmt::format("and {} more", lines.size() - kMostLinesOfAStep + 1);
      lines.resize(kMostLinesOfAStep);
    }
    text.field("what", lines.empty() ? "no event: the step settled which of two things came first"
                                     : fmt::format("{}", fmt::join(lines, "\n")));
    if (!account.last_fault.empty()) text.field("before", account.last_fault);
  }

  std::string path_;
  std::string witness_;
  replay::BisectOptions options_;
};

}  // namespace

std::unique_ptr<Subcommand> bisect_command() { return std::make_unique<BisectCommand>(); }

}  // namespace lowtide::tools

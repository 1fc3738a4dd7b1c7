// `lowtide replay`: a recorded run, made again.
#include <fmt/core.h>

#include <deque>
#include <filesystem>

#include "lowtide/replay/text/describe.h"
#include "lowtide/tools/cli/input_names.h"
#include "lowtide/tools/cli/summary.h"
#include "lowtide/tools/rerun/debugger.h"
#include "lowtide/tools/rerun/listing.h"
#include "lowtide/tools/rerun/recorded_run.h"

namespace lowtide::tools {
namespace {

constexpr std::size_t kLinesBeforeAStop = 20;
constexpr std::uint32_t kUsualTries = 20;
constexpr std::uint32_t kLastPort = 65535;

class ReplayCommand : public Subcommand {
 public:
  Help help() const override {
    return {"replay",
            "Make a recorded run again, and check every event against the recording",
            {"lowtide replay hang.ltr --transform Count --stop-at 500",
             "lowtide replay hang.ltr --stop-at 500 --gdb",
             "git bisect run lowtide replay hang.ltr --tolerant"}};
  }

  void declare(Syntax& syntax) override {
    syntax.argument("FILE", path_, "A recording. One of a Beam program runs that program");
    syntax.flag("--events", events_, "List the events");
    syntax.texts("--transform", "NAME", filter_.transforms, "List the events of this transform");
    syntax.number("--worker", filter_.node, "List the events on this worker; 0 is the coordinator");
    syntax.number("--from", filter_.first_step, "List the events from this step on");
    syntax.number("--stop-at", stop_step_, "Stop once this step has run");
    syntax.flag("--gdb", gdb_, "Break into gdb at the step of --stop-at");
    syntax.flag("--pdb", pdb_, "Break into pdb where a Beam program fails");
    syntax.number("--jdwp", jdwp_port_,
                  "Wait for a Java debugger to attach at this port of loopback", 1, kLastPort);
    syntax.flag("--tolerant", tolerant_,
                "Apply the recorded faults and decisions to the input as it is now");
    syntax.text("--input", "FILE", input_, "With --tolerant: the input to use instead");
    syntax.number("--tries", tries_, "With --tolerant: how many schedules to try (20)", 1);
    syntax.flag("--verbose", verbose_, kVerboseHelp);
  }

  ExitCode execute(Console& console, const Frontends& frontends) override {
    check_options(console);
    if (tolerant_) return replay_tolerantly(console, frontends);
    const bool quiet = !gdb_ && !pdb_ && !jdwp_port_ && !listing() && !stop_step_;
    RecordedRun run(path_, console, frontends, quiet ? "Replaying" : "");
    set_up_debugger(run.frontend());
    if (gdb_) return replay_in_gdb(console, run);
    if (!listing() && !stop_step_) return report(console, run, run.replay());
    return replay_and_list(console, run);
  }

 private:
  bool listing() const {
    return events_ || !filter_.transforms.empty() || filter_.node || filter_.first_step != 0;
  }

  void check_options(const Console& console) const {
    if (gdb_ && !stop_step_) throw InputError("--gdb needs --stop-at, to know where to break");
    if (gdb_ && (listing() || console.json())) {
      throw InputError("--gdb goes with neither --json nor a list of events");
    }
    if (!tolerant_ && (tries_ || !input_.empty())) {
      throw InputError("--input and --tries need --tolerant");
    }
    if (tolerant_ && (listing() || stop_step_)) {
      throw InputError("--tolerant makes several runs, so it can neither list events nor stop");
    }
  }

  void set_up_debugger(scenarios::Frontend& frontend) const {
    if (pdb_ && !frontend.debug_failures()) {
      throw InputError("--pdb needs a recording of a Beam program in Python");
    }
    if (jdwp_port_ && !frontend.await_debugger(static_cast<std::uint16_t>(*jdwp_port_))) {
      throw InputError("--jdwp needs a recording of a Beam program in Java");
    }
  }

  ExitCode replay_in_gdb(Console& console, RecordedRun& run) const {
    ensure_debugger();
    Breakpoint breakpoint(stop_step_.value());
    return report(console, run, run.replay(&breakpoint));
  }

  ExitCode replay_and_list(Console& console, RecordedRun& run) const {
    std::deque<std::pair<replay::Stamp, std::string>> kept;
    const auto print = [&](const replay::Stamp& stamp, const std::string& what) {
      console.print(Text().add(replay::describe(stamp) + ": ", Style::kFaint).line(what));
    };
    Listing lines(filter_, [&](const replay::Stamp& stamp, const std::string& what) {
      if (listing() && !console.json()) return print(stamp, what);
      kept.emplace_back(stamp, what);
      if (!listing() && kept.size() > kLinesBeforeAStop) kept.pop_front();
    });
    const replay::Replayed replayed = run.replay(&lines, stop_step_);
    lines.check_filter();
    Json events = Json::array();
    for (const auto& [stamp, what] : kept) {
      print(stamp, what);
      events.push(Json::object()
                      .set("step", stamp.step)
                      .set("elapsed_us", stamp.elapsed_us)
                      .set("node", stamp.node == kNoNode ? Json() : Json(stamp.node))
                      .set("text", what));
    }
    return report(console, run, replayed, std::move(events));
  }

  ExitCode report(Console& console, RecordedRun& run, const replay::Replayed& replayed,
                  Json events = Json::array()) const {
    run.end_progress();
    if (replayed.divergence) return run.report_divergence(console, replayed);
    const replay::Outcome& outcome = replayed.outcome;
    Text text = outcome_text(outcome, verbose_);
    text.field("replay", fmt::format("all {} entries match{}", replayed.entries_checked,
                                     replayed.recording_is_cut
                                         ? "; the recording stops short, and the run went on"
                                         : ""));
    if (outcome.verdict != replay::Verdict::kOk) {
      std::vector<std::string> words = {path_};
      if (stop_step_) words.insert(words.end(), {"--at", std::to_string(outcome.steps)});
      text.field("next", run.command("why", words));
    }
    console.print(text);
    console.result(outcome_json(outcome)
                       .set("divergence", {})
                       .set("complete", !replayed.recording_is_cut)
                       .set("events", std::move(events)));
    return exit_code(outcome.verdict);
  }

  /// From here if it is here, as in another checkout; else from where it was recorded.
  replay::Input load_current_input(scenarios::Frontend& frontend, const replay::Input& old) const {
    std::error_code error;
    const std::string& file = old.hosted && !old.files.empty() ? old.files[0].path : old.path;
    if (input_.empty() && !std::filesystem::exists(file, error)) {
      std::filesystem::current_path(old.directory, error);
    }
    const std::string& path = input_.empty() ? old.path : input_;
    replay::Input input = frontend.load_all(path, old.arguments, old.classpath).at(0).input;
    input.offline = old.offline;
    input.allowed_hosts = old.allowed_hosts;
    if (old.feeds.empty()) return input;
    input.feeds = old.feeds;
    input.feed_start_us = old.feed_start_us;
    return input;
  }

  /// `git bisect run` takes any code up to 124 for a bad commit, so only a failure may give one.
  ExitCode replay_tolerantly(Console& console, const Frontends& frontends) const try {
    replay::RecordingReader recording(path_);
    scenarios::Frontend& frontend = frontends.for_input(recording.spec().input);
    const replay::Input input = load_current_input(frontend, recording.spec().input);
    announce_program(console, input);
    set_up_debugger(frontend);
    const replay::Retried retried = replay::replay_tolerantly(
        recording, input, frontends.runner(input), tries_.value_or(kUsualTries));
    const std::optional<replay::Outcome>& was = recording.outcome();
    console.print(outcome_text(retried.outcome, verbose_)
                      .field("input", input.kind == "program" || !input.classpath.empty() ||
                                              !module_of(input.path).empty()
                                          ? input.path
                                          : std::filesystem::absolute(input.path).string())
                      .field("recorded", was ? replay::name_of(was->verdict) : "no verdict")
                      .field("tried", replay::format_count(retried.runs, "schedule")));
    console.result(outcome_json(retried.outcome)
                       .set("recorded_verdict", was ? Json(replay::name_of(was->verdict)) : Json())
                       .set("runs", retried.runs));
    const ExitCode code = exit_code(retried.outcome.verdict);
    const bool undecided = code == ExitCode::kInconclusive || code == ExitCode::kUnsupported;
    return undecided ? ExitCode::kCannotTell : code;
  } catch (const NeedsPython&) {
    throw;
  } catch (const InputError& error) {
    return cannot_tell(console, error);
  } catch (const UnsupportedError& error) {
    return cannot_tell(console, error);
  }

  static ExitCode cannot_tell(Console& console, const std::exception& error) {
    console.warn(Text().add("lowtide: ", Style::kBad).add(error.what()));
    console.result(verdictless_json().set("error", error.what()));
    return ExitCode::kCannotTell;
  }

  std::string path_;
  bool events_ = false;
  ListingFilter filter_;
  std::optional<sim::Step> stop_step_;
  bool gdb_ = false;
  bool pdb_ = false;
  std::optional<std::uint32_t> jdwp_port_;
  bool verbose_ = false;
  bool tolerant_ = false;
  std::string input_;
  std::optional<std::uint32_t> tries_;
};

}  // namespace

std::unique_ptr<Subcommand> replay_command() { return std::make_unique<ReplayCommand>(); }

}  // namespace lowtide::tools

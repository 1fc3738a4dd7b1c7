// Once the recorded input runs out, a source that had not ended stays open and silent for ever.
#include "lowtide/scenarios/real/frontend.h"

#include <filesystem>

#include "lowtide/engine/events/errors.h"
#include "lowtide/scenarios/real/playback.h"
#include "lowtide/scenarios/real/real_job.h"
#include "lowtide/scenarios/real/real_run_judge.h"
#include "lowtide/scenarios/run/assembly.h"

namespace lowtide::scenarios {
namespace {

/// A tape and its scenario.
struct Recorded {
  explicit Recorded(const std::string& from)
      : path(from), tape(from), scenario(read_real_scenario(tape.spec.input)) {
    for_each_kind<kind::TextFile>(scenario, [this](std::int64_t index, kind::TextFile& file) {
      file = {.text = tape.texts[index]};
    });
  }

  /// The time of an order that came after `step`.
  std::optional<sim::Moment> order_after(Observed kind, std::optional<sim::Step> step) const {
    const auto order = std::ranges::find(tape.seen, kind, &Tape::Seen::kind);
    if (order == tape.seen.end() || order->stamp.step <= step) return {};
    return sim::Moment{sim::Moment::Unit::kTime, order->stamp.elapsed_us};
  }

  /// Without a playback, the sources' histories answer from the start.
  void start(Simulation& simulation, JobOptions options, Playback* playback) {
    const SourceClock clock = [&simulation] { return simulation.world().elapsed_us(); };
    const auto attach = [playback](auto& kind, std::int64_t index, auto io) {
      if (playback != nullptr)
        return connect(kind, index, io, std::bind_front(&Playback::exchange, playback));
      kind.open = [io](NodeId /*worker*/) { return io; };
    };
    // The histories outlive the run, so these pointers need not own them.
    const auto borrow = [](const auto& history) {
      return std::shared_ptr<std::remove_reference_t<decltype(history)>>(std::shared_ptr<void>(),
                                                                         &history);
    };
    for_each_kind<kind::GrowingFile>(scenario, [&](std::int64_t index, kind::GrowingFile& file) {
      attach(file, index, simulated_file(borrow(tape.files[index]), clock));
    });
    for_each_kind<kind::PartitionedLog>(
        scenario, [&](std::int64_t index, kind::PartitionedLog& log) {
          attach(log, index, simulated_log(borrow(tape.logs[index]), clock));
        });
    options.resumed = !tape.stored.empty();
    simulation.start(Assembly(scenario, false).graph(), options,
                     playback != nullptr ? playback->wrapper() : NodeWrapper(), true);
    simulation.restore(tape.stored);
  }

  std::string path;
  Tape tape;
  Scenario scenario;
};

class RecordingFrontend : public Frontend {
 public:
  void prepare(const replay::Input& input) override { recorded(input.recording); }

 protected:
  Recorded& recorded(const std::string& path) {
    if (!last_ || last_->path != path) last_.emplace(path);
    return *last_;
  }

 private:
  std::optional<Recorded> last_;
};

/// Hides from a sink the beginning that a Simulation announces, which is of another spec.
class Midstream final : public replay::TraceSink {
 public:
  explicit Midstream(replay::TraceSink* sink) : sink_(sink) {}
  void event(const replay::Stamp& stamp, const Event& event) override {
    if (sink_ != nullptr) sink_->event(stamp, event);
  }
  void decision(const replay::Stamp& stamp, const sim::Decision& decision) override {
    if (sink_ != nullptr) sink_->decision(stamp, decision);
  }

 private:
  replay::TraceSink* sink_;
};

class RealReplayFrontend final : public RecordingFrontend {
 public:
  std::string kind() const override { return kRealInput; }
  bool accepts(const std::string& /*path*/) const override { return false; }

  replay::RunSpec load(const std::string& /*path*/,
                       const std::vector<std::string>& /*arguments*/) override {
    throw UnsupportedError("a real run's turns fit only the pipeline that took them");
  }

  replay::Outcome run(const replay::RunSpec& spec, replay::TraceSink* sink) override {
    Recorded& run = recorded(spec.input.recording);
    const sim::Step last_step = std::min(spec.plan.branch ? spec.plan.branch->step : kNoStep,
                                         spec.stop_step.value_or(kNoStep));
    // The real run's orders are on its tape, and its budget was one of wall-clock time.
    replay::RunSpec simulated = spec;
    simulated.drain = run.order_after(Observed::kDrain, last_step);
    simulated.cancel = run.order_after(Observed::kCancel, last_step);
    simulated.budget = {};

    const bool goes_on = spec.plan.branch || !run.tape.complete;
    std::optional<RealRunJudge> judge;
    if (!goes_on) {
      sink = &judge.emplace(spec, sink);
    } else if (sink != nullptr) {
      sink->begin(spec);
    }
    Midstream midstream(sink);
    Playback playback(run.tape, sink);
    Simulation simulation(simulated, &midstream);
    run.start(simulation, real_options(run.scenario.options), &playback);
    playback.play(simulation, last_step);
    if (judge) return judge->finish();

    const sim::Step left_at = simulation.world().step();
    simulation.reprieve();
    simulation.run();
    simulation.note("after step " + std::to_string(left_at) +
                    " the run is simulated: its sources give what was recorded, and then nothing");
    replay::Outcome outcome = simulation.finish();
    if (sink != nullptr) sink->end(outcome);
    return outcome;
  }

 private:
  static constexpr sim::Step kNoStep = std::numeric_limits<sim::Step>::max();
};

class RecordedInputFrontend final : public RecordingFrontend {
 public:
  std::string kind() const override { return "recorded-input"; }
  bool accepts(const std::string& path) const override { return path.ends_with(".ltr"); }

  replay::RunSpec load(const std::string& path,
                       const std::vector<std::string>& arguments) override {
    if (!arguments.empty()) throw InputError(path + ": a recording takes no arguments");
    const Recorded& run = recorded(std::filesystem::absolute(path));
    replay::RunSpec spec = run.tape.spec;
    spec.input = {.kind = kind(),
                  .path = path,
                  .directory = std::filesystem::current_path(),
                  .recording = run.path};
    spec.drain = run.order_after(Observed::kDrain, std::nullopt);
    spec.cancel = run.order_after(Observed::kCancel, std::nullopt);
    spec.budget = {};
    return spec;
  }

  replay::Outcome run(const replay::RunSpec& spec, replay::TraceSink* sink) override {
    Recorded& run = recorded(spec.input.recording);
    if (!run.tape.stored.empty() && spec.workers != run.tape.spec.workers) {
      throw InputError(spec.input.path +
                       ": it resumes from stored state, so its workers are fixed");
    }
    Simulation simulation(spec, sink);
    run.start(simulation, run.scenario.options, nullptr);
    simulation.run();
    return simulation.finish();
  }
};

}  // namespace

std::unique_ptr<Frontend> real_replay_frontend() { return std::make_unique<RealReplayFrontend>(); }

std::unique_ptr<Frontend> recorded_input_frontend() {
  return std::make_unique<RecordedInputFrontend>();
}

}  // namespace lowtide::scenarios

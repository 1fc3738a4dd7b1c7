#include "lowtide/beam/model/job.h"

#include <fmt/format.h>

#include <utility>

#include "lowtide/beam/model/stage_graph.h"
#include "lowtide/replay/blame/causes.h"
#include "lowtide/replay/text/names.h"

namespace lowtide::beam {
namespace {

using replay::Verdict;

/// Where a failure goes back to the job's last checkpoint, one that comes before the first
/// checkpoint runs the whole job again.
constexpr ChoiceSite kJobRestartSite("job-restart");

class Attachment {
 public:
  Attachment(JobContext& job, Adapter& adapter) : job_(job) { job.adapter = &adapter; }
  ~Attachment() { job_.adapter = nullptr; }
  Attachment(const Attachment&) = delete;
  Attachment& operator=(const Attachment&) = delete;

 private:
  JobContext& job_;
};

bool any_step(const std::vector<FusedStage>& stages, bool (*holds)(const Step&)) {
  return std::ranges::any_of(stages, [holds](const FusedStage& stage) {
    return std::ranges::any_of(stage.operations,
                               [holds](const Step* step) { return holds(*step); });
  });
}

}  // namespace

Job::Job(scenarios::Simulation& simulation, const Pipeline& pipeline, Micros clock_offset_us)
    : simulation_(simulation),
      context_(std::make_shared<JobContext>(
          JobContext{pipeline, profile_of(simulation.spec().like, pipeline.runner()),
                     simulation.services()})) {
  sim::World& world = simulation.world();
  const Profile& profile = context_->profile;
  const auto choose = [&world](const ChoiceSite& site, std::uint32_t entity,
                               std::uint32_t options) {
    return world.choose(site, entity, options);
  };
  context_->stages = fuse(context_->pipeline, {profile, simulation.spec().precombine, choose,
                                               simulation.spec().plan.revision == 1});

  if (any_step(stages(), [](const Step& step) { return step.role == Role::kReshuffle; })) {
    context_->differences.insert(Difference::kRollback);
  }
  // A step that needs stable input waits for a checkpoint, so the job has had one. A topic's
  // acknowledgements follow one too.
  const auto reads_topic = [](const FusedStage& it) {
    return it.kind == FusedStage::Kind::kReader;
  };
  restarts_ = profile.rolls_back && std::ranges::none_of(stages(), reads_topic) &&
              !any_step(stages(), [](const Step& step) { return step.stable_input; }) &&
              choose(kJobRestartSite, 0, 2) != 0;
  replay::ResultLog& results = simulation.warnings().results();
  dataflow_ = UserDataflow(context_->pipeline, stages(), !results.flows().empty());
  results.describe(dataflow_.flow());
  start();
  for (const FusedStage& stage : stages()) {
    if (!reads_topic(stage)) continue;
    results.excuse(stage.head->label,
                   why_it_may_differ(context_->services, stage.head->topic_read));
  }
  // A TestStream sets the clock itself.
  context_->clock_offset_us = context_->scripts.empty() ? clock_offset_us : 0;
}

void Job::start() {
  const Profile& profile = context_->profile;
  const Mode mode = simulation_.spec().mode.value_or(
      context_->pipeline.streaming() ? Mode::kStreaming : Mode::kBatch);
  const std::optional<EndTimers> end_timers =
      mode == Mode::kBatch ? profile.batch_end_timers : profile.streaming_end_timers;
  simulation_.start(graph_of(context_),
                    {.mode = mode, .end_timers = end_timers.value_or(EndTimers::kWait)}, {},
                    /*fixed_end_timers=*/end_timers.has_value());
}

std::optional<JobEnd> Job::run(Adapter& adapter, Micros span_us) {
  if (end_) return end_;
  if (context_->adapter != nullptr) {
    throw std::runtime_error("a job cannot be waited for from inside itself");
  }
  const Attachment attachment(*context_, adapter);

  const Micros until_us = after(simulation_.world().elapsed_us(), span_us);
  std::optional<JobEnd> end = advance(span_us);
  if (end && end->verdict == Verdict::kOk && end->state == JobState::kDone &&
      std::exchange(restarts_, false)) {
    context_->differences.insert(Difference::kRollback);
    start();
    const Micros left_us = std::max<Micros>(until_us - simulation_.world().elapsed_us(), 0);
    end = advance(until_us == kForever ? kForever : left_us);
  }
  context_->attached_adapter();
  if (!end) return std::nullopt;

  end_ = end;
  published_ = simulation_.published();
  for (replay::Blame& warning : dataflow_.lost_timestamps(at_end_)) {
    simulation_.warnings().warn(std::move(warning));
  }
  if (end->verdict == Verdict::kOk) {
    report_unchecked_assertions(end->state);
  } else {
    explain_profile();
  }
  return end_;
}

std::optional<JobEnd> Job::advance(Micros span_us) {
  try {
    const std::optional<scenarios::JobResult> result = simulation_.run(span_us);
    if (!result) return std::nullopt;
    return JobEnd{result->verdict, result->state};
  } catch (const UserError& error) {
    // The user's window mapping runs outside any bundle, so its failure ends the job at once.
    simulation_.report(Verdict::kWrong, {error.transform, "user-error", error.what()});
    return JobEnd{Verdict::kWrong, JobState::kFailed};
  }
}

std::vector<Bytes> Job::metrics() const {
  std::vector<Bytes> updates;
  for (const event::Published& each : end_ ? published_ : simulation_.published()) {
    if (each.record.key == kMetricsKey) updates.push_back(each.record.value);
  }
  return updates;
}

void Job::report_unchecked_assertions(JobState state) {
  std::set<std::string_view> ran;
  for (const event::Published& each : published_) {
    if (each.record.key == kAssertionRanKey) ran.insert(each.record.value);
  }
  for (const FusedStage& stage : stages()) {
    for (const Step* step : stage.operations) {
      if (step->assertion.empty() || ran.contains(step->assertion)) continue;
      simulation_.report(Verdict::kInconclusive,
                         {step->assertion, "assertion-never-ran",
                          fmt::format("The job ended {} and this assertion had not run.",
                                      replay::name_of(state))});
    }
  }
}

bool Job::is_assertion(const std::string& transform) const {
  for (const FusedStage& stage : stages()) {
    for (const Step* step : stage.operations) {
      if (step->assertion.empty()) continue;
      if (transform == step->label || step->label.starts_with(transform + "/")) return true;
    }
  }
  return false;
}

bool Job::finished_in_plain_run() const {
  const replay::ResultLog& results = simulation_.warnings().results();
  const std::vector<replay::JobResults>& plain = results.baseline().jobs;
  const std::size_t job = results.flows().size() - 1;
  return job < plain.size() && std::ranges::any_of(plain[job].transforms, [](const auto& it) {
           return it.files.complete;
         });
}

bool Job::excuse_failure(bool asserted) {
  const replay::Outcome outcome = simulation_.outcome();
  if (!end_ || end_->state != JobState::kFailed || outcome.verdict != Verdict::kWrong ||
      outcome.blame.empty() || simulation_.spec().plan.revision == 1) {
    return false;
  }
  const replay::Blame& failure = outcome.blame.front();
  const bool is_assertions = failure.cause == replay::cause::kAssertionFailed;
  if (!is_assertions && failure.cause != replay::cause::kUserError) return false;
  if (is_assertions && !asserted && is_assertion(failure.transform)) return false;

  simulation_.withdraw_verdict();
  const std::string note = "the program caught the failure of a job, in " + failure.transform;
  if (std::ranges::count(outcome.notes, note) == 0) simulation_.note(note);
  if (finished_in_plain_run()) {
    simulation_.warnings().warn(
        {failure.transform, replay::cause::kHiddenError,
         "it failed a job that passes in the plain run, and the program caught that:\n" +
             failure.detail,
         failure.file, failure.line});
  }
  return true;
}

void Job::explain_profile() {
  std::vector<std::string_view> clauses;
  for (const Difference difference : std::exchange(context_->differences, {})) {
    clauses.push_back(describe(difference));
  }
  if (clauses.empty()) return;
  simulation_.note(fmt::format(
      "this failure may need --like {}{}: {}", context_->profile.name,
      simulation_.spec().like ? "" : ", which follows from the runner that the program names",
      fmt::join(clauses, "; ")));
}

}  // namespace lowtide::beam

#include "lowtide/beam/model/stage_graph.h"

#include <fmt/core.h>

#include <utility>

#include "lowtide/beam/model/stage_bundle.h"
#include "lowtide/engine/events/errors.h"
#include "lowtide/engine/windowing/group_by_key.h"
#include "lowtide/replay/blame/user_terms.h"

namespace lowtide::beam {
namespace {

using JobPtr = std::shared_ptr<JobContext>;

/// A program has few bundles, and faults too seldom strike the one whose side effect is not
/// idempotent. So any bundle may also be run again, once.
constexpr ChoiceSite kBundleRetrySite("bundle-retry");

class AdapterProcessor final : public Processor {
 public:
  explicit AdapterProcessor(JobPtr job) : job_(std::move(job)) {}
  ~AdapterProcessor() override {
    if (instance_ != 0) job_->discarded.push_back(instance_);
  }
  AdapterProcessor(const AdapterProcessor&) = delete;
  AdapterProcessor& operator=(const AdapterProcessor&) = delete;

  void process(Bundle& bundle) override {
    const auto stage_bundle = std::make_shared<StageBundle>(*job_, bundle);
    ran_ = stage_bundle->has_work();
    if (ran_) run(stage_bundle);
    stage_bundle->finish();

    const bool is_retry = job_->retrying.erase(bundle.place()) != 0;
    if (ran_ && !is_retry && bundle.choose(kBundleRetrySite, 2) != 0) {
      job_->retrying.insert(bundle.place());
      throw TransientError("bundle-retry");
    }
  }

  void finalize() override {
    Adapter* adapter = job_->attached_adapter();
    if (adapter != nullptr && ran_) adapter->finalize(instance_);
  }

  void close() override {
    Adapter* adapter = job_->attached_adapter();
    if (adapter != nullptr && instance_ != 0) adapter->close(instance_);
  }

 private:
  Adapter& adapter() {
    Adapter* attached = job_->attached_adapter();
    if (attached == nullptr) throw BundleAborted{};
    return *attached;
  }

  void run(const std::shared_ptr<StageBundle>& bundle) try {
    if (instance_ == 0) instance_ = ++job_->instances;
    std::optional<Sleep> sleep = adapter().process(instance_, bundle->place().stage, bundle);
    while (sleep) {
      bundle->sleep(*sleep);
      sleep = adapter().resume(instance_);
    }
  } catch (const UserError&) {
    if (!bundle->met_failed_call()) throw;
    job_->discarded.push_back(std::exchange(instance_, 0));  // The SDK has torn it down.
    throw TransientError("a call to an outside system failed");
  }

  JobPtr job_;
  InstanceId instance_ = 0;
  bool ran_ = false;
};

/// A grouping only ever merges: the SDK has assigned the windows, and maps them for side inputs.
class AdapterWindows final : public WindowFn {
 public:
  AdapterWindows(JobPtr job, StageId stage) : job_(std::move(job)), stage_(stage) {}

  std::vector<Window> assign(Timestamp /*timestamp*/) const override {
    throw std::logic_error("the SDK assigns windows in a stage of its own");
  }
  Window side_window(const Window& /*main*/) const override {
    throw std::logic_error("merging windows cannot be read as a side input");
  }
  bool merging() const override { return true; }
  std::vector<Merge> merge(const std::vector<Window>& windows) const override {
    Adapter* adapter = job_->attached_adapter();
    return adapter != nullptr ? adapter->merge_windows(stage_, windows) : std::vector<Merge>();
  }

 private:
  JobPtr job_;
  StageId stage_;
};

/// An event's turn is its place in the whole script, so that all the outputs keep in step.
/// Processing time starts at 0, as on Beam's own test clock.
std::vector<ScriptStep> script_of(const std::vector<StreamEvent>& events) {
  std::vector<ScriptStep> script;
  Micros clock_us = 0;
  for (const StreamEvent& event : events) {
    clock_us =
        after(clock_us, std::clamp<Millis>(event.advance_ms, 0, kPlusInfinity) * kMillisecond);
    script.push_back({event.elements, event.watermark, clock_us});
  }
  // An output ends in the turn that takes it to +inf, unless it is still needed to move the clock.
  const auto ends = [clock_us](const ScriptStep& step) {
    return step.watermark >= kPlusInfinity && step.clock_us == clock_us;
  };
  script.erase(std::ranges::find_if(script, ends), script.end());
  return script;
}

ProcessorFactory grouping_of(const JobPtr& job, StageId id) {
  const Windowing& windowing =
      job->pipeline.collection(job->stages[id].coding.collection).windowing;
  const bool as_asked =
      job->profile.empty_panes_as_asked || job->pipeline.sdk().empty_panes_as_asked;
  WindowingStrategy strategy = strategy_of(windowing, as_asked);
  if (windowing.merging && !windowing.session_gap_ms) {
    strategy.windows = std::make_shared<AdapterWindows>(job, id);
  }
  return group_by_key(std::move(strategy));
}

ProcessorFactory readers_of(JobContext& job, const Step& read) try {
  return topic_readers(job.services, read.label, read.topic_read);
} catch (const InputError& error) {
  for (const AppliedTransform& each : job.pipeline.applied()) {
    if (each.where.line == 0 || !replay::is_part_of(read.label, each.where.name)) continue;
    throw InputError(fmt::format("{}:{}: {}", each.where.file, each.where.line, error.what()));
  }
  throw;
}

std::vector<SideInput> side_inputs_of(const JobPtr& job, StageId id) {
  std::vector<SideInput> sides;
  for (const View& view : job->stages[id].side_inputs) {
    const auto index = static_cast<std::uint32_t>(sides.size());
    sides.push_back({.from = view.from, .ready_on_first_pane = view.ready_on_first_pane()});
    if (!view.windowed()) continue;
    sides.back().map_window = [job, id, index, view](const Window& main) {
      Adapter* adapter = job->attached_adapter();
      return adapter != nullptr ? view.kept_under(adapter->map_window(id, index, main)) : Window{};
    };
  }
  return sides;
}

}  // namespace

Graph graph_of(const JobPtr& job) {
  Graph graph;
  for (const FusedStage& fused : job->stages) {
    const StageId id = graph.size();
    Stage stage{.info = fused.info(job->pipeline), .inputs = fused.inputs, .spread = fused.spread};
    stage.whole_input_in_batch = stage.vary_retries = true;
    switch (fused.kind) {
      case FusedStage::Kind::kGrouping:
        stage.make_processor = grouping_of(job, id);
        break;
      case FusedStage::Kind::kReader:
        stage.make_processor = readers_of(*job, *fused.head);
        break;
      case FusedStage::Kind::kView:
        stage.make_processor = fused.side_inputs.at(0).firings();
        break;
      case FusedStage::Kind::kCode:
        stage.side_inputs = side_inputs_of(job, id);
        stage.make_processor = [job](NodeId) { return std::make_unique<AdapterProcessor>(job); };
        if (stage.info.scripted) job->scripts[id] = script_of(fused.head->events);
        break;
    }
    graph.add(std::move(stage));
  }
  return graph;
}

}  // namespace lowtide::beam

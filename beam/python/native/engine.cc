// A Beam pipeline's graph, as Python builds and runs it.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "bindings.h"
#include "bridge.h"
#include "bundle_handle.h"
#include "engine_values.h"
#include "lowtide/engine/windowing/group_by_key.h"
#include "lowtide/engine/windowing/pane_values.h"
#include "lowtide/replay/text/names.h"
#include "lowtide/scenarios/driver/simulation.h"

namespace lowtide::python {
namespace {

using namespace nb::literals;
using scenarios::Simulation;

/// A stage and one of its outputs.
using Outlet = std::pair<StageId, std::uint32_t>;
/// An outlet, whether its windows need mapping, and whether it is ready on its first pane.
using SideOutlet = std::tuple<Outlet, bool, bool>;

/// One pipeline: its graph while that is built, then its run.
class PipelineJob {
 public:
  explicit PipelineJob(Simulation& simulation)
      : simulation_(simulation), bridge_(std::make_shared<Bridge>(simulation.world())) {}

  void add_stage(StageInfo info, const std::vector<Outlet>& inputs,
                 const std::vector<SideOutlet>& side_inputs, bool spread) {
    const StageId id = graph_.size();
    Stage stage{
        .info = std::move(info), .spread = spread, .make_processor = bridge_->processors(id)};
    for (const auto& [from, output] : inputs) stage.inputs.push_back({from, output});
    for (const auto& [from, windowed, ready_on_first_pane] : side_inputs) {
      SideInput side{.from = {from.first, from.second}, .ready_on_first_pane = ready_on_first_pane};
      const auto index = static_cast<std::uint32_t>(stage.side_inputs.size());
      if (windowed) side.map_window = bridge_->side_window_mapping(id, index);
      stage.side_inputs.push_back(std::move(side));
    }
    graph_.add(std::move(stage));
  }

  /// Records come with their windows, so all that matters of the WindowFn is how it merges.
  void add_grouping(StageInfo info, Outlet input, WindowingStrategy strategy, bool custom_merge) {
    if (custom_merge) strategy.windows = bridge_->merging_windows(graph_.size());
    graph_.add({.info = std::move(info),
                .inputs = {{input.first, input.second}},
                .make_processor = group_by_key(std::move(strategy))});
  }

  void start(bool streaming) {
    simulation_.start(std::exchange(graph_, {}),
                      {.mode = streaming ? Mode::kStreaming : Mode::kBatch});
  }

  std::optional<scenarios::JobResult> run(nb::handle stages, Micros span_us) {
    std::optional<scenarios::JobResult> result;
    bridge_->serve(stages, [&] { result = run_reporting_errors(span_us); });
    return result;
  }

 private:
  /// The user's window mapping runs outside any bundle, so its failure ends the job at once.
  std::optional<scenarios::JobResult> run_reporting_errors(Micros span_us) {
    try {
      return simulation_.run(span_us);
    } catch (const UserError& error) {
      simulation_.report(replay::Verdict::kWrong, {error.transform, "user-error", error.what()});
      return scenarios::JobResult{replay::Verdict::kWrong, JobState::kFailed, {}};
    }
  }

  Simulation& simulation_;
  std::shared_ptr<Bridge> bridge_;
  Graph graph_;
};

void bind_windowing(nb::module_& module) {
  nb::enum_<Trigger::Kind>(module, "TriggerKind")
      .value("DEFAULT", Trigger::Kind::kDefault)
      .value("ALWAYS", Trigger::Kind::kAlways)
      .value("NEVER", Trigger::Kind::kNever)
      .value("AFTER_WATERMARK", Trigger::Kind::kAfterWatermark)
      .value("AFTER_COUNT", Trigger::Kind::kAfterCount)
      .value("AFTER_PROCESSING_TIME", Trigger::Kind::kAfterProcessingTime)
      .value("REPEATEDLY", Trigger::Kind::kRepeatedly)
      .value("AFTER_ANY", Trigger::Kind::kAfterAny)
      .value("AFTER_ALL", Trigger::Kind::kAfterAll)
      .value("AFTER_EACH", Trigger::Kind::kAfterEach)
      .value("OR_FINALLY", Trigger::Kind::kOrFinally);
  nb::class_<Trigger>(module, "Trigger")
      .def(nb::init<Trigger::Kind, std::vector<Trigger>, std::int64_t, Millis, Millis, Millis>(),
           "kind"_a, "children"_a = nb::tuple(), "count"_a = 0, "delay_ms"_a = 0,
           "align_period_ms"_a = 0, "align_offset_ms"_a = 0);
  nb::enum_<OutputTime>(module, "OutputTime")
      .value("END_OF_WINDOW", OutputTime::kEndOfWindow)
      .value("EARLIEST", OutputTime::kEarliest)
      .value("LATEST", OutputTime::kLatest);
  nb::class_<WindowingStrategy>(module, "WindowingStrategy")
      .def(
          "__init__",
          [](WindowingStrategy* self, Trigger trigger, bool accumulating, Millis lateness_ms,
             OutputTime output_time, bool empty_on_time_pane, std::optional<Millis> gap_ms) {
            new (self)
                WindowingStrategy{.windows = gap_ms ? session_windows(*gap_ms) : global_windows(),
                                  .trigger = std::move(trigger),
                                  .accumulation = accumulating ? Accumulation::kAccumulating
                                                               : Accumulation::kDiscarding,
                                  .allowed_lateness_ms = lateness_ms,
                                  .output_time = output_time,
                                  .fire_empty_on_time_pane = empty_on_time_pane};
          },
          "trigger"_a, "accumulating"_a, "allowed_lateness_ms"_a, "output_time"_a,
          "fire_empty_on_time_pane"_a, "session_gap_ms"_a.none());
  module.def("pane_values", [](const nb::bytes& pane) {
    nb::list values;
    for (const std::string_view value : split_values({pane.c_str(), pane.size()})) {
      values.append(to_python(value));
    }
    return values;
  });
}

void bind_job(nb::module_& module) {
  nb::enum_<StageKind>(module, "StageKind")
      .value("STATELESS", StageKind::kStateless)
      .value("SPLITTABLE", StageKind::kSplittable)
      .value("STATEFUL", StageKind::kStateful)
      .value("GROUPING", StageKind::kGrouping);
  nb::class_<StageInfo>(module, "StageInfo")
      .def(nb::init<std::string, std::vector<std::string>, StageKind, bool, bool, bool, bool>(),
           "label"_a, "members"_a, "kind"_a, "bounded"_a, "global_window"_a, "assertion"_a,
           "scripted"_a)
      .def_rw("choice_key", &StageInfo::choice_key);
  module.def("transform_key", &transform_key);

  using scenarios::JobResult;
  nb::class_<JobResult>(module, "JobResult")
      .def_prop_ro("verdict", [](const JobResult& self) { return replay::name_of(self.verdict); })
      .def_prop_ro("state", [](const JobResult& self) { return replay::name_of(self.state); });

  nb::class_<PipelineJob>(module, "Job")
      .def(nb::init<Simulation&>(), nb::keep_alive<1, 2>())
      .def("add_stage", &PipelineJob::add_stage)
      .def("add_grouping", &PipelineJob::add_grouping)
      .def("start", &PipelineJob::start, "streaming"_a)
      .def("run", &PipelineJob::run);
}

}  // namespace

void bind_engine(nb::module_& module) {
  bind_windowing(module);
  bind_bundle(module);
  bind_job(module);
}

}  // namespace lowtide::python

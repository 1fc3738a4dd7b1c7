// An SDK whose DoFns are C++ functions, and pipelines built from them step by step.
#pragma once

#include <gmock/gmock.h>

#include "lowtide/beam/model/job.h"
#include "lowtide/beam/model/stage_bundle.h"

namespace lowtide::beam {

/// It runs only the one DoFn under test. Every other stage passes its records on.
class FakeSdk final : public Adapter {
 public:
  using DoFn = std::function<void(StageBundle&)>;

  /// A TestStream, and then `steps`, each of which reads the one before it.
  FakeSdk(std::vector<StreamEvent> events, std::vector<Step> steps, const Windowing& windowing = {},
          const replay::RunSpec& spec = {})
      : simulation_(spec, nullptr) {
    steps.insert(steps.begin(),
                 {.role = Role::kTestStream, .label = "Script", .events = std::move(events)});
    std::map<CollectionId, CollectionSpec> collections;
    for (StepId id = 0; id < steps.size(); ++id) {
      steps[id].id = id;
      steps[id].outputs = {steps[id].label};
      if (id > 0) steps[id].inputs = {steps[id - 1].label};
      collections[steps[id].label] = {false, windowing};
    }
    job_.emplace(simulation_, Pipeline(collections, {steps.begin(), steps.end()}, true, "", {}), 0);
  }

  const Job& job() const { return *job_; }

  /// `dofn` is the last stage's code.
  replay::Outcome run(DoFn dofn) {
    dofn_ = std::move(dofn);
    job_->run(*this, kForever);
    return simulation_.finish();
  }

  std::optional<Sleep> process(InstanceId /*instance*/, StageId stage,
                               std::weak_ptr<StageBundle> handle) override {
    StageBundle& bundle = *handle.lock();
    if (stage + 1 == job_->stages().size()) {
      dofn_(bundle);
    } else {
      for (const Record& record : bundle.records()) bundle.emit(0, record);
    }
    return resume(0);
  }
  std::optional<Sleep> resume(InstanceId /*instance*/) override {
    if (sleeps.empty()) return std::nullopt;
    const Sleep next = sleeps.front();
    sleeps.erase(sleeps.begin());
    return next;
  }
  void finalize(InstanceId /*instance*/) override {}
  void close(InstanceId /*instance*/) override {}
  void discard(InstanceId /*instance*/) override {}
  Window map_window(StageId /*stage*/, std::uint32_t /*side*/, const Window& main) override {
    return main;
  }
  std::vector<WindowFn::Merge> merge_windows(StageId /*stage*/,
                                             const std::vector<Window>& /*windows*/) override {
    return {};
  }

  scenarios::Simulation& simulation() { return simulation_; }

  std::vector<Sleep> sleeps;  ///< What the running bundle does before it ends.

 private:
  scenarios::Simulation simulation_;
  std::optional<Job> job_;
  DoFn dofn_;
};

}  // namespace lowtide::beam

// A bundle as an adapter sees it: what to give the stage's operations, and where their results go.
#pragma once

#include "lowtide/beam/model/keyed_bundle.h"
#include "lowtide/beam/model/restriction_bundle.h"
#include "lowtide/scenarios/sources/service_call.h"

namespace lowtide::beam {

/// One call of a CombineFn's merge. Its arguments are positions in a list of accumulators, to which
/// its result is appended. An empty position stands for a new accumulator.
using MergeCall = std::vector<std::optional<std::uint32_t>>;

class StageBundle {
 public:
  StageBundle(JobContext& job, Bundle& bundle);

  /// Whether the SDK has anything to do.
  bool has_work();
  /// To be decoded by the stage's coding. An impulse is one empty record. Where the stage's head is
  /// a grouping, each value is a pane's values: see pane_values.h.
  std::span<const Record> records() const { return records_; }
  /// Whether those panes must be given to the user as iterables that can do nothing else.
  bool groups_only_iterable() const;
  /// How to merge a group of a lifted combine. The list's last accumulator is then the result.
  std::vector<MergeCall> merge_calls(std::uint32_t accumulators);

  /// Which of the user's threads that are ready runs next. 0 is the one that has waited longest.
  std::uint32_t next_thread(std::uint32_t ready);

  /// The encoded elements of a side input, in one of its own windows.
  std::vector<Bytes> side_input(std::uint32_t index, const Window& side_window);
  /// For an SDK that would keep the first value of a side input in the global window.
  bool must_refresh_side_inputs();
  bool is_splittable() const { return restriction_.has_value(); }
  /// These throw std::logic_error unless the stage's head is of their kind.
  KeyedBundle& keyed();
  RestrictionBundle& restriction();

  void emit(std::uint32_t output, Record record) { bundle_.emit(output, std::move(record)); }
  /// In the adapter's own encoding. Job::metrics has them once the bundle has committed.
  void publish_metrics(Bytes updates);
  /// Says that the matcher of an assertion has been given its input.
  void assertion_ran(StepId step);

  /// Records a call to a stand-in, and draws its faults. The adapter sleeps for its latency.
  services::Call begin_call(scenarios::ServiceRequest request);

  bool draining() const { return bundle_.draining(); }
  Place place() const { return bundle_.place(); }
  /// What the user's clocks read.
  Micros now_us() { return bundle_.now_us() + job_.clock_offset_us; }
  void tell(const Event& event) { bundle_.tell(event); }
  void mark(std::string_view name) { bundle_.mark(name); }
  bool input_has_ended() const { return bundle_.input_watermark() > kGlobalWindowEnd; }
  /// For ElementsSeen, which counts once the bundle has committed.
  void note(Event event) { bundle_.note(std::move(event)); }

  // For the model itself.

  /// Blocks.
  void sleep(const Sleep& sleep);
  void finish();
  /// Whether a fault has failed one of its calls. A failure of the bundle is then not the user's.
  bool met_failed_call() const { return met_failed_call_; }

 private:
  void take_panes();

  JobContext& job_;
  const FusedStage& stage_;
  Bundle& bundle_;
  std::span<const Record> records_;
  std::optional<KeyedBundle> keyed_;
  std::optional<RestrictionBundle> restriction_;
  std::optional<std::uint32_t> merge_tree_;
  std::map<StepId, Sleep> last_sleeps_;
  bool met_failed_call_ = false;
};

}  // namespace lowtide::beam

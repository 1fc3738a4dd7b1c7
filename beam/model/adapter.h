// All that the model asks of an SDK. Each call returns before anything else runs.
//
// Only plain data crosses, both here and in the calls that an adapter makes on its StageBundle, so
// the SDK may be in another process.
#pragma once

#include "lowtide/beam/model/pipeline.h"
#include "lowtide/engine/events/job.h"

namespace lowtide::beam {

class StageBundle;

/// Names one copy of a stage's DoFns, on one worker.
using InstanceId = std::uint64_t;

/// The user's code wants to sleep. The counts may start anywhere; only their changes matter.
struct Sleep {
  Micros span_us = 0;
  StepId step = 0;            ///< The one that sleeps.
  std::uint64_t taken = 0;    ///< Its elements and successful claims so far.
  std::uint64_t emitted = 0;  ///< Its outputs so far.
};

/// `process`, `resume`, `map_window` and `merge_windows` throw UserError if the user's code fails.
class Adapter {
 public:
  virtual ~Adapter() = default;

  /// Runs a bundle until it ends or sleeps, on an instance that it sets up if that is new. The
  /// pointer expires when the bundle ends, which a crash may make it do in a sleep.
  virtual std::optional<Sleep> process(InstanceId instance, StageId stage,
                                       std::weak_ptr<StageBundle> bundle) = 0;
  /// Carries on after a sleep.
  virtual std::optional<Sleep> resume(InstanceId instance) = 0;
  /// The instance's last bundle has committed.
  virtual void finalize(InstanceId instance) = 0;
  /// Tears the DoFns down. A crash skips this.
  virtual void close(InstanceId instance) = 0;
  /// Forgets the instance, and abandons its bundle if that sleeps.
  virtual void discard(InstanceId instance) = 0;

  /// The window of one of the stage's side inputs that a main window reads.
  virtual Window map_window(StageId stage, std::uint32_t side_input, const Window& main) = 0;
  /// Merges by the WindowFn of the grouping stage's input.
  virtual std::vector<WindowFn::Merge> merge_windows(StageId stage,
                                                     const std::vector<Window>& windows) = 0;
};

}  // namespace lowtide::beam

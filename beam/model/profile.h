// Where production runners differ. docs/variations.md gives the source of each difference.
#pragma once

#include "lowtide/replay/run_spec.h"

namespace lowtide::beam {

struct Profile {
  std::string_view name{};  ///< As `--like` spells it. Empty for no runner in particular.
  bool empty_panes_as_asked = false;
  bool groups_only_iterable = false;
  /// Whether a processing-time timer still fires once its window has expired.
  bool late_timers_fire = true;
  /// Whether a failure goes back to a checkpoint of the whole job, not to the bundle's start.
  bool rolls_back = false;
  bool drain_truncates = true;
  /// Whether an SDK may keep the first value of a side input in the global window, as Python's
  /// does.
  bool sdk_may_keep_side_inputs = false;
  /// If empty, the seed chooses.
  std::optional<EndTimers> batch_end_timers{};
  std::optional<EndTimers> streaming_end_timers{};
};

/// The profile that is asked for, or else that of the runner that the program names.
Profile profile_of(std::optional<replay::RunnerProfile> like, std::string_view runner);

/// A way in which a profile has changed a run.
enum class Difference : std::uint8_t {
  kEmptyPane,
  kIterableGroup,
  kEndTimers,
  kLateTimer,
  kRollback,
  kNoTruncation,
  kKeptSideInput,
};

/// A clause such as "a group was only an iterable".
std::string_view describe(Difference difference);

}  // namespace lowtide::beam

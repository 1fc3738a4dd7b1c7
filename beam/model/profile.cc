#include "lowtide/beam/model/profile.h"

#include <algorithm>
#include <cctype>

namespace lowtide::beam {
namespace {

constexpr Profile kDataflow{.name = "dataflow",
                            .empty_panes_as_asked = true,
                            .groups_only_iterable = true,
                            .sdk_may_keep_side_inputs = true,
                            .batch_end_timers = EndTimers::kDiscard,
                            .streaming_end_timers = EndTimers::kWait};

constexpr Profile kFlink{.name = "flink",
                         .empty_panes_as_asked = true,
                         .late_timers_fire = false,
                         .rolls_back = true,
                         .drain_truncates = false,
                         .sdk_may_keep_side_inputs = true,
                         .batch_end_timers = EndTimers::kFire,
                         .streaming_end_timers = EndTimers::kFire};

}  // namespace

Profile profile_of(std::optional<replay::RunnerProfile> like, std::string_view runner) {
  if (like) return *like == replay::RunnerProfile::kDataflow ? kDataflow : kFlink;
  // Beam takes a runner's name in any case, with or without its package and "Runner".
  std::string name(runner.substr(runner.rfind('.') + 1));
  for (char& letter : name) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  for (const Profile& profile : {kDataflow, kFlink}) {
    if (name.find(profile.name) != std::string::npos) return profile;
  }
  return {};
}

std::string_view describe(Difference difference) {
  switch (difference) {
    case Difference::kEmptyPane:
      return "a grouping fired a pane with no new values";
    case Difference::kIterableGroup:
      return "a group was only an iterable, with no length or index";
    case Difference::kEndTimers:
      return "processing-time timers left at the end were treated as on that runner";
    case Difference::kLateTimer:
      return "a processing-time timer of an expired window did not fire";
    case Difference::kRollback:
      return "a shuffle was not sure to keep its input through a failure";
    case Difference::kNoTruncation:
      return "the drain did not truncate a restriction";
    case Difference::kKeptSideInput:
      return "a DoFn may have kept the first value of a side input in the global window";
  }
  return {};
}

}  // namespace lowtide::beam

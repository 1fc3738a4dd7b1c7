// The name of every enumerated value, as reports print it. A value out of range has an empty name.
#pragma once

#include <string_view>

#include "lowtide/replay/trace.h"

namespace lowtide::replay {

std::string_view name_of(Verdict verdict);
std::string_view name_of(Grade grade);
std::string_view name_of(JobState state);
std::string_view name_of(StageKind kind);
std::string_view name_of(Mode mode);
std::string_view name_of(EndTimers end_timers);
std::string_view name_of(RetryPolicy retries);
std::string_view name_of(TimeDomain domain);
std::string_view name_of(PaneTiming timing);
std::string_view name_of(RarePath path);
std::string_view name_of(sim::Scheduling scheduling);
std::string_view name_of(sim::Moment::Unit unit);
std::string_view name_of(event::Edge edge);
std::string_view name_of(event::Limit limit);
std::string_view name_of(event::Failure failure);
std::string_view name_of(event::Wait wait);
std::string_view name_of(event::TimerEnd end);
std::string_view name_of(event::SplitEnd end);
std::string_view name_of(event::DropReason reason);
std::string_view name_of(event::Activity activity);
std::string_view name_of(RunnerProfile profile);

}  // namespace lowtide::replay

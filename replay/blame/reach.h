// Whether pending work will come to an end, or come up at all.
#pragma once

#include "lowtide/replay/state/run_state.h"

namespace lowtide::replay {

inline constexpr Micros kYear = 365 * kDay;
/// What is due later than this after the start is never due.
inline constexpr Micros kEndOfPatienceUs = 1000 * kYear;

/// How far a restriction is from its end, at the pace that it has kept so far.
enum class Reach : std::uint8_t {
  kNear,
  kFar,           ///< It ends, but not within a default budget.
  kUnknown,       ///< It names no end, or comes no closer to the one it names.
  kAstronomical,  ///< It names an end that stands for none, such as the greatest integer.
};

Reach reach_of(const OpenSplit& split);
/// Whether its reader keeps pausing, and so follows the clock rather than reading as fast as it
/// can.
bool is_paced(const OpenSplit& split);
/// How long its reader would pause in all before it reached the end that it names, or 0 if unknown.
double years_to_end(const OpenSplit& split);
bool ends_in_centuries(const OpenSplit& split);
/// Whether the job is draining or the split's collection is declared bounded.
bool must_end(const Work& split, const RunState& state);

/// The time since the start at which a split or a processing-time timer comes due, or kForever.
/// Other work gives nothing.
std::optional<Micros> wake_time_us(const Work& work, const RunState& state);

}  // namespace lowtide::replay

// Spans of time as people write them: 5s, 5 s, 1.5m, 1h30m, 2 days.
#pragma once

#include <string_view>

#include "lowtide/engine/seam/types.h"

namespace lowtide::scenarios {

/// Takes any letter case, a leading sign, and "forever" for kForever. Only 0 needs no unit. Throws
/// InputError, naming the text and the cause.
Micros parse_signed_duration(std::string_view text);
/// The same, but it refuses a negative span.
Micros parse_duration(std::string_view text);

}  // namespace lowtide::scenarios

// Times, windows and bytes for people. Any value at all gives one line of valid UTF-8.
#pragma once

#include <string_view>

#include "lowtide/engine/events/job.h"
#include "lowtide/engine/events/time.h"

namespace lowtide::replay {

/// "50us", "1.5s", "2h30m", "30d" or "forever". It is exact.
std::string format_duration(Micros span_us);
/// "-inf", "+inf", "end-of-global-window", "1m30s" within a year of the epoch, and otherwise
/// "2024-05-01T12:00:00.250Z".
std::string format_timestamp(Timestamp time);
/// "global" or "[1m, 2m)".
std::string format_window(const Window& window);
/// "coordinator", "worker 2" or "outside".
std::string format_node(NodeId node);
/// Sixteen hexadecimal digits.
std::string format_digest(std::uint64_t digest);
/// "1 record", "2 records".
std::string format_count(std::uint64_t count, std::string_view noun);

/// Keeps UTF-8 text, escapes control characters and other bytes, and cuts after `limit` characters.
std::string printable(std::string_view bytes, std::size_t limit = 60);

}  // namespace lowtide::replay

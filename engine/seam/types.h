// The vocabulary that a program shares with whatever runs it.
#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <string>

namespace lowtide {

using Bytes = std::string;

/// Immutable bytes, so that a message, a stored row and a queue can share one copy.
using Blob = std::shared_ptr<const Bytes>;

inline Blob make_blob(Bytes bytes) { return std::make_shared<const Bytes>(std::move(bytes)); }

using NodeId = std::uint32_t;
/// The sender of whatever comes from outside the cluster.
inline constexpr NodeId kNoNode = std::numeric_limits<NodeId>::max();

/// A span of processing time, or a clock reading counted from the Unix epoch.
using Micros = std::int64_t;
inline constexpr Micros kMillisecond = 1000;
inline constexpr Micros kSecond = 1000 * kMillisecond;
inline constexpr Micros kMinute = 60 * kSecond;
inline constexpr Micros kHour = 60 * kMinute;
inline constexpr Micros kDay = 24 * kHour;
inline constexpr Micros kForever = std::numeric_limits<Micros>::max();

/// `moment_us + span_us`, saturating at kForever. `span_us` is not negative.
constexpr Micros after(Micros moment_us, Micros span_us) {
  return moment_us > kForever - span_us ? kForever : moment_us + span_us;
}

}  // namespace lowtide

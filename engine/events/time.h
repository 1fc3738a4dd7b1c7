// Event time, as in Beam: milliseconds between two infinities. Arithmetic saturates.
#pragma once

#include <algorithm>
#include <compare>

#include "lowtide/engine/seam/types.h"

namespace lowtide {

using Timestamp = std::int64_t;
using Millis = std::int64_t;

inline constexpr Timestamp kPlusInfinity = 9223372036854775;
inline constexpr Timestamp kMinusInfinity = -kPlusInfinity;
/// The last timestamp of the global window: one day before +inf.
inline constexpr Timestamp kGlobalWindowEnd = 9223371950454775;

/// `time + span_ms` within the infinities, which absorb any span.
constexpr Timestamp shifted(Timestamp time, Millis span_ms) {
  if (time <= kMinusInfinity) return kMinusInfinity;
  if (time >= kPlusInfinity) return kPlusInfinity;
  const Millis bounded_ms = std::clamp(span_ms, 2 * kMinusInfinity, 2 * kPlusInfinity);
  return std::clamp(time + bounded_ms, kMinusInfinity, kPlusInfinity);
}

/// What pending work at `time` holds a watermark to. No hold lets the global window close.
constexpr Timestamp as_hold(Timestamp time) {
  return std::clamp(time, kMinusInfinity, kGlobalWindowEnd);
}

enum class TimeDomain : std::uint8_t { kEvent, kProcessing };

/// A window of event time; by default the global one.
struct Window {
  Timestamp start = kMinusInfinity;
  Timestamp last = kGlobalWindowEnd;  ///< Inclusive.
  Bytes tag{};                        ///< The rest of a custom window's identity.

  bool is_global() const { return start == kMinusInfinity && last == kGlobalWindowEnd; }
  /// The window has expired once a watermark is greater than this.
  Timestamp expiry(Millis lateness_ms) const {
    return std::min(shifted(last, lateness_ms), kGlobalWindowEnd);
  }
  friend auto operator<=>(const Window&, const Window&) = default;
};

}  // namespace lowtide

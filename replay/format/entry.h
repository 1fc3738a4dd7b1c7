// One item of a trace, as a value that can be kept and compared.
#pragma once

#include "lowtide/replay/trace.h"

namespace lowtide::replay {

/// The layout in which recordings are written. Every earlier one is read too.
inline constexpr std::uint32_t kFormatVersion = 2;
inline constexpr std::uint32_t kEngineRevision = sim::kLatestRevision;

struct Entry {
  Stamp stamp{};
  std::variant<Event, sim::Decision, Observation> body{};

  /// The event, if it is one of this type.
  template <typename T>
  const T* event() const {
    return std::get_if<T>(std::get_if<Event>(&body));
  }
  const sim::Decision* decision() const { return std::get_if<sim::Decision>(&body); }

  void send_to(TraceSink& sink) const {
    if (const auto* happened = std::get_if<Event>(&body)) {
      sink.event(stamp, *happened);
    } else if (const auto* decided = decision()) {
      sink.decision(stamp, *decided);
    } else {
      sink.observation(stamp, std::get<Observation>(body));
    }
  }
};

}  // namespace lowtide::replay

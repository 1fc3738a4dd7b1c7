// How enums are spelled in options and in output, in the order of their values.
#pragma once

#include <array>
#include <string_view>

#include "lowtide/replay/outcome.h"

namespace lowtide::tools {

inline constexpr std::array kVerdictWords = {"ok", "wrong", "hang", "inconclusive", "unsupported"};
inline constexpr std::array kGradeWords = {"", "deadlock", "livelock", "stalled"};
inline constexpr std::array kStateWords = {"RUNNING", "DRAINING", "STOPPING",  "DONE",
                                           "DRAINED", "REACHED",  "CANCELLED", "FAILED"};
inline constexpr std::array kModeWords = {"streaming", "batch"};
inline constexpr std::array kEndTimersWords = {"wait", "fire", "discard"};
inline constexpr std::array kRetryWords = {"four", "forever"};
inline constexpr std::array kSchedulerWords = {"fifo", "uniform", "pct"};

template <typename Enum, std::size_t kCount>
const char* word_for(Enum value, const std::array<const char*, kCount>& words) {
  return words.at(static_cast<std::size_t>(value));
}

}  // namespace lowtide::tools

// Compares two recordings in one pass, in memory that grows with their stages alone.
#pragma once

#include <array>

#include "lowtide/replay/format/reader.h"

namespace lowtide::replay {

/// Where two runs part: what each did next.
struct Parting {
  std::array<sim::Step, 2> steps{};
  std::array<std::string, 2> lines{};
};

/// Where a watermark ended up.
struct WatermarkEnd {
  Timestamp value = kMinusInfinity;
  sim::Step since = 0;
  std::uint64_t moves = 0;
  std::uint64_t path = 0;  ///< A hash of the values that it took.
};

struct WatermarkDifference {
  std::size_t job = 0;  ///< Counted from 1.
  std::string transform;
  event::Edge edge{};
  std::array<std::optional<WatermarkEnd>, 2> ends{};  ///< Nothing for a run without that stage.
};

struct Difference {
  /// How the runs were set up differently, such as "seed: 1 against 2".
  std::vector<std::string> setup{};
  /// The first difference of any kind. It is often just the schedule.
  std::optional<Parting> first{};
  /// The first in what the job suffered or achieved, whenever it did so: faults, choices, job
  /// states, owners of shards, commits, failures, watermarks, drops and results.
  std::optional<Parting> meaningful{};
  /// Those that end at different values, upstream first.
  std::vector<WatermarkDifference> watermarks{};
  /// How many others reach the same value by different moves.
  std::uint64_t other_paths = 0;
};

/// Reads both to their ends. They must be unread.
Difference diff(RecordingReader& a, RecordingReader& b);

}  // namespace lowtide::replay

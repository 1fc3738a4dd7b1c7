// How far the runs of a command have come, for its progress line.
#pragma once

#include <atomic>
#include <cstdint>

namespace lowtide::scenarios {

struct Gauge {
  std::atomic<std::uint64_t> runs = 0;  ///< That have begun.
  std::atomic<std::uint64_t> step = 0;
  std::atomic<std::int64_t> elapsed_us = 0;
};

/// Null unless someone watches. It is in memory that forked processes share.
inline Gauge* gauge = nullptr;

}  // namespace lowtide::scenarios

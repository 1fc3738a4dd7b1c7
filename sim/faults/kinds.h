// The simulator's own kinds of fault, by number. The user's kinds follow them.
#pragma once

#include <array>
#include <string_view>

#include "lowtide/sim/plan.h"

namespace lowtide::sim {

enum class Kind : std::uint32_t {  // NOLINT(performance-enum-size): it holds the user's too.
  // A chance after each step of a node.
  kCrash,
  kPause,
  kPartition,
  kOneWayPartition,
  kClockSkew,
  // A chance with each message.
  kDrop,
  kDelay,
  kDuplicate,
  kReorder,
  // A chance with each use of storage, and with each commit.
  kStorageError,
  kSlowWrite,
  kUnknownCommit,
};

inline constexpr std::array<std::string_view, 12> kBuiltInKinds = {
    fault::kCrash,     fault::kPause,        fault::kPartition, fault::kOneWayPartition,
    fault::kClockSkew, fault::kDrop,         fault::kDelay,     fault::kDuplicate,
    fault::kReorder,   fault::kStorageError, fault::kSlowWrite, fault::kUnknownCommit,
};

inline constexpr std::array kNodeKinds = {Kind::kCrash, Kind::kPause, Kind::kPartition,
                                          Kind::kOneWayPartition, Kind::kClockSkew};

constexpr bool strikes_nodes(Kind kind) { return kind <= Kind::kClockSkew; }
constexpr bool strikes_messages(Kind kind) { return kind >= Kind::kDrop && kind <= Kind::kReorder; }
constexpr bool cuts_links(Kind kind) {
  return kind == Kind::kPartition || kind == Kind::kOneWayPartition;
}

}  // namespace lowtide::sim

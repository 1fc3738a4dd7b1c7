// All that decides a simulated run, as plain data.
//
// Every draw is keyed by (seed, site, entity, count), so that taking one fault away leaves the
// others where they were. A run's decisions, put back into a plan that draws nothing, repeat it.
#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "lowtide/engine/seam/types.h"

namespace lowtide::sim {

/// A step is one task running until it blocks. Steps are numbered from 1; step 0 is the start.
using Step = std::uint64_t;

/// Stands for whichever node or entity comes first.
inline constexpr std::uint32_t kAny = kNoNode;

struct Moment {
  enum class Unit : std::uint8_t {
    kTime,        ///< Microseconds since the start.
    kStep,        ///< Once this many steps have run.
    kOccurrence,  ///< The n-th chance, from 0, that this kind of fault has at this entity and peer.
  };
  Unit unit = Unit::kTime;
  std::int64_t value = 0;
  friend bool operator==(const Moment&, const Moment&) = default;
};

/// The kinds of fault that the simulator injects by itself. Users add others with World::strikes.
namespace fault {
inline constexpr const char* kCrash = "crash";  ///< Down for `amount` microseconds, then restarts.
inline constexpr const char* kPause = "pause";  ///< Frozen for `amount`, then carries on.
inline constexpr const char* kPartition = "partition";  ///< From `peer`, or from all, for `amount`.
inline constexpr const char* kOneWayPartition = "one-way-partition";  ///< From `entity` to `peer`.
inline constexpr const char* kDrop = "drop";
inline constexpr const char* kDelay = "delay";  ///< By `amount`, and all behind it on its link too.
inline constexpr const char* kDuplicate = "duplicate";  ///< The copy comes `amount` later.
inline constexpr const char* kReorder = "reorder";  ///< By `amount`; later messages overtake it.
inline constexpr const char* kStorageError = "storage-error";
inline constexpr const char* kSlowWrite = "slow-write";
inline constexpr const char* kUnknownCommit = "unknown-commit";  ///< Applied if `amount` is not 0.
inline constexpr const char* kClockSkew = "clock-skew";  ///< Off by `amount`, of either sign.
}  // namespace fault

struct Fault {
  std::string kind{};
  std::uint32_t entity = kAny;  ///< The node struck, or a message's sender.
  std::uint32_t peer = kAny;
  /// A fault that needs a message, a write or the like strikes at its first chance from then on.
  Moment at{};
  std::int64_t amount = 0;
  friend bool operator==(const Fault&, const Fault&) = default;
};

/// An answer other than 0 to the `occurrence`-th Runtime::choose at a site and entity.
struct Choice {
  std::string site{};
  std::uint32_t entity = 0;
  std::uint64_t occurrence = 0;
  std::uint32_t value = 0;
  friend bool operator==(const Choice&, const Choice&) = default;
};

/// A step given to a task other than the one that had been ready longest.
struct Deviation {
  Step step = 0;
  std::uint32_t task = 0;
  friend bool operator==(const Deviation&, const Deviation&) = default;
};

using Decision = std::variant<Fault, Choice, Deviation>;

enum class Scheduling : std::uint8_t {
  kFifo,     ///< The default policy: no deviations but the plan's own.
  kUniform,  ///< Any ready task, with equal chance.
  kPct,      ///< Priorities with a few change points; uniform in the fair tail.
};

/// After `step`: no fault, no varied choice, and a fair schedule drawn from `seed`.
struct Branch {
  Step step = 0;
  std::uint64_t seed = 0;
};

/// After `step`, the run takes another course, drawn from `seed`: a burst of faults, other choices
/// and a fair schedule. It changes nothing before that step. A guided sweep makes these.
struct Detour {
  Step step = 0;
  std::uint64_t seed = 0;
  friend bool operator==(const Detour&, const Detour&) = default;
};

/// Raise this with any change to the engine, the simulator or the judge that changes what a seed
/// does.
inline constexpr std::uint32_t kLatestRevision = 2;

struct Plan {
  std::uint64_t seed = 0;
  Scheduling scheduling = Scheduling::kUniform;
  /// Whether to draw faults. Each seed turns on its own subset of the kinds, at its own rates.
  bool draw_faults = false;
  std::vector<std::string> fault_kinds{};  ///< The kinds that may be drawn; empty means all.
  /// Whether to draw answers other than 0 to Runtime::choose, again with a subset for each seed.
  bool draw_choices = false;

  std::vector<Fault> faults{};
  std::vector<Choice> choices{};
  std::vector<Deviation> deviations{};
  std::optional<Branch> branch{};

  Micros start_us = 0;  ///< What the clocks read at the start.
  /// The engine revision whose draws to make. A recording is made again with its own.
  std::uint32_t revision = kLatestRevision;
  std::vector<Detour> detours{};  ///< In the order of their steps.
};

}  // namespace lowtide::sim

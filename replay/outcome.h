// What a run came to. It is the tail of every complete recording.
#pragma once

#include <map>

#include "lowtide/engine/events/job.h"
#include "lowtide/sim/plan.h"

namespace lowtide::replay {

enum class Verdict : std::uint8_t { kOk, kWrong, kHang, kInconclusive, kUnsupported };

/// How strong the evidence for a hang is.
enum class Grade : std::uint8_t {
  kNone,
  kDeadlock,  ///< Nothing can run.
  kLivelock,  ///< The state repeats.
  kStalled,   ///< Work runs but nothing moves, or work goes on where it must end.
};

struct Blame {
  std::string transform{};  ///< The user's label.
  std::string cause{};      ///< A name such as "endless-timer-loop".
  std::string detail{};     ///< For people. It may run to several lines.
  /// Where the user's code applied the transform, or the user's frame that raised or blocked.
  std::string file{};
  std::uint32_t line = 0;  ///< 0 if it is not known.
  /// What to change, where the evidence says more than the cause does.
  std::string advice{};
  /// Whether it is a guess at the reason for a wrong result. Reports never call it the cause.
  bool suspect = false;
};

/// A transform that the user's own code applied, and that holds no other such transform. The steps
/// that Beam makes of it have its name, alone or followed by "/".
struct UserTransform {
  std::string name{};
  std::string file{};
  std::uint32_t line = 0;  ///< 0 if it is not known.
};

/// A variation that a runner could have applied to a transform.
struct Exposure {
  std::string transform{};
  std::string variation{};  ///< A site of choices, or "crash".
  bool met = false;         ///< Whether it did.
};

/// How far into its jobs a run's disturbances reached.
struct Exploration {
  std::optional<Micros> drain_us{};  ///< When the last drain began.
  std::optional<Micros> last_fault_us{};
  std::vector<Exposure> exposures{};
  /// Of the user's transforms, those whose output was held to the baseline's, in some window at
  /// least. Notes say why the others were not.
  std::vector<std::string> compared{};
};

/// What reached a stand-in's topic, table or bucket.
struct Sink {
  std::string name{};  ///< Fit for a file's name.
  std::uint64_t count = 0;
  Bytes rows{};  ///< JSON Lines, with RunSpec::keeps_sink_rows.
};

/// Something that a run reached, such as a mark, a branch of the user's code or a combination of
/// states. A guided sweep goes on from the runs that reach what few others have.
struct Sight {
  /// The low bits of the hash. Sights that differ only in these are of one kind, such as one mark.
  static constexpr unsigned kCircumstanceBits = 24;

  std::uint64_t hash = 0;
  sim::Step step = 0;  ///< At which the run first reached it.
};

struct Outcome {
  Verdict verdict = Verdict::kInconclusive;
  Grade grade = Grade::kNone;
  JobState state = JobState::kRunning;  ///< Of the last job.
  std::uint64_t seed = 0;
  std::uint64_t digest = 0;
  sim::Step steps = 0;
  Micros elapsed_us = 0;
  std::vector<Blame> blame{};           ///< Root cause first.
  std::vector<std::string> evidence{};  ///< Why this verdict.
  std::vector<std::string> notes{};     ///< Discarded timers, unflushed state, dropped records.
  std::map<std::string, std::uint64_t> faults{};  ///< How many of each kind struck.
  std::map<std::string, std::uint64_t> rare_paths{};
  std::vector<Blame> warnings{};  ///< What is probably a bug, though nothing failed.
  Exploration explored{};
  std::vector<UserTransform> transforms{};  ///< Of all its jobs. Empty where there is no source.
  Bytes results{};                          ///< With RunSpec::keeps_results: see compare/results.h.
  std::vector<Sink> sinks{};
  std::vector<sim::Detour> detours{};  ///< With the seed, they name the run.
  std::vector<Sight> sights{};         ///< With RunSpec::keeps_sights, in the order reached.
  bool unproved = false;               ///< See RunSpec::stops_at_suspicion.
};

}  // namespace lowtide::replay

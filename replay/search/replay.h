// Makes a recorded run again: strictly, to prove that it is the same, or tolerantly, to try a fix.
#pragma once

#include "lowtide/replay/format/reader.h"

namespace lowtide::replay {

/// The first thing that a replay did differently.
struct Divergence {
  sim::Step step = 0;
  std::string recorded{};
  std::string replayed{};
};

struct Replayed {
  Outcome outcome;
  std::optional<Divergence> divergence{};
  std::uint64_t entries_checked = 0;
  /// Whether the recording stops short, so that the replay went on past what could be checked.
  bool recording_is_cut = false;
};

/// Throws InputError if the recording is from an engine that does something else with a seed.
void require_this_engine(const RecordingReader& recording, const std::string& name);

/// Runs the recording's spec and checks every entry against it. `recording` must be unread.
/// `watcher` hears the new run up to the divergence, if there is one.
Replayed replay_strictly(RecordingReader& recording, const Runner& runner,
                         TraceSink* watcher = nullptr, std::optional<sim::Step> stop_step = {});

struct Retried {
  Outcome outcome;  ///< The first failure; else the first outcome that is not ok; else the first.
  RunSpec spec;     ///< What gave it.
  std::uint32_t runs = 0;
};

/// Applies the recording's decisions to `input`. Changed code takes other steps, and a race that
/// is merely missed is not fixed, so the same faults and choices are then tried under other
/// schedules, up to `tries` runs in all. `recording` must be unread.
Retried replay_tolerantly(RecordingReader& recording, const Input& input, const Runner& runner,
                          std::uint32_t tries);

}  // namespace lowtide::replay

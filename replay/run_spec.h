// All that is needed to make a run again. It is the head of every recording.
#pragma once

#include "lowtide/engine/events/job.h"
#include "lowtide/sim/plan.h"
#include "lowtide/sim/services/feed.h"

namespace lowtide::replay {

/// A file that a run depends on and that a recording does not contain.
struct Fingerprint {
  std::string path{};
  std::uint64_t size = 0;
  std::uint64_t hash = 0;
};

struct Input {
  std::string kind{};       ///< Names the frontend that runs it.
  std::string path{};       ///< As the user gave it.
  std::string directory{};  ///< The working directory, against which relative paths resolve.
  std::string text{};       ///< A scenario's whole text.
  std::vector<std::string> arguments{};  ///< What followed "--".
  std::vector<Fingerprint> files{};
  /// The recording of a real run, whose observations this run needs. A reader fills it in.
  std::string recording{};
  /// Whether it is a user's program that Lowtide hosts through an SDK. Such a program may read any
  /// file, its bundles are costly and may never return, and its code cannot notice the network.
  bool hosted = false;
  /// What the stand-ins for outside systems hold. It is the user's data.
  std::vector<services::Feed> feeds{};
  /// What the clocks read at the start, if the feeds' own times decide that.
  std::optional<Micros> feed_start_us{};
  /// Whether connectors go to stand-ins, and the program may reach only loopback and these hosts.
  bool offline = false;
  std::vector<std::string> allowed_hosts{};
  std::string classpath{};  ///< Of a Java program, as the user gave it.
};

/// A production runner to behave as, where runners differ.
enum class RunnerProfile : std::uint8_t { kDataflow, kFlink };

/// When to give up on a run that is still making progress. 0 means the default.
struct Budget {
  sim::Step steps = 0;
  Micros time_us = 0;
};

struct RunSpec {
  Input input{};
  sim::Plan plan{};
  std::optional<sim::Moment> drain{};
  std::optional<sim::Moment> cancel{};
  std::vector<std::string> until{};
  // Each of these overrides what the input asks for.
  std::optional<std::uint32_t> workers{};
  std::optional<Mode> mode{};
  std::optional<EndTimers> end_timers{};
  std::optional<RetryPolicy> retries{};
  Budget budget{};
  /// Abandons the run, as inconclusive, once this step has run. Unlike a budget, it changes nothing
  /// before that step.
  std::optional<sim::Step> stop_step{};
  /// Whether a Beam program combines each bundle before the shuffle wherever it may. Otherwise that
  /// is one of the plan's choices.
  bool precombine = false;
  std::optional<RunnerProfile> like{};  ///< By default, the runner that the program names.
  bool true_clock = false;              ///< Whether idle time is never stretched.
  bool strict = false;                  ///< Whether a warning makes the verdict kWrong.
  /// Outcome::results of the plain run, to which this run's results are held.
  Bytes baseline{};
  bool keeps_results = false;  ///< Whether to fill in Outcome::results.
  /// Decides what a program draws outside its bundles, such as its input. Revision 1 had none, and
  /// took the plan's seed.
  std::uint64_t data_seed = 0;
  bool keeps_sink_rows = false;  ///< Whether to fill in Sink::rows.
  std::string defect{};          ///< An engine bug to plant, in place of any that the input names.
  bool keeps_sights = false;     ///< Whether to fill in Outcome::sights.
  /// Whether to end with kHang once the job looks stuck, long before that is proved. Such an
  /// outcome is `unproved`, and is no verdict until a run without this flag has confirmed it.
  bool stops_at_suspicion = false;
  /// Once this step has run, the run serves as a checkpoint: see process/checkpoints.h.
  std::optional<sim::Step> pause_step{};

  /// Whether the run looks at every element, to compare them and to see if they are mutated.
  bool inspects_elements() const { return strict || keeps_results || !baseline.empty(); }
};

}  // namespace lowtide::replay

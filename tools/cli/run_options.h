// The options that decide a run. A sweep makes its runs through them too, so the command that it
// prints for a failure repeats that failure by construction.
#pragma once

#include "lowtide/scenarios/driver/frontend.h"
#include "lowtide/tools/cli/syntax.h"

namespace lowtide::tools {

/// What is not set is left to the input.
struct RunOptions {
  std::optional<std::uint64_t> seed{};
  /// Draws faults and choices, and lets the seed pick the scheduler.
  bool faults = false;
  std::vector<sim::Detour> detours{};
  std::optional<sim::Moment> drain{};
  std::optional<sim::Moment> cancel{};
  std::vector<std::string> until{};
  std::optional<std::uint32_t> workers{};
  std::optional<Mode> mode{};
  std::optional<sim::Scheduling> scheduler{};
  std::optional<EndTimers> end_timers{};
  std::optional<RetryPolicy> retries{};
  std::optional<replay::RunnerProfile> like{};
  bool true_clock = false;
  bool strict = false;
  std::optional<std::uint64_t> data_seed{};
  replay::Budget budget{};
  std::vector<std::string> feeds{};  ///< Each is NAME=FILE.
  std::string sinks{};               ///< A folder.
  bool offline = false;
  std::vector<std::string> allowed_hosts{};
  std::string defect{};
  std::string classpath{};  ///< It becomes a part of the input, and so is not among the `words`.

  /// All but --seed, --faults and --detours, which a sweep sets by itself.
  void declare_shared(Syntax& syntax);

  /// Loads all that the path stands for, with the feeds and the other options for outside systems.
  /// Throws InputError, also if an option means nothing for this input.
  std::vector<replay::RunSpec> load(scenarios::Frontend& frontend, const std::string& path,
                                    const std::vector<std::string>& arguments) const;
  replay::RunSpec applied_to(replay::RunSpec spec) const;
  /// The words that parse to these options.
  std::vector<std::string> words() const;
};

/// `PROGRAM COMMAND INPUT OPTIONS -- ARGUMENTS`.
std::vector<std::string> command_words(const std::string& command, const replay::Input& input,
                                       const std::vector<std::string>& options);

/// What to type to run such input: "lowtide", or the name of the program that brought its frontend.
std::string program_for(const replay::Input& input);

/// Throws InputError.
Micros parse_positive_duration(const std::string& text);

/// A number that depends on the seed and the purpose alone.
std::uint64_t keyed_draw(std::uint64_t seed, std::string_view purpose);

}  // namespace lowtide::tools

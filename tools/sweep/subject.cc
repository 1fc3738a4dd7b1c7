// What a seed decides outside the simulator.
#include "lowtide/tools/sweep/subject.h"

#include "lowtide/replay/format/bytes.h"
#include "lowtide/tools/cli/escape.h"

namespace lowtide::tools {
namespace {

/// From 1 to 2^doublings - 1, each doubling as likely as the next. It uses whole numbers alone.
std::int64_t log_uniform_of_seed(std::uint64_t seed, unsigned doublings) {
  const std::uint64_t least = std::uint64_t{1} << (keyed_draw(seed, "drain-scale") % doublings);
  return static_cast<std::int64_t>(least + keyed_draw(seed, "drain-offset") % least);
}

RunOptions options_of_seed(const Subject& subject, std::uint64_t seed) {
  RunOptions options = subject.options;
  options.seed = seed;
  options.faults = true;
  if (subject.draw_drain) options.drain = drain_of_seed(seed);
  return options;
}

}  // namespace

sim::Moment drain_of_seed(std::uint64_t seed) {
  using Unit = sim::Moment::Unit;
  // Most races with a drain are at the start, where sources split and shards load.
  constexpr std::uint64_t kStartSteps = 400;
  switch (keyed_draw(seed, "drain-kind") % 3) {
    case 0:
      return {Unit::kStep,
              static_cast<std::int64_t>(1 + keyed_draw(seed, "drain-offset") % kStartSteps)};
    case 1:
      return {Unit::kStep, log_uniform_of_seed(seed, 11)};
    default:
      return {Unit::kTime, log_uniform_of_seed(seed, 11) * 100 * kMillisecond};
  }
}

replay::RunSpec Subject::spec_of(std::uint64_t seed) const {
  return options_of_seed(*this, seed).applied_to(base);
}

std::string Subject::command_of(std::uint64_t seed) const {
  return shell_command(command_words("run", base.input, options_of_seed(*this, seed).words()));
}

std::uint64_t Subject::identity() const {
  replay::RunSpec spec = base;
  spec.input.directory.clear();
  for (replay::Fingerprint& file : spec.input.files) file.path.clear();
  return keyed_draw(replay::kEngineRevision, replay::encode(spec) + command_of(0));
}

}  // namespace lowtide::tools

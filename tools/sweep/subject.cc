// What a seed decides outside the simulator.
#include "lowtide/tools/sweep/subject.h"

#include "lowtide/replay/format/bytes.h"
#include "lowtide/replay/format/revision_1.h"
#include "lowtide/tools/cli/escape.h"

namespace lowtide::tools {
namespace {

RunOptions options_of_route(const Subject& subject, const Route& route) {
  RunOptions options = subject.options;
  options.seed = route.seed;
  options.detours = route.detours;
  options.faults = true;
  if (subject.draw_drain) options.drain = subject.drain_of(route.seed);
  return options;
}

replay::RunSpec without_paths(replay::RunSpec spec) {
  spec.input.directory.clear();
  for (replay::Fingerprint& file : spec.input.files) file.path.clear();
  for (services::Feed& feed : spec.input.feeds) feed.path.clear();
  return spec;
}

/// It stands for the sweep's options, and needs no survey.
std::string first_command(const Subject& subject) {
  RunOptions options = options_of_route(subject, {});
  if (subject.draw_drain) options.drain = early_drain_of_seed(0);
  std::vector<std::string> words = options.words();
  if (subject.horizon_us) words.push_back(std::to_string(*subject.horizon_us));
  if (subject.guided) words.emplace_back("--guided");
  return shell_command(command_words("run", subject.base.input, words));
}

}  // namespace

std::optional<sim::Moment> Subject::drain_of(std::uint64_t seed) const {
  if (fixed_drain || !draw_drain) return fixed_drain;
  return drain_moments.of_seed(seed);
}

Subject Subject::drained_at(const std::optional<sim::Moment>& moment) const {
  Subject subject = *this;
  if (draw_drain) subject.fixed_drain = moment;
  return subject;
}

replay::RunSpec Subject::spec_of(const Route& route) const {
  replay::RunSpec spec = options_of_route(*this, route).applied_to(base);
  spec.baseline = baseline;
  return spec;
}

std::string Subject::command_of(const Route& route) const {
  const std::string command =
      shell_command(command_words("run", base.input, options_of_route(*this, route).words()));
  return folder.empty() ? command : "(cd " + shell_word(folder) + " && " + command + ")";
}

std::uint64_t Subject::identity() const {
  return keyed_draw(replay::kEngineRevision,
                    replay::encode(without_paths(base)) + first_command(*this));
}

std::uint64_t Subject::identity_in_revision_1() const {
  return keyed_draw(1, replay::encode_as_revision_1(without_paths(base)) + first_command(*this));
}

}  // namespace lowtide::tools

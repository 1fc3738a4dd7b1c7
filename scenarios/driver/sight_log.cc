#include "lowtide/scenarios/driver/sight_log.h"

#include "lowtide/sim/random.h"

namespace lowtide::scenarios {
namespace {

constexpr std::size_t kMostSights = 4096;
/// A mark that a node comes to again within so many steps is of a kind of its own.
constexpr sim::Step kSoonAgainSteps = 64;
/// More open work than this is not looked through, and counts as every kind.
constexpr std::size_t kMostWorkExamined = 256;

template <typename... Keys>
std::uint64_t sight_of(std::uint64_t kind, Keys... circumstances) {
  constexpr std::uint64_t kLowBits = (std::uint64_t{1} << replay::Sight::kCircumstanceBits) - 1;
  return (sim::Random(kind).next() & ~kLowBits) |
         (sim::Random(kind, circumstances...).next() & kLowBits);
}

/// The kinds of the open work that `counts`, as bits.
template <typename Counts>
std::uint64_t kinds_of_work(const replay::RunState& state, const Counts& counts) {
  constexpr std::size_t kDelivered = std::variant_size_v<decltype(replay::Work::what)>;
  std::uint64_t kinds = 0;
  if (state.unordered_work().size() > kMostWorkExamined) return ~kinds;
  for (const replay::Work& work : state.unordered_work()) {
    const auto* message = work.as<replay::OpenMessage>();
    if (counts(work.place))
      kinds |= 1U << (message != nullptr && message->delivered ? kDelivered : work.what.index());
  }
  return kinds;
}

unsigned progress_of(Timestamp watermark) {
  if (watermark == kMinusInfinity) return 0;
  return watermark < kPlusInfinity ? 1 : 2;
}

std::uint64_t stage_sight(const replay::RunState& state, StageId stage) {
  return sight_of(sim::key_of("stage"), stage, state.job().state,
                  progress_of(state.stage(stage).input.value),
                  progress_of(state.stage(stage).output.value),
                  kinds_of_work(state, [stage](Place place) { return place.stage == stage; }));
}

}  // namespace

void SightLog::event(const replay::RunState& state, const replay::Stamp& now, const Event& event) {
  if (const auto* rare = std::get_if<event::RarePathReached>(&event)) {
    mark(state, now, kRarePathNames.at(static_cast<std::size_t>(rare->path)));
  } else if (const auto* moved = std::get_if<event::WatermarkMoved>(&event)) {
    if (moved->value == kPlusInfinity) see(stage_sight(state, moved->stage), now.step);
  } else if (std::holds_alternative<event::JobChanged>(event)) {
    for (StageId stage = 0; stage < state.stages().size(); ++stage)
      see(stage_sight(state, stage), now.step);
  }
}

void SightLog::mark(const replay::RunState& state, const replay::Stamp& now,
                    std::string_view name) {
  const std::uint64_t key = sim::key_of(name);
  const sim::Step last_step = std::exchange(last_steps_[{key, now.node}], now.step);
  const bool again =
      last_step != 0 && last_step != now.step && now.step - last_step <= kSoonAgainSteps;
  const bool coordinates = now.node == kCoordinator;
  const std::uint64_t work = kinds_of_work(state, [&](Place place) {
    return coordinates || state.shard(place.shard).worker == now.node;
  });
  if (work == 0 && state.job().state != JobState::kStopping) return;
  see(sight_of(sim::Random(key, coordinates, again).next(), state.job().state, work), now.step);
}

void SightLog::see(std::uint64_t hash, sim::Step step) {
  if (sights_.size() < kMostSights && seen_.insert(hash).second) sights_.push_back({hash, step});
}

}  // namespace lowtide::scenarios

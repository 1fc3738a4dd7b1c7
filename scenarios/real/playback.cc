#include "lowtide/scenarios/real/playback.h"

#include <algorithm>

namespace lowtide::scenarios {
namespace {

/// More than a real turn has time for.
constexpr std::int64_t kMostCallsInATurn = 1'000'000;

}  // namespace

class Playback::Puppet final : public Runtime, public EventSink {
 public:
  Puppet(Playback& playback, Runtime& runtime, EventSink& events)
      : playback_(playback), runtime_(runtime), events_(events) {}

  NodeId self() const override { return runtime_.self(); }
  Micros now_us() override { return in_turn().now_us(); }

  void sleep(Micros span_us) override {
    const Micros due_us = after(now_us(), std::max<Micros>(span_us, 0));
    while (playback_.call(runtime_)) {
      if (runtime_.now_us() >= due_us) return;
    }
    runtime_.sleep(due_us == kForever ? kForever : due_us - runtime_.now_us());
  }

  void send(NodeId to, MessagePtr message) override { in_turn().send(to, std::move(message)); }

  std::optional<Envelope> receive(Micros deadline_us) override {
    while (playback_.call(runtime_)) {
      std::optional<Envelope> envelope = runtime_.receive(runtime_.now_us());
      if (envelope || runtime_.now_us() >= deadline_us) return envelope;
    }
    return runtime_.receive(deadline_us);
  }

  CommitStatus commit(const Transaction& transaction) override {
    in_turn();
    committing_ = true;
    const CommitStatus status = runtime_.commit(transaction);
    committing_ = false;
    return status;
  }

  std::optional<Row> read(TableId table, const Bytes& key) override {
    return in_turn().read(table, key);
  }
  std::optional<std::vector<Row>> scan(TableId table) override { return in_turn().scan(table); }

  std::uint32_t choose(const ChoiceSite& site, std::uint32_t entity,
                       std::uint32_t options) override {
    return playback_.following_ ? 0 : runtime_.choose(site, entity, options);
  }

  void emit(NodeId node, const Event& event) override {
    if (!committing_) in_turn();
    --playback_.entries_left_;
    events_.emit(node, event);
  }

 private:
  Runtime& in_turn() {
    playback_.call(runtime_);
    return runtime_;
  }

  Playback& playback_;
  Runtime& runtime_;
  EventSink& events_;
  bool committing_ = false;
};

NodeWrapper Playback::wrapper() {
  return [this](Runtime& runtime, EventSink& events, const auto& main) {
    runtimes_[runtime.self()] = &runtime;
    Puppet puppet(*this, runtime, events);
    main(puppet, puppet);
  };
}

Exchange Playback::exchange(NodeId node) {
  return
      [this, node](replay::Observation question, const std::function<void(Bytes&)>& append_answer) {
        if (following_ && call(*runtimes_.at(node)) && next_ < tape_.seen.size()) {
          const replay::Observation& recorded = tape_.seen[next_].observation;
          if (recorded.kind == question.kind && recorded.value == question.value &&
              recorded.data.starts_with(question.data)) {
            --entries_left_;
            pass_on();
            return recorded.data;
          }
        }
        append_answer(question.data);
        return std::move(question.data);
      };
}

void Playback::play(Simulation& simulation, sim::Step last_step) {
  sim::World& world = simulation.world();
  const std::vector<Tape::Seen>& seen = tape_.seen;
  for (bool on_course = true; on_course;) {
    for (; next_ < seen.size() && seen[next_].stamp.node == kNoNode; pass_on()) {
      if (seen[next_].kind() == Observed::kDrain) simulation.drain();
      if (seen[next_].kind() == Observed::kCancel) simulation.cancel();
    }
    if (world.step() >= last_step) break;
    const auto end = std::ranges::find(seen.begin() + static_cast<std::ptrdiff_t>(next_),
                                       seen.end(), Observed::kTurnEnded, &Tape::Seen::kind);
    if (end == seen.end()) {
      entries_left_ = tape_.cut_entries;
      if (entries_left_ != 0) play_turn(world, tape_.cut, kMostCallsInATurn);
      break;
    }
    on_course = play_turn(world, end->stamp, end->observation.value) && &seen[next_] == &*end;
    if (on_course) pass_on();
  }
  following_ = false;
}

bool Playback::play_turn(sim::World& world, const replay::Stamp& stamp, std::int64_t calls) {
  calls_left_ = std::min(calls, kMostCallsInATurn);
  return world.dictate_step(stamp.node, stamp.elapsed_us) && calls_left_ == 0;
}

void Playback::pass_on() {
  const Tape::Seen& seen = tape_.seen[next_++];
  if (sink_ != nullptr) sink_->observation(seen.stamp, seen.observation);
}

bool Playback::call(Runtime& runtime) {
  while (following_ && (calls_left_ <= 0 || entries_left_ <= 0)) runtime.sleep(0);
  --calls_left_;
  return following_;
}

}  // namespace lowtide::scenarios

#include "lowtide/engine/windowing/trigger_machine.h"

#include "lowtide/engine/events/errors.h"

namespace lowtide {
namespace {

using TriggerKind = Trigger::Kind;

void check_trigger(const Trigger& trigger) {
  const auto require = [](bool holds, const char* message) {
    if (!holds) throw InputError(message);
  };
  const std::size_t children = trigger.children.size();
  switch (trigger.kind) {
    case TriggerKind::kAfterWatermark:
      return require(children == 2, "an end-of-window trigger needs an early and a late trigger");
    case TriggerKind::kOrFinally:
      return require(children == 2, "an or-finally trigger needs a main and a final trigger");
    case TriggerKind::kRepeatedly:
      return require(children == 1, "a repeating trigger needs exactly one trigger to repeat");
    case TriggerKind::kAfterAny:
    case TriggerKind::kAfterAll:
    case TriggerKind::kAfterEach:
      return require(children > 0, "a composite trigger needs at least one trigger");
    case TriggerKind::kAfterCount:
      require(trigger.count > 0, "a trigger's count must be positive");
      break;
    default:
      require(trigger.delay_ms >= 0 && trigger.align_period_ms >= 0,
              "a trigger's delay and period must not be negative");
  }
  require(children == 0, "only a composite trigger can contain others");
}

}  // namespace

Timestamp TriggerMachine::Node::due_after(Timestamp arrival) const {
  const Timestamp due = shifted(arrival, delay_ms);
  if (align_period_ms == 0) return due;
  const Millis period_ms = std::min(align_period_ms, kPlusInfinity);
  return shifted(due, ((align_offset_ms % period_ms - due) % period_ms + period_ms) % period_ms);
}

TriggerMachine::TriggerMachine(const Trigger& trigger)
    : stateless_(trigger.kind == TriggerKind::kDefault || trigger.kind == TriggerKind::kAlways ||
                 trigger.kind == TriggerKind::kNever) {
  add(trigger);
}

std::size_t TriggerMachine::add(const Trigger& trigger) {
  check_trigger(trigger);
  if (trigger.kind == TriggerKind::kAfterProcessingTime) reads_processing_time_ = true;
  const std::size_t at = nodes_.size();
  nodes_.push_back({trigger.kind, trigger.count, trigger.delay_ms, trigger.align_period_ms,
                    trigger.align_offset_ms});
  for (const Trigger& child : trigger.children) {
    const std::size_t child_at = add(child);
    nodes_[at].children.push_back(child_at);
  }
  nodes_[at].end = nodes_.size();
  return at;
}

std::size_t TriggerMachine::current_child(const TriggerState& state, std::size_t at) const {
  const Node& node = nodes_[at];
  if (node.kind == TriggerKind::kAfterWatermark) return node.children[state[at].fired ? 1 : 0];
  for (const std::size_t child : node.children) {
    if (!finished(state, child)) return child;
  }
  return node.children.back();
}

void TriggerMachine::on_record(TriggerState& state, TriggerClock clock, std::size_t at) const {
  const Node& node = nodes_[at];
  switch (node.kind) {
    case TriggerKind::kAfterCount:
      ++state[at].records;
      return;
    case TriggerKind::kAfterProcessingTime:
      if (state[at].due == kPlusInfinity) state[at].due = node.due_after(clock.now);
      return;
    case TriggerKind::kAfterWatermark:
    case TriggerKind::kAfterEach:
      return on_record(state, clock, current_child(state, at));
    default:
      for (const std::size_t child : node.children) on_record(state, clock, child);
  }
}

bool TriggerMachine::ready(const TriggerState& state, TriggerClock clock, std::size_t at) const {
  if (finished(state, at)) return false;
  const Node& node = nodes_[at];
  switch (node.kind) {
    case TriggerKind::kDefault:
      return clock.window_ended;
    case TriggerKind::kAlways:
      return true;
    case TriggerKind::kAfterCount:
      return state[at].records >= node.count;
    case TriggerKind::kAfterProcessingTime:
      return clock.now >= state[at].due;
    case TriggerKind::kAfterWatermark:
      return (clock.window_ended && !state[at].fired) ||
             ready(state, clock, current_child(state, at));
    case TriggerKind::kAfterEach:
      return ready(state, clock, current_child(state, at));
    case TriggerKind::kAfterAll:
      return std::all_of(node.children.begin(), node.children.end(), [&](std::size_t child) {
        return finished(state, child) || ready(state, clock, child);
      });
    default:
      return std::any_of(node.children.begin(), node.children.end(),
                         [&](std::size_t child) { return ready(state, clock, child); });
  }
}

void TriggerMachine::fire(TriggerState& state, TriggerClock clock, std::size_t at) const {
  const Node& node = nodes_[at];
  switch (node.kind) {
    case TriggerKind::kAfterCount:
    case TriggerKind::kAfterProcessingTime:
      state[at].fired = true;
      return;
    case TriggerKind::kAfterWatermark:
      return fire_end_of_window(state, clock, at);
    case TriggerKind::kRepeatedly:
      return fire_repeating(state, clock, node.children[0]);
    case TriggerKind::kAfterEach:
      return fire(state, clock, current_child(state, at));
    default:
      for (const std::size_t child : node.children) {
        if (ready(state, clock, child)) fire(state, clock, child);
      }
  }
}

void TriggerMachine::fire_end_of_window(TriggerState& state, TriggerClock clock,
                                        std::size_t at) const {
  if (state[at].fired || !clock.window_ended) {
    return fire_repeating(state, clock, current_child(state, at));
  }
  reset(state, at);
  state[at].fired = true;
}

void TriggerMachine::fire_repeating(TriggerState& state, TriggerClock clock, std::size_t at) const {
  fire(state, clock, at);
  if (finished(state, at)) reset(state, at);
}

void TriggerMachine::reset(TriggerState& state, std::size_t at) const {
  for (std::size_t node = at; node < nodes_[at].end; ++node) state[node] = {};
}

bool TriggerMachine::finished(const TriggerState& state, std::size_t at) const {
  const Node& node = nodes_[at];
  const auto child_finished = [&](std::size_t child) { return finished(state, child); };
  switch (node.kind) {
    case TriggerKind::kAfterCount:
    case TriggerKind::kAfterProcessingTime:
      return state[at].fired;
    case TriggerKind::kAfterWatermark:
      return state[at].fired && nodes_[node.children[1]].kind == TriggerKind::kNever;
    case TriggerKind::kAfterAny:
    case TriggerKind::kOrFinally:
      return std::any_of(node.children.begin(), node.children.end(), child_finished);
    case TriggerKind::kAfterAll:
    case TriggerKind::kAfterEach:
      return std::all_of(node.children.begin(), node.children.end(), child_finished);
    default:
      return false;
  }
}

void TriggerMachine::merge(TriggerState& into, const TriggerState& from, TriggerClock clock) const {
  for (std::size_t at = 0; at < into.size(); ++at) {
    into[at].records += from[at].records;
    into[at].due = std::min(into[at].due, from[at].due);
    into[at].fired = into[at].fired || from[at].fired;
    // A window that has grown past the watermark has its end still to come.
    if (nodes_[at].kind == TriggerKind::kAfterWatermark && !clock.window_ended) {
      into[at].fired = false;
    }
  }
  // Parts that fired in different windows may add up to a finished whole, which must start again.
  for (std::size_t at = into.size(); at-- > 0;) {
    const Node& node = nodes_[at];
    if (node.kind != TriggerKind::kRepeatedly && node.kind != TriggerKind::kAfterWatermark)
      continue;
    for (const std::size_t child : node.children) {
      if (finished(into, child)) reset(into, child);
    }
  }
}

Timestamp TriggerMachine::next_wake(const TriggerState& state, Timestamp now) {
  Timestamp wake = kPlusInfinity;
  for (const TriggerNodeState& node : state) {
    if (!node.fired && node.due > now) wake = std::min(wake, node.due);
  }
  return wake;
}

}  // namespace lowtide

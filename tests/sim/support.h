// What the simulator's tests share.
#pragma once

#include <gmock/gmock.h>

#include "lowtide/sim/world.h"

namespace lowtide::sim {

inline constexpr Step kNoLimit = ~Step{0};

struct Number : Message {
  explicit Number(std::int64_t given) : value(given) {}
  std::int64_t value;
};

inline MessagePtr number(std::int64_t value) { return std::make_shared<Number>(value); }

inline std::int64_t value_of(const Envelope& envelope) {
  return static_cast<const Number&>(*envelope.message).value;
}

inline Moment at_time(Micros time_us) { return {Moment::Unit::kTime, time_us}; }
inline Moment at_step(std::int64_t step) { return {Moment::Unit::kStep, step}; }
inline Moment at_chance(std::int64_t chance) { return {Moment::Unit::kOccurrence, chance}; }

inline Plan scripted(std::vector<Fault> faults = {}) {
  return {.scheduling = Scheduling::kFifo, .faults = std::move(faults)};
}

/// Gathers a run's decisions into a plan that draws nothing.
struct Decisions : Observer {
  void decided(const Decision& decision) override {
    if (const auto* fault = std::get_if<Fault>(&decision)) {
      plan.faults.push_back(*fault);
      if (world != nullptr) fault_steps.push_back(world->step());
    }
    if (const auto* choice = std::get_if<Choice>(&decision)) plan.choices.push_back(*choice);
    if (const auto* other = std::get_if<Deviation>(&decision)) plan.deviations.push_back(*other);
  }

  Plan plan = scripted();
  const World* world = nullptr;
  std::vector<Step> fault_steps;
};

}  // namespace lowtide::sim

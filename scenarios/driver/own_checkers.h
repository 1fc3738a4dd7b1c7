// Shows an event to the checkers that a user has added.
#pragma once

#include "lowtide/replay/verdict/judge.h"
#include "lowtide/scenarios/driver/simulation.h"

namespace lowtide::scenarios {

/// The ruling of the first that objects to it.
std::optional<replay::Ruling> consult(const std::vector<Checker>& checkers,
                                      const replay::Stamp& now, const Event& event);

}  // namespace lowtide::scenarios

// Between a pipeline as it is written, where inputs are implied and the order is free, and as
// Scenario::pipeline has it.
#pragma once

#include "lowtide/scenarios/data/scenario.h"

namespace lowtide::scenarios::yaml {

/// Resolves and checks every input, and sorts the transforms. Throws a Mistake.
void connect(std::vector<Transform>& pipeline);

/// The reverse: spells out ports as "Name.output", and leaves out the inputs that are implied.
void disconnect(std::vector<Transform>& pipeline);

/// Throws a Mistake, with a suggestion, if there is none of this name.
const Transform& transform_named(const std::vector<Transform>& pipeline, const std::string& name,
                                 int line);

}  // namespace lowtide::scenarios::yaml

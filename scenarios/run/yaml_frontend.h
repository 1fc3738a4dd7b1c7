// Scenario files, as the commands see them.
#pragma once

#include "lowtide/scenarios/driver/frontend.h"

namespace lowtide::scenarios {

/// It accepts names that end in .yaml or .yml.
std::unique_ptr<Frontend> yaml_frontend();

}  // namespace lowtide::scenarios

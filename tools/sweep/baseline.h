// Makes the plain run of an input, in a process of its own and with its output hidden.
#pragma once

#include "lowtide/tools/sweep/subject.h"

namespace lowtide::tools {

/// For Subject::baseline, once the drains are placed. Empty if the run crashed or was abandoned.
Bytes baseline_of(const Subject& subject, const std::function<bool()>& go_on);

}  // namespace lowtide::tools

// Java programs as an input of the command: a class, one of its tests, or a jar.
#pragma once

#include "lowtide/scenarios/driver/frontend.h"

namespace lowtide::beam::java {

/// With `keeps_files`, a run's folder stays if it holds files.
std::unique_ptr<scenarios::Frontend> java_frontend(bool keeps_files);

}  // namespace lowtide::beam::java

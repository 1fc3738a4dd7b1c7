// Finds Java, and Lowtide's jar.
#pragma once

#include <string>

#include "lowtide/tools/cli/installed_files.h"

namespace lowtide::beam::java {

/// `$JAVA_HOME/bin/java`, or else the one on PATH. Throws InputError.
std::string java_program();

using tools::lowtide_jar;

}  // namespace lowtide::beam::java

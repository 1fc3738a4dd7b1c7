// Finds Java, and Lowtide's jar.
#pragma once

#include <string>

namespace lowtide::beam::java {

/// `$JAVA_HOME/bin/java`, or else the one on PATH. Throws InputError.
std::string java_program();

/// The one that was built or installed with this command. lowtide-agent.jar lies beside it. Throws
/// InputError.
std::string lowtide_jar();

}  // namespace lowtide::beam::java

// The `lowtide` command, with all that it does for Java.
#pragma once

#include "lowtide/scenarios/driver/frontend.h"

namespace lowtide::beam::java {

/// As tools::run_command_line, with a frontend for Java programs after those that are given.
///
/// `lowtide serve-jvm SEED FAULTS` is for LowtideRunner in a JVM that the command has not started:
/// it makes one run, and speaks to that JVM on stdin and stdout.
int run_command_line(const std::vector<std::string>& arguments,
                     std::vector<scenarios::Frontend*> frontends,
                     const std::function<void()>& hand_to_python = {});

}  // namespace lowtide::beam::java

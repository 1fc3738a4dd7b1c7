// Ends a process whose run computes for minutes within one step.
//
// C++ code cannot be unwound from outside, so the process ends. A hosted program has a watchdog of
// its own, which gives the stack too.
#pragma once

#include "lowtide/scenarios/driver/frontend.h"
#include "lowtide/tools/cli/console.h"

namespace lowtide::tools {

/// How a process forked for a sweep exits then. The command itself exits as inconclusive.
inline constexpr int kEndlessStepExit = 124;

/// LOWTIDE_BLOCKED_SECONDS, or its default. Throws InputError if it is no number.
double blocked_seconds();

/// Tells where the command's own answer goes.
void answer_endless_step_on(const Console& console);
replay::Blame endless_step_blame();

/// Frontend::run under the limit. Throws InputError if LOWTIDE_BLOCKED_SECONDS is no number.
replay::Outcome run_with_step_limit(scenarios::Frontend& frontend, const replay::RunSpec& spec,
                                    replay::TraceSink* sink);

}  // namespace lowtide::tools

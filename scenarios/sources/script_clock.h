// The time of a scripted source: the latest that any of its readers' clocks has shown. By one
// worker's clock alone, a file would seem to shrink when its reader moved to a slower one.
#pragma once

#include "lowtide/scenarios/sources/file_history.h"

namespace lowtide::scenarios {

ProcessorFactory with_script_clock(const std::function<ProcessorFactory(const SourceClock&)>& make);

}  // namespace lowtide::scenarios

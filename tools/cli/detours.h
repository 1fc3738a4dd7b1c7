// Detours as the command line, reports and failure files spell them: "120:7,300:41".
#pragma once

#include "lowtide/sim/plan.h"

namespace lowtide::tools {

std::string detours_text(const std::vector<sim::Detour>& detours);
/// Throws InputError.
std::vector<sim::Detour> parse_detours(std::string_view text);

}  // namespace lowtide::tools

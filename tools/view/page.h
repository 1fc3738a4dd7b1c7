// A timeline as one HTML page that needs no other file and no network.
#pragma once

#include "lowtide/tools/view/timeline.h"

namespace lowtide::tools {

/// There is no outcome if the recording stops short.
std::string timeline_page(const Timeline& timeline, const replay::RunSpec& spec,
                          const std::optional<replay::Outcome>& outcome);

/// All of the page but the run, which goes in place of "{{run}}". The build makes it.
std::string_view page_template();

}  // namespace lowtide::tools

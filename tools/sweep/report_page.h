// A sweep's report as an offline HTML page, which links a timeline page for each failure.
#pragma once

#include "lowtide/tools/sweep/report.h"

namespace lowtide::tools {

/// Writes the page, and the timelines beside it. A recording is looked for in `folders`, and then
/// where the report says that it is. Throws InputError if a file cannot be written.
void write_report_page(const Report& report, const std::string& path,
                       const std::vector<std::string>& folders,
                       const std::vector<std::string>& inputs);

/// All of the page but the report, which goes in place of "{{report}}". The build makes it.
std::string_view report_page_template();

}  // namespace lowtide::tools

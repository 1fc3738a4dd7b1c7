#include "lowtide/tools/sweep/route.h"

#include "lowtide/tools/cli/detours.h"
#include "lowtide/tools/cli/syntax.h"

namespace lowtide::tools {

Route Route::parse(const std::string& text) {
  const std::size_t slash = text.find('/');
  return {parse_number(text.substr(0, slash), 0, ~std::uint64_t{0}),
          parse_detours(slash == std::string::npos ? "" : text.substr(slash + 1))};
}

std::string Route::text() const {
  return std::to_string(seed) + (detours.empty() ? "" : "/" + detours_text(detours));
}

}  // namespace lowtide::tools

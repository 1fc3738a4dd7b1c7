#include "lowtide/tools/cli/detours.h"

#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include "lowtide/engine/events/errors.h"
#include "lowtide/tools/cli/syntax.h"

namespace lowtide::tools {

std::string detours_text(const std::vector<sim::Detour>& detours) {
  std::string text;
  for (const auto& [step, seed] : detours)
    text += fmt::format("{}{}:{}", text.empty() ? "" : ",", step, seed);
  return text;
}

std::vector<sim::Detour> parse_detours(std::string_view text) {
  std::vector<sim::Detour> detours;
  const std::vector<std::string> words = absl::StrSplit(std::string(text), ',', absl::SkipEmpty());
  for (const std::string& word : words) {
    const std::size_t colon = word.find(':');
    if (colon == std::string::npos) throw InputError("'" + word + "' is not of the form STEP:SEED");
    const sim::Step step = parse_number(word.substr(0, colon), 0, kForever);
    if (!detours.empty() && step < detours.back().step)
      throw InputError("'" + word + "' comes before the detour that it follows");
    detours.push_back({step, parse_number(word.substr(colon + 1), 0, ~std::uint64_t{0})});
  }
  return detours;
}

}  // namespace lowtide::tools

#include "lowtide/replay/compare/difference_text.h"

#include <fmt/format.h>

#include "lowtide/replay/text/values.h"

namespace lowtide::replay {
namespace {

constexpr std::size_t kShown = 3;

/// The highest hash up to which both kept every element.
std::uint64_t sampled_up_to(const Contents& a, const Contents& b) {
  const auto limit = [](const Contents& contents) {
    return contents.samples.size() < Contents::kMostSamples ? UINT64_MAX
                                                            : contents.samples.back().hash;
  };
  return std::min(limit(a), limit(b));
}

std::uint64_t count_in(const Contents& contents, std::uint64_t hash) {
  const auto at = std::ranges::lower_bound(contents.samples, hash, {}, &ElementSample::hash);
  return at != contents.samples.end() && at->hash == hash ? at->count : 0;
}

std::string surplus_text(const char* label, const Contents& more, const Contents& fewer,
                         const std::function<bool(const Window&)>& counts) {
  std::vector<ElementSample> surplus;
  for (const ElementSample& sample : more.samples) {
    const std::uint64_t matched = count_in(fewer, sample.hash);
    if (sample.hash > sampled_up_to(more, fewer) || sample.count <= matched) continue;
    if (!counts(sample.window)) continue;
    surplus.push_back(sample);
    surplus.back().count -= matched;
  }
  std::ranges::sort(surplus, {},
                    [](const ElementSample& it) { return std::tie(it.window, it.text); });
  std::string text;
  for (std::size_t i = 0; i < std::min(surplus.size(), kShown); ++i) {
    const ElementSample& sample = surplus[i];
    text += fmt::format("\n{} {}", label, sample.text);
    if (sample.count > 1) text += fmt::format(", {} times", sample.count);
    if (!sample.window.is_global()) text += ", in window " + format_window(sample.window);
  }
  if (surplus.size() > kShown) text += fmt::format("\n{} and more", label);
  return text;
}

}  // namespace

std::string difference_text(const Contents& plain, const Contents& varied,
                            const std::function<bool(const Window&)>& counts) {
  std::string text = surplus_text("missing:", plain, varied, counts) +
                     surplus_text("extra:  ", varied, plain, counts);
  if (!text.empty()) return text;
  return fmt::format("\nthe plain run has {} and this one {}; those that were kept agree",
                     format_count(plain.count, "element"), varied.count);
}

bool has_same_distinct_elements(const Contents& plain, const Contents& varied) {
  const auto all_in = [limit = sampled_up_to(plain, varied)](const Contents& a, const Contents& b) {
    return std::ranges::all_of(a.samples, [&](const ElementSample& sample) {
      return sample.hash > limit || count_in(b, sample.hash) != 0;
    });
  };
  return all_in(plain, varied) && all_in(varied, plain);
}

}  // namespace lowtide::replay

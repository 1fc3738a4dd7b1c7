// A sweep's report as Markdown. Users' text goes only into code, where nothing is markup, a link or
// a mention.
#include <fmt/core.h>

#include "lowtide/replay/text/names.h"
#include "lowtide/tools/cli/escape.h"
#include "lowtide/tools/sweep/report.h"

namespace lowtide::tools {
namespace {

/// More backticks than the text has in a row.
std::string fence_for(std::string_view text, std::size_t least) {
  std::size_t row = 0;
  for (const char c : text) {
    row = c == '`' ? row + 1 : 0;
    least = std::max(least, row + 1);
  }
  return std::string(least, '`');  // NOLINT(modernize-return-braced-init-list)
}

std::string code_span(std::string_view text) {
  std::string line = printable(text);
  std::ranges::replace(line, '\n', ' ');
  const std::string fence = fence_for(line, 1);
  return fmt::format("{0}{1}{2}{1}{0}", fence, fence.size() > 1 ? " " : "", line);
}

std::string code_block(const Fields& fields) {
  if (fields.empty()) return "";
  const std::string text = fields_text(fields).plain();
  return fmt::format("{0}text\n{1}{0}\n\n", fence_for(text, 3), text);
}

std::string finding_markdown(const std::string& name, const std::string& runs,
                             const Fields& fields) {
  return fmt::format("**{}** ({})\n\n{}", code_span(name), runs, code_block(fields));
}

std::vector<std::string> markdown_parts(const Report& report) {
  std::vector<std::string> parts;
  for (const Tally& tally : report.tallies) {
    parts.push_back(fmt::format("#### {}: {}\n\n{}", code_span(tally.path), seeds_text(tally),
                                code_block(stop_fields(tally))));
    for (const FailureGroup& group : tally.groups) {
      parts.push_back(finding_markdown(group.name, runs_text(group.count, group.outcome.seed),
                                       group_fields(group)));
    }
    for (const WarningGroup& group : tally.unblamed_warnings()) {
      parts.push_back(finding_markdown(warning_name(group), runs_text(group.count, group.seed),
                                       warning_fields(group)));
    }
    for (const AcceptedGroup& group : tally.accepted_that_occurred()) {
      parts.push_back(finding_markdown(accepted_name(group), runs_text(group.count, group.seed),
                                       accepted_fields(group)));
    }
  }
  for (const StaleAcceptance& stale : report.stale()) {
    parts.push_back(fmt::format("#### {}\n\n{}", code_span(stale_name(stale)),
                                code_block(stale_fields(stale))));
  }
  return parts;
}

}  // namespace

std::string report_markdown(const Report& report, std::size_t most_bytes) {
  constexpr std::string_view kCut =
      "Some findings are left out for their length. The log has them.\n\n";
  std::string markdown = fmt::format("### Lowtide: {}\n\n{}\n\n", replay::name_of(report.verdict()),
                                     totals_text(report));
  bool cut = false;
  for (const std::string& part : markdown_parts(report)) {
    const bool fits = markdown.size() + part.size() + kCut.size() <= most_bytes;
    if (fits) markdown += part;
    cut = cut || !fits;
  }
  if (cut) markdown += kCut;
  return markdown;
}

}  // namespace lowtide::tools

// What a whole report comes to.
#include "lowtide/tools/sweep/report.h"

#include <algorithm>

#include "lowtide/tools/cli/files.h"

namespace lowtide::tools {

const FailureGroup* Report::first_failure() const {
  const FailureGroup* unjudged = nullptr;
  for (const Tally& tally : tallies) {
    for (const FailureGroup& group : tally.groups) {
      if (group.code != ExitCode::kInconclusive && group.code != ExitCode::kUnsupported) {
        return &group;
      }
      if (unjudged == nullptr) unjudged = &group;
    }
  }
  return unjudged;
}

ExitCode Report::code() const {
  if (const FailureGroup* failure = first_failure()) return failure->code;
  const bool in_doubt = std::ranges::any_of(tallies, &Tally::cut_short);
  return in_doubt ? ExitCode::kInconclusive : ExitCode::kOk;
}

replay::Verdict Report::verdict() const {
  if (const FailureGroup* failure = first_failure()) return failure->outcome.verdict;
  return code() == ExitCode::kOk ? replay::Verdict::kOk : replay::Verdict::kInconclusive;
}

void Report::merge(const Report& other) {
  for (const Tally& tally : other.tallies) {
    const auto same = std::ranges::find(tallies, tally.identity, &Tally::identity);
    if (same == tallies.end()) {
      tallies.push_back(tally);
    } else {
      same->merge(tally);
    }
  }
}

ExitCode present_report(const Report& report, Console& console, bool verbose,
                        const std::string& junit_path, const std::vector<std::string>& inputs) {
  console.print(report_text(report, verbose));
  console.result(report_json(report));
  if (!junit_path.empty()) write_output(junit_path, report_junit(report), inputs);
  return report.code();
}

}  // namespace lowtide::tools

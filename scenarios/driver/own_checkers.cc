#include "lowtide/scenarios/driver/own_checkers.h"

#include "lowtide/replay/text/describe.h"

namespace lowtide::scenarios {

std::optional<replay::Ruling> consult(const std::vector<Checker>& checkers,
                                      const replay::Stamp& now, const Event& event) {
  for (const Checker& checker : checkers) {
    std::optional<replay::Blame> blame;
    try {
      blame = checker(now, event);
    } catch (const std::exception& error) {  // On a node it would pass for a failure of the job.
      blame = {.cause = "checker-threw", .detail = error.what()};
    } catch (...) {
      blame = {.cause = "checker-threw"};
    }
    if (!blame) continue;
    return replay::Ruling{.verdict = replay::Verdict::kWrong,
                          .blame = {std::move(*blame)},
                          .evidence = {"a checker objected at " + replay::describe(now)},
                          .broke_invariant = true};
  }
  return std::nullopt;
}

}  // namespace lowtide::scenarios

#include "lowtide/replay/checkers/invariants.h"

#include <tuple>

#include "lowtide/replay/checkers/fencing.h"
#include "lowtide/replay/checkers/nothing_left.h"
#include "lowtide/replay/checkers/on_time_work.h"
#include "lowtide/replay/checkers/one_on_time_pane.h"
#include "lowtide/replay/checkers/output_behind_input.h"
#include "lowtide/replay/checkers/record_accounts.h"
#include "lowtide/replay/checkers/silence_after_end.h"
#include "lowtide/replay/checkers/time_range.h"
#include "lowtide/replay/checkers/timer_order.h"
#include "lowtide/replay/checkers/watermarks_advance.h"

namespace lowtide::replay {
namespace {

template <typename Checker, typename Kind>
void offer_event(Checker& checker, const Kind& event, const Inspection& inspection) {
  if constexpr (requires { checker.on(event, inspection); }) checker.on(event, inspection);
}

template <typename Checker>
void offer_end(const Checker& checker, const Inspection& inspection) {
  if constexpr (requires { checker.at_end(inspection); }) checker.at_end(inspection);
}

}  // namespace

struct Invariants::Parts {
  /// Where one event breaks several invariants, the earlier here is the deeper cause.
  std::tuple<TimeRange, WatermarksAdvance, OutputBehindInput, Fencing, OnTimeWork, NothingLeft,
             RecordAccounts, TimerOrder, OneOnTimePane, SilenceAfterEnd>
      checkers;
  std::vector<Violation> violations;
};

Invariants::Invariants() : parts_(std::make_unique<Parts>()) {}
Invariants::~Invariants() = default;

void Invariants::check(const RunState& state, const Stamp& stamp, const Event& event) {
  if (state.options().resumed) return;  // The sums that they check began in another run.
  const Inspection inspection{state, stamp, parts_->violations};
  std::visit(
      [&](const auto& kind) {
        std::apply([&](auto&... checker) { (offer_event(checker, kind, inspection), ...); },
                   parts_->checkers);
      },
      event);
}

bool Invariants::broken() const {
  return !parts_->violations.empty() || std::get<OnTimeWork>(parts_->checkers).broken();
}

std::vector<Violation> Invariants::violations(const RunState& state) const {
  if (state.options().resumed) return {};
  std::vector<Violation> all = parts_->violations;
  const Inspection inspection{state, state.now(), all};
  std::apply([&](const auto&... checker) { (offer_end(checker, inspection), ...); },
             parts_->checkers);
  std::ranges::stable_sort(all, {}, [](const Violation& found) { return found.stamp.step; });
  return all;
}

}  // namespace lowtide::replay

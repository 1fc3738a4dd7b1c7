// What a job let go of without breaking an invariant: discarded timers, state that was never
// flushed, dropped records. Each is legal, and each is the usual reason for a missing result.
#pragma once

#include <absl/container/flat_hash_set.h>

#include "lowtide/replay/state/run_state.h"

namespace lowtide::replay {

class Ledger {
 public:
  /// Call it before `state` has the event.
  void add(const RunState& state, const Event& event);

  /// The likeliest reason for a missing result first.
  std::vector<Blame> losses(const RunState& state) const;

 private:
  struct Account {
    absl::flat_hash_set<std::uint64_t> filled_cells;
    std::map<std::string, std::uint64_t> filled_by_name;
    std::uint64_t discarded_timers = 0;
    std::string first_discarded;
    std::uint64_t expired_records = 0;
    std::uint64_t untriggered_records = 0;
    std::uint64_t released_late = 0;  ///< Records in batches that began behind its output.
  };

  void add_state(const event::StateChanged& changed);
  void add_output(const RunState& state, Timestamp hold, std::uint32_t records);
  bool expired_downstream(const RunState& state, StageId stage) const;

  std::map<StageId, Account> accounts_;
  /// The stage of the bundle whose events are arriving, if it has state and took no late record.
  std::optional<StageId> releasing_;
};

/// Such a loss may be no more than a counter.
bool is_uncleared_state(const Blame& loss);

/// Adds losses to the blame of a wrong run, as suspects. They go before a failed assertion or
/// expectation, which only tells that a result is wrong, and after any cause that explains itself.
void add_losses(std::vector<Blame>& blame, std::vector<Blame> losses);

}  // namespace lowtide::replay

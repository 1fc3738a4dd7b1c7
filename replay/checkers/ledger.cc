#include "lowtide/replay/checkers/ledger.h"

#include <fmt/format.h>

#include "lowtide/replay/blame/causes.h"
#include "lowtide/replay/state/cell_hash.h"
#include "lowtide/replay/state/topology.h"
#include "lowtide/replay/state/work_text.h"
#include "lowtide/replay/text/values.h"
#include "lowtide/replay/warnings/suspects.h"

namespace lowtide::replay {
namespace {

constexpr std::string_view kUnclearedState = "it ended with state that was never cleared: ";

std::string unflushed_text(const std::map<std::string, std::uint64_t>& filled_by_name) {
  std::string text;
  for (const auto& [name, cells] : filled_by_name) {
    text += fmt::format("{}'{}' ({})", text.empty() ? "" : ", ", printable(name),
                        format_count(cells, "cell"));
  }
  return std::string(kUnclearedState) + text;
}

}  // namespace

void Ledger::add(const RunState& state, const Event& event) {
  if (const auto* commit = std::get_if<event::BundleCommitted>(&event)) {
    const bool stateful = state.stages()[commit->place.stage].kind == StageKind::kStateful;
    releasing_ = stateful ? std::optional(commit->place.stage) : std::nullopt;
  } else if (const auto* taken = std::get_if<event::ElementsTaken>(&event)) {
    const Work* work = releasing_ ? state.find(taken->work) : nullptr;
    if (work != nullptr && work->hold < state.stage(*releasing_).output.value) releasing_.reset();
  } else if (const auto* message = std::get_if<event::MessageQueued>(&event)) {
    add_output(state, message->hold, message->records);
  } else if (const auto* elements = std::get_if<event::ElementsQueued>(&event)) {
    if (elements->message == kNoWork) add_output(state, elements->hold, elements->records);
  } else if (const auto* changed = std::get_if<event::StateChanged>(&event)) {
    if (state.stages()[changed->place.stage].kind == StageKind::kStateful) add_state(*changed);
  } else if (const auto* dropped = std::get_if<event::RecordsDropped>(&event)) {
    Account& account = accounts_[dropped->stage];
    const bool expired = dropped->reason == event::DropReason::kWindowExpired;
    (expired ? account.expired_records : account.untriggered_records) += dropped->records;
  } else if (const auto* ended = std::get_if<event::TimerEnded>(&event)) {
    const Work* work =
        ended->end == event::TimerEnd::kDiscarded ? state.find(ended->work) : nullptr;
    if (work == nullptr) return;
    Account& account = accounts_[work->place.stage];
    if (account.discarded_timers++ == 0) account.first_discarded = describe(*work, state);
  }
}

void Ledger::add_state(const event::StateChanged& changed) {
  Account& account = accounts_[changed.place.stage];
  const std::uint64_t cell = cell_hash(changed.place, changed.key, changed.window, changed.name);
  if (!changed.empty) {
    if (account.filled_cells.insert(cell).second) ++account.filled_by_name[changed.name];
  } else if (account.filled_cells.erase(cell) != 0 && --account.filled_by_name[changed.name] == 0) {
    account.filled_by_name.erase(changed.name);
  }
}

void Ledger::add_output(const RunState& state, Timestamp hold, std::uint32_t records) {
  if (releasing_ && hold < std::min(state.stage(*releasing_).output.value, kGlobalWindowEnd)) {
    accounts_[*releasing_].released_late += records;
  }
}

bool Ledger::expired_downstream(const RunState& state, StageId stage) const {
  const StageSet downstream = downstream_of(state, stage);
  return std::ranges::any_of(accounts_, [&](const auto& entry) {
    return downstream[entry.first] && entry.second.expired_records != 0;
  });
}

std::vector<Blame> Ledger::losses(const RunState& state) const {
  // Records that are known to be lost come before state that may hold nothing of value.
  std::vector<Blame> certain;
  std::vector<Blame> possible;
  for (const auto& [stage, account] : accounts_) {
    const std::string& label = state.stages()[stage].label;
    if (account.released_late != 0 && expired_downstream(state, stage)) {
      certain.push_back({label, cause::kBufferWithoutHold,
                         fmt::format("it let out up to {} behind its own output watermark",
                                     format_count(account.released_late, "record"))});
    }
    if (account.untriggered_records != 0) {
      certain.push_back({label, cause::kTriggerDropsTail,
                         fmt::format("it dropped {} for which its trigger would fire no more",
                                     format_count(account.untriggered_records, "record"))});
    }
    if (account.expired_records != 0) {
      certain.push_back({label, cause::kLateDataDropped,
                         fmt::format("it dropped {} whose window had expired",
                                     format_count(account.expired_records, "late record"))});
    }
    if (account.discarded_timers != 0) {
      possible.push_back(
          {label, cause::kBufferWithoutHold,
           fmt::format("the end of its input discarded {}, the first being {}",
                       format_count(account.discarded_timers, "timer"), account.first_discarded)});
    }
    if (!account.filled_cells.empty() && state.stage(stage).output.value >= kPlusInfinity) {
      possible.push_back(
          {label, cause::kBufferWithoutHold, unflushed_text(account.filled_by_name)});
    }
  }
  certain.insert(certain.end(), possible.begin(), possible.end());
  return certain;
}

bool is_uncleared_state(const Blame& loss) { return loss.detail.starts_with(kUnclearedState); }

void add_losses(std::vector<Blame>& blame, std::vector<Blame> losses) {
  for (Blame& loss : losses) loss.suspect = true;
  blame.insert(std::ranges::find_if(blame, is_symptom), losses.begin(), losses.end());
}

}  // namespace lowtide::replay

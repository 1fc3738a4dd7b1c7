#include "lowtide/engine/cluster/drafts.h"

#include <xxhash.h>

namespace lowtide::cluster {

const Bytes& StateDraft::encoded(const Cell& cell) {
  last_cell_.clear();
  Encoder(last_cell_).cell(cell.key, cell.window, cell.name);
  return last_cell_;
}

Bytes StateDraft::read(const Cell& cell) {
  const Bytes& key = encoded(cell);
  const auto edit = edits_.find(key);
  if (edit != edits_.end() && edit->second.cleared) return edit->second.appended;
  const auto stored = partition_.state.find(key);
  Bytes bytes = stored == partition_.state.end() ? Bytes() : Bytes((*stored)->value());
  if (edit != edits_.end()) bytes += edit->second.appended;
  return bytes;
}

StateDraft::Edit& StateDraft::edit(const Cell& cell) {
  const auto [entry, added] = edits_.try_emplace(encoded(cell));
  if (added) order_.push_back(&*entry);
  return entry->second;
}

void StateDraft::append(const Cell& cell, std::string_view bytes) { edit(cell).appended += bytes; }

void StateDraft::clear(const Cell& cell) {
  Edit& cleared = edit(cell);
  cleared.cleared = true;
  cleared.appended.clear();
}

std::uint64_t StateDraft::digest() const {
  std::uint64_t digest = 0;
  for (const auto* entry : order_) {
    const auto& [key, edit] = *entry;
    digest = XXH3_64bits_withSeed(key.data(), key.size(), digest + (edit.cleared ? 1 : 0));
    digest = XXH3_64bits_withSeed(edit.appended.data(), edit.appended.size(), digest);
  }
  return digest;
}

void StateDraft::apply(Shard& shard) {
  for (auto* entry : order_) {
    auto& [key, edit] = *entry;
    shard.write_state(partition_, key, edit.cleared, std::move(edit.appended));
  }
  for (const Bytes& cell : expired_) shard.expire_state(partition_, cell);
}

TimerDraft::TimerDraft(Partition& partition, bool fires)
    : partition_(partition),
      fires_(fires),
      event_{partition.event_timers.begin()},
      processing_{partition.processing_timers.begin()} {}

void TimerDraft::add(Edit&& edit) {
  if (fires_) {
    last_edit_[edit.cell] = edits_.size();
    if (edit.timer) queue(edit.timer->domain).drafted.emplace(due_time(*edit.timer), edits_.size());
  }
  edits_.push_back(std::move(edit));
}

void TimerDraft::set(Timer&& timer) {
  add({encode(timer.cell), std::make_unique<Timer>(std::move(timer))});
}

void TimerDraft::clear(const Cell& cell) { add({encode(cell), nullptr}); }

std::optional<Timer> TimerDraft::fire(TimeDomain domain, Timestamp horizon, Timestamp now) {
  auto& [committed, drafted] = queue(domain);
  const auto end = partition_.queue(domain).cend();
  while (committed != end && last_edit_.contains(ByKey::key_of(committed->second->key())))
    ++committed;
  const auto superseded = [this](std::size_t edit) {
    return last_edit_[edits_[edit].cell] != edit;
  };
  while (!drafted.empty() && superseded(drafted.begin()->second)) drafted.erase(drafted.begin());

  const Timestamp committed_due = committed == end ? kNever : committed->first.first;
  const Timestamp drafted_due = drafted.empty() ? kNever : drafted.begin()->first;
  if (std::min(committed_due, drafted_due) > horizon) return std::nullopt;

  std::optional<Timer> timer = committed_due <= drafted_due
                                   ? decode_timer(committed->second->key_and_value())
                                   : *edits_[drafted.begin()->second].timer;
  if (timer->never_early && due_time(*timer) > now) return std::nullopt;
  add({encode(timer->cell), nullptr, event::TimerEnd::kFired});
  return timer;
}

void TimerDraft::apply(Shard& shard) {
  for (Edit& edit : edits_) {
    if (edit.timer) {
      shard.set_timer(partition_, edit.cell, std::move(*edit.timer));
    } else {
      shard.end_timer(partition_, edit.cell, edit.end);
    }
  }
}

}  // namespace lowtide::cluster

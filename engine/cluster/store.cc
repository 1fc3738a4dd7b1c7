#include "lowtide/engine/cluster/store.h"

namespace lowtide::cluster {
namespace {

/// Calls `attempt` until its result converts to true, pausing longer each time.
template <typename Attempt>
auto persist(Runtime& runtime, const Attempt& attempt) {
  for (Micros pause_us = kMillisecond;; pause_us = std::min(2 * pause_us, kMinute)) {
    if (auto result = attempt()) return result;
    runtime.sleep(pause_us);
  }
}

Row head_row(TableId table, Epoch epoch, std::uint64_t commits) {
  Bytes value;
  Encoder(value).numbers(epoch, commits);
  return {table, row_key(RowKind::kHead), make_blob(std::move(value))};
}

}  // namespace

Blob number_blob(std::uint64_t value) {
  Bytes bytes;
  Encoder(bytes).number(value);
  return make_blob(std::move(bytes));
}

std::uint64_t blob_number(const Blob& blob) { return blob ? Decoder(*blob).number() : 0; }

std::vector<Row> scan_table(Runtime& runtime, TableId table) {
  return *persist(runtime, [&] { return runtime.scan(table); });
}

Blob read_row(Runtime& runtime, TableId table, const Bytes& key) {
  return persist(runtime, [&] { return runtime.read(table, key); })->value;
}

void write_row(Runtime& runtime, Row row) {
  Transaction transaction;
  transaction.writes.push_back(std::move(row));
  persist(runtime, [&] { return runtime.commit(transaction) == CommitStatus::kApplied; });
}

Journal::Journal(Node node, TableId table, Blob head)
    : node_(node), table_(table), head_(std::move(head)) {
  constexpr std::size_t kUsualChanges = 16;
  writes_.reserve(kUsualChanges);
  events_.reserve(kUsualChanges);
  if (!head_) return;
  Decoder in(*head_);
  epoch_ = in.number32();
  commits_ = in.number();
}

Row Journal::fence(TableId table, Epoch epoch) { return head_row(table, epoch, 0); }

bool Journal::commit() {
  writes_.push_back(head_row(table_, epoch_, ++commits_));
  Transaction transaction;
  transaction.guard = Row{table_, row_key(RowKind::kHead), std::move(head_)};
  head_ = writes_.back().value;
  transaction.writes = std::move(writes_);
  transaction.on_applied = [this] {
    for (const Event& event : events_) node_.emit(event);
  };

  bool in_doubt = false;
  CommitStatus status = CommitStatus::kFailed;
  persist(node_.runtime, [&] {
    status = node_.runtime.commit(transaction);
    in_doubt = in_doubt || status == CommitStatus::kUnknown;
    return status == CommitStatus::kApplied || status == CommitStatus::kRefused;
  });
  writes_ = std::move(transaction.writes);
  writes_.clear();
  events_.clear();
  if (status == CommitStatus::kApplied) return true;

  const Blob found = in_doubt ? read_row(node_.runtime, table_, row_key(RowKind::kHead)) : nullptr;
  const bool ours = found && *found == *head_;
  node_.reach(ours ? RarePath::kUnknownCommitHadApplied : RarePath::kCommitFenced);
  return ours;
}

}  // namespace lowtide::cluster

#include "lowtide/engine/cluster/store.h"

namespace lowtide::cluster {
namespace {

/// Calls `attempt` until its result converts to true, pausing longer each time.
template <typename Attempt>
auto persist(Node node, std::string_view retry_mark, const Attempt& attempt) {
  for (Micros pause_us = kMillisecond;; pause_us = std::min(2 * pause_us, kMinute)) {
    if (auto result = attempt()) return result;
    node.mark(retry_mark);
    node.runtime.sleep(pause_us);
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

std::vector<Row> scan_table(Node node, TableId table) {
  return *persist(node, "scan-retried", [&] { return node.runtime.scan(table); });
}

Blob read_row(Node node, TableId table, const Bytes& key) {
  return persist(node, "read-retried", [&] { return node.runtime.read(table, key); })->value;
}

void write_row(Node node, Row row) {
  Transaction transaction;
  transaction.writes.push_back(std::move(row));
  persist(node, "write-retried",
          [&] { return node.runtime.commit(transaction) == CommitStatus::kApplied; });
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
  persist(node_, "commit-retried", [&] {
    status = node_.runtime.commit(transaction);
    in_doubt = in_doubt || status == CommitStatus::kUnknown;
    return status == CommitStatus::kApplied || status == CommitStatus::kRefused;
  });
  writes_ = std::move(transaction.writes);
  writes_.clear();
  events_.clear();
  if (status == CommitStatus::kApplied) return true;

  if (in_doubt) node_.mark("commit-in-doubt");
  const Blob found = in_doubt ? read_row(node_, table_, row_key(RowKind::kHead)) : nullptr;
  const bool ours = found && *found == *head_;
  node_.reach(ours ? RarePath::kUnknownCommitHadApplied : RarePath::kCommitFenced);
  return ours;
}

}  // namespace lowtide::cluster

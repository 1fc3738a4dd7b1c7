#include "lowtide/sim/cluster/storage.h"

namespace lowtide::sim {
namespace {

constexpr std::size_t kWrittenBytesPerMicro = 50;
constexpr std::size_t kLargeTableRows = 256;
constexpr std::size_t kShortValueBytes = 128;

}  // namespace

void Storage::Table::put(const Bytes& key, const Blob& value) {
  if (!packed.empty()) packed.erase(key);
  if (shared.size() < kLargeTableRows || value->size() > kShortValueBytes || shared.contains(key)) {
    shared.insert_or_assign(key, value);
  } else {
    packed.insert(Packed<std::monostate>({}, key, *value));
  }
}

void Storage::Table::erase(const Bytes& key) {
  if (shared.erase(key) == 0 && !packed.empty()) packed.erase(key);
}

CommitStatus Storage::commit(NodeId node, const Transaction& transaction) {
  wait_for_write(node, transaction);
  const CommitStatus status = attempt(node, transaction);
  let_others_run();
  return status;
}

std::optional<Row> Storage::read(NodeId node, TableId table, const Bytes& key) {
  let_others_run();
  if (injector_.chance(Kind::kStorageError, node)) return {};
  return Row{table, key, find(table, key)};
}

std::optional<std::vector<Row>> Storage::scan(NodeId node, TableId table) {
  let_others_run();
  if (injector_.chance(Kind::kStorageError, node)) return {};
  std::vector<Row> rows;
  if (table >= tables_.size()) return rows;
  const auto& [shared, packed] = tables_[table];
  rows.reserve(shared.size() + packed.size());
  for (const auto& [key, value] : shared) rows.push_back({table, key, value});
  for (const auto& row : packed)
    rows.push_back({table, Bytes(row->key()), make_blob(Bytes(row->value()))});
  std::ranges::sort(rows, {}, &Row::key);
  return rows;
}

void Storage::write(const std::vector<Row>& writes) {
  for (const Row& row : writes) {
    if (row.table >= tables_.size()) tables_.resize(std::size_t{row.table} + 1);
    if (row.value) {
      tables_[row.table].put(row.key, row.value);
    } else {
      tables_[row.table].erase(row.key);
    }
  }
}

void Storage::let_others_run() {
  if (!kernel_.dictated()) kernel_.yield();
}

void Storage::wait_for_write(NodeId node, const Transaction& transaction) {
  std::size_t bytes = 0;
  for (const Row& row : transaction.writes) {
    bytes += row.key.size() + (row.value ? row.value->size() : 0);
  }
  const auto span_us = static_cast<Micros>(bytes / kWrittenBytesPerMicro);
  if (const auto slow = injector_.chance(Kind::kSlowWrite, node)) {
    kernel_.block_until(after(injector_.lasts(slow->amount), span_us));
  } else if (span_us > kTick && !kernel_.dictated()) {
    kernel_.block_until(after(progress_.elapsed_us, span_us));
  } else {
    let_others_run();
  }
}

CommitStatus Storage::attempt(NodeId node, const Transaction& transaction) {
  if (injector_.chance(Kind::kStorageError, node)) return CommitStatus::kFailed;
  if (const auto unknown = injector_.chance(Kind::kUnknownCommit, node)) {
    if (unknown->amount != 0) apply(transaction);
    return CommitStatus::kUnknown;
  }
  return apply(transaction) ? CommitStatus::kApplied : CommitStatus::kRefused;
}

bool Storage::apply(const Transaction& transaction) {
  if (const auto& guard = transaction.guard) {
    const Blob stored = find(guard->table, guard->key);
    const bool holds = stored && guard->value ? *stored == *guard->value : stored == guard->value;
    if (!holds) return false;
  }
  write(transaction.writes);
  if (transaction.on_applied) transaction.on_applied();
  return true;
}

Blob Storage::find(TableId table, const Bytes& key) const {
  if (table >= tables_.size()) return nullptr;
  const auto& [shared, packed] = tables_[table];
  if (const auto found = shared.find(key); found != shared.end()) return found->second;
  const auto found = packed.find(key);
  return found == packed.end() ? nullptr : make_blob(Bytes((*found)->value()));
}

}  // namespace lowtide::sim

#include "lowtide/scenarios/sources/log_history.h"

namespace lowtide::scenarios {
namespace {

constexpr std::size_t kMostSimulatedFetch = 256;

class SimulatedLog final : public LogIo {
 public:
  SimulatedLog(std::shared_ptr<const LogHistory> history, SourceClock clock)
      : history_(std::move(history)), clock_(std::move(clock)) {}

  std::optional<std::int64_t> partitions() override { return history_->partitions(clock_()); }
  std::optional<Fetched> fetch(std::int64_t partition, std::int64_t offset) override {
    return history_->fetch(clock_(), partition, offset);
  }

 private:
  std::shared_ptr<const LogHistory> history_;
  SourceClock clock_;
};

}  // namespace

void LogHistory::grow(Micros at_us, std::int64_t partitions) {
  while (std::ssize(partitions_) < partitions) partitions_.push_back({.added_us = at_us});
}

void LogHistory::extend(Micros at_us, std::int64_t partition, const Fetched& more) {
  grow(at_us, partition + 1);
  const std::int64_t end = end_of(partition);
  if (more.next <= end) return;
  Partition& extended = partitions_[static_cast<std::size_t>(partition)];
  for (const LogRecord& record : more.records) {
    if (record.offset >= end) extended.records.push_back(record);
  }
  extended.ends[at_us] = more.next;
}

std::int64_t LogHistory::end_of(std::int64_t partition) const {
  if (partition >= std::ssize(partitions_)) return 0;
  const auto& ends = partitions_[static_cast<std::size_t>(partition)].ends;
  return ends.empty() ? 0 : ends.rbegin()->second;
}

std::int64_t LogHistory::partitions(Micros now_us) const {
  return std::ranges::upper_bound(partitions_, now_us, {}, &Partition::added_us) -
         partitions_.begin();
}

Fetched LogHistory::fetch(Micros now_us, std::int64_t partition, std::int64_t offset) const {
  Fetched fetched{.next = offset};
  if (partition >= std::ssize(partitions_)) return fetched;
  const Partition& from = partitions_[static_cast<std::size_t>(partition)];
  const auto later = from.ends.upper_bound(now_us);
  if (later != from.ends.begin()) fetched.next = std::max(offset, std::prev(later)->second);
  auto record = std::ranges::lower_bound(from.records, offset, {}, &LogRecord::offset);
  for (; record != from.records.end() && record->offset < fetched.next; ++record) {
    if (fetched.records.size() == kMostSimulatedFetch)
      return {std::move(fetched.records), record->offset};
    fetched.records.push_back(*record);
  }
  return fetched;
}

std::shared_ptr<LogIo> simulated_log(std::shared_ptr<const LogHistory> history, SourceClock clock) {
  return std::make_shared<SimulatedLog>(std::move(history), std::move(clock));
}

}  // namespace lowtide::scenarios

#include "lowtide/engine/cluster/reporter.h"

namespace lowtide::cluster {

bool Reporter::accept(const Update& update) {
  if (std::pair{update.coordinator, update.version} <= std::pair{coordinator_, seen_version_}) {
    holdings_.node.mark("stale-update");
    return false;
  }
  const bool new_coordinator = update.coordinator != coordinator_;
  const bool acks = update.acked_life == life_ && update.acked_sequence == sequence_;
  if (new_coordinator) {
    if (coordinator_ != 0) holdings_.node.mark("new-coordinator");
    // It knows nothing of what its predecessor was told.
    for (auto& [id, shard] : holdings_.shards) shard->needs_complete_report = true;
    failure_sent_ = false;
  } else if (acks) {
    acked_ = sequence_;
  }
  if (new_coordinator || acks) {
    outstanding_ = nullptr;
    resend_.stop();
  }
  coordinator_ = update.coordinator;
  seen_version_ = update.version;
  requested_ = requested_ || new_coordinator || update.wants_reply;
  return true;
}

std::uint64_t Reporter::request() {
  requested_ = true;
  return sequence_ + 1;
}

void Reporter::flush() {
  const Micros now_us = holdings_.view.now_us;
  if (outstanding_) {
    if (now_us < resend_.due_us()) return;
    holdings_.node.mark("report-resent");
    resend_.repeat(now_us);
  } else {
    std::vector<ShardReport> shards = collect();
    const bool new_failure = holdings_.failure && !failure_sent_;
    if (shards.empty() && !requested_ && !new_failure) return;
    outstanding_ = packet(Report{coordinator_, life_, ++sequence_, seen_version_, std::move(shards),
                                 holdings_.failure});
    requested_ = false;
    failure_sent_ = holdings_.failure.has_value();
    resend_.start(now_us);
  }
  holdings_.node.runtime.send(kCoordinator, outstanding_);
}

std::vector<ShardReport> Reporter::collect() {
  std::vector<ShardReport> reports;
  for (auto& [id, shard] : holdings_.shards) {
    if (!shard->needs_complete_report) continue;
    shard->needs_complete_report = false;
    reports.push_back({id, shard->epoch(), true});
    for (auto& [stage, partition] : shard->partitions()) {
      partition.needs_watermarks = true;
      holdings_.touch(partition);
    }
  }
  for (const Place place : holdings_.dirty) {
    Partition* partition = holdings_.partition(place);
    if (partition == nullptr) continue;
    const PlaceReport now = holdings_.view.describe(*partition);
    const bool worth_telling = partition->needs_watermarks || now != partition->reported;
    partition->dirty = partition->needs_watermarks = false;
    partition->reported = now;
    if (!worth_telling) continue;

    auto report = std::ranges::find(reports, place.shard, &ShardReport::shard);
    if (report == reports.end()) {
      report = reports.insert(report, {place.shard, holdings_.shard(place.shard)->epoch()});
    }
    report->places.push_back(now);
  }
  holdings_.dirty.clear();
  return reports;
}

}  // namespace lowtide::cluster

#include "lowtide/engine/cluster/shuffle.h"

#include <utility>

namespace lowtide::cluster {

void Shuffle::transmit(Shard& shard, Shard::Outbox::iterator message) {
  const auto [to, id] = message->first;
  const WorkId floor = shard.outbox().lower_bound({to, kNoWork})->first.second;
  holdings_.node.runtime.send(holdings_.view.assignment->owners[to].worker,
                              packet(Delivery{id, floor, message->second.batch}));
}

void Shuffle::send(Shard& shard, Shard::Outbox::iterator message) {
  message->second.resend.start(holdings_.view.now_us);
  resend_us_ = std::min(resend_us_, message->second.resend.due_us());
  transmit(shard, message);
}

void Shuffle::send_all(Shard& shard) {
  for (auto message = shard.outbox().begin(); message != shard.outbox().end(); ++message) {
    send(shard, message);
  }
}

void Shuffle::follow(const Assignment& former) {
  const std::vector<Owner>& owners = holdings_.view.assignment->owners;
  for (auto& [id, shard] : holdings_.shards) {
    for (auto message = shard->outbox().begin(); message != shard->outbox().end(); ++message) {
      const ShardId to = message->first.first;
      if (owners[to].epoch == former.owners[to].epoch) continue;
      holdings_.node.mark("delivery-redirected");
      send(*shard, message);
    }
  }
}

void Shuffle::resend_overdue() {
  const Micros now_us = holdings_.view.now_us;
  if (now_us < resend_us_) return;
  Micros next_us = kForever;
  for (auto& [id, shard] : holdings_.shards) {
    for (auto message = shard->outbox().begin(); message != shard->outbox().end(); ++message) {
      Backoff& resend = message->second.resend;
      if (resend.due_us() <= now_us) {
        holdings_.node.reach(RarePath::kDeliveryResent);
        resend.repeat(now_us);
        transmit(*shard, message);
      }
      next_us = std::min(next_us, resend.due_us());
    }
  }
  // Each look goes through every outbox, so looks are kept apart.
  resend_us_ = std::max(next_us, after(now_us, Backoff::kFirstGap / 2));
}

void Shuffle::take(const Receipt& receipt) {
  Shard* shard = holdings_.shard(receipt.sender);
  if (shard == nullptr) return holdings_.node.mark("receipt-to-former-owner");
  const auto message = shard->outbox().find({receipt.receiver, receipt.id});
  if (message == shard->outbox().end()) return holdings_.node.mark("duplicate-receipt");
  holdings_.touch(shard->at(message->second.batch.from.stage));
  shard->close_message(message);
  holdings_.node.emit(event::MessageAcked{receipt.id});
  const auto settled = [](const auto& entry) { return entry.second->outbox().empty(); };
  if (std::ranges::all_of(holdings_.shards, settled)) resend_us_ = kForever;
}

void Shuffle::store_arrivals() {
  if (arrivals_.empty()) return;
  boost::container::flat_map<ShardId, bool> changed;
  for (const Envelope& arrival : arrivals_) {
    const Delivery& delivery = *body_if<Delivery>(arrival.message);
    if (Shard* shard = holdings_.shard(delivery.batch.to.shard)) {
      store(*shard, arrival.from, delivery, changed[shard->id()]);
    } else {
      holdings_.node.reach(RarePath::kDeliveryToFormerOwner);
    }
  }
  arrivals_.clear();
  for (const auto& [id, needs_commit] : changed) {
    // A refused commit drops the shard, and with it the receipts that it owed.
    if (needs_commit) std::ignore = holdings_.commit(*holdings_.shard(id));
  }
}

void Shuffle::store(Shard& shard, NodeId sender, const Delivery& delivery, bool& changed) {
  const Batch& batch = delivery.batch;
  Partition& partition = shard.at(batch.to.stage);
  Shard::Admission admission{reporter_.request(), batch.to.stage, sender,
                             Receipt{delivery.id, batch.from.shard, shard.id()}};
  if (shard.first_arrival(delivery)) {
    changed = true;
    switch (batch.cargo) {
      case Cargo::kElements:
        admission.elements = shard.open_elements(batch, delivery.id);
        break;
      case Cargo::kSideInput:
        shard.store_side_input(batch, delivery.id);
        partition.side_inputs_moved = true;
        break;
      case Cargo::kSplit:
        shard.open_split(partition, decode_split(*batch.data), delivery.id);
        break;
    }
  } else {
    holdings_.node.reach(RarePath::kDuplicateDelivery);
  }
  shard.admissions.push_back(std::move(admission));
  ++partition.unadmitted_batches;
  partition.needs_watermarks = true;
  holdings_.touch(partition);
}

void Shuffle::admit() {
  for (auto& [id, shard] : holdings_.shards) {
    auto& admissions = shard->admissions;
    for (; !admissions.empty() && admissions.front().report <= reporter_.acked();
         admissions.pop_front()) {
      Shard::Admission& admission = admissions.front();
      Partition& partition = shard->at(admission.stage);
      LOWTIDE_CHECK(partition.unadmitted_batches > 0);
      --partition.unadmitted_batches;
      if (admission.elements) partition.arrived.push_back(std::move(*admission.elements));
      partition.withheld[admission.receipt.id] = {admission.sender, admission.receipt};
      release_receipts(partition);
      holdings_.touch(partition);
    }
  }
}

// Elements that wait for a side input do not count against the queue. If they did, a source that
// feeds both inputs could never finish the side input.
void Shuffle::release_receipts(Partition& partition) {
  if (partition.ready_records >= holdings_.job.options().queue_records) return;
  for (const auto& [id, owed] : partition.withheld) {
    holdings_.node.runtime.send(owed.first, packet(owed.second));
  }
  partition.withheld.clear();
}

}  // namespace lowtide::cluster

#include "lowtide/engine/cluster/shard.h"

#include <xxhash.h>

namespace lowtide::cluster {
namespace {

Bytes work_key(RowKind kind, StageId stage, WorkId id) {
  Bytes key;
  Encoder(key).numbers(static_cast<unsigned>(kind), stage, id);
  return key;
}

/// The chunk's number is big-endian, so that a scan returns a cell's chunks in order.
Bytes chunk_key(StageId stage, const Bytes& cell, std::uint32_t chunk) {
  constexpr std::size_t kUsualExtraBytes = 8;
  Bytes key;
  key.reserve(cell.size() + kUsualExtraBytes);
  Encoder(key).numbers(static_cast<unsigned>(RowKind::kState), stage, cell.size());
  key += cell;
  for (int shift = 24; shift >= 0; shift -= 8) key.push_back(static_cast<char>(chunk >> shift));
  return key;
}

}  // namespace

void write_impulse(Journal& journal, StageId stage, ShardId shards) {
  const Place place{stage, stage % shards};
  const WorkId id = work_id(stage, place.shard, shards);
  Bytes data;
  Encoder(data).record({});
  const Batch batch{.from = place, .to = place, .records = 1};
  journal.write({shard_table(place.shard), batch_key(RowKind::kElements, id, batch),
                 make_blob(std::move(data))});
  journal.note(event::ElementsQueued{id, place, 1, kMinusInfinity, kNoWork});
}

// The first counts are the impulses'.
Shard::Shard(const Graph& graph, ShardId id, ShardId shards, Journal journal)
    : graph_(graph),
      id_(id),
      shards_(shards),
      journal_(std::move(journal)),
      work_count_(graph.size()),
      stored_work_count_(graph.size()) {}

std::shared_ptr<Shard> Shard::load(Node node, const Graph& graph, ShardId id, ShardId shards,
                                   Epoch epoch) {
  std::vector<Row> rows = scan_table(node, shard_table(id));
  const auto head = std::ranges::find(rows, row_key(RowKind::kHead), &Row::key);
  Journal journal(node, shard_table(id), head == rows.end() ? nullptr : head->value);
  if (journal.epoch() != epoch) return nullptr;

  // Batches must come back in order of arrival, which is not the order of their keys' bytes.
  const auto is_batch = [](const Row& row) { return RowKind{row.key[0]} == RowKind::kElements; };
  const auto first = std::ranges::find_if(rows, is_batch);
  std::sort(first, std::find_if_not(first, rows.end(), is_batch), [](const Row& a, const Row& b) {
    return Decoder(std::string_view(a.key).substr(1)).number() <
           Decoder(std::string_view(b.key).substr(1)).number();
  });

  auto shard = std::make_shared<Shard>(graph, id, shards, std::move(journal));
  for (const Row& row : rows) shard->restore(row);
  return shard;
}

void Shard::restore(const Row& row) {
  Decoder key(std::string_view(row.key).substr(1));
  switch (RowKind{row.key[0]}) {
    case RowKind::kHead:
      break;
    case RowKind::kCounter:
      work_count_ = stored_work_count_ = blob_number(row.value);
      break;
    case RowKind::kElements: {
      auto [id, batch] = decode_batch(row);
      Partition& partition = at(batch.to.stage);
      if (batch.cargo == Cargo::kSideInput) {
        partition.side_inputs[{batch.side_index, batch.window}].push_back(batch);
      } else {
        partition.input_holds.add(batch.hold);
        partition.arrived.push_back({id, std::move(batch)});
      }
      break;
    }
    case RowKind::kMessage: {
      auto [id, batch] = decode_batch(row);
      index_message(id, std::move(batch));
      break;
    }
    case RowKind::kReceived: {
      Received& received = received_[key.number32()];
      Decoder value(*row.value);
      received.floor = value.number();
      while (!value.done()) received.ids.insert(received.floor + value.number());
      break;
    }
    case RowKind::kSplit: {
      Partition& partition = at(key.number32());
      index_split(partition, key.number(), decode_split(*row.value));
      break;
    }
    case RowKind::kTimer: {
      Partition& partition = at(key.number32());
      index_timer(partition, encode(decode_timer(*row.value).cell).size(), key.number(),
                  *row.value);
      break;
    }
    case RowKind::kState: {
      Partition& partition = at(key.number32());
      const auto& value = *partition.state.insert(Packed<StateHead>({}, key.bytes(), {})).first;
      value.rewrite(value->value().size(), *row.value);
      ++value->head.chunks;
      break;
    }
  }
}

Partition& Shard::at(StageId stage) {
  return partitions_.try_emplace(stage, Place{stage, id_}).first->second;
}

Partition* Shard::find(StageId stage) {
  const auto found = partitions_.find(stage);
  return found == partitions_.end() ? nullptr : &found->second;
}

bool Shard::commit() {
  LOWTIDE_CHECK(work_count_ >= stored_work_count_);
  if (work_count_ != stored_work_count_) {
    journal_.put(row_key(RowKind::kCounter), number_blob(work_count_));
    stored_work_count_ = work_count_;
  }
  for (const ShardId sender : changed_senders_) {
    const Received& received = received_[sender];
    Bytes key = row_key(RowKind::kReceived);
    Encoder(key).number(sender);
    Bytes value;
    Encoder(value).number(received.floor);
    for (const WorkId id : received.ids) Encoder(value).number(id - received.floor);
    journal_.put(std::move(key), make_blob(std::move(value)));
  }
  changed_senders_.clear();
  return journal_.commit();
}

Elements Shard::open_elements(Batch batch, WorkId message) {
  LOWTIDE_CHECK(batch.to.shard == id_);
  LOWTIDE_CHECK(batch.cargo == Cargo::kElements && batch.records > 0);
  const WorkId id = next_id();
  at(batch.to.stage).input_holds.add(batch.hold);
  journal_.put(batch_key(RowKind::kElements, id, batch), batch.data);
  note(event::ElementsQueued{id, batch.to, batch.records, batch.hold, message});
  return {id, std::move(batch)};
}

void Shard::take_elements(Partition& partition) {
  LOWTIDE_CHECK(!partition.ready.empty());
  const Elements& elements = partition.ready.front();
  LOWTIDE_CHECK(partition.ready_records >= elements.batch.records);
  journal_.erase(batch_key(RowKind::kElements, elements.id, elements.batch));
  note(event::ElementsTaken{elements.id});
  partition.input_holds.remove(elements.batch.hold);
  partition.ready_records -= elements.batch.records;
  partition.ready.pop_front();
  LOWTIDE_CHECK(partition.ready.empty() == (partition.ready_records == 0));
}

void Shard::store_side_input(Batch batch, WorkId message) {
  journal_.put(batch_key(RowKind::kElements, next_id(), batch), batch.data);
  note(event::SideInputStored{batch.to, batch.records, message});
  auto& batches = at(batch.to.stage).side_inputs[{batch.side_index, batch.window}];
  batches.push_back(std::move(batch));
}

Shard::Outbox::iterator Shard::open_message(Batch&& batch) {
  const WorkId id = next_id();
  journal_.put(batch_key(RowKind::kMessage, id, batch), batch.data);
  note(event::MessageQueued{id, batch.from, batch.to, batch.records, batch.hold});
  return index_message(id, std::move(batch));
}

Shard::Outbox::iterator Shard::index_message(WorkId id, Batch&& batch) {
  LOWTIDE_CHECK(batch.from.shard == id_ && batch.to.shard < shards_);
  Partition& partition = at(batch.from.stage);
  partition.output_holds.add(batch.hold);
  ++partition.unacked_batches;
  partition.unacked_records += batch.records;
  const std::pair key{batch.to.shard, id};
  const auto [message, fresh] = outbox_.emplace(key, Outgoing{std::move(batch)});
  LOWTIDE_CHECK(fresh);
  return message;
}

void Shard::close_message(Outbox::iterator message) {
  const Batch& batch = message->second.batch;
  journal_.erase(batch_key(RowKind::kMessage, message->first.second, batch));
  Partition& partition = at(batch.from.stage);
  partition.output_holds.remove(batch.hold);
  LOWTIDE_CHECK(partition.unacked_batches > 0 && partition.unacked_records >= batch.records);
  --partition.unacked_batches;
  partition.unacked_records -= batch.records;
  outbox_.erase(message);
}

bool Shard::first_arrival(const Delivery& delivery) {
  Received& received = received_[delivery.batch.from.shard];
  if (delivery.id < received.floor || !received.ids.insert(delivery.id).second) return false;
  received.floor = std::max(received.floor, delivery.floor);
  received.ids.erase(received.ids.begin(), received.ids.lower_bound(received.floor));
  changed_senders_.insert(delivery.batch.from.shard);
  return true;
}

void Shard::set_timer(Partition& partition, const Bytes& cell, Timer&& timer) {
  end_timer(partition, cell, event::TimerEnd::kReplaced);
  const WorkId id = next_id();
  Blob encoded = make_blob(encode(timer));
  index_timer(partition, cell.size(), id, *encoded);
  journal_.put(work_key(RowKind::kTimer, partition.place.stage, id), std::move(encoded));
  note(event::TimerSet{id, partition.place,
                       std::move(timer.readable_key.empty() ? timer.cell.key : timer.readable_key),
                       std::move(timer.cell.window), std::move(timer.cell.name), timer.domain,
                       due_time(timer), as_hold(timer.hold)});
}

void Shard::index_timer(Partition& partition, std::size_t cell_size, WorkId id,
                        std::string_view encoded) {
  const auto [entry, fresh] = partition.timers.insert(
      PendingTimer(id, encoded.substr(0, cell_size), encoded.substr(cell_size)));
  LOWTIDE_CHECK(fresh);
  const TimerTerms terms = decode_timer_terms((*entry)->value());
  partition.output_holds.add(terms.hold);
  partition.queue(terms.domain).emplace(std::pair{terms.due, id}, entry->get());
}

void Shard::end_timer(Partition& partition, std::string_view cell, event::TimerEnd end) {
  const auto found = partition.timers.find(cell);
  if (found == partition.timers.end()) return;
  const WorkId id = (*found)->head;
  const TimerTerms terms = decode_timer_terms((*found)->value());
  journal_.erase(work_key(RowKind::kTimer, partition.place.stage, id));
  note(event::TimerEnded{id, end});
  partition.output_holds.remove(terms.hold);
  partition.queue(terms.domain).erase({terms.due, id});
  partition.timers.erase(found);
  LOWTIDE_CHECK(partition.timers.size() ==
                partition.event_timers.size() + partition.processing_timers.size());
}

void Shard::open_split(Partition& partition, Split&& split, WorkId message) {
  const WorkId id = next_id();
  if (split.lineage == kNoWork) split.lineage = id;
  const Residual& rest = split.residual;
  const std::uint64_t digest = XXH3_64bits(rest.record.value.data(), rest.record.value.size());
  journal_.put(work_key(RowKind::kSplit, partition.place.stage, id), make_blob(encode(split)));
  note(event::SplitQueued{id, split.lineage, partition.place, rest.watermark, rest.delay_us,
                          split.truncated, rest.progress, digest, message});
  index_split(partition, id, std::move(split));
}

void Shard::index_split(Partition& partition, WorkId id, Split&& split) {
  partition.output_holds.add(split.residual.watermark);
  partition.split_queue.emplace(split.resume_us, id);
  if (!split.truncated) partition.untruncated_splits.insert(id);
  partition.splits.emplace(id, std::move(split));
  LOWTIDE_CHECK(partition.splits.size() == partition.split_queue.size());
}

void Shard::close_split(Partition& partition, WorkId id, event::SplitEnd end) {
  const auto closed = partition.splits.extract(id);
  LOWTIDE_CHECK(!closed.empty());
  const Split& split = closed.mapped();
  journal_.erase(work_key(RowKind::kSplit, partition.place.stage, id));
  note(event::SplitEnded{id, end});
  partition.output_holds.remove(split.residual.watermark);
  partition.split_queue.erase({split.resume_us, id});
  partition.untruncated_splits.erase(id);
}

void Shard::write_state(Partition& partition, const Bytes& cell, bool clear, Bytes&& appended) {
  const StageId stage = partition.place.stage;
  const auto entry = appended.empty()
                         ? partition.state.find(cell)
                         : partition.state.lazy_emplace(cell, [&](const auto& construct) {
                             construct(StateHead{}, cell, appended);
                           });
  if (entry == partition.state.end()) return;
  const Packed<StateHead>& value = *entry;
  const bool was_empty = value->head.chunks == 0;
  if (clear) {
    for (std::uint32_t chunk = value->head.chunks; chunk > 0; --chunk)
      journal_.erase(chunk_key(stage, cell, chunk - 1));
    value->head.chunks = 0;
  }
  const bool empty = appended.empty() && value->head.chunks == 0;
  if (!appended.empty()) {
    if (!was_empty) value.rewrite(clear ? 0 : value->value().size(), appended);
    journal_.put(chunk_key(stage, cell, value->head.chunks++), make_blob(std::move(appended)));
  }
  if (empty) partition.state.erase(entry);
  if (empty != was_empty && graph_.stage(stage).info.kind == StageKind::kStateful) {
    Decoder in(cell);
    note(event::StateChanged{partition.place, Bytes(in.bytes()), in.window(),
                             std::string(in.bytes()), empty});
  }
}

void Shard::expire_state(Partition& partition, const Bytes& cell) {
  const auto entry = partition.state.find(cell);
  if (entry == partition.state.end()) return;
  for (std::uint32_t chunk = 0; chunk < (*entry)->head.chunks; ++chunk) {
    journal_.erase(chunk_key(partition.place.stage, cell, chunk));
  }
  partition.state.erase(entry);
}

}  // namespace lowtide::cluster

#include "lowtide/engine/cluster/inventory.h"

#include "lowtide/engine/cluster/job_record.h"

namespace lowtide {
namespace {

void add_job_record(std::vector<Event>& events, const cluster::JobRecord& record) {
  if (record.status.coordinator == 0) return;
  const JobState state = record.status.state;
  events.emplace_back(has_ended(state) ? record.status.ending : event::JobChanged{state});
  for (ShardId shard = 0; shard < record.assignment.owners.size(); ++shard) {
    const cluster::Owner& owner = record.assignment.owners[shard];
    events.emplace_back(event::ShardAssigned{shard, owner.worker, owner.epoch});
  }
  for (const cluster::StageWatermarks& stage : record.watermarks) {
    events.emplace_back(event::WatermarkMoved{stage.stage, event::Edge::kInput, stage.input});
    events.emplace_back(event::WatermarkMoved{stage.stage, event::Edge::kOutput, stage.output});
  }
}

void add_work(std::vector<Event>& events, const Row& row, Micros now_us) {
  using cluster::RowKind;
  const ShardId shard = row.table - cluster::shard_table(0);
  Decoder key(std::string_view(row.key).substr(1));
  const RowKind kind{row.key[0]};
  if (kind == RowKind::kElements || kind == RowKind::kMessage) {
    const auto [id, batch] = cluster::decode_batch(row);
    if (kind == RowKind::kMessage) {
      events.emplace_back(
          event::MessageQueued{id, batch.from, batch.to, batch.records, batch.hold});
    } else if (batch.cargo != cluster::Cargo::kSideInput) {
      events.emplace_back(event::ElementsQueued{id, batch.to, batch.records, batch.hold});
    }
  } else if (kind == RowKind::kSplit) {
    const Place place{key.number32(), shard};
    const cluster::Split split = cluster::decode_split(*row.value);
    const Micros delay_us =
        split.resume_us == kForever ? kForever : std::max<Micros>(split.resume_us - now_us, 0);
    events.emplace_back(event::SplitQueued{key.number(), split.lineage, place,
                                           split.residual.watermark, delay_us, split.truncated,
                                           split.residual.progress});
  } else if (kind == RowKind::kTimer) {
    const Place place{key.number32(), shard};
    const Timer timer = cluster::decode_timer(*row.value);
    events.emplace_back(event::TimerSet{key.number(), place, timer.cell.key, timer.cell.window,
                                        timer.cell.name, timer.domain, cluster::due_time(timer),
                                        as_hold(timer.hold)});
  }
}

}  // namespace

std::vector<Event> inventory_of(const std::vector<Row>& rows, Micros now_us) {
  std::vector<Row> job_rows;
  std::ranges::copy_if(rows, std::back_inserter(job_rows),
                       [](const Row& row) { return row.table == cluster::kJobTable; });
  std::vector<Event> events;
  add_job_record(events, cluster::decode_job_record(job_rows));
  for (const Row& row : rows) {
    if (row.table >= cluster::shard_table(0)) add_work(events, row, now_us);
  }
  return events;
}

}  // namespace lowtide

#include "lowtide/engine/cluster/work.h"

#include <bit>

namespace lowtide::cluster {
namespace {

constexpr std::size_t kUsualRowBytes = 48;

}  // namespace

void Batch::decode_into(std::vector<Record>& out) const {
  for (Decoder in(*data); !in.done();) out.push_back(in.record());
}

Bytes encode(const Split& split) {
  const Residual& rest = split.residual;
  const ScriptTurn script = rest.script.value_or(ScriptTurn{0, 0});
  Bytes bytes;
  bytes.reserve(2 * kUsualRowBytes);
  Encoder out(bytes);
  out.number(split.lineage).number(split.truncated ? 1 : 0).integer(split.resume_us);
  out.record(rest.record).integer(rest.watermark).integer(rest.delay_us);
  out.number(script.turn).integer(script.clock_us);
  out.bytes(rest.progress.position).number(rest.progress.advanced ? 1 : 0);
  out.number(rest.progress.bounded ? 1 : 0);
  out.number(std::bit_cast<std::uint64_t>(rest.progress.remaining));
  return bytes;
}

Split decode_split(std::string_view bytes) {
  Decoder in(bytes);
  Split split{in.number(), in.number() != 0, in.integer()};
  Residual& rest = split.residual;
  rest.record = in.record();
  rest.watermark = in.integer();
  rest.delay_us = in.integer();
  if (const ScriptTurn script{in.number32(), in.integer()}; script.turn != 0) rest.script = script;
  rest.progress = {std::string(in.bytes()), in.number() != 0, in.number() != 0,
                   std::bit_cast<double>(in.number())};
  return split;
}

Bytes encode(const Timer& timer) {
  Bytes bytes = encode(timer.cell);
  Encoder out(bytes);
  out.number(static_cast<std::uint64_t>(timer.domain)).integer(timer.time);
  out.number(timer.inclusive ? 1 : 0).integer(timer.hold);
  out.bytes(timer.payload).bytes(timer.readable_key);
  return bytes;
}

Timer decode_timer(std::string_view bytes) {
  Decoder in(bytes);
  return {Cell{Bytes(in.bytes()), in.window(), std::string(in.bytes())},
          static_cast<TimeDomain>(in.number()),
          in.integer(),
          in.number() != 0,
          in.integer(),
          Bytes(in.bytes()),
          std::string(in.bytes())};
}

Bytes encode(const Cell& cell) {
  Bytes bytes;
  Encoder(bytes).bytes(cell.key).window(cell.window).bytes(cell.name);
  return bytes;
}

Timestamp due_time(const Timer& timer) {
  const Timestamp time = std::clamp(timer.time, kMinusInfinity, kPlusInfinity);
  const bool once_passed = timer.domain == TimeDomain::kEvent && !timer.inclusive;
  return once_passed ? std::min(time + 1, kPlusInfinity) : time;
}

Bytes batch_key(RowKind kind, WorkId id, const Batch& batch) {
  Bytes key = row_key(kind);
  key.reserve(kUsualRowBytes);
  Encoder out(key);
  out.number(id).number(batch.from.stage).number(batch.from.shard);
  out.number(batch.to.stage).number(batch.to.shard);
  out.number(static_cast<std::uint64_t>(batch.cargo)).number(batch.side_index);
  out.number(batch.records).integer(batch.hold).window(batch.window);
  return key;
}

std::pair<WorkId, Batch> decode_batch(const Row& row) {
  Decoder in(std::string_view(row.key).substr(1));
  const WorkId id = in.number();
  return {id, Batch{Place{in.number32(), in.number32()}, Place{in.number32(), in.number32()},
                    static_cast<Cargo>(in.number()), in.number32(), in.number32(), in.integer(),
                    in.window(), row.value}};
}

}  // namespace lowtide::cluster

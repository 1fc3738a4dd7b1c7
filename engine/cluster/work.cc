#include "lowtide/engine/cluster/work.h"

#include <bit>

namespace lowtide::cluster {
namespace {

constexpr std::size_t kUsualRowBytes = 48;

Timestamp due_time(TimeDomain domain, Timestamp time, bool inclusive) {
  time = std::clamp(time, kMinusInfinity, kPlusInfinity);
  return domain == TimeDomain::kEvent && !inclusive ? std::min(time + 1, kPlusInfinity) : time;
}

}  // namespace

void Batch::decode_into(std::vector<Record>& out) const {
  for (Decoder in(*data); !in.done();) in.record(out.emplace_back());
}

Bytes encode(const Split& split) {
  const Residual& rest = split.residual;
  const ScriptTurn script = rest.script.value_or(ScriptTurn{0, 0});
  Bytes bytes;
  bytes.reserve(2 * kUsualRowBytes);
  Encoder out(bytes);
  out.numbers(split.lineage, split.truncated, split.resume_us).record(rest.record);
  out.numbers(rest.watermark, rest.delay_us, script.turn, script.clock_us);
  out.bytes(rest.progress.position);
  out.numbers(rest.progress.advanced, rest.progress.bounded,
              std::bit_cast<std::uint64_t>(rest.progress.remaining));
  if (rest.progress.cut_short) out.number(1);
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
                   std::bit_cast<double>(in.number()), !in.done()};
  return split;
}

Bytes encode(const Timer& timer) {
  Bytes bytes;
  bytes.reserve(kUsualRowBytes);
  Encoder out(bytes);
  out.cell(timer.cell.key, timer.cell.window, timer.cell.name);
  out.numbers(static_cast<std::uint64_t>(timer.domain), timer.time, timer.inclusive, timer.hold);
  out.bytes(timer.payload).bytes(timer.readable_key);
  if (timer.never_early) out.number(1);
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
          std::string(in.bytes()),
          !in.done()};
}

TimerTerms decode_timer_terms(std::string_view bytes) {
  Decoder in(bytes);
  const auto domain = static_cast<TimeDomain>(in.number());
  const Timestamp time = in.integer();
  const Timestamp due = due_time(domain, time, in.number() != 0);
  const Timestamp hold = as_hold(in.integer());
  in.bytes();
  in.bytes();
  return {domain, due, hold, !in.done()};
}

Bytes encode(const Cell& cell) {
  Bytes bytes;
  Encoder(bytes).cell(cell.key, cell.window, cell.name);
  return bytes;
}

Timestamp due_time(const Timer& timer) {
  return due_time(timer.domain, timer.time, timer.inclusive);
}

Bytes batch_key(RowKind kind, WorkId id, const Batch& batch) {
  Bytes key;
  key.reserve(kUsualRowBytes);
  Encoder(key)
      .numbers(static_cast<unsigned>(kind), id, batch.from.stage, batch.from.shard, batch.to.stage,
               batch.to.shard, static_cast<unsigned>(batch.cargo), batch.side_index, batch.records,
               batch.hold)
      .window(batch.window);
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

// buffer: batches records in state, with or without the timers that make that safe.
#include "lowtide/engine/model/codec.h"
#include "lowtide/scenarios/transforms/table.h"

namespace lowtide::scenarios {
namespace {

class Buffering final : public DoFn {
 public:
  explicit Buffering(const kind::Buffer& buffer) : buffer_(buffer) {}

  void process(const Record& record, Context& context) override {
    Bytes encoded;
    Encoder(encoded).record(record);
    context.append("records", encoded);
    note_buffer(record.key, record.window, /*flushed=*/false, context);

    Batch batch = read_batch(context);
    const bool moves_hold = batch.size == 0 || record.timestamp < batch.earliest;
    if (batch.size == 0) batch.began_ms = context.bundle().now_us() / kMillisecond;
    if (moves_hold) batch.earliest = record.timestamp;
    if (++batch.size == buffer_.size) return flush(record.key, record.window, context);
    encoded.clear();
    Encoder(encoded).numbers(batch.size, batch.earliest, batch.began_ms);
    context.write("batch", encoded);
    if (moves_hold) set_timers(batch, record.window, context);
  }

  void on_timer(const Timer& timer, Context& context) override {
    flush(timer.cell.key, timer.cell.window, context);
  }

 private:
  /// Kept apart from the records, so that adding one does not read them all.
  struct Batch {
    std::int64_t size = 0;
    Timestamp earliest = 0;
    Timestamp began_ms = 0;
  };

  static Batch read_batch(Context& context) {
    const Bytes stored = context.read("batch");
    Decoder in(stored);
    return in.done() ? Batch{} : Batch{in.integer(), in.integer(), in.integer()};
  }

  void set_timers(const Batch& batch, const Window& window, Context& context) const {
    const Timestamp hold = buffer_.hold ? batch.earliest : kPlusInfinity;
    if (buffer_.flush_at_end) context.set_timer("end", TimeDomain::kEvent, window.last, hold);
    if (buffer_.max_wait_us == kForever) return;
    const Timestamp due = shifted(batch.began_ms, buffer_.max_wait_us / kMillisecond);
    context.set_timer("max-wait", TimeDomain::kProcessing, due, hold);
  }

  static void note_buffer(const Bytes& key, const Window& window, bool flushed, Context& context) {
    Bundle& bundle = context.bundle();
    bundle.note(
        event::BufferChanged{bundle.place(), key, window, "records", flushed, flushed ? 0U : 1U});
  }

  static void flush(const Bytes& key, const Window& window, Context& context) {
    note_buffer(key, window, /*flushed=*/true, context);
    const Bytes stored = context.read("records");
    for (Decoder in(stored); !in.done();) context.bundle().emit(0, in.record());
    context.clear("records");
    context.clear("batch");
    context.clear_timer("end");
    context.clear_timer("max-wait");
  }

  kind::Buffer buffer_;
};

void describe_buffer(yaml::Fields& fields, kind::Buffer& buffer) {
  fields.optional("size", buffer.size, yaml::integer(0));
  fields.optional("max-wait", buffer.max_wait_us, yaml::duration_or_forever_us());
  fields.optional("flush-at-end", buffer.flush_at_end, yaml::flag());
  fields.optional("hold", buffer.hold, yaml::flag());
}

Stream attach_buffer(const kind::Buffer& buffer, const Site& site) {
  return site.input.stateful(site.name, Buffering(buffer));
}

}  // namespace

KindEntry buffer_entry() {
  return kind_entry({.name = "buffer", .stateful = true}, attach_buffer, describe_buffer);
}

}  // namespace lowtide::scenarios

// A restriction's offset is the sum of its partitions' offsets, and so, for a reader of one
// partition, that partition's own. Offsets that hold no record are claimed too: an end offset that
// follows a transaction's marker would otherwise never be reached.
#include "lowtide/engine/sources/partitioned_log.h"

#include <fmt/format.h>

#include "lowtide/engine/model/codec.h"
#include "lowtide/engine/sources/splittable.h"

namespace lowtide {
namespace {

struct LogCursor {
  std::int64_t partition = 0;
  std::int64_t offset = 0;
  Timestamp watermark = kMinusInfinity;
  Micros active_us = 0;  ///< When it last moved, if the options care.
};

struct LogState {
  static LogState decode(const Bytes& bytes) {
    Decoder in(bytes);
    LogState state{in.integer(), in.number() != 0, {}};
    while (!in.done())
      state.open.push_back({in.integer(), in.integer(), in.integer(), in.integer()});
    return state;
  }

  Bytes encode() const {
    Bytes bytes;
    Encoder out(bytes);
    out.integer(known).number(unreachable ? 1 : 0);
    for (const LogCursor& at : open) {
      out.integer(at.partition).integer(at.offset).integer(at.watermark).integer(at.active_us);
    }
    return bytes;
  }

  std::int64_t known = 0;  ///< How many partitions a reader of them all has seen.
  bool unreachable = false;
  std::vector<LogCursor> open{};  ///< Those that have not ended, the next to be read first.
};

class PartitionedLogReader final : public Splittable {
 public:
  PartitionedLogReader(std::shared_ptr<LogIo> io, PartitionedLogOptions options)
      : io_(std::move(io)), options_(std::move(options)) {
    if (!options_.end_offsets.empty()) options_.partitions = std::ssize(options_.end_offsets);
  }

  std::vector<Restriction> restrictions(const Record& /*element*/, Bundle& bundle) override {
    if (follows_all()) return {{.state = LogState{}.encode()}};
    std::vector<Restriction> all;
    for (std::int64_t partition = 0; partition < options_.partitions; ++partition) {
      const auto& ends = options_.end_offsets;
      all.push_back({.to = ends.empty() ? kNoEnd : ends[static_cast<std::size_t>(partition)],
                     .state = LogState{.open = {open_cursor(partition, bundle)}}.encode()});
    }
    return all;
  }

  Continuation read(Tracker& tracker) override {
    LogState state = LogState::decode(tracker.state());
    const std::int64_t began_at = tracker.rest().from;
    state.unreachable = false;
    read_round(tracker, state);
    // Last, so that no partition that existed before the final pill, or before a record that moves
    // the watermark, is passed over.
    const bool listed = !follows_all() || find_partitions(tracker.bundle(), state);
    if (listed && state.open.empty() && (state.known > 0 || !follows_all())) {
      tracker.end_at(tracker.rest().from);
      return Continuation::stop();
    }
    if (listed && !state.open.empty()) {
      tracker.set_watermark(std::ranges::min(state.open, {}, &LogCursor::watermark).watermark);
    }
    const bool fresh = state.known != LogState::decode(tracker.state()).known;
    tracker.state() = state.encode();
    return Continuation::resume_after(fresh || tracker.rest().from > began_at ? 0
                                                                              : options_.poll_us);
  }

  bool divisible(const Restriction& /*restriction*/) const override { return false; }
  std::int64_t claims_per_bundle() const override { return 10000; }

  /// Names first the partition that holds the watermark.
  std::string position(const Restriction& rest) const override {
    constexpr std::size_t kMostNamed = 4;
    LogState state = LogState::decode(rest.state);
    std::ranges::sort(state.open, {},
                      [](const LogCursor& at) { return std::pair(at.watermark, at.partition); });
    std::string text = state.open.empty() ? "no partition" : "";
    for (std::size_t index = 0; index < std::min(state.open.size(), kMostNamed); ++index) {
      text += fmt::format("{}partition {}, offset {}", index == 0 ? "" : "; ",
                          state.open[index].partition, state.open[index].offset);
    }
    if (state.open.size() > kMostNamed)
      text += fmt::format("; {} more", state.open.size() - kMostNamed);
    if (rest.to != kNoEnd) text += fmt::format(" of [0, {})", rest.to);
    if (options_.pill) text += ", with no pill yet";
    return state.unreachable ? text + "; the log cannot be reached" : text;
  }

 private:
  bool follows_all() const { return options_.partitions == 0; }

  // Left at 0 unless it matters, so that an idle restriction's bytes repeat.
  Micros clock_us(Bundle& bundle) const {
    return options_.idle_us == kForever ? 0 : bundle.now_us();
  }

  LogCursor open_cursor(std::int64_t partition, Bundle& bundle) const {
    return {.partition = partition, .active_us = clock_us(bundle)};
  }

  bool find_partitions(Bundle& bundle, LogState& state) {
    const std::optional<std::int64_t> count = io_->partitions();
    state.unreachable = state.unreachable || !count;
    for (; state.known < count.value_or(0); ++state.known) {
      state.open.push_back(open_cursor(state.known, bundle));
    }
    return count.has_value();
  }

  /// Each partition goes to the back once it has had its turn, so that a busy one starves no other.
  void read_round(Tracker& tracker, LogState& state) {
    const std::int64_t most_claims = claims_per_bundle() / 2;
    for (std::size_t left = state.open.size(); left > 0; --left) {
      if (tracker.checkpointed() || tracker.claims() >= most_claims) return;
      LogCursor cursor = state.open.front();
      state.open.erase(state.open.begin());
      std::optional<Fetched> fetched = io_->fetch(cursor.partition, cursor.offset);
      state.unreachable = state.unreachable || !fetched;
      const bool pill = fetched && take(tracker, cursor, std::move(*fetched));
      if (!pill && tracker.rest().from < tracker.rest().to) state.open.push_back(cursor);
    }
  }

  /// True at the partition's pill.
  bool take(Tracker& tracker, LogCursor& cursor, Fetched fetched) const {
    const Micros now_us = clock_us(tracker.bundle());
    if (fetched.next > cursor.offset) {
      cursor.active_us = now_us;
    } else if (now_us - cursor.active_us >= options_.idle_us) {
      raise_watermark(cursor, now_us / kMillisecond);
    }
    for (LogRecord& record : fetched.records) {
      if (!claim(tracker, cursor, record.offset)) return false;
      if (record.value == options_.pill) return true;
      raise_watermark(cursor, record.time);
      tracker.emit({std::move(record.key), std::move(record.value), as_hold(record.time)});
    }
    if (fetched.next > cursor.offset) claim(tracker, cursor, fetched.next - 1);
    return false;
  }

  /// A refused claim still passes the gap before it.
  static bool claim(Tracker& tracker, LogCursor& cursor, std::int64_t offset) {
    const std::int64_t before = tracker.rest().from;
    const bool granted = tracker.claim(before + (offset - cursor.offset));
    cursor.offset += tracker.rest().from - before;
    return granted;
  }

  void raise_watermark(LogCursor& cursor, Timestamp latest) const {
    cursor.watermark = std::max(cursor.watermark, shifted(as_hold(latest), -options_.lag_ms));
  }

  std::shared_ptr<LogIo> io_;
  PartitionedLogOptions options_;
};

}  // namespace

ProcessorFactory partitioned_log(LogOpener open, PartitionedLogOptions options) {
  return [open = std::move(open), options = std::move(options)](NodeId worker) {
    return splittable(
        [&] { return std::make_unique<PartitionedLogReader>(open(worker), options); })(worker);
  };
}

}  // namespace lowtide

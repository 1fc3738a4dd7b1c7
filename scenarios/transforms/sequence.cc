// sequence: numbers at a rate, from a source with any of the usual flaws.
//
// A restriction's offsets count its partition's own records. Its state is the clock at the start.
#include "lowtide/engine/model/codec.h"
#include "lowtide/scenarios/transforms/table.h"

namespace lowtide::scenarios {
namespace {

/// `count * each` for numbers that are not negative, saturating.
std::int64_t times(std::int64_t count, std::int64_t each) {
  return each != 0 && count > kNoEnd / each ? kNoEnd : count * each;
}

bool claims_to_end(const kind::Sequence& sequence) {
  return sequence.bounded.value_or(sequence.count.has_value());
}

class SequenceReader final : public Splittable {
 public:
  explicit SequenceReader(const kind::Sequence& sequence) : sequence_(sequence) {}

  std::vector<Restriction> restrictions(const Record& /*element*/, Bundle& bundle) override {
    Bytes start;
    Encoder(start).integer(bundle.now_us());
    std::vector<Restriction> all;
    for (std::int64_t partition = 0; partition < sequence_.partitions; ++partition) {
      all.push_back({0, size_of(partition), partition, start});
    }
    return all;
  }

  Continuation read(Tracker& tracker) override {
    const Restriction& rest = tracker.rest();
    const Micros start_us = Decoder(rest.state).integer();
    const Micros now_us = tracker.bundle().now_us();
    while (rest.from < rest.to) {
      const std::int64_t number = rest.from * sequence_.partitions + rest.partition;
      const Timestamp time = as_hold(shifted(sequence_.start, times(number, sequence_.step_ms)));
      if (sequence_.watermark) tracker.set_watermark(time);
      const Micros due_us = after(start_us, lateness_us(number, rest.partition));
      if (due_us > std::max(now_us, start_us)) {
        const Micros wait_us = due_us == kForever ? kForever : due_us - std::max(now_us, start_us);
        return Continuation::resume_after(std::min(wait_us, sequence_.poll_us));
      }
      if (!tracker.claim(rest.from)) return Continuation::stop();
      tracker.emit({std::to_string(number % sequence_.keys), std::to_string(number), time});
    }
    return sequence_.finishes ? Continuation::stop()
                              : Continuation::resume_after(sequence_.poll_us);
  }

  bool bounded(const Restriction& /*rest*/) const override { return claims_to_end(sequence_); }
  /// A reader with a flaw stays whole, so that there is one to blame.
  bool divisible(const Restriction& rest) const override {
    return bounded(rest) && sequence_.finishes && !sequence_.stall;
  }
  std::string position(const Restriction& rest) const override {
    std::string offset = Splittable::position(rest);
    if (sequence_.partitions == 1) return offset;
    return "partition " + std::to_string(rest.partition) + ", " + offset;
  }
  bool endless() const override { return !sequence_.count; }
  /// A step of an endless run stays cheap, since its budget counts steps.
  std::int64_t claims_per_bundle() const override { return sequence_.count ? 256 : 8; }

 private:
  std::int64_t size_of(std::int64_t partition) const {
    if (!sequence_.count) return kNoEnd;
    const std::int64_t count = *sequence_.count;
    return count / sequence_.partitions + (partition < count % sequence_.partitions ? 1 : 0);
  }

  /// How long after the start a record comes.
  Micros lateness_us(std::int64_t number, std::int64_t partition) const {
    const auto& stall = sequence_.stall;
    const bool stalled =
        stall && number >= stall->at && stall->partition.value_or(partition) == partition;
    return after(times(number, sequence_.every_us), stalled ? stall->span_us : 0);
  }

  kind::Sequence sequence_;
};

void describe_stall(yaml::Fields& fields, kind::Sequence::Stall& stall) {
  fields.required("at", stall.at, yaml::integer(0));
  fields.optional("for", stall.span_us, yaml::duration_or_forever_us());
  fields.optional("partition", stall.partition, yaml::integer(0));
}

void describe_sequence(yaml::Fields& fields, kind::Sequence& sequence) {
  fields.optional("count", sequence.count, yaml::integer(0, kNoEnd / 2));
  fields.optional("keys", sequence.keys, yaml::integer(1));
  fields.optional("start", sequence.start, yaml::timestamp());
  fields.optional("step", sequence.step_ms, yaml::duration_ms());
  fields.optional("every", sequence.every_us, yaml::duration_us());
  fields.optional("partitions", sequence.partitions, yaml::integer(1, kMostShards));
  fields.optional("bounded", sequence.bounded, yaml::flag());
  fields.optional("stall", sequence.stall, yaml::object<kind::Sequence::Stall>(describe_stall));
  fields.optional("poll", sequence.poll_us, yaml::duration_or_forever_us());
  fields.optional("watermark", sequence.watermark, yaml::flag());
  fields.optional("finishes", sequence.finishes, yaml::flag());
  fields.check(!sequence.stall || sequence.stall->partition.value_or(0) < sequence.partitions,
               "the stalled partition does not exist: they are numbered from 0");
}

Stream attach_sequence(const kind::Sequence& sequence, const Site& site) {
  return site.pipeline.source(
      site.name, [sequence] { return std::make_unique<SequenceReader>(sequence); },
      claims_to_end(sequence));
}

}  // namespace

KindEntry sequence_entry() {
  return kind_entry({.name = "sequence", .source = true}, attach_sequence, describe_sequence);
}

}  // namespace lowtide::scenarios

// The one file that instantiates the schema, which is slow to compile.
#include "lowtide/replay/format/entry_codec.h"

#include <boost/mp11/algorithm.hpp>

#include "lowtide/engine/events/errors.h"
#include "lowtide/replay/format/bytes.h"
#include "lowtide/replay/format/revision_1.h"
#include "lowtide/replay/format/schema.h"

namespace lowtide::replay {
namespace format {
namespace {

// A tag is a position within a family, times four, plus the family.
constexpr std::uint64_t kEventFamily = 0;
constexpr std::uint64_t kDecisionFamily = 1;
constexpr std::uint64_t kObservationFamily = 2;

// A stamp is the steps since the last, times four, plus these flags for what else follows.
constexpr std::uint64_t kNodeFollows = 1;
constexpr std::uint64_t kTimeFollows = 2;
/// The time that a step is taken to last unless the stamp says otherwise.
constexpr std::uint64_t kUsualStepUs = 50;
constexpr sim::Step kMaxRecordedStep = sim::Step{1} << 60U;

template <typename Variant, std::size_t... kIndex>
bool load_alternative(Decoder& in, std::uint64_t index, Variant& value,
                      std::index_sequence<kIndex...> /*all*/) {
  using Loader = void (*)(Decoder&, Variant&);
  static constexpr std::array<Loader, sizeof...(kIndex)> kLoaders = {
      [](Decoder& from, Variant& to) { from(to.template emplace<kIndex>()); }...};
  if (index >= kLoaders.size()) {
    in.section();
    return false;
  }
  kLoaders[index](in, value);
  return true;
}

template <typename Variant>
bool load_body(Decoder& in, std::uint64_t index, Entry& entry) {
  auto* value = std::get_if<Variant>(&entry.body);
  return load_alternative(in, index, value ? *value : entry.body.emplace<Variant>(),
                          std::make_index_sequence<std::variant_size_v<Variant>>());
}

template <typename... Fields>
Bytes encode_section(const Fields&... fields) {
  Encoder out;
  out.section(fields...);
  return Bytes(out.bytes());
}

template <typename... Fields>
void decode_section(std::string_view bytes, Fields&... fields) {
  Decoder in(kFormatVersion);
  in.open(bytes);
  in.section(fields...);
}

template <typename T>
T decode_or_refuse(std::string_view bytes) try {
  T value;
  decode_section(bytes, value);
  return value;
} catch (const Malformed& error) {
  throw InputError(std::string("cannot decode a run: ") + error.what());
}

void begin_entry(Context& context, std::uint64_t tag, const Stamp& stamp) {
  context.step = stamp.step;
  context.topic = 0;
  context.add_to_topic(static_cast<std::uint32_t>(tag));
}

void follow_job(Context& context, const Event& event) {
  if (const auto* planned = std::get_if<event::JobPlanned>(&event)) {
    context.shards = std::max(planned->options.shard_count(), 1U);
  }
}

}  // namespace

[[gnu::always_inline]] inline void EntryEncoder::open(std::uint64_t tag, const Stamp& stamp) {
  out_.prepare();
  out_.varint(tag);
  begin_entry(out_.context(), tag, stamp);
  if (stamp.step == last_.step && stamp.elapsed_us == last_.elapsed_us && stamp.node == last_.node)
    return out_.varint(0);
  const std::uint64_t steps = stamp.step - last_.step;
  const std::uint64_t drift_us = static_cast<std::uint64_t>(stamp.elapsed_us) -
                                 static_cast<std::uint64_t>(last_.elapsed_us) -
                                 steps * kUsualStepUs;
  const bool moved = stamp.node != last_.node;
  out_.varint(steps << 2U | (drift_us != 0 ? kTimeFollows : 0) | (moved ? kNodeFollows : 0));
  if (drift_us != 0) out_.varint(zigzag(drift_us));
  if (moved) out_.varint(NodeId{stamp.node + 1});
  last_ = stamp;
}

void EntryEncoder::put(const Stamp& stamp, const Event& event) {
  // The tag is a constant in each branch, and so is all that follows from it.
  boost::mp11::mp_with_index<std::variant_size_v<Event>>(event.index(), [&](auto index) {
    open(index << 2U | kEventFamily, stamp);
    out_(*std::get_if<index>(&event));
    if constexpr (index == 0) follow_job(out_.context(), event);
  });
}

void EntryEncoder::put(const Stamp& stamp, const sim::Decision& decision) {
  open(decision.index() << 2U | kDecisionFamily, stamp);
  std::visit([this](const auto& body) { out_(body); }, decision);
}

void EntryEncoder::put(const Stamp& stamp, const Observation& observation) {
  open(kObservationFamily, stamp);
  out_(observation);
}

std::string_view EntryEncoder::take() {
  out_.append_hashes();
  const std::string_view content = out_.bytes();
  out_.clear();
  return content;
}

void EntryEncoder::reset() {
  out_.clear();
  out_.context() = {};
  last_ = {};
}

void EntryDecoder::open(std::string_view bytes) {
  in_.open(bytes);
  if (in_.version() > 1 && !bytes.empty()) in_.split_off_hashes();
}

bool EntryDecoder::get(Entry& entry) {
  while (in_.left() > 0) {
    const std::uint64_t tag = in_.varint();
    get_stamp();
    begin_entry(in_.context(), tag, last_);
    if (!get_body(tag, entry)) continue;
    entry.stamp = last_;
    return true;
  }
  return false;
}

void EntryDecoder::get_stamp() {
  const std::uint64_t code = in_.varint();
  const std::uint64_t steps = code >> 2U;
  const std::uint64_t drift_us = (code & kTimeFollows) != 0 ? unzigzag(in_.varint()) : 0;
  last_.step += steps;
  last_.elapsed_us = static_cast<Micros>(static_cast<std::uint64_t>(last_.elapsed_us) +
                                         steps * kUsualStepUs + drift_us);
  if (last_.step > kMaxRecordedStep || last_.elapsed_us < 0) {
    throw Malformed("a step or a time is out of range");
  }
  if ((code & kNodeFollows) != 0) {
    in_(last_.node);
    --last_.node;
  }
}

bool EntryDecoder::get_body(std::uint64_t tag, Entry& entry) {
  if ((tag & 3U) == kEventFamily) {
    if (!load_body<Event>(in_, tag >> 2U, entry)) return false;
    follow_job(in_.context(), std::get<Event>(entry.body));
    const auto* reached = entry.event<event::RarePathReached>();
    return reached == nullptr || !name_of(reached->path).empty();
  }
  if ((tag & 3U) == kDecisionFamily) return load_body<sim::Decision>(in_, tag >> 2U, entry);
  if (tag == kObservationFamily) {
    in_(entry.body.emplace<Observation>());
    return true;
  }
  in_.section();
  return false;
}

Bytes encode_head(const RunSpec& spec) { return encode_section(spec.plan.revision, spec); }

Head decode_head(std::string_view bytes) {
  Head head;
  decode_section(bytes, head.engine_revision, head.spec);
  head.spec.plan.revision = head.engine_revision;
  // Revision 1 had one kind of hosted input, and no field that said so.
  if (head.engine_revision == 1) head.spec.input.hosted = head.spec.input.kind == "beam";
  return head;
}

Outcome decode_tail(std::string_view bytes) {
  Outcome outcome;
  decode_section(bytes, outcome);
  return outcome;
}

}  // namespace format

Bytes encode(const RunSpec& spec) { return format::encode_section(spec); }
Bytes encode_as_revision_1(const RunSpec& spec) {
  format::Encoder out;
  out.context().as_revision_1 = true;
  out.section(spec);
  return Bytes(out.bytes());
}
Bytes encode(const Outcome& outcome) { return format::encode_section(outcome); }
Bytes encode(const Results& results) { return format::encode_section(results); }
Results decode_results(std::string_view bytes) { return format::decode_or_refuse<Results>(bytes); }
RunSpec decode_run_spec(std::string_view bytes) { return format::decode_or_refuse<RunSpec>(bytes); }
Outcome decode_outcome(std::string_view bytes) { return format::decode_or_refuse<Outcome>(bytes); }

bool same_body(const Entry& a, const Entry& b) {
  thread_local std::array<format::EntryEncoder, 2>
      encoders;  // Making one costs more than using it.
  const auto bytes_of = [](const Entry& entry, format::EntryEncoder& encoder) {
    encoder.reset();
    std::visit([&](const auto& body) { encoder.put(Stamp{}, body); }, entry.body);
    return encoder.take();
  };
  return bytes_of(a, encoders[0]) == bytes_of(b, encoders[1]);
}

}  // namespace lowtide::replay

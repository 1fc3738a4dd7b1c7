#include "lowtide/beam/java/native/bundle_calls.h"

#include "lowtide/beam/model/state_kinds.h"

namespace lowtide::beam::java {
namespace {

Cell read_cell(Decoder& in) { return {read_text(in), in.window(), read_text(in)}; }

UserTimer read_timer(Decoder& in) {
  return {read_text(in), in.window(), in.number32(), read_text(in), in.integer(), in.integer()};
}

RestrictionFacts read_facts(Decoder& in) {
  return {read_optional(in, read_flag), read_optional(in, read_double)};
}

event::Sighting read_sighting(Decoder& in) {
  return {in.number32(), in.window(), in.integer(), read_text(in)};
}

/// 0 for none, and else one more than its position in the variant.
void write_callback(Encoder& out, const std::optional<Callback>& callback) {
  out.number(callback ? callback->index() + 1 : 0);
  if (!callback) return;
  if (const auto* timer = std::get_if<UserTimer>(&*callback)) {
    out.bytes(timer->key).window(timer->window).number(timer->family).bytes(timer->tag);
    out.numbers(timer->time, timer->hold);
  } else if (const auto* expiration = std::get_if<WindowExpiration>(&*callback)) {
    out.bytes(expiration->key).window(expiration->window);
  } else {
    write_records(out, std::get<std::vector<Record>>(*callback));
  }
}

/// A position is written as one more than it is, and a new accumulator as 0.
void write_merge_calls(Encoder& out, const std::vector<MergeCall>& calls) {
  out.number(calls.size());
  for (const MergeCall& call : calls) {
    out.number(call.size());
    for (const std::optional<std::uint32_t> at : call) out.number(at ? *at + 1 : 0);
  }
}

void serve_cell(Link& link, KeyedBundle& keyed, FromJvm kind, Decoder& in) {
  const Cell cell = read_cell(in);
  const auto reply = [&link](const Bytes& bytes) {
    link.reply([&bytes](Encoder& out) { out.bytes(bytes); });
  };
  switch (kind) {
    case FromJvm::kBuffered: {
      const bool reset = read_flag(in);
      return keyed.buffered(cell, reset, in.number32());
    }
    case FromJvm::kReadState:
      return reply(keyed.read(cell));
    case FromJvm::kAppendState:
      return keyed.append(cell, in.bytes());
    case FromJvm::kClearState:
      return keyed.clear(cell);
    case FromJvm::kAddOrdered: {
      const std::int64_t sort_key = in.integer();
      return OrderedList(keyed, cell).add(sort_key, in.bytes());
    }
    case FromJvm::kReadOrdered: {
      const std::int64_t start = in.integer();
      return reply(OrderedList(keyed, cell).read(start, in.integer()));
    }
    case FromJvm::kClearOrdered: {
      const std::int64_t start = in.integer();
      return OrderedList(keyed, cell).clear(start, in.integer());
    }
    case FromJvm::kPutInMultimap: {
      const std::string_view key = in.bytes();
      return Multimap(keyed, cell).put(key, in.bytes());
    }
    case FromJvm::kReadMultimap:
      return reply(Multimap(keyed, cell).get(in.bytes()));
    case FromJvm::kMultimapKeys:
      return link.reply([&](Encoder& out) { write_texts(out, Multimap(keyed, cell).keys()); });
    case FromJvm::kRemoveFromMultimap:
      return Multimap(keyed, cell).remove(in.bytes());
    default:
      throw std::logic_error("the JVM sent a message of an unknown kind");
  }
}

void order_split(Link& link, RestrictionBundle& restriction, Decoder& in) {
  const std::int64_t claims = in.integer();
  const SplitOrder order = restriction.order(claims, read_facts(in));
  link.reply([&order](Encoder& out) {
    out.numbers(order.fraction.has_value(),
                std::bit_cast<std::uint64_t>(order.fraction.value_or(0)), order.next_at_claims);
  });
}

}  // namespace

void serve_bundle(Link& link, StageBundle& bundle, FromJvm kind, Decoder& in) {
  switch (kind) {
    case FromJvm::kEmit: {
      const std::uint32_t output = in.number32();
      return bundle.emit(output, in.record());
    }
    case FromJvm::kPublishMetrics:
      return bundle.publish_metrics(read_text(in));
    case FromJvm::kAssertionRan:
      return bundle.assertion_ran(in.number32());
    case FromJvm::kSaw:
      return bundle.note(event::ElementsSeen{read_list(in, read_sighting)});
    case FromJvm::kObserve:
      return bundle.tell(event::CodeObserved{bundle.place(), read_enum<event::Activity>(in)});
    case FromJvm::kBlocked:
      return bundle.tell(event::CallBlocked{bundle.place(), read_text(in), read_text(in),
                                            read_text(in), in.number32()});
    case FromJvm::kNextThread:
      return link.reply([&](Encoder& out) { out.number(bundle.next_thread(in.number32())); });
    case FromJvm::kSideInput: {
      const std::uint32_t index = in.number32();
      return link.reply(
          [&](Encoder& out) { write_texts(out, bundle.side_input(index, in.window())); });
    }
    case FromJvm::kMergeCalls:
      return link.reply(
          [&](Encoder& out) { write_merge_calls(out, bundle.merge_calls(in.number32())); });
    case FromJvm::kSplitOrder:
      return order_split(link, bundle.restriction(), in);
    case FromJvm::kDefer:
      return bundle.restriction().defer(
          {in.record(), in.integer(), read_optional(in, &Decoder::integer), read_text(in),
           read_facts(in), read_double(in), in.integer(), in.number32()});
    case FromJvm::kNextCallback:
      return link.reply([&](Encoder& out) { write_callback(out, bundle.keyed().next_callback()); });
    case FromJvm::kSetTimer: {
      const UserTimer timer = read_timer(in);
      return bundle.keyed().set_timer(timer, read_text(in));
    }
    case FromJvm::kClearTimer:
      return bundle.keyed().clear_timer(read_timer(in));
    default:
      return serve_cell(link, bundle.keyed(), kind, in);
  }
}

}  // namespace lowtide::beam::java

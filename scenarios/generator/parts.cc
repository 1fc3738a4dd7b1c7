#include "lowtide/scenarios/generator/parts.h"

#include <array>

namespace lowtide::scenarios::generated {
namespace {

constexpr Millis kSecondMs = 1000;

Millis seconds_between(sim::Random& random, std::int64_t low, std::int64_t high) {
  return random.between(low, high) * kSecondMs;
}

Micros short_wait_us(sim::Random& random) { return random.log_uniform(1, 3000) * kMillisecond; }

/// Many fall on a whole second or just before it, where windows begin and end.
Element element_after(sim::Random& random, Timestamp earliest) {
  Element element;
  element.key = std::to_string(random.below(4));
  element.value = std::to_string(random.between(-5, 30));
  element.time = earliest + seconds_between(random, 0, 20);
  element.time += random.pick(std::array<Millis, 4>{0, 0, 999, 500});
  return element;
}

kind::Sequence counted_sequence(sim::Random& random) {
  kind::Sequence sequence;
  sequence.count = random.between(0, kMostSourceRecords);
  sequence.keys = random.between(1, 6);
  sequence.start = seconds_between(random, -5, 10);
  sequence.step_ms = random.pick(std::array<Millis, 5>{0, 1, 500, 1000, 3000});
  sequence.partitions = random.one_in(2) ? 1 : random.between(2, 4);
  sequence.watermark = !random.one_in(8);
  if (random.one_in(2)) sequence.every_us = random.log_uniform(1, 500) * kMillisecond;
  if (random.one_in(6)) {
    sequence.stall = {random.between(0, *sequence.count), short_wait_us(random)};
    if (random.one_in(2)) sequence.stall->partition = 0;
    if (random.one_in(2)) sequence.poll_us = kSecond;
  }
  return sequence;
}

Trigger leaf_trigger(sim::Random& random) {
  if (random.one_in(2)) return {.kind = Trigger::Kind::kAfterCount, .count = random.between(1, 4)};
  Trigger trigger{.kind = Trigger::Kind::kAfterProcessingTime};
  trigger.delay_ms = random.log_uniform(0, 2000);
  if (random.one_in(3)) {
    trigger.align_period_ms = 500;
    trigger.align_offset_ms = random.between(0, 499);
  }
  return trigger;
}

Trigger nested_trigger(sim::Random& random, int depth) {
  using enum Trigger::Kind;
  if (depth == 0) return leaf_trigger(random);
  // Those that leave a window's total determined are the likeliest.
  Trigger trigger{random.pick(std::array{
      kAfterWatermark, kAfterWatermark, kAfterWatermark, kRepeatedly, kRepeatedly, kRepeatedly,
      kAlways, kNever, kAfterCount, kAfterAny, kAfterAll, kAfterEach, kOrFinally})};
  if (trigger.kind == kAfterCount) return leaf_trigger(random);
  if (trigger.kind == kAlways || trigger.kind == kNever) return trigger;
  for (int left = trigger.kind == kRepeatedly ? 1 : 2; left > 0; --left) {
    const bool absent = trigger.kind == kAfterWatermark && random.one_in(3);
    trigger.children.push_back(absent ? Trigger{kNever}
                                      : nested_trigger(random, random.one_in(2) ? depth - 1 : 0));
  }
  return trigger;
}

/// Its writer's appends end anywhere, also within a line.
kind::GrowingFile growing_numbers(sim::Random& random) {
  std::string text;
  for (std::int64_t left = random.between(0, kMostSourceRecords); left > 0; --left) {
    text += std::to_string(random.below(200));
    if (left > 1 || random.one_in(2)) text += random.one_in(4) ? "\r\n" : "\n";
  }
  kind::GrowingFile file{.options = {.poll_us = random.between(100, 1000) * kMillisecond}};
  while (file.script.empty() || !text.empty()) {
    const std::size_t size = 1 + random.below(30);
    file.script.push_back({.wait_us = short_wait_us(random), .append = text.substr(0, size)});
    text.erase(0, size);
  }
  file.script.back().read_only = true;
  return file;
}

kind::PartitionedLog log_with_pills(sim::Random& random) {
  kind::PartitionedLog log{.options = {.pill = "END", .partitions = random.between(1, 3)}};
  log.options.poll_us = random.between(100, 1000) * kMillisecond;
  log.options.lag_ms = random.one_in(3) ? 0 : 21 * kSecondMs;
  Timestamp earliest = 0;
  for (std::int64_t changes = random.between(0, 6); changes > 0; --changes) {
    kind::PartitionedLog::Change& change = log.script.emplace_back();
    change.wait_us = short_wait_us(random);
    change.partition = random.between(0, log.options.partitions - 1);
    change.gap = random.between(0, 2);
    for (std::int64_t left = random.between(0, kMostSourceRecords / 6); left > 0; --left) {
      change.add.push_back(element_after(random, earliest));
    }
    earliest += seconds_between(random, 0, 12);
  }
  for (std::int64_t partition = 0; partition < log.options.partitions; ++partition) {
    log.script.push_back({short_wait_us(random), partition, {{"", "END"}, {"", "unread"}}});
  }
  return log;
}

}  // namespace

Kind conditional_source(sim::Random& random) {
  if (random.one_in(2)) return growing_numbers(random);
  return log_with_pills(random);
}

Kind bounded_source(sim::Random& random) {
  if (random.one_in(2)) return counted_sequence(random);
  kind::Create create;
  for (std::int64_t left = random.between(0, kMostSourceRecords); left > 0; --left) {
    create.records.push_back(element_after(random, -5 * kSecondMs));
  }
  if (!create.records.empty() && random.one_in(8)) create.records.front().time = kMinusInfinity;
  if (!create.records.empty() && random.one_in(8)) create.records.back().time = kGlobalWindowEnd;
  return create;
}

kind::Sequence unbounded_source(sim::Random& random, bool must_end) {
  kind::Sequence sequence = counted_sequence(random);
  sequence.bounded = false;
  if (must_end) return sequence;
  if (random.one_in(4)) {
    sequence.finishes = false;
    return sequence;
  }
  sequence.count.reset();
  sequence.every_us = random.between(200, 1000) * kMillisecond;
  if (sequence.stall && random.one_in(2)) sequence.stall->span_us = kForever;
  return sequence;
}

kind::TestStream scripted_source(sim::Random& random) {
  const Millis lateness_ms = random.one_in(3) ? 0 : seconds_between(random, 5, 30);
  kind::TestStream stream;
  Timestamp watermark = 0;
  for (std::int64_t turns = random.between(1, 6); turns > 0; --turns) {
    kind::TestStream::Turn& turn = stream.script.emplace_back();
    if (random.one_in(2)) turn.wait_us = short_wait_us(random);
    for (std::int64_t left = random.between(0, kMostSourceRecords / 6); left > 0; --left) {
      turn.add.push_back(element_after(random, watermark - lateness_ms));
    }
    watermark += seconds_between(random, 0, 12);
    turn.watermark = watermark;
  }
  return stream;
}

kind::TextFile text_source(sim::Random& random) {
  constexpr std::array kPieces = {"ebb ", "flow ", "neap\n", "tide\r\n", "\n", "\tebb ", "bar "};
  kind::TextFile file;
  for (std::int64_t left = random.between(1, kMostSourceRecords); left > 0; --left) {
    file.text += random.pick(kPieces);
  }
  return file;
}

kind::Window windowing(sim::Random& random) {
  using enum kind::Window::Type;
  kind::Window window{random.pick(std::array{kGlobal, kFixed, kFixed, kSliding, kSessions})};
  if (window.type == kSessions) window.gap_ms = seconds_between(random, 1, 5);
  if (window.type == kFixed || window.type == kSliding) {
    window.size_ms = seconds_between(random, 2, 12);
    if (window.type == kSliding) window.period_ms = window.size_ms / 4 * random.between(2, 5);
    if (random.one_in(4)) window.offset_ms = random.between(1, 999);
  }
  if (random.one_in(2)) window.trigger = nested_trigger(random, 2);
  if (random.one_in(3)) window.accumulation = Accumulation::kAccumulating;
  if (random.one_in(2)) window.lateness_ms = seconds_between(random, 1, 30);
  if (random.one_in(3)) window.output_time = static_cast<OutputTime>(random.between(1, 2));
  return window;
}

Kind arithmetic(sim::Random& random) {
  using enum kind::Map::Op;
  switch (random.below(6)) {
    case 0:
      return kind::Filter{.multiple_of = random.between(2, 3)};
    case 1:
      return kind::Filter{.below = random.between(0, 20)};
    case 2:
      return kind::KeyBy{.modulo = random.between(1, 5)};
    case 3:
      return kind::Timestamps{.shift_ms = random.log_uniform(1, 5000)};
    default:
      return kind::Map{random.pick(std::array{kAdd, kMultiply, kModulo}), random.between(1, 7)};
  }
}

kind::Call call(sim::Random& random) {
  if (random.one_in(3)) return {.takes_us = random.log_uniform(1, 500) * kMillisecond};
  kind::Call call{.on = std::to_string(random.below(6))};
  if (random.one_in(2)) {
    call.takes_us = short_wait_us(random);
  } else {
    call.failures = random.between(1, 3);
  }
  return call;
}

kind::Expand expand(sim::Random& random, bool may_be_unbounded) {
  kind::Expand expand{.count = random.between(0, 4)};
  expand.bounded = !(may_be_unbounded && random.one_in(2));
  if (random.one_in(2)) {
    expand.checkpoint_every = random.between(1, 3);
    if (random.one_in(2)) expand.resume_after_us = short_wait_us(random);
  }
  return expand;
}

kind::Buffer buffer(sim::Random& random) {
  kind::Buffer buffer{.size = random.between(0, 4)};
  if (random.one_in(2)) buffer.max_wait_us = short_wait_us(random);
  buffer.hold = !random.one_in(4);
  return buffer;
}

kind::Ticker ticker(sim::Random& random) {
  return {random.one_in(3) ? TimeDomain::kProcessing : TimeDomain::kEvent,
          random.log_uniform(1, 4000), random.between(1, 3)};
}

}  // namespace lowtide::scenarios::generated

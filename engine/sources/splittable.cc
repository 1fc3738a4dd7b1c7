#include "lowtide/engine/sources/splittable.h"

#include "lowtide/engine/model/codec.h"

namespace lowtide {
namespace {

/// A residual's record is its element, with the restriction put before the value.
Record with_restriction(const Record& element, const Restriction& restriction) {
  Record packed{element.key, {}, element.timestamp, element.window, element.pane};
  Encoder out(packed.value);
  out.integer(restriction.from).integer(restriction.to).integer(restriction.partition);
  out.bytes(restriction.state).bytes(element.value);
  return packed;
}

Restriction take_restriction(Record& record) {
  Decoder in(record.value);
  Restriction restriction{in.integer(), in.integer(), in.integer(), Bytes(in.bytes())};
  record.value = Bytes(in.bytes());
  return restriction;
}

class SplittableProcessor final : public Processor {
 public:
  explicit SplittableProcessor(std::unique_ptr<Splittable> reader) : reader_(std::move(reader)) {}

  void process(Bundle& bundle) override {
    for (Record& element : bundle.records()) {
      std::vector<Restriction> all = restrictions_of(element, bundle);
      if (all.empty()) continue;
      for (std::size_t index = 1; index < all.size(); ++index) {
        hand_over(bundle, element, all[index]);
      }
      split_if_chosen(bundle, element, all.front());
      read(bundle, element, std::move(all.front()));
    }
  }

  void finalize() override { reader_->finalize(); }

 private:
  std::vector<Restriction> restrictions_of(Record& element, Bundle& bundle) {
    std::vector<Restriction> all = bundle.resumed() ? std::vector{take_restriction(element)}
                                                    : reader_->restrictions(element, bundle);
    if (!bundle.must_truncate()) return all;
    std::vector<Restriction> kept;
    for (const Restriction& restriction : all) {
      if (auto rest = reader_->truncate(restriction)) kept.push_back(std::move(*rest));
    }
    return kept;
  }

  void split_if_chosen(Bundle& bundle, const Record& element, Restriction& restriction) {
    const std::int64_t size = restriction.to - restriction.from;
    if (restriction.to == kNoEnd || size < 2 || !reader_->divisible(restriction)) return;
    const std::uint32_t parts = choose_split(bundle);
    if (parts == 0) return;
    Restriction tail = restriction;
    tail.from += std::max<std::int64_t>(1, size / kSplitParts * parts);
    restriction.to = tail.from;
    hand_over(bundle, element, tail);
    bundle.note(event::RarePathReached{RarePath::kDynamicSplit});
  }

  void read(Bundle& bundle, const Record& element, Restriction restriction) {
    const std::int64_t chosen = choose_checkpoint(bundle);
    const std::int64_t began_at = restriction.from;
    Tracker tracker(bundle, element, std::move(restriction),
                    std::min(chosen, reader_->claims_per_bundle()));
    const Continuation next = reader_->read(tracker);
    const Restriction& rest = tracker.rest();
    if (!next.delay_us && !tracker.checkpointed()) {
      if (rest.from >= rest.to || rest.to == kNoEnd) return;
      throw std::logic_error("the reader stopped with work unclaimed, at " +
                             reader_->position(rest));
    }
    bundle.defer({.record = with_restriction(element, rest),
                  .watermark = tracker.watermark(reader_->estimator()),
                  .delay_us = next.delay_us.value_or(0),
                  .progress = progress(rest, rest.from > began_at)});
  }

  void hand_over(Bundle& bundle, const Record& element, const Restriction& restriction) const {
    bundle.defer({.record = with_restriction(element, restriction),
                  .progress = progress(restriction, false),
                  .elsewhere = true});
  }

  SplitProgress progress(const Restriction& rest, bool advanced) const {
    const bool unknown = rest.to == kNoEnd && !reader_->endless();
    const double remaining = unknown ? -1 : static_cast<double>(rest.to - rest.from);
    return {reader_->position(rest), advanced, reader_->bounded(rest), remaining};
  }

  std::unique_ptr<Splittable> reader_;
};

}  // namespace

Tracker::Tracker(Bundle& bundle, const Record& element, Restriction restriction,
                 std::int64_t most_claims)
    : bundle_(bundle),
      element_(element),
      rest_(std::move(restriction)),
      rule_{most_claims, bundle.draining()} {}

bool Tracker::claim(std::int64_t offset) {
  if (offset < rest_.from) {
    throw std::logic_error("offset " + std::to_string(offset) + " is claimed out of order");
  }
  rest_.from = std::min(offset, rest_.to);
  if (rest_.from == rest_.to) return false;
  checkpointed_ = rule_.due(bundle_, claims_);
  if (checkpointed_) return false;
  ++claims_;
  ++rest_.from;
  return true;
}

void Tracker::end_at(std::int64_t offset) { rest_.to = std::clamp(offset, rest_.from, rest_.to); }

void Tracker::emit(Record record, std::uint32_t output) {
  latest_output_ = std::max(latest_output_, record.timestamp);
  bundle_.emit(output, std::move(record));
}

Timestamp Tracker::watermark(Estimator estimator) const {
  if (estimator == Estimator::kLatestOutput) return std::max(watermark_, latest_output_);
  if (estimator == Estimator::kClock) return std::max(watermark_, bundle_.now_us() / kMillisecond);
  return watermark_;
}

std::optional<Restriction> Splittable::truncate(const Restriction& restriction) const {
  return bounded(restriction) ? std::optional(restriction) : std::nullopt;
}

std::string Splittable::position(const Restriction& restriction) const {
  return "offset " + std::to_string(restriction.from) +
         (restriction.to == kNoEnd ? ", with no end" : " of " + std::to_string(restriction.to));
}

ProcessorFactory splittable(SplittableFactory make) {
  return [make = std::move(make)](NodeId) { return std::make_unique<SplittableProcessor>(make()); };
}

}  // namespace lowtide

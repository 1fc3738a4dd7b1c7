// Work that can stop, resume and be shared out: a range of offsets, claimed in order.
//
// Invariant: however a restriction is checkpointed and split, each offset is claimed in exactly one
// committed bundle, unless a drain truncates it away.
#pragma once

#include "lowtide/engine/sources/split_policy.h"

namespace lowtide {

inline constexpr std::int64_t kNoEnd = std::numeric_limits<std::int64_t>::max();

/// The offsets in [from, to) that are not yet claimed. They need not all exist.
struct Restriction {
  std::int64_t from = 0;
  std::int64_t to = kNoEnd;
  std::int64_t partition = 0;
  Bytes state{};  ///< The reader's own. It goes with every residual.
};

/// How a restriction's watermark moves. It never goes back.
enum class Estimator : std::uint8_t {
  kManual,        ///< Only by Tracker::set_watermark.
  kLatestOutput,  ///< Also to the timestamp of each record emitted.
  kClock,         ///< Also to processing time.
};

/// One bundle's pass over one restriction.
class Tracker {
 public:
  Tracker(Bundle& bundle, const Record& element, Restriction restriction, std::int64_t most_claims);

  /// Asks for an offset beyond those claimed so far. If the answer is no, the reader must return
  /// at once: the restriction has ended, or the rest of it is left to a later bundle.
  bool claim(std::int64_t offset);
  /// Ends the restriction before `offset`, for a reader that learns its end as it goes.
  void end_at(std::int64_t offset);

  void emit(Record record, std::uint32_t output = 0);
  /// Promises that no later record of this restriction is earlier.
  void set_watermark(Timestamp watermark) { watermark_ = std::max(watermark_, watermark); }

  Bundle& bundle() const { return bundle_; }
  const Record& element() const { return element_; }
  const Restriction& rest() const { return rest_; }
  Bytes& state() { return rest_.state; }

  std::int64_t claims() const { return claims_; }
  /// Whether a claim was refused though its offset is in the restriction.
  bool checkpointed() const { return checkpointed_; }
  Timestamp watermark(Estimator estimator) const;

 private:
  Bundle& bundle_;
  const Record& element_;
  Restriction rest_;
  CheckpointRule rule_;
  std::int64_t claims_ = 0;
  bool checkpointed_ = false;
  Timestamp watermark_ = kMinusInfinity;
  Timestamp latest_output_ = kMinusInfinity;
};

/// What a reader says as it returns.
struct Continuation {
  /// After a refused claim, or when nothing is left.
  static Continuation stop() { return {}; }
  /// kForever leaves the restriction idle until a drain.
  static Continuation resume_after(Micros delay_us) { return {delay_us}; }

  std::optional<Micros> delay_us{};
};

/// A source or a splittable DoFn. It lives as long as a Processor does.
class Splittable {
 public:
  virtual ~Splittable() = default;

  /// The restrictions that an element, or a source's impulse, starts with.
  virtual std::vector<Restriction> restrictions(const Record& element, Bundle& bundle) = 0;
  /// Claims each offset before it emits anything for it.
  virtual Continuation read(Tracker& tracker) = 0;

  /// Whether the restriction claims to end.
  virtual bool bounded(const Restriction& restriction) const { return restriction.to != kNoEnd; }
  /// What is left of it in a drain. By default all of a bounded one, and nothing of another.
  virtual std::optional<Restriction> truncate(const Restriction& restriction) const;
  /// Whether two readers can each take a part of it.
  virtual bool divisible(const Restriction& restriction) const { return bounded(restriction); }
  /// For people: "offset 2 of 3".
  virtual std::string position(const Restriction& restriction) const;
  virtual Estimator estimator() const { return Estimator::kManual; }
  /// How many claims a bundle is granted, unless the engine chooses fewer.
  virtual std::int64_t claims_per_bundle() const { return 256; }
  /// Whether a restriction with no end is known never to get one, as a poison pill would give it.
  virtual bool endless() const { return false; }
  /// As Processor::finalize.
  virtual void finalize() {}
};

using SplittableFactory = std::function<std::unique_ptr<Splittable>()>;

/// The processor of a stage of kind kSplittable.
ProcessorFactory splittable(SplittableFactory make);

}  // namespace lowtide

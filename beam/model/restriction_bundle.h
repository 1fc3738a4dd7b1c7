// One bundle of a splittable DoFn: when its one restriction is split, and what is left of it.
//
// The adapter asks for an order before a claim and after a sleep, tries the split on its tracker,
// and defers the residuals. A split that the tracker refuses or cannot make is no failure.
#pragma once

#include "lowtide/beam/model/job_context.h"
#include "lowtide/engine/sources/split_policy.h"

namespace lowtide::beam {

/// What the SDK can tell of a restriction.
struct RestrictionFacts {
  std::optional<bool> bounded{};   ///< What its tracker says, if it says anything.
  std::optional<double> length{};  ///< If it is a range of numbers.
};

struct SplitOrder {
  /// The share of the rest that this bundle keeps, if it is to split now. 0 is a checkpoint.
  std::optional<double> fraction{};
  /// There is no need to ask before a claim until so many have succeeded.
  std::int64_t next_at_claims = 0;
};

struct SdkResidual {
  Record record{};
  Timestamp watermark = kMinusInfinity;
  /// Set if the DoFn deferred it. Otherwise it comes from the last order.
  std::optional<Micros> delay_us{};
  std::string position{};  ///< For people.
  RestrictionFacts facts{};
  double size = 0;
  std::int64_t claims = 0;  ///< Those that have succeeded in this bundle.
  /// How many bundles in a row have run out of things to read, and have asked to resume at once.
  std::uint32_t empty_polls = 0;
};

class RestrictionBundle {
 public:
  RestrictionBundle(JobContext& job, const FusedStage& stage, Bundle& bundle);

  /// Whether to truncate the restriction for a drain before it is processed.
  bool must_truncate();
  SplitOrder order(std::int64_t claims, const RestrictionFacts& facts);
  void slept(Micros span_us) { slept_us_ = after(slept_us_, span_us); }
  void defer(SdkResidual residual);

 private:
  enum class Split : std::uint8_t { kCheckpoint, kChosenCheckpoint, kChosenSplit };

  JobContext& job_;
  Bundle& bundle_;
  bool declared_bounded_;
  bool has_end_ = true;
  CheckpointRule rule_;
  std::optional<std::int64_t> chosen_claims_;
  Micros slept_us_ = 0;
  Split last_order_ = Split::kCheckpoint;
  bool checkpointed_ = false;
};

}  // namespace lowtide::beam

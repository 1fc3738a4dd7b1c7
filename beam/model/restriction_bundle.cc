#include "lowtide/beam/model/restriction_bundle.h"

#include <cmath>

namespace lowtide::beam {
namespace {

/// A restriction is checkpointed after this much work, so that its output is seen.
constexpr std::int64_t kClaimsInABundle = 10'000;
constexpr std::int64_t kClaimsInAnEndlessBundle = 100;
constexpr Micros kSleepInABundle = 10 * kSecond;
/// After a needless checkpoint of an endless restriction. A reader that is always cut short never
/// comes to its own pause, and would otherwise read for ever in no time.
constexpr Micros kPause = kSecond;
/// A longer range stands for "no end", and its second half for positions that never come.
constexpr double kLongestRealRange = 0x1p48;

/// A runner backs off from a reader that has nothing: here from 1 s to 8 s.
Micros pause_after(std::uint32_t empty_polls) {
  return empty_polls == 0 ? 0 : kPause << std::min(empty_polls - 1, 3U);
}

}  // namespace

RestrictionBundle::RestrictionBundle(JobContext& job, const FusedStage& stage, Bundle& bundle)
    : job_(job),
      bundle_(bundle),
      declared_bounded_(std::ranges::all_of(
          stage.head->outputs,
          [&job](const CollectionId& id) { return job.pipeline.collection(id).bounded; })),
      rule_{kClaimsInABundle, bundle.draining(), kSleepInABundle} {}

bool RestrictionBundle::must_truncate() {
  if (!bundle_.must_truncate()) return false;
  if (!job_.profile.drain_truncates) job_.differences.insert(Difference::kNoTruncation);
  return job_.profile.drain_truncates;
}

SplitOrder RestrictionBundle::order(std::int64_t claims, const RestrictionFacts& facts) {
  if (checkpointed_) return {.next_at_claims = kNeverCheckpoint};
  // A checkpoint before any claim would start the same sleep over, and over again.
  if (claims == 0 && !rule_.drain_began(bundle_)) return {.next_at_claims = 1};
  has_end_ = declared_bounded_ && facts.bounded.value_or(true) &&
             facts.length.value_or(0) < kLongestRealRange;
  if (!has_end_) rule_.most_claims = kClaimsInAnEndlessBundle;

  const auto split = [&](Split kind, double fraction) {
    last_order_ = kind;
    return SplitOrder{fraction, claims + 1};
  };
  if (rule_.due(bundle_, claims, slept_us_)) return split(Split::kCheckpoint, 0);
  if (!chosen_claims_) {
    chosen_claims_ = choose_checkpoint(bundle_);
    const std::uint32_t kept = has_end_ ? choose_split(bundle_) : 0;
    if (kept != 0) return split(Split::kChosenSplit, static_cast<double>(kept) / kSplitParts);
  }
  if (claims >= *chosen_claims_) return split(Split::kChosenCheckpoint, 0);
  return {.next_at_claims = std::min(*chosen_claims_, rule_.most_claims)};
}

void RestrictionBundle::defer(SdkResidual residual) {
  const bool bounded = residual.facts.bounded.value_or(declared_bounded_);
  // A size may be a backlog, which says nothing of the end, so a range is preferred.
  const double remaining = residual.facts.length.value_or(bounded ? residual.size : -1);
  Residual rest{
      .record = std::move(residual.record),
      .watermark = residual.watermark,
      .delay_us = std::max(residual.delay_us.value_or(0), pause_after(residual.empty_polls)),
      .progress = {std::move(residual.position), residual.claims > 0, bounded,
                   std::isfinite(remaining) ? remaining : -1}};
  if (!residual.delay_us) {
    rest.elsewhere = last_order_ == Split::kChosenSplit;
    rest.progress.cut_short = last_order_ != Split::kCheckpoint;
    if (last_order_ == Split::kChosenCheckpoint && !has_end_) rest.delay_us = kPause;
    checkpointed_ = !rest.elsewhere;
  }
  bundle_.defer(std::move(rest));
}

}  // namespace lowtide::beam
